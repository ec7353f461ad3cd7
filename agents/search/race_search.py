"""The search in which a network plays every seat in the trials of a race. It is frozen, as the race is."""

import functools
from collections.abc import Callable
from types import ModuleType

import numpy as np

from spin_env.agents.search.model import LANES, Forward, Model, questions
from spin_env.agents.search.race import TRACE, horizon_for, race
from spin_env.agents.search.rollouts import CLEAR_LEAD, lead_of
from spin_env.agents.search.trials import Trials, make_trials, trial_runner
from spin_env.agents.tactics import Tactics
from spin_env.core.kernel import kernel
from spin_env.core.records import Floats, Ints, Records
from spin_env.core.stream import derive
from spin_env.core.view import Views


def race_weights(
    forward: Forward, model: Model, tactics: Tactics, views: Views, seeds: Ints, sims: int
) -> Floats:
    """The improved policy, (games, actions), scaled so that the winner of the race has 1."""
    game = views.game
    consult, try_all = _kernels(game.kernels, tactics, forward, game.reward_unit)
    trials = make_trials(game, horizon_for(sims), TRACE)

    def weights_of(root: Records, seed: int) -> Floats:
        def try_moves(_: Ints, moves: Ints, deals: range) -> Floats:
            worths = np.empty((len(moves), len(deals)), np.float32)
            try_all(model, root, game.rules, trials, moves, seed, deals.start, worths)
            return worths

        logits = np.full((1, game.action_count), -np.inf, np.float32)
        is_clearly_ahead = consult(model, root, game.rules, trials, logits[0])
        return race(logits, 1 if is_clearly_ahead else sims, try_moves)

    weights = np.zeros((len(views), game.action_count), np.float32)
    for row, seed in enumerate(np.broadcast_to(seeds, len(views))):
        weights[row] = weights_of(views.states[row : row + 1], int(seed))
    return weights


@functools.cache
def _kernels(
    game: ModuleType, tactics: Tactics, forward: Forward, unit: float
) -> tuple[Callable[..., bool], Callable[..., None]]:
    ask, run = questions(game, tactics, forward).ask, trial_runner(game, tactics, forward, unit)

    @kernel
    def consult(model: Model, root: Records, rulebook: Records, trials: Trials, logits: Floats) -> bool:
        count = tactics.candidates(root[0], rulebook[0], model.actions)
        ask(model, root[0], rulebook[0], trials.work, model.actions[:count])
        for index in range(count):
            logits[model.actions[index]] = model.logits[index]
        return lead_of(model.values[0]) > CLEAR_LEAD

    @kernel
    def try_all(
        model: Model, root: Records, rulebook: Records, trials: Trials,
        moves: Ints, seed: int, first_deal: int, worths: Floats,
    ) -> None:  # fmt: skip
        for first in range(0, worths.size, LANES):
            count = min(LANES, worths.size - first)
            for lane in range(count):
                deal, move = divmod(first + lane, len(moves))
                trials.records[lane].action = moves[move]
                trials.records[lane].seed = derive(seed, first_deal + deal)
            run(model, root, rulebook[0], trials, count)
            for lane in range(count):
                deal, move = divmod(first + lane, len(moves))
                worths[move, deal] = trials.records[lane].worth

    return consult, try_all
