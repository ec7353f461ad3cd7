"""The one search loop. What judges positions for it, playouts or a network, is passed in."""

import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from spin_env.agents.search import tree as mcts
from spin_env.core.game import RUNNING
from spin_env.core.kernel import kernel
from spin_env.core.records import Floats, Ints, Moves, Records
from spin_env.core.stream import derive
from spin_env.core.view import Views


class Evaluator(NamedTuple):
    """Kernels, which get the `model` that the search was given, and two states of scratch space as `work`."""

    candidates: Callable[..., int]  # (s, rules, out) -> count
    advise: Callable[..., float]  # (model, s, rules, work, walk, tree, actions, priors) -> an untried's value
    appraise: Callable[..., None]  # (model, s, rules, work, walk): add each seat's prospects to the returns
    deal_seed: Callable[..., int]  # (walk) -> the seed of this simulation's hidden cards
    exploration: float
    reward_unit: float


def search_visits(evaluator: Evaluator, model: Any, views: Views, seeds: Ints, sims: int) -> Floats:
    """How often the search tried each action, (games, actions)."""
    game = views.game
    search = _search_for(game.kernels, *evaluator)
    visits = np.zeros((len(views), game.action_count), np.float32)
    workspace = (
        *mcts.empty_tree(sims, game.action_count),
        np.zeros(3, game.state_dtype),
        np.zeros(game.action_count + 1, np.int16),
        np.zeros(game.action_count, np.float32),
    )
    for row, seed in enumerate(np.broadcast_to(seeds, len(views))):
        search(model, views.states[row : row + 1], game.rules, sims, int(seed), *workspace, visits[row])
    return visits


@functools.cache
def _search_for(game: ModuleType, *evaluator: Any) -> Callable[..., None]:
    candidates, advise, appraise, deal_seed, exploration, reward_unit = evaluator

    @kernel
    def search(
        model: Any,
        root: Records,
        rulebook: Records,
        sims: int,
        seed: int,
        tree: Records,
        walks: Records,
        children: Ints,
        states: Records,
        actions: Moves,
        priors: Floats,
        visits: Floats,
    ) -> None:
        rules, walk, s, work = rulebook[0], walks[0], states[0], states[1:]
        if candidates(root[0], rules, actions) == 1:
            visits[actions[0]] = 1
            return
        mcts.clear(tree, walk, seed)
        for _ in range(sims):
            states[0] = root[0]
            mcts.begin(walk)
            at_leaf = False
            while s.ending == RUNNING and not at_leaf:
                # Advice is asked for at every node, since what a mover sees differs between resamples.
                listed = actions[: candidates(s, rules, actions)]
                untried = advise(model, s, rules, work, walk, tree, listed, priors)
                node = tree[
                    mcts.descend(tree, walk, children, s.to_move, listed, priors, untried, exploration)
                ]
                at_leaf = node.visits == 0 or walk.depth == mcts.MAX_DEPTH
                if walk.depth == 1:  # every root action meets the same run of cards and luck
                    walk.stream.word = derive(seed, node.visits)
                    game.resample(s, rules, s.to_move, deal_seed(walk))
                game.step(s, rules, node.action)
                mcts.collect(walk, s.rewards, reward_unit)
            if s.ending == RUNNING:
                appraise(model, s, rules, work, walk)
            mcts.back_up(tree, walk)
        mcts.write_visits(tree, visits)

    return search
