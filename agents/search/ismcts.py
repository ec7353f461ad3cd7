"""`ismcts-v0`: information-set Monte Carlo tree search, with the heuristic for priors and playouts."""

import functools
from types import ModuleType
from typing import Any

import numpy as np

from spin_env.agents.search import tree as mcts
from spin_env.agents.search.searching_agent import SearchingAgent
from spin_env.agents.search.simulations import Evaluator, search_visits
from spin_env.agents.tactics import Tactics, tactics_for
from spin_env.core.game import RUNNING, Game
from spin_env.core.kernel import kernel
from spin_env.core.records import Floats, Ints, Moves, Records
from spin_env.core.stream import below, derive
from spin_env.core.view import Views

EXPLORATION = 1.5
HEURISTIC_PRIOR = 0.4  # the share of the prior that the heuristic's move gets; all share the rest
RANDOM_MOVES = 20  # a playout's move is random once in this many


class IsmctsAgent(SearchingAgent):
    def __init__(self, name: str, game: Game, seed: int, tactics: str, sims: int = 128) -> None:
        super().__init__(name, game, seed)
        self.tactics, self.sims = tactics, sims

    def visits(self, views: Views, seeds: Ints) -> Floats:
        evaluator = _playouts(views.game.kernels, tactics_for(views.game, self.tactics))
        return search_visits(
            evaluator, np.zeros(views.game.action_count + 1, np.int16), views, seeds, self.sims
        )


@functools.cache
def _playouts(game: ModuleType, tactics: Tactics) -> Evaluator:
    """Its model is only room for a list of actions."""
    estimate = tactics.estimate

    @kernel
    def advise(
        _: Moves,
        s: Any,
        rules: Any,
        work: Records,
        walk: mcts.Walk,
        tree: Records,
        actions: Moves,
        out: Floats,
    ) -> float:
        favoured = tactics.choose(s, rules, work, walk.stream)
        for index in range(len(actions)):
            out[index] = (1 - HEURISTIC_PRIOR) / len(actions) + HEURISTIC_PRIOR * (actions[index] == favoured)
        return mcts.mean_return(tree, mcts.reached(walk), s.to_move)

    @kernel
    def play_out(actions: Moves, s: Any, rules: Any, work: Records, walk: mcts.Walk) -> None:
        moves = 0
        while s.ending == RUNNING:
            moves += 1
            if estimate is not None:  # noqa: SIM102  # on its own, so that Numba can drop the branch
                if moves > tactics.PLAYOUT_MOVES:
                    estimate(s, rules, s.rewards)
                    mcts.collect(walk, s.rewards, 1.0)
                    return
            if below(walk.stream, RANDOM_MOVES) == 0:
                action = actions[below(walk.stream, tactics.candidates(s, rules, actions))]
            else:
                action = tactics.choose(s, rules, work, walk.stream)
            game.step(s, rules, action)
            mcts.collect(walk, s.rewards, 1.0)

    return Evaluator(tactics.candidates, advise, play_out, _deal_seed, EXPLORATION, 1.0)


@kernel
def _deal_seed(walk: mcts.Walk) -> int:
    return derive(walk.stream.word, 0)  # apart from the playout's own luck
