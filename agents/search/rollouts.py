"""Search as one more step of policy improvement: try the network's likeliest moves, and let it play on.

Every move that is still in the race meets the same hidden cards and luck in its trials.

Released agents play by these numbers, so they are frozen.
"""

import functools
from collections.abc import Callable
from types import ModuleType
from typing import NamedTuple

import numpy as np

from spin_env.agents.search.model import LANES, Forward, Model, questions
from spin_env.agents.search.trials import Trials, make_trials, trial_runner
from spin_env.agents.tactics import Tactics
from spin_env.core.kernel import kernel
from spin_env.core.records import Floats, Ints, Moves, Records
from spin_env.core.stream import derive
from spin_env.core.view import Views

MOST_TRIED = 8
HORIZON, TRACE = 6, 0.8
LONGEST_SHOT = 8.0  # logits below the favourite, past which a move is not tried
LOGIT_WORTH = 0.008  # in rewards: how far the network's own opinion is trusted against the trials
NOISE = 0.6  # a move drops out once it trails by this much, over the root of its draws of the cards
# A lead this large mostly means a weak opponent, whose moves the trials would mistake for the network's own.
CLEAR_LEAD = 0.7


class Race(NamedTuple):
    """Each has a place for every move in the race."""

    tried: Moves
    opinions: Floats
    totals: Floats


def rollout_weights(
    forward: Forward, model: Model, tactics: Tactics, views: Views, seeds: Ints, sims: int
) -> Floats:
    """The improved policy, (games, actions), scaled so that the winner of the race has 1."""
    game = views.game
    search = _search_for(game.kernels, tactics, forward, game.reward_unit)
    race = Race(np.zeros(MOST_TRIED, np.int16), *np.zeros((2, MOST_TRIED), np.float32))
    trials = make_trials(game, HORIZON, TRACE)
    weights = np.zeros((len(views), game.action_count), np.float32)
    for row, seed in enumerate(np.broadcast_to(seeds, len(views))):
        search(model, views.states[row : row + 1], game.rules, sims, int(seed), race, trials, weights[row])
    return weights


@functools.cache
def _search_for(game: ModuleType, tactics: Tactics, forward: Forward, unit: float) -> Callable[..., None]:
    ask, run = questions(game, tactics, forward).ask, trial_runner(game, tactics, forward, unit)

    @kernel
    def search(
        model: Model,
        root: Records,
        rulebook: Records,
        sims: int,
        seed: int,
        race: Race,
        trials: Trials,
        weights: Floats,
    ) -> None:
        rules = rulebook[0]
        count = tactics.candidates(root[0], rules, model.actions)
        ask(model, root[0], rules, trials.work, model.actions[:count])
        racing, draws = _enter(race, model, count, min(MOST_TRIED, sims)), 0
        if lead_of(model.values[0]) > CLEAR_LEAD:
            sims = 0
        while racing > 1 and sims >= racing:
            count = min(sims, LANES) // racing * racing
            for index in range(count):
                trials.records[index].action = race.tried[index % racing]
                trials.records[index].seed = derive(seed, draws + index // racing)
            run(model, root, rules, trials, count)
            for index in range(count):
                race.totals[index % racing] += trials.records[index].worth
            draws += count // racing
            sims -= count
            racing = _drop_stragglers(race, racing, draws, NOISE / draws**0.5, weights)
        _drop_stragglers(race, racing, max(draws, 1), -1.0, weights)

    return search


@kernel
def lead_of(values: Floats) -> float:
    """The mover's expected reward, less that of the best other seat."""
    rival = -np.inf
    for seat in range(1, len(values)):
        rival = max(rival, values[seat])
    return float(values[0] - rival)


@kernel
def _enter(race: Race, model: Model, count: int, most: int) -> int:
    """Put the likeliest of `count` moves into the race, and return how many that is."""
    for place in range(min(count, most)):
        best = 0
        for index in range(count):
            if model.logits[index] > model.logits[best]:
                best = index
        opinion = model.logits[best] * LOGIT_WORTH
        if place and opinion < race.opinions[0] - LONGEST_SHOT * LOGIT_WORTH:
            return place
        race.tried[place], race.opinions[place], race.totals[place] = model.actions[best], opinion, 0
        model.logits[best] = -np.inf
    return min(count, most)


@kernel
def _drop_stragglers(race: Race, racing: int, draws: int, allowed: float, weights: Floats) -> int:
    """Give each move that trails by more than `allowed` its final weight, and return how many are left."""
    lead, left = -np.inf, 0
    for place in range(racing):
        lead = max(lead, race.opinions[place] + race.totals[place] / draws)
    for place in range(racing):
        gap = lead - (race.opinions[place] + race.totals[place] / draws)
        if gap > allowed:
            weights[race.tried[place]] = np.exp(-gap / LOGIT_WORTH)
        else:
            race.tried[left], race.opinions[left] = race.tried[place], race.opinions[place]
            race.totals[left] = race.totals[place]
            left += 1
    return left
