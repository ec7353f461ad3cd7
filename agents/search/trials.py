"""Trials of moves: redraw the hidden cards, make the move, and let the network play on for a while.

A trial's worth is a TD(lambda) return. Only the searching seat's own estimates count, since the opponent's
ignore what that seat holds. Trials run side by side, so that the network answers for them all at once.

Released agents play by these numbers, so they are frozen.
"""

import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from spin_env.agents.sampling import draw, softmax
from spin_env.agents.search.model import LANES, Forward, Model, questions
from spin_env.agents.tactics import Tactics
from spin_env.core.game import RUNNING, Game
from spin_env.core.kernel import kernel, scratch
from spin_env.core.records import Records
from spin_env.core.stream import derive

STEPS_A_DECISION = 8  # of any seat, at most
TEMPERATURE = 0.3

_TRIAL = np.dtype(
    [
        ("action", np.int64),  # the next to play; with the seed, all that a caller sets
        ("seed", np.int64),
        ("steps", np.int64),
        ("decisions", np.int64),
        ("earned", np.float64),
        ("worth", np.float64),
        ("share", np.float64),  # of its worth that is still open; 0 once it is over
    ]
)


class Trials(NamedTuple):
    records: Records
    states: Records
    work: Records  # for `describe`
    horizon: int  # the seat's own decisions in a trial
    trace: float  # the share of a trial's worth that each of those leaves to the later ones
    most_steps: int


def make_trials(game: Game, horizon: int, trace: float) -> Trials:
    states, work = np.zeros(LANES, game.state_dtype), np.zeros(2, game.state_dtype)
    return Trials(np.zeros(LANES, _TRIAL), states, work, horizon, trace, horizon * STEPS_A_DECISION)


@functools.cache
def trial_runner(game: ModuleType, tactics: Tactics, forward: Forward, unit: float) -> Callable[..., None]:
    """A kernel that finds the worth, to the mover at the root, of the first `count` trials."""
    pose, answer, _ = questions(game, tactics, forward)

    @kernel
    def play_on(trial: Any, s: Any, rules: Any, seat: int, most_steps: int, actions: Any) -> int:
        """Step to the next real choice, and return how many `actions` it has."""
        while True:
            game.step(s, rules, trial.action)
            trial.steps += 1
            trial.earned += s.rewards[seat] / unit
            if s.ending != RUNNING:
                _settle(trial, 0.0, 0.0)
                return 0
            count: int = tactics.candidates(s, rules, actions)
            if count > 1 or trial.steps == most_steps:
                return count
            trial.action = actions[0]

    @kernel
    def run(model: Model, root: Records, rules: Any, trials: Trials, count: int) -> None:
        seat, waiting, lanes = root[0].to_move, scratch(LANES), count
        for index in range(count):
            trial = trials.records[index]
            trial.steps, trial.decisions, trial.earned, trial.worth, trial.share = 0, 0, 0, 0, 1
            trials.states[index] = root[0]
            game.resample(trials.states[index], rules, seat, trial.seed)
        while lanes:
            lanes, start = 0, 0
            for index in range(count):
                trial, s = trials.records[index], trials.states[index]
                listed = model.actions[start:]
                choices = play_on(trial, s, rules, seat, trials.most_steps, listed) if trial.share else 0
                if trial.share:
                    pose(model, lanes, s, rules, trials.work, start, choices)
                    waiting[lanes] = index
                    lanes, start = lanes + 1, start + choices
            answer(model, lanes, start)
            start = 0
            for lane in range(lanes):
                _heed(model, lane, start, trials, waiting[lane], seat)
                start += model.counts[lane]

    return run


@kernel
def _heed(model: Model, lane: int, start: int, trials: Trials, index: int, seat: int) -> None:
    """Take the network's estimate into the trial's worth, and draw its next action."""
    trial, mover, seats = trials.records[index], trials.states[index].to_move, model.values.shape[1]
    value = model.values[lane, (seat - mover + seats) % seats]
    trial.decisions += mover == seat
    if trial.decisions == trials.horizon or trial.steps == trials.most_steps:
        _settle(trial, value, 0.0)
        return
    if mover == seat:
        _settle(trial, value, trials.trace)
    logits = model.logits[start : start + model.counts[lane]]
    softmax(logits, TEMPERATURE)
    trial.action = model.actions[start + draw(logits, derive(trial.seed, trial.steps + 1))]


@kernel
def _settle(trial: Any, value: float, left_open: float) -> None:
    trial.worth += trial.share * (1 - left_open) * (trial.earned + value)
    trial.share *= left_open
