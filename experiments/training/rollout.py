"""Playing games to learn from."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from spin_env.agents.networks.encoding import Choices, list_choices
from spin_env.agents.networks.perceptron import Folded
from spin_env.agents.sampling import sample_all
from spin_env.batch import Batch
from spin_env.core.game import Game
from spin_env.core.records import Floats, Ints
from spin_env.core.stream import MAX_SEED
from spin_env.core.view import Views
from spin_env.experiments.training.league import SELF, League
from spin_env.experiments.training.model import Model
from spin_env.experiments.training.playouts import judge_choices
from spin_env.experiments.training.settings import Settings
from spin_env.experiments.training.sparse import Sparse

Flags = NDArray[np.bool_]


class Experience(NamedTuple):
    """The learner's decisions in one rollout, from every seat that it played."""

    observations: Floats  # every step of every game, the opponents' too
    rows: Ints  # each decision's row of `observations`
    choices: Choices
    picks: Ints  # the choice made, as an index into the decision's own choices
    log_probabilities: Floats
    advantages: Floats  # for the seat that decided
    returns: Floats  # (decisions, seats), the decider's first
    usable: Ints  # the decisions whose return is known
    gains: Floats | None  # with playouts: how much better than its decision's mean each choice did


class Collector:
    """Keeps a batch of games going from one rollout to the next."""

    def __init__(
        self, variants: list[tuple[Game, float]], league: League, settings: Settings, seed: int
    ) -> None:
        self._league, self._settings = league, settings
        self._rng = np.random.default_rng(seed)
        self._game, size = variants[0][0], settings.envs
        self._batch = Batch(self._game, size, seed)
        self._batch.mix_deals(variants)
        self._opponents = league.draw(self._rng, size)
        self._own_seats = self._rng.integers(self._game.seats, size=size)
        self._observations = np.empty((settings.rollout, size, self._game.observation_size), np.float32)
        self._earned = np.zeros((size, self._game.seats))
        self.games = 0

    @torch.no_grad()
    def collect(self, model: Model) -> Experience:
        steps, size, seats = self._settings.rollout, self._batch.size, self._game.seats
        net, stack = model.fold(), self._batch.stack
        movers, decided = np.empty((steps, size), np.int64), np.empty((steps, size), np.bool_)
        values, rewards = np.zeros((2, steps, size, seats), np.float32)
        ended = np.empty((steps, size), np.bool_)
        decisions, gains = [], []
        for step in range(steps):
            movers[step] = mover = stack.to_move
            stack.observe(mover, self._observations[step])
            decided[step] = (self._opponents == SELF) | (mover == self._own_seats)
            rows, actions = np.flatnonzero(decided[step]), np.empty(size, np.int64)
            if len(rows):
                choices, picks, log_probabilities, own_values = self._decide(model, net, step, rows)
                actions[rows] = choices.actions[picks]
                values[step, rows[:, None], _from_mover(mover[rows], seats)] = own_values
                decisions.append(
                    (*choices, picks - (np.cumsum(choices.counts) - choices.counts), log_probabilities)
                )
                if playouts := self._settings.playouts:
                    seeds = self._seeds(len(rows))
                    gains.append(judge_choices(self._game, stack.states, rows, choices, playouts, seeds))
            self._ask_opponents(~decided[step], actions)
            result = self._batch.step(actions)
            rewards[step], ended[step] = result.rewards / self._game.reward_unit, result.done
            self._earned += result.rewards
            self._reseat(np.flatnonzero(result.done), result.scores)

        returns = lambda_returns(rewards, values, decided, ended, self._settings.gae_lambda)
        order = _from_mover(movers[decided], seats)
        returns, values = (np.take_along_axis(array[decided], order, axis=1) for array in (returns, values))
        counts, listed, effects, picks, log_probabilities = map(np.concatenate, zip(*decisions, strict=True))
        return Experience(
            observations=self._observations.reshape(steps * size, -1),
            rows=np.flatnonzero(decided),
            choices=Choices(counts, listed, effects),
            picks=picks,
            log_probabilities=log_probabilities,
            advantages=returns[:, 0] - values[:, 0],
            returns=returns,
            usable=np.flatnonzero(~np.isnan(returns[:, 0])),
            gains=np.concatenate(gains) if gains else None,
        )

    def _decide(
        self, model: Model, net: Folded, step: int, rows: Ints
    ) -> tuple[Choices, Ints, Floats, Floats]:
        stack = self._batch.stack
        choices = list_choices(self._game, stack.states, rows, int(stack.legal[rows, -1].sum()))
        output = model.forward(net, Sparse.of_rows(self._observations[step], rows), choices)
        log_probabilities, picks = output.log_probabilities.cpu().numpy(), np.empty(len(rows), np.int64)
        sample_all(log_probabilities.copy(), choices.counts, 1.0, self._seeds(len(rows)), picks)
        return choices, picks, log_probabilities[picks], output.values.cpu().numpy()

    def _ask_opponents(self, waiting: Flags, actions: Ints) -> None:
        for index in np.unique(self._opponents[waiting]):
            rows = np.flatnonzero(waiting & (self._opponents == index))
            views = Views(self._game, self._batch.stack.states, rows)
            actions[rows] = self._league.opponents[index].agent.act_batch(views, self._seeds(len(rows)))

    def _reseat(self, rows: Ints, scores: Ints) -> None:
        """Note how the learner did in the games that ended, and choose who plays the next ones."""
        for row in rows[self._opponents[rows] != SELF]:
            # Where all seats earned the same, as when all lose, the scores tell who played better.
            ranking = self._earned[row] if np.ptp(self._earned[row]) else scores[row]
            lead = ranking[self._own_seats[row]] - ranking.mean()
            self._league.record(self._opponents[row], float(np.sign(lead) + 1) / 2)
        self._earned[rows] = 0
        self._opponents[rows] = self._league.draw(self._rng, len(rows))
        self._own_seats[rows] = self._rng.integers(self._game.seats, size=len(rows))
        self.games += len(rows)

    def _seeds(self, count: int) -> Ints:
        return self._rng.integers(MAX_SEED, size=count)


def _from_mover(movers: Ints, seats: int) -> Ints:
    """The seats in order, starting from each mover."""
    return (movers[:, None] + np.arange(seats)) % seats


def lambda_returns(rewards: Floats, values: Floats, decided: Flags, ended: Flags, trace: float) -> Floats:
    """Each seat's TD(lambda) return from each step, (steps, games, seats).

    Seats are absolute, so no sign is ever flipped. An opponent's step has no value, and passes the return
    through. The last decision of an unfinished game gets NaN, and its value starts the returns before it.
    """
    returns, ahead = np.empty_like(rewards), np.full_like(rewards[0], np.nan)
    for step in reversed(range(len(rewards))):
        returns[step] = here = rewards[step] + np.where(ended[step, :, None], 0, ahead)
        blended = np.where(np.isnan(here), values[step], trace * here + (1 - trace) * values[step])
        ahead = np.where(decided[step, :, None], blended, here)
    return returns
