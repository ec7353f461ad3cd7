"""Where each fact is in the observation. docs/duel.md explains the parts."""

import copy
from collections.abc import Sequence

from spin_env.core.layout import Layout
from spin_env.games.duel.cards.vocabulary import Card
from spin_env.games.duel.engine.rulebook import Rules
from spin_env.games.duel.engine.state import MAX_CRATE, PHASES

BAND_STEPS = 5  # one-hot: 0 to 4 or more
VOLUME_STEPS = 14
COUNTDOWN_STEPS = 3
PATIENCE_STEPS = 4

# The parts that every card set shares. Where there are two of a thing, the observer's comes first.
_fixed = Layout()
PHASE = _fixed.add("phase", len(PHASES))
TURN = _fixed.add("turn", 6)  # to move, is player_0, game over, borrowing, paid with dice, cards unsorted
CUE = _fixed.add("cue", 7)
OPTIONS = _fixed.add("options", 3)
NIGHT = _fixed.add("night_clock", 3)
SPECTRUM = _fixed.add("spectrum", 5)
BANDS = _fixed.add("bands", 4 * BAND_STEPS)
VOLUME = _fixed.add("volume", VOLUME_STEPS)
MIX = _fixed.add("mix", 4)
COUNTDOWN = _fixed.add("countdown", COUNTDOWN_STEPS + 1)
SPOILED = _fixed.add("spoiled", PATIENCE_STEPS + 1)
CULPRIT = _fixed.add("culprit", 2)
SCORES = _fixed.add("scores", 4)
LEAD = _fixed.add("lead", 4, low=-1)
DICE = _fixed.add("dice", 2 * 3 * 3)
AFFORDS = _fixed.add("affords", 2 * 5)
PARALLEL = _fixed.add("parallel", 6)
GRANTS = _fixed.add("grants", 2 * 6)
SIZES = _fixed.add("sizes", 2 * 4 + 1)
END_COLORS = _fixed.add("end_colors", 2 * 2 * 5)
MIX_COLORS = _fixed.add("mix_colors", 2 * 5)
GAINS = _fixed.add("gains", 2 * 2 * 5)
LOSSES = _fixed.add("losses", 2 * 2 * 5)
CHOSEN = _fixed.add("chosen_colors", 2 * 5, high=MAX_CRATE)

# The parts with an entry for each card, song, or card with a life.
_PLANES = {
    "hand": "card",
    "shown": "song",
    "crate": "card",
    "queue": "song",
    "bin": "card",
    "in_play": "card",
    "recency": "card",
    "expiry": "life",
    "from_head": "song",
    "from_tail": "song",
}


def lay_out(cards: Sequence[Card], rules: Rules) -> tuple[Layout, dict[str, list[int]]]:
    """The whole layout, and which cards each card-by-card part covers. The offsets go into `rules`."""
    covered = {
        "card": list(range(len(cards))),
        "song": [number for number, card in enumerate(cards) if card.is_song],
        "life": [number for number, card in enumerate(cards) if card.life],
    }
    layout, planes = copy.deepcopy(_fixed), {}

    def add(name: str, scope: str) -> int:
        planes[name] = covered[scope]
        return layout.add(name, len(covered[scope]), high=MAX_CRATE)

    rules.crate_top = add("crate_top", "card")
    rules.swapping = add("swapping", "song")
    for field, scope in _PLANES.items():
        setattr(rules.planes[0], field, add(field, scope))
    for field, scope in _PLANES.items():
        if field != "hand":  # the opponent's hidden hand is counted with their crate
            name = "unseen" if field == "crate" else field
            setattr(rules.planes[1], field, add(f"opponent_{name}", scope))
    return layout, planes
