"""What agents know about each game, as one package for each game and version, whose `TACTICS` declares it.

Released agents name the version that they read, so it never changes. An improvement goes into the next
version, which imports what it keeps.
"""

import importlib
from collections.abc import Callable, Mapping
from dataclasses import InitVar, dataclass, field
from types import ModuleType
from typing import Any

from spin_env.agents.tactics.encoding import Encoding
from spin_env.core.game import Game
from spin_env.core.kernel import kernel
from spin_env.core.records import Floats, Records

NEWEST = {"duel": "v1", "til_dawn": "v0"}  # what a new network reads


@kernel
def _nothing(s: Any, rules: Any, seat: int, work: Records, out: Floats) -> None:
    pass


@dataclass(eq=False, repr=False)
class Tactics(ModuleType):
    """It is a module, since kernels can close over those. `work` is two states of scratch space,
    and `spare` a float for each action.

    All but `estimate` and `trial`, which are given resampled states, read only what the mover may know.
    """

    package: InitVar[str]
    choose: Callable[..., int]  # (s, rules, work, stream): the heuristic's move
    candidates: Callable[..., int]  # (s, rules, out): lists and counts the legal actions worth searching
    describe: Callable[..., None]  # (s, rules, actions, work, out): each action's features, into a zeroed row
    ACTION_FEATURES: int
    odds: Callable[..., None]  # (s, rules, work, spare, out): each action's chance in `choose`, into zeros
    greedy: Callable[..., int] | None = None  # as `choose`: the best move by the score alone
    greedy_odds: Callable[..., None] | None = None
    estimate: Callable[..., None] | None = None  # (s, rules, out): the likely rewards, which end a playout
    PLAYOUT_MOVES: int = 0  # before `estimate` is asked
    trial: Callable[..., float] | None = None  # (s, rules, action, work): plays on, to judge it in training
    overview: Callable[..., None] = _nothing  # (s, rules, seat, work, out): inputs before the observation
    OVERVIEW: int = 0
    encoding: Callable[[Any], Encoding] | None = None  # (game): how a network reads the cards
    lean: Callable[..., tuple[Floats, Floats]] | None = None  # (game, traits): the logits that a style adds
    FIRST_LEANINGS: Mapping[int, float] = field(default_factory=dict)  # a new network's weights on features
    SEARCH: str = "tree"  # what `sims` means for a new network

    def __post_init__(self, package: str) -> None:
        super().__init__(package)


def tactics_for(game: Game, version: str = "") -> Tactics:
    package = f"{__name__}.{game.name}.{version or NEWEST[game.name]}"
    tactics: Tactics = importlib.import_module(package).TACTICS
    return tactics
