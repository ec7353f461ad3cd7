"""Search as one more step of policy improvement: try the network's likeliest moves, and let it play on.

Each trial redraws the hidden cards, and every move still in the race meets the same cards and luck. Only the
searching seat's own estimates count, since the opponent's ignore what that seat holds.

Released agents play by these numbers, so they are frozen.
"""

import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from spin_env.agents.sampling import draw, softmax
from spin_env.agents.search.model import Forward, Model, asker
from spin_env.core.game import RUNNING
from spin_env.core.kernel import kernel
from spin_env.core.records import Floats, Ints, Moves, Records
from spin_env.core.stream import derive
from spin_env.core.view import Views

MOST_TRIED = 6
LONGEST_SHOT = 6.0  # logits below the favourite, past which a move is not tried
LOGIT_WORTH = 0.012  # in rewards: how far the network's own opinion is trusted against the trials
HORIZON = 4  # the seat's own decisions in a trial
TRACE = 0.7  # the share of a trial's worth that each of those leaves to the later ones
MOST_STEPS = 32  # in a trial
TEMPERATURE = 0.3  # of the play in a trial
NOISE = 0.4  # a move drops out once it trails by this much, over the root of its trials


class Room(NamedTuple):
    """Scratch space."""

    states: Records  # a trial's, then two for `describe`
    actions: Moves
    logits: Floats
    tried: Moves  # these three have a place for each move in the race
    opinions: Floats
    totals: Floats


def rollout_weights(
    forward: Forward, model: Model, tactics: ModuleType, views: Views, seeds: Ints, sims: int
) -> Floats:
    """The improved policy, (games, actions), scaled so that the winner of the race has 1."""
    game = views.game
    search = _search_for(game.kernels, tactics, forward, game.reward_unit)
    room = Room(
        np.zeros(3, game.state_dtype),
        np.zeros(game.action_count + 1, np.int16),
        np.zeros(game.action_count, np.float32),
        np.zeros(MOST_TRIED, np.int16),
        *np.zeros((2, MOST_TRIED), np.float32),
    )
    weights = np.zeros((len(views), game.action_count), np.float32)
    for row, seed in enumerate(np.broadcast_to(seeds, len(views))):
        search(model, views.states[row : row + 1], game.rules, sims, int(seed), room, weights[row])
    return weights


@functools.cache
def _search_for(game: ModuleType, tactics: ModuleType, forward: Forward, unit: float) -> Callable[..., None]:
    ask = asker(game, tactics, forward)

    @kernel
    def trial(model: Model, root: Records, rules: Any, action: int, seed: int, room: Room) -> float:
        """What `action` is worth to the mover on one draw of the hidden cards: a TD(lambda) return."""
        room.states[0] = root[0]
        s, seat = room.states[0], root[0].to_move
        game.resample(s, rules, seat, seed)
        worth, earned, share, decisions = 0.0, 0.0, 1.0, 0
        for step in range(1, MOST_STEPS + 1):
            game.step(s, rules, action)
            earned += s.rewards[seat] / unit
            if s.ending != RUNNING:
                return float(worth + share * earned)
            count = tactics.candidates(s, rules, room.actions)
            if count == 1:
                action = room.actions[0]
                continue
            ask(model, s, rules, room.states[1:], room.actions[:count], room.logits[:count])
            if s.to_move == seat:
                decisions += 1
                if decisions == HORIZON:
                    break
                worth += share * (1 - TRACE) * (earned + model.values[0])
                share *= TRACE
            softmax(room.logits[:count], TEMPERATURE)
            action = room.actions[draw(room.logits[:count], derive(seed, step + 1))]
        else:
            ask(model, s, rules, room.states[1:], room.actions[:0], room.logits[:0])
        seats = len(model.values)
        return float(worth + share * (earned + model.values[(seat - s.to_move + seats) % seats]))

    @kernel
    def search(
        model: Model, root: Records, rulebook: Records, sims: int, seed: int, room: Room, weights: Floats
    ) -> None:
        rules = rulebook[0]
        count = tactics.candidates(root[0], rules, room.actions)
        ask(model, root[0], rules, room.states[1:], room.actions[:count], room.logits[:count])
        racing, trials = _enter(room, count, min(MOST_TRIED, sims)), 0
        while racing > 1 and sims >= racing:
            for place in range(racing):
                room.totals[place] += trial(model, root, rules, room.tried[place], derive(seed, trials), room)
            trials += 1
            sims -= racing
            racing = _drop_stragglers(room, racing, trials, NOISE / trials**0.5, weights)
        _drop_stragglers(room, racing, max(trials, 1), -1.0, weights)

    return search


@kernel
def _enter(room: Room, count: int, most: int) -> int:
    """Put the likeliest of `count` moves into the race, and return how many that is."""
    for place in range(min(count, most)):
        best = 0
        for index in range(count):
            if room.logits[index] > room.logits[best]:
                best = index
        opinion = room.logits[best] * LOGIT_WORTH
        if place and opinion < room.opinions[0] - LONGEST_SHOT * LOGIT_WORTH:
            return place
        room.tried[place], room.opinions[place], room.totals[place] = room.actions[best], opinion, 0
        room.logits[best] = -np.inf
    return min(count, most)


@kernel
def _drop_stragglers(room: Room, racing: int, trials: int, allowed: float, weights: Floats) -> int:
    """Give each move that trails by more than `allowed` its final weight, and return how many are left."""
    lead, left = -np.inf, 0
    for place in range(racing):
        lead = max(lead, room.opinions[place] + room.totals[place] / trials)
    for place in range(racing):
        gap = lead - (room.opinions[place] + room.totals[place] / trials)
        if gap > allowed:
            weights[room.tried[place]] = np.exp(-gap / LOGIT_WORTH)
        else:
            room.tried[left], room.opinions[left] = room.tried[place], room.opinions[place]
            room.totals[left] = room.totals[place]
            left += 1
    return left
