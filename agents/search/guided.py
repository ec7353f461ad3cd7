"""A network as a search's evaluator: its policy gives the priors, and its value stands in for playouts.

`champion-v0:sims=N` plays by these numbers, so they are frozen.
"""

import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any

from spin_env.agents.sampling import softmax
from spin_env.agents.search.model import Forward, Model, questions
from spin_env.agents.search.simulations import Evaluator, search_visits
from spin_env.agents.search.tree import Walk
from spin_env.agents.tactics import Tactics
from spin_env.core.kernel import kernel
from spin_env.core.records import Floats, Ints, Moves, Records
from spin_env.core.view import Views

EXPLORATION = 1.0
UNTRIED_PENALTY = 0.1  # an untried action counts as this much worse than the position


def guided_visits(
    forward: Forward, model: Model, tactics: Tactics, views: Views, seeds: Ints, sims: int
) -> Floats:
    """`tactics` makes the network's inputs."""
    game = views.game
    kernels = _kernels(game.kernels, tactics, forward)
    evaluator = Evaluator(tactics.candidates, *kernels, _deal_seed, EXPLORATION, game.reward_unit)
    return search_visits(evaluator, model, views, seeds, sims)


@functools.cache
def _kernels(game: ModuleType, tactics: Tactics, forward: Forward) -> tuple[Callable[..., float], Forward]:
    ask = questions(game, tactics, forward).ask

    @kernel
    def advise(
        model: Model, s: Any, rules: Any, work: Records, walk: Walk, _: Records, actions: Moves, out: Floats
    ) -> float:
        ask(model, s, rules, work, actions)
        for index in range(len(actions)):
            out[index] = model.logits[index]
        softmax(out[: len(actions)], 1.0)
        return float(walk.returns[s.to_move] + model.values[0, 0] - UNTRIED_PENALTY)

    @kernel
    def appraise(model: Model, s: Any, rules: Any, work: Records, walk: Walk) -> None:
        ask(model, s, rules, work, model.actions[:0])
        seats = model.values.shape[1]
        for offset in range(seats):
            walk.returns[(s.to_move + offset) % seats] += model.values[0, offset]

    return advise, appraise


@kernel
def _deal_seed(walk: Walk) -> int:
    return walk.stream.word
