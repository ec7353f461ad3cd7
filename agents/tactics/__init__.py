"""What agents know about each game, as one package of kernels for each game and version.

    choose(s, rules, work, stream) -> action    the heuristic's move; `work` is two states of scratch space
    candidates(s, rules, out) -> count          the legal actions that are worth searching
    describe(s, rules, actions, work, out)      `ACTION_FEATURES` numbers for each action, into zeroed rows
    greedy(s, rules, work, stream) -> action    optional: the best move by the score alone
    estimate(s, rules, out)                     optional: likely rewards, `PLAYOUT_MOVES` into a playout
    trial(s, rules, action, work) -> worth      optional: plays `s` on from `action`, to judge it in training
    encoding(game)                              optional: how a network reads the game's cards
    lean(game, traits)                          optional: the logits that a style of play adds
    FIRST_LEANINGS                              optional: a new network's weight on some of those features
    SEARCH                                      optional: what `sims` means for a new network, if not "tree"

All but `estimate` and `trial`, which are given resampled states, read only what the seat to move may know.

Released agents name the version that they read, so it never changes. An improvement goes into the next
version, which imports what it keeps.
"""

import importlib
from types import ModuleType

from spin_env.core.game import Game

NEWEST = "v0"  # what a new network reads


def tactics_for(game: Game, version: str = NEWEST) -> ModuleType:
    return importlib.import_module(f"{__name__}.{game.name}.{version}")
