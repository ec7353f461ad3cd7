"""What the duel's `-v0` agents know. It is frozen."""

from spin_env.agents.tactics import Tactics
from spin_env.agents.tactics.duel.v0.card_features import encoding
from spin_env.agents.tactics.duel.v0.heuristic import (
    PLAYOUT_MOVES,
    choose,
    estimate,
    greedy,
    greedy_odds,
    odds,
)
from spin_env.agents.tactics.duel.v0.pruning import candidates
from spin_env.agents.tactics.duel.v0.traits import lean
from spin_env.games.duel.engine.effects import ACTION_FEATURES, describe

TACTICS = Tactics(
    __name__,
    choose,
    candidates,
    describe,
    ACTION_FEATURES,
    odds,
    greedy=greedy,
    greedy_odds=greedy_odds,
    estimate=estimate,
    PLAYOUT_MOVES=PLAYOUT_MOVES,
    encoding=encoding,
    lean=lean,
    SEARCH="rollouts",
)
