"""The record of one duel in progress, and the numbers that the rules name."""

from typing import Annotated

from spin_env.core.records import Flag, Float32, Int8, Int16, Int32, Record
from spin_env.core.stream import Stream

MAX_CRATE = 60
MAX_IN_PLAY = 2 * MAX_CRATE
QUEUE_LIMIT = 4
SETUP_PICKS = 3
SORT_DEPTH = 6
BAND_LIMIT = 3
FULL_VOLUME = 10
CLOSING_TURNS = 3
DIE_FACES = 6

NONE = -1
HEAD, TAIL = range(2)
ENDS = ("head", "tail")
COLOR_COUNT = 5  # a set of colors is a bit mask, in the order of `cards.COLORS`
UNTIED = COLOR_COUNT  # where `DJ.parallel` keeps the seconds that no color is tied to

SETUP, MAIN, SORT, DIG, SWAP_OUT, SWAP_IN, CHOOSE_COLOR, REPLAY, REMOVE_LOOP = range(9)
PHASES = ("setup", "main", "sort", "dig", "swap-out", "swap-in", "color", "replay", "remove-loop")

CLOSED, CURFEW = 1, 2
ENDINGS = ("closed", "curfew", "forfeit")

# What a song attaches to.
NO_LINK, OWN_END, OPPONENTS_END, LOOP_COLOR, EMPTY_PLAYLIST = range(5)
LINKS = ("", "own", "opponent", "loop", "first")


class Pile(Record):
    """Cards by number. Entries past `count` are zero, so that a state holds no trace of its past."""

    count: Int8
    cards: Annotated[list[int], Int8, MAX_CRATE]


class DJ(Record):
    parallel: Annotated[list[int], Int16, COLOR_COUNT + 1]
    dice: Annotated[list[int], Int8, 3]  # die 3 is 0 unless owned
    known: Int8  # how many top cards of the crate its owner knows
    crate: Pile  # the top card is last
    hand: Pile  # sorted, as are the next two
    shown: Pile  # the cards of the hand that the opponent knows
    queue: Pile
    bin: Pile  # oldest first


class InPlay(Record):
    card: Int8
    owner: Int8
    end: Int8  # songs: where it joined the playlist
    link: Int8  # songs: what it attached to. Only drawn, never ruled on
    clock: Int8  # 0 for none
    chosen: Int8  # the color chosen on entering, as a set
    colors: Int8  # derived, like `Mix`


class Side(Record):
    """What the cards in play mean for one DJ. Pairs are indexed by song kind."""

    dice_owned: Int8
    songs: Int8
    ends: Annotated[list[int], Int8, 2]  # indexes into `in_play`, or NONE
    gains: Annotated[list[int], Int8, 2]
    tints: Annotated[list[list[int]], Int8, 2, COLOR_COUNT]  # what a song gains for having each color
    losses: Annotated[list[int], Int8, 2]
    # Whether any card has such a thing, so that most turns need not look.
    tinted: Flag
    discounted: Flag
    scoring: Flag
    has_ability: Flag


class Mix(Record):
    """Derived from the cards in play by `mixer.remix`, whenever they change."""

    bands: Annotated[list[int], Int16, 4]
    volume: Int16  # as summed
    level: Int16  # as the rules count it
    satb: Int16
    capped: Flag
    ticking: Flag  # whether any card has an inner clock
    imbalanced: Flag
    distorted: Flag
    loop_colors: Int8
    colors: Int8  # of all cards in play
    sides: Annotated[list[Side], Side, 2]


class State(Record):
    stream: Stream
    rewards: Annotated[list[float], Float32, 2]
    night_clock: Int32
    spoiled: Int32
    countdown: Int8
    wobbling: Flag
    to_move: Int8
    ending: Int8
    phase: Int8
    borrowing: Flag
    paid_with_dice: Flag  # so the turn ends once the follow-up choices are made
    cue: Int8  # the card whose cue is waiting, or NONE
    swapping: Int8  # the queued song picked in a swap, or NONE
    unsorted: Int8  # how many cards a sort has yet to put back
    played: Int8  # how many cards are in play
    mix: Mix
    djs: Annotated[list[DJ], DJ, 2]
    in_play: Annotated[list[InPlay], InPlay, MAX_IN_PLAY]  # oldest first
