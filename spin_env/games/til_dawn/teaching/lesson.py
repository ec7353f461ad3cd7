"""What a newcomer needs at each point of the first scenes, which are played for real."""

from spin_env.core.game import RUNNING
from spin_env.games.til_dawn.display.board import Board
from spin_env.games.til_dawn.display.text import SUIT_SIGNS, shows_challenge
from spin_env.games.til_dawn.engine import state as the
from spin_env.games.til_dawn.engine.cards import SCENE_NAMES
from spin_env.games.til_dawn.engine.event import CHIPS_PER_HOPE
from spin_env.games.til_dawn.engine.schedule import DJ_COUNT, FLIPS, KING, PAY, ROUNDS, left_of, right_of

_FIRST_DUET = DJ_COUNT.tolist().index(2)

# Each is a title and a text.
_OPENING = (
    "The night begins",
    "Earn {threshold} hope between you and the palace rises; the DJ with the most then wins. First {dj} "
    "plays for chips, against {world} as the World, who picks a secret theme.",
)
_GUESS = (
    "Theme and act",
    "{dj} answers the World's secret theme with a virtue. If the two meet, {dj}'s card will be wild, and "
    "beat any plain card.",
)
_STAKES = (
    "The stakes",
    "{dj} bets, and the World must match. Each then flips a card, and the higher takes both bets. Aces "
    "are high, and a card of the scene's own rank ({wild}) is wild.",
)
_PRELUDE = {
    the.THEMING: _GUESS,
    the.ACTING: _GUESS,
    the.BETTING: _STAKES,
    the.MATCHING: _STAKES,
    the.BONUS: (
        "A card of one's own",
        "{dj} acted with their own virtue and flipped a {suit}. That earns a trump, which beats anything, "
        "or one more chip.",
    ),
    the.FAVORING: ("A tie", "The cards are equal, so {narrator}, the Narrator, decides who takes the bets."),
    the.CONTINUING: (
        "Again?",
        f"The World may ask for up to {FLIPS} flips. The chips that {{dj}} ends with go into the event, "
        "where they buy cards or turn into hope.",
    ),
}
_MEETING = (
    "The meeting",
    "The next event is a duet, so its DJs meet first. Each says how they act, and the third player "
    "divides chips between them as they please.",
)
_AGAINST = (
    "The inertia",
    "Each mixer card must beat the card dealt above it; a tie is not enough. One {suit} in {dj}'s mixer "
    "becomes a trump, and wins whatever it faces.",
)
_ROUNDS = (  # of an event, before the inertia is dealt
    (
        "An event earns hope",
        "The three middle cards are the mixer. Each will face a card of inertia, and earns 1 hope if it is "
        "higher. First {dj} spins a record from the library, and may then move records in or buy cards.",
    ),
    (
        "Winners stay",
        "A card that won stays for the next round. One that lost leaves an empty slot, which earns nothing "
        "until a record is moved there or a card is bought.",
    ),
    (
        "The library runs down",
        "Each spin and each move uses up a card of the library, and it must last {rounds} rounds. High "
        "cards, a wild {wild} and one {suit} are what {dj}'s mixer needs.",
    ),
    (
        "Chips into hope",
        f"After this round, every {CHIPS_PER_HOPE} chips that {{dj}} has left become 1 hope. All the "
        "DJs' hope together raises the palace.",
    ),
)
_KING = (
    "The king's event",
    f"All three DJs play, the least hope first, and each card that wins earns {PAY[KING]}. Then it is dawn, "
    "and the palace needs {threshold}.",
)


def lesson(s: Board, seat: int, threshold: int) -> tuple[str, str] | None:
    """A title and a text for the viewer in `seat`.

    The first prelude and event have one throughout, and so have the viewer's own solo and its prelude.
    """
    chosen = _choose(s, seat) if s.ending == RUNNING else None
    if chosen is None:
        return None
    dj = int(s.order[s.turn])
    names = {"dj": dj, "world": left_of(dj), "narrator": right_of(dj)}
    facts = {"threshold": threshold, "wild": SCENE_NAMES[s.scene], "suit": SUIT_SIGNS[dj], "rounds": ROUNDS}
    title, text = chosen
    return title, text.format(**{role: the.DJ_NAMES[one] for role, one in names.items()}, **facts)


def _choose(s: Board, seat: int) -> tuple[str, str] | None:
    if s.scene == KING:
        return _KING if s.rounds == 0 and not shows_challenge(s) else None
    if s.scene == _FIRST_DUET and s.phase >= the.MEETING:
        return _MEETING
    own_solo = DJ_COUNT[s.scene] == 1 and s.order[0] == seat
    if s.scene > 1 and not own_solo:
        return None
    if s.phase >= the.ANSWERING and s.rounds == 0:
        return _AGAINST
    if s.phase >= the.SPINNING:
        return _ROUNDS[s.rounds]
    return _OPENING if s.scene == s.phase == s.rounds == 0 else _PRELUDE[s.phase]
