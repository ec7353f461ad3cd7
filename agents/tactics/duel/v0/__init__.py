"""What the duel's `-v0` agents know. It is frozen."""

from spin_env.agents.tactics.duel.v0.action_features import ACTION_FEATURES as ACTION_FEATURES
from spin_env.agents.tactics.duel.v0.action_features import describe as describe
from spin_env.agents.tactics.duel.v0.card_features import encoding as encoding
from spin_env.agents.tactics.duel.v0.heuristic import PLAYOUT_MOVES as PLAYOUT_MOVES
from spin_env.agents.tactics.duel.v0.heuristic import choose as choose
from spin_env.agents.tactics.duel.v0.heuristic import estimate as estimate
from spin_env.agents.tactics.duel.v0.heuristic import greedy as greedy
from spin_env.agents.tactics.duel.v0.pruning import candidates as candidates
from spin_env.agents.tactics.duel.v0.traits import lean as lean

SEARCH = "rollouts"
