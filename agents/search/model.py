"""A network as the searches consult it."""

import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from spin_env.agents.tactics import Tactics
from spin_env.core.game import Game
from spin_env.core.kernel import kernel
from spin_env.core.records import Floats, Ints, Moves, Records

LANES = 16  # frozen: the rollouts search drops moves after this many trials, so released agents play by it
Forward = Callable[..., None]  # a kernel: (net, seen, counts, actions, effects, activations, logits, values)


class Leanings(NamedTuple):
    """What a style adds to the logits."""

    features: Floats  # for each unit of an action feature
    actions: Floats  # for each action as such


class Model(NamedTuple):
    """It answers about several positions at once, each in a lane. Their actions lie end to end."""

    net: Any
    leanings: Leanings
    activations: Floats
    seen: Floats  # these three have a row for each lane
    counts: Ints
    values: Floats  # the mover's first
    actions: Moves  # and these for each action
    effects: Floats
    logits: Floats


def make_model(net: Any, activations: Floats, leanings: Leanings, game: Game, tactics: Tactics) -> Model:
    """`net` and `activations` are whatever the network's `forward` takes."""
    most = LANES * (game.action_count + 1)
    return Model(
        net,
        leanings,
        activations,
        seen=np.zeros((LANES, tactics.OVERVIEW + game.observation_size), np.float32),
        counts=np.zeros(LANES, np.int64),
        values=np.zeros((LANES, game.seats), np.float32),
        actions=np.zeros(most, np.int16),
        effects=np.zeros((most, len(leanings.features)), np.float32),
        logits=np.zeros(most, np.float32),
    )


class Questions(NamedTuple):
    """The kernels that consult a model."""

    pose: Callable[..., None]
    answer: Callable[..., None]
    ask: Callable[..., None]


@functools.cache
def questions(game: ModuleType, tactics: Tactics, forward: Forward) -> Questions:
    @kernel
    def pose(model: Model, lane: int, s: Any, rules: Any, work: Records, start: int, count: int) -> None:
        """Put a position into a lane. Its `count` actions are in the model already, from `start` on."""
        model.counts[lane] = count
        model.seen[lane] = 0
        effects = model.effects[start : start + count]
        effects[:] = 0
        tactics.overview(s, rules, s.to_move, work, model.seen[lane])
        game.observe(s, rules, s.to_move, model.seen[lane, tactics.OVERVIEW :])
        tactics.describe(s, rules, model.actions[start : start + count], work, effects)

    @kernel
    def answer(model: Model, lanes: int, actions: int) -> None:
        """Fill in the values and logits of the first lanes, which have that many actions in all."""
        logits, effects, counts = model.logits, model.effects, model.counts[:lanes]
        forward(
            model.net, model.seen, counts, model.actions, effects, model.activations, logits, model.values
        )
        for index in range(actions):
            logits[index] += model.leanings.actions[model.actions[index]]
            for feature in range(len(model.leanings.features)):
                logits[index] += model.leanings.features[feature] * effects[index, feature]

    @kernel
    def ask(model: Model, s: Any, rules: Any, work: Records, actions: Moves) -> None:
        """Pose one position, in the first lane, and answer."""
        for index in range(len(actions)):
            model.actions[index] = actions[index]
        pose(model, 0, s, rules, work, 0, len(actions))
        answer(model, 1, len(actions))

    return Questions(pose, answer, ask)
