"""One game as one record."""

from typing import Annotated

from spin_env.core.records import Flag, Float32, Int8, Int16, Int32, Int64, Record
from spin_env.core.stream import Stream

BLADE, MIRROR, JEWEL = range(3)
DJ_NAMES = ("Blade", "Mirror", "Jewel")
NONE = -1  # in place of a seat, a virtue or a lane

ENDINGS = ("palace", "dark_message", "forfeit")
PALACE, DARK_MESSAGE, FORFEIT = range(1, 4)

# The choice that is pending.
PHASES = (
    *("theme", "act", "bet", "match", "bonus", "favor", "again", "meet", "divide"),
    *("spin", "prepare", "answer", "trump", "save"),
)
THEMING, ACTING, BETTING, MATCHING, BONUS, FAVORING, CONTINUING, MEETING, DIVIDING = range(9)
SPINNING, PREPARING, ANSWERING, TRUMPING, SAVING = range(9, 14)

OUTCOMES = ("pending", "empty", "kept", "lost", "saved")
PENDING, EMPTY, KEPT, LOST, SAVED = range(5)

LIBRARY = 5  # cards dealt to a library
STORIES = 2**16


class Rules(Record):
    threshold: Int16
    pays_hope: Flag


class Booth(Record):
    """A DJ's cards in an event.

    Side 0 is the record in `slots[0]` and side 1 that in `slots[4]`. Mixer lane 0 to 2 is `slots[lane + 1]`.
    """

    slots: Annotated[list[int], Int8, 5]
    library: Annotated[list[int], Int8, LIBRARY]  # top first, then `NO_CARD`
    library_size: Int8
    just_cut: Flag
    switched: Annotated[list[int], Int8, 2]  # by side, in this challenge; Numba has no arrays of flags
    redrawn: Flag


class Flip(Record):
    """The flip in progress, or else the last one."""

    theme: Int8
    act: Int8
    dj_bet: Int8
    world_bet: Int8
    dj_card: Int8
    world_card: Int8
    trumped: Flag
    dj_won: Flag


class Challenge(Record):
    """The challenge whose inertia is on the table, or else the last one. Arrays are by lane."""

    dj: Int8
    trump: Int8
    inertia: Annotated[list[int], Int8, 3]
    played: Annotated[list[int], Int8, 3]  # the mixer's card, once compared
    outcomes: Annotated[list[int], Int8, 3]


class State(Record):
    stream: Stream
    # Sets of cards. The deck needs no order: all that enters it is shuffled in, so each draw is uniform.
    deck: Int64
    put_away: Int64
    returned: Int64  # seen going back into the deck, and so in nobody's library
    returned_earlier: Int64  # the same before Jewel's redraw, and so in no library but Jewel's
    rewards: Annotated[list[float], Float32, 3]
    story: Int32  # which of the `STORIES` is told; public, and read by no rule
    hope: Annotated[list[int], Int16, 3]
    chips: Annotated[list[int], Int8, 3]  # not counting a bet on the table
    world_chips: Int8
    to_move: Int8
    ending: Int8
    scene: Int8
    phase: Int8
    order: Annotated[list[int], Int8, 3]  # the scene's DJs, then `NONE`
    turn: Int8  # an index into `order`
    rounds: Int8  # flips of this part, or rounds of this event, that are over
    meeting: Annotated[list[int], Int8, 2]  # how the two DJs said that they act
    flip: Flip
    challenge: Challenge
    booths: Annotated[list[Booth], Booth, 3]
