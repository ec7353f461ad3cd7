"""`ismcts`: information-set Monte Carlo tree search, with the heuristic for priors and playouts."""

import functools
from collections.abc import Callable
from types import ModuleType

import numpy as np

from spin_env.agents.agent import Agent
from spin_env.agents.scripted import streams_from
from spin_env.agents.search import tree as mcts
from spin_env.agents.tactics import tactics_for
from spin_env.core.game import RUNNING, Game
from spin_env.core.kernel import kernel
from spin_env.core.records import Floats, Ints, Moves, Records
from spin_env.core.stream import below, derive
from spin_env.core.view import View, Views

DEFAULT_SIMS = 128
EXPLORATION = 1.5
HEURISTIC_PRIOR = 0.4  # the share of the prior that the heuristic's move gets; all share the rest
RANDOM_MOVES = 20  # a playout's move is random once in this many


class IsmctsAgent(Agent):
    def __init__(self, name: str, game: Game, seed: int, sims: int | None) -> None:
        super().__init__(name, game, seed)
        self.sims = sims or DEFAULT_SIMS

    def _visits(self, views: Views, seeds: Ints) -> Floats:
        game = views.game
        search = _search_for(game.kernels, tactics_for(game))
        visits = np.zeros((len(views), game.action_count), np.float32)
        room = mcts.empty_tree(self.sims, game.action_count)
        actions, priors = np.zeros(game.action_count + 1, np.int16), np.zeros(game.action_count, np.float32)
        states = np.zeros(3, game.state_dtype)
        for row, seed in enumerate(np.broadcast_to(seeds, len(views))):
            root, streams = views.states[row : row + 1], streams_from(np.array([seed]))
            search(root, game.rules, self.sims, streams, *room, states, actions, priors, visits[row])
        return visits

    def act_batch(self, views: Views, seeds: Ints) -> Ints:
        return np.asarray(self._visits(views, seeds).argmax(axis=1), np.int64)

    def preferences(self, view: View) -> Floats:
        visits = self._visits(view.views, np.array([self.seed]))[0]
        return np.asarray(visits / visits.sum())


@functools.cache
def _search_for(game: ModuleType, tactics: ModuleType) -> Callable[..., None]:
    cuts_short = hasattr(tactics, "estimate")

    @kernel
    def search(
        root: Records,
        rulebook: Records,
        sims: int,
        streams: Records,
        tree: Records,
        walks: Records,
        children: Ints,
        states: Records,
        actions: Moves,
        priors: Floats,
        visits: Floats,
    ) -> None:
        rules, stream, walk, s, work = rulebook[0], streams[0], walks[0], states[0], states[1:]
        if tactics.candidates(root[0], rules, actions) == 1:
            visits[actions[0]] = 1
            return
        seed = stream.word
        mcts.clear(tree, walk)
        for _ in range(sims):
            states[0] = root[0]
            mcts.begin(walk)
            node, in_tree, moves = mcts.ROOT, True, 0
            while s.ending == RUNNING:
                moves += not in_tree
                if cuts_short:  # noqa: SIM102  # on its own, so that Numba drops the branch for other games
                    if moves > tactics.PLAYOUT_MOVES:
                        tactics.estimate(s, rules, s.rewards)
                        mcts.collect(walk, s.rewards)
                        break
                if not in_tree and below(stream, RANDOM_MOVES) == 0:
                    action = actions[below(stream, tactics.candidates(s, rules, actions))]
                else:
                    action = tactics.choose(s, rules, work, stream)
                if in_tree:
                    count = tactics.candidates(s, rules, actions)
                    for index in range(count):
                        priors[index] = (1 - HEURISTIC_PRIOR) / count + HEURISTIC_PRIOR * (
                            actions[index] == action
                        )
                    untried = mcts.mean_return(tree, node, s.to_move)
                    node = mcts.descend(
                        tree, walk, children, s.to_move, actions[:count], priors, untried, EXPLORATION
                    )
                    action = tree[node].action
                    in_tree = tree[node].visits > 0 and walk.depth < mcts.MAX_DEPTH
                    if walk.depth == 1:
                        # Every root action meets the same run of cards and luck, so they compare fairly.
                        stream.word = derive(seed, tree[node].visits)
                        game.resample(s, rules, s.to_move, derive(stream.word, 0))
                game.step(s, rules, action)
                mcts.collect(walk, s.rewards)
            mcts.back_up(tree, walk)
        mcts.write_visits(tree, visits)

    return search
