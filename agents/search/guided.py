"""Tree search on resampled states, with a network for the priors and in place of playouts."""

import functools
from collections.abc import Callable
from types import ModuleType

import numpy as np

from spin_env.agents.networks.perceptron import Folded, activation_room, forward, softmax
from spin_env.agents.search import tree as mcts
from spin_env.agents.tactics import tactics_for
from spin_env.core.game import RUNNING
from spin_env.core.kernel import kernel
from spin_env.core.records import Floats, Ints, Moves, Records
from spin_env.core.stream import derive
from spin_env.core.view import Views

EXPLORATION = 1.0
UNTRIED_PENALTY = 0.1  # an untried action counts as this much worse than the position


def search_visits(net: Folded, views: Views, seeds: Ints, sims: int) -> Floats:
    """How often the search tried each action, (games, actions)."""
    game, tactics = views.game, tactics_for(views.game)
    search = _search_for(game.kernels, tactics)
    visits = np.zeros((len(views), game.action_count), np.float32)
    space = (
        *mcts.empty_tree(sims, game.action_count),
        np.zeros(3, game.state_dtype),
        np.zeros(game.observation_size, np.float32),
        np.zeros(game.action_count + 1, np.int16),
        np.zeros((game.action_count, tactics.ACTION_FEATURES), np.float32),
        activation_room(net),
        np.zeros(game.action_count, np.float32),
        np.zeros(game.seats, np.float32),
    )
    for row, seed in enumerate(np.broadcast_to(seeds, len(views))):
        search(
            net,
            views.states[row : row + 1],
            game.rules,
            game.reward_unit,
            sims,
            int(seed),
            *space,
            visits[row],
        )
    return visits


@functools.cache
def _search_for(game: ModuleType, tactics: ModuleType) -> Callable[..., None]:
    @kernel
    def search(
        net: Folded,
        root: Records,
        rulebook: Records,
        reward_unit: float,
        sims: int,
        seed: int,
        tree: Records,
        walks: Records,
        children: Ints,
        states: Records,
        seen: Floats,
        actions: Moves,
        effects: Floats,
        room: Floats,
        priors: Floats,
        values: Floats,
        visits: Floats,
    ) -> None:
        rules, walk, s, work = rulebook[0], walks[0], states[0], states[1:]
        if tactics.candidates(root[0], rules, actions) == 1:
            visits[actions[0]] = 1
            return
        mcts.clear(tree, walk)
        for _ in range(sims):
            states[0] = root[0]
            mcts.begin(walk)
            node, at_leaf = mcts.ROOT, False
            while s.ending == RUNNING:
                # The network is asked at every node, since what a mover sees differs between resamples.
                count = 0 if at_leaf else tactics.candidates(s, rules, actions)
                seen[:] = 0
                effects[:count] = 0
                game.observe(s, rules, s.to_move, seen)
                tactics.describe(s, rules, actions[:count], work, effects[:count])
                forward(net, seen, actions[:count], effects[:count], room, priors[:count], values)
                if at_leaf:
                    for offset in range(len(values)):
                        walk.returns[(s.to_move + offset) % len(values)] += values[offset]
                    break
                softmax(priors[:count], 1.0)
                untried = walk.returns[s.to_move] + values[0] - UNTRIED_PENALTY
                node = mcts.descend(
                    tree, walk, children, s.to_move, actions[:count], priors, untried, EXPLORATION
                )
                at_leaf = tree[node].visits == 0 or walk.depth == mcts.MAX_DEPTH
                if walk.depth == 1:  # every root action meets the same run of hidden cards
                    game.resample(s, rules, s.to_move, derive(seed, tree[node].visits))
                game.step(s, rules, tree[node].action)
                for seat in range(len(values)):
                    walk.returns[seat] += s.rewards[seat] / reward_unit  # as the network was trained
            mcts.back_up(tree, walk)
        mcts.write_visits(tree, visits)

    return search
