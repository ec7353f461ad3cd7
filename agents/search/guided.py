"""A network as a search's evaluator: its policy gives the priors, and its value stands in for playouts.

`champion-v0:sims=N` plays by these numbers, so they are frozen.
"""

import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from spin_env.agents.sampling import softmax
from spin_env.agents.search.simulations import Evaluator, search_visits
from spin_env.agents.search.tree import Walk
from spin_env.core.kernel import kernel, scratch_moves
from spin_env.core.records import Floats, Ints, Moves, Records
from spin_env.core.view import Views

EXPLORATION = 1.0
UNTRIED_PENALTY = 0.1  # an untried action counts as this much worse than the position

Forward = Callable[..., None]  # a kernel: (net, seen, actions, effects, room, logits, values)


class Leanings(NamedTuple):
    """What a style adds to the logits."""

    features: Floats  # for each unit of an action feature
    actions: Floats  # for each action as such


class Model(NamedTuple):
    net: Any
    leanings: Leanings
    room: Floats
    seen: Floats
    effects: Floats
    values: Floats


def guided_visits(
    forward: Forward,
    net: Any,
    room: Floats,
    leanings: Leanings,
    tactics: ModuleType,
    views: Views,
    seeds: Ints,
    sims: int,
) -> Floats:
    """`net` and `room` are whatever `forward` takes, and `tactics` makes the network's inputs."""
    game = views.game
    shapes = (game.observation_size, (game.action_count, tactics.ACTION_FEATURES), game.seats)
    model = Model(net, leanings, room, *(np.zeros(shape, np.float32) for shape in shapes))
    kernels = _kernels(game.kernels, tactics, forward)
    evaluator = Evaluator(tactics.candidates, *kernels, _deal_seed, EXPLORATION, game.reward_unit)
    return search_visits(evaluator, model, views, seeds, sims)


@functools.cache
def _kernels(game: ModuleType, tactics: ModuleType, forward: Forward) -> tuple[Callable[..., float], Forward]:
    @kernel
    def ask(model: Model, s: Any, rules: Any, work: Records, actions: Moves, logits: Floats) -> None:
        effects = model.effects[: len(actions)]
        model.seen[:] = 0
        effects[:] = 0
        game.observe(s, rules, s.to_move, model.seen)
        tactics.describe(s, rules, actions, work, effects)
        forward(model.net, model.seen, actions, effects, model.room, logits, model.values)

    @kernel
    def advise(
        model: Model, s: Any, rules: Any, work: Records, walk: Walk, _: Records, actions: Moves, out: Floats
    ) -> float:
        ask(model, s, rules, work, actions, out[: len(actions)])
        for index in range(len(actions)):
            out[index] += model.leanings.actions[actions[index]]
            for feature in range(len(model.leanings.features)):
                out[index] += model.leanings.features[feature] * model.effects[index, feature]
        softmax(out[: len(actions)], 1.0)
        return float(walk.returns[s.to_move] + model.values[0] - UNTRIED_PENALTY)

    @kernel
    def appraise(model: Model, s: Any, rules: Any, work: Records, walk: Walk) -> None:
        ask(model, s, rules, work, scratch_moves(1)[:0], model.values[:0])
        for offset in range(len(model.values)):
            walk.returns[(s.to_move + offset) % len(model.values)] += model.values[offset]

    return advise, appraise


@kernel
def _deal_seed(walk: Walk) -> int:
    return walk.stream.word
