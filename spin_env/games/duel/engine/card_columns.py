"""The columns of the duel's `views.cards`, by name. They are `cards-v0`, and so frozen."""

import itertools
from collections.abc import Iterable

from spin_env.core.card_reader import Columns
from spin_env.games.duel.cards.vocabulary import ABILITIES, BANDS, COLORS, KINDS, TALLIES
from spin_env.games.duel.engine import layout
from spin_env.games.duel.engine.effects import EFFECTS
from spin_env.games.duel.engine.state import DIE_FACES, ENDS, PHASES


def _names(*choices: str | Iterable[object]) -> list[str]:
    """Each way to take one word from every choice, such as `colors:grey`."""
    words = ([choice] if isinstance(choice, str) else map(str, choice) for choice in choices)
    return [":".join(name) for name in itertools.product(*words)]


_DJS, _SONGS, _SECONDS = ("own", "opponent"), ("synths", "samples"), (*COLORS, "untied")
_TABLE = [
    *_names("phase", PHASES),
    *_names("turn", ("to_move", "is_player_0", "over", "borrowing", "paid_with_dice", "unsorted")),
    *_names("cue", ("waits", "discount", *COLORS)),
    *_names("options", ("curfew", "patience", "identical_match")),
    *_names("night_clock", ("share", "near_curfew", "past_curfew")),
    *_names("spectrum", (*BANDS, "volume")),
    *_names("bands", BANDS, range(layout.BAND_STEPS)),
    *_names("volume", range(layout.VOLUME_STEPS)),
    *_names("mix", ("full", "imbalanced", "distorted", "capped")),
    *_names("countdown", (1, 2, 3, "wobbling")),
    *_names("spoiled", ("turns", "1_left", "2_left", "3_left", "4_left")),
    *_names("culprit", _DJS),
    *_names("scores", _DJS, ("vp", "coins")),
    *_names("lead", ("at_curfew", "at_close", "sign_at_curfew", "sign_at_close")),
    *_names("dice", _DJS, (1, 2, 3), ("seconds", "empty", "low")),
    *_names("affords", _DJS, (2, 3, 4, 6, 12)),
    *_names("parallel", _SECONDS),
    *_names("grants", _DJS, _SECONDS),
    *_names("sizes", _DJS, ("hand", "crate", "queue", "playlist")),
    "sizes:known",
    *_names("end_colors", _DJS, ENDS, COLORS),
    *_names("mix_colors", ("loops", "all"), COLORS),
    *_names("gains", _DJS, _SONGS, COLORS),
    *_names("losses", _DJS, _SONGS, COLORS),
    *_names("chosen_colors", _DJS, COLORS),
]

_RULES: list[str] = []
_AMOUNT, _REACH = ("any", "size"), ("all", *_SONGS)


def _rule(*choices: str | Iterable[object]) -> int:
    """Add columns to a card's rules, and return where they start."""
    start = len(_RULES)
    _RULES.extend(_names(*choices))
    return start


def _points(name: str) -> tuple[int, int, int, int, int]:
    return (
        _rule(name, _AMOUNT),
        _rule(f"{name}_per", TALLIES),
        _rule(f"{name}_color", COLORS),
        _rule(f"{name}_if_satb"),
        _rule(f"{name}_if_colors", COLORS),
    )


KIND = _rule("kind", KINDS)
IN_MIXER = _rule("zone:mixer")
BAND_SET = _rule("bands", BANDS)
VOLUME = _rule("volume")
COLOR_SET = _rule("colors", COLORS)
EXCLUDES = _rule("excludes", COLORS)
DICE = _rule("dice", _AMOUNT)
PARALLEL = _rule("parallel", _AMOUNT)
LIFE = _rule("life", _AMOUNT)
GRANT = _rule("grant", _AMOUNT)
GRANT_COLOR = _rule("grant_color", COLORS)
GRANT_PER_DIE = _rule("grant_per_die")
DISCOUNT = _rule("discount", _AMOUNT)
DISCOUNT_COLORS = _rule("discount_colors", COLORS)
GAIN = _rule("gain", COLORS)
GAIN_REACH = _rule("gain_reach", _REACH)
GAIN_IF = _rule("gain_if", COLORS)
LOSE = _rule("lose", COLORS)
LOSE_CHOSEN = _rule("lose_chosen")
LOSE_REACH = _rule("lose_reach", _REACH)
VP = _points("vp")
COINS = _points("coins")
EXTRA_DIE = _rule("extra_die")
CAPS_VOLUME = _rule("caps_volume")
ABILITY = _rule("ability", ABILITIES)
ABILITY_DICE = _rule("ability_dice", _AMOUNT)
ABILITY_PARALLEL = _rule("ability_parallel", _AMOUNT)
ABILITY_NEEDS = _rule("ability_needs", COLORS)
ABILITY_CARDS = _rule("ability_cards")
CUE_COLORS = _rule("cue_colors", COLORS)
CUE_DISCOUNT = _rule("cue_discount", _AMOUNT)

# In the order of the observation's parts, whose names they have.
_PLANES = ("shown", "crate", "queue", "bin", "in_play", "recency", "expiry", "from_head", "from_tail")
_OPPONENTS = [f"opponent_{'unseen' if plane == 'crate' else plane}" for plane in _PLANES]
_ZONES = ("crate_top", "swapping", "hand", *_PLANES, *_OPPONENTS)
OWN_ZONES, OPPONENTS_ZONES = _ZONES.index("shown"), _ZONES.index("opponent_shown")


def _both_ways(*forms: str) -> list[str]:
    return [form + way for form in forms for way in ("", " parallel")]


# An action that names no card is a form of its own, with its own index. In the others "_" is the card.
_FORMS = (
    *(f"tempo {die} {face + 1}" for die in (1, 2, 3) for face in range(DIE_FACES)),
    *("borrow", "draw 1", "draw 2", "draw 3", "draw 4", "draw 5", "shuffle", "sort", "dig", "swap"),
    *_both_ways("fly head", "fly tail"),
    *("fade head", "fade tail", "done"),
    *(f"color {color}" for color in COLORS),
    *("pick _", "activate _"),
    *_both_ways("play _", "play _ head", "play _ tail", "enqueue _", "dequeue _"),
)
PICK_FORM, ACTIVATE_FORM, PLAY_CARD_FORM, PLAY_SONG_FORM, ENQUEUE_FORM, DEQUEUE_FORM = map(
    _FORMS.index, ("pick _", "activate _", "play _", "play _ head", "enqueue _", "dequeue _")
)

COLUMNS = Columns(tuple(_TABLE), tuple(_RULES), _ZONES, _FORMS, EFFECTS)
