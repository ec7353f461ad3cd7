"""Games that are played for a data set: each has a deal of its own, and the players' opinions are kept."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spin_env.agents.agent import Agent
from spin_env.agents.users.referee import Moves
from spin_env.core.game import Game
from spin_env.core.records import Floats, Ints
from spin_env.core.stream import derive_many
from spin_env.core.view import Views
from spin_env.experiments.evaluation.arena.side_by_side import SideBySide

_DATA = 2**46  # splits a seed, so that what learns from these games has not seen the deals of a match


class Opinions(NamedTuple):
    """About all the moves of some games, game by game. It is small enough for a worker to send."""

    seeds: Ints  # of each game's deal
    values: Floats  # (moves, seats); NaN where the player gave none
    moves: Ints  # these three list the probabilities that are above 0
    actions: Ints
    probabilities: Floats


class DataGames(SideBySide):
    def __init__(self, game: Game, sides: Sequence[Agent], seed: int, deals: Sequence[int]) -> None:
        seed = int(derive_many(seed, _DATA)[0])
        super().__init__(game, sides, seed, deals, keep_moves=True, fixed_seats=False)
        # On paired deals, an agent that met itself would play many games twice.
        self._seeds = derive_many(derive_many(seed, _DATA), self.deals * game.seats + self.seats)
        self.stack.restart(self.stack.rows, self._seeds)
        self._values: list[tuple[Ints, Ints, Floats]] = []  # each begins with rows, and their moves so far
        self._probabilities: list[tuple[Ints, Ints, Ints, Floats]] = []

    def _ask(self, agent: Agent, rows: Ints, seeds: Ints) -> Moves:
        if not agent.can_predict:
            return super()._ask(agent, rows, seeds)
        decision, made = agent.decide(Views.of(self.stack, rows), seeds), self.moves[:, rows].sum(axis=0)
        if decision.values is not None:
            self._values.append((rows, made, decision.values))
        probabilities = decision.probabilities(agent.temperature)
        places, actions = np.divmod(np.flatnonzero(probabilities > 0), self.game.action_count)
        self._probabilities.append((rows[places], made[places], actions, probabilities[places, actions]))
        return Moves(decision.actions, {})

    def opinions(self) -> Opinions:
        lengths = self.moves.sum(axis=0)
        starts = lengths.cumsum() - lengths
        values = np.full((lengths.sum(), self.game.seats), np.nan, np.float32)
        for rows, made, given in self._values:
            values[starts[rows] + made] = given
        none = np.zeros(0, np.int64)
        parts = zip((none, none, none, np.zeros(0, np.float32)), *self._probabilities, strict=True)
        rows, made, actions, probabilities = map(np.concatenate, parts)
        return Opinions(self._seeds, values, starts[rows] + made, actions.astype(np.int16), probabilities)
