"""A network as the searches consult it."""

import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from spin_env.core.game import Game
from spin_env.core.kernel import kernel
from spin_env.core.records import Floats, Moves, Records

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
    values: Floats  # as of the last question, the mover's first


def make_model(net: Any, room: Floats, leanings: Leanings, game: Game) -> Model:
    """`net` and `room` are whatever the network's `forward` takes."""
    shapes = (game.observation_size, (game.action_count, len(leanings.features)), game.seats)
    return Model(net, leanings, room, *(np.zeros(shape, np.float32) for shape in shapes))


@functools.cache
def asker(game: ModuleType, tactics: ModuleType, forward: Forward) -> Callable[..., None]:
    """A kernel that fills in the logits of some actions, and the model's values."""

    @kernel
    def ask(model: Model, s: Any, rules: Any, work: Records, actions: Moves, logits: Floats) -> None:
        effects = model.effects[: len(actions)]
        model.seen[:] = 0
        effects[:] = 0
        game.observe(s, rules, s.to_move, model.seen)
        tactics.describe(s, rules, actions, work, effects)
        forward(model.net, model.seen, actions, effects, model.room, logits, model.values)
        for index in range(len(actions)):
            logits[index] += model.leanings.actions[actions[index]]
            for feature in range(len(model.leanings.features)):
                logits[index] += model.leanings.features[feature] * effects[index, feature]

    return ask
