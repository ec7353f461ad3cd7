"""Games between two agents, played side by side to their ends."""

import time
import zlib
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from spin_env.agents.agent import Agent
from spin_env.agents.users.forfeits import Fault, Forfeit
from spin_env.agents.users.referee import NO_MOVE, Moves, ask
from spin_env.core.game import Game
from spin_env.core.records import Ints, Records
from spin_env.core.stack import Stack
from spin_env.core.stream import derive_many
from spin_env.experiments.evaluation.arena.records import NOBODY, record_dtype, results_for
from spin_env.replays.brief import digests

# Labels that split one seed into unrelated streams. Changing one changes every published result.
_DEALS, _DECISIONS = range(2)
_CHECKSUM_FACTOR = 1_000_003  # changing it would make every stored game look like another


def deal_seeds(seed: int, deals: Ints) -> Ints:
    """What `Stack.deal` takes for each numbered deal of a run."""
    return derive_many(derive_many(seed, _DEALS), deals)


class Transcript(NamedTuple):
    actions: list[int]
    movers: list[int]  # the seat that took each
    digest: str  # of the table at the end
    seat_of_a: int


class Mark(NamedTuple):
    """What tells how a deal went, when it is played again."""

    checksum: str  # of all its moves
    faults: list[Fault]


class SideBySide:
    """Each deal once for every seat of A's. Side 0 is A, and side 1 is B.

    With `fixed_seats`, A plays seat 0 in all of them, while the records still count for each seat in turn.
    """

    def __init__(
        self,
        game: Game,
        sides: Sequence[Agent],
        seed: int,
        deals: Sequence[int],
        keep_moves: bool,
        fixed_seats: bool,
    ) -> None:
        self.game, self.sides = game, sides
        self.deals = np.repeat(np.array(deals, np.int64), game.seats)
        self.seats = np.tile(np.arange(game.seats, dtype=np.int64), len(deals))
        self.seats_of_a = np.zeros_like(self.seats) if fixed_seats else self.seats
        history = any(agent.needs_referee for agent in sides)
        self.stack = Stack.deal(game, deal_seeds(seed, self.deals), history=history)
        if game.unseen_sets:
            self.stack.mix([game.for_deal(deal) for deal in deals], self.stack.rows // game.seats)
            self.stack.restart(self.stack.rows, deal_seeds(seed, self.deals))
        self.decision_seeds = derive_many(derive_many(derive_many(seed, _DECISIONS), self.deals), self.seats)
        count = len(self.stack)
        self.rewards = np.zeros((count, game.seats))
        self.moves = np.zeros((2, count), np.int64)
        self.seconds = np.zeros((2, count))
        self.forfeiters = np.full(count, NOBODY)
        self.forfeits: dict[int, Forfeit] = {}  # by row
        self.checksums = np.ones(count, np.int64)  # of each game's moves
        self._turns: list[Ints] | None = [] if keep_moves else None  # each holds rows, actions and movers

    def play(self) -> None:
        while self.stack.running.any():
            for side, agent in enumerate(self.sides):
                self._move(side, agent)

    def _move(self, side: int, agent: Agent) -> None:
        """Make one move in every game that is waiting for this side."""
        stack, movers = self.stack, self.stack.to_move
        rows = np.flatnonzero(stack.running & ((movers != self.seats_of_a) == side))
        if not len(rows):
            return
        seeds = derive_many(self.decision_seeds[rows], self.moves[0, rows] + self.moves[1, rows])
        started = time.perf_counter()
        actions, forfeits = self._ask(agent, rows, seeds)
        self.seconds[side, rows] += (time.perf_counter() - started) / len(rows)
        self.forfeits |= forfeits
        for row in forfeits:
            self.forfeiters[row] = movers[row]
        self.checksums[rows] = self.checksums[rows] * _CHECKSUM_FACTOR + actions
        (stack.step_or_forfeit if forfeits else stack.step)(actions, rows)
        self.rewards[rows] += stack.states["rewards"][rows]
        moved = actions != NO_MOVE
        self.moves[side, rows] += moved
        if self._turns is not None:
            self._turns.append(np.stack([rows, actions, movers[rows]])[:, moved])

    def _ask(self, agent: Agent, rows: Ints, seeds: Ints) -> Moves:
        return ask(agent, self.stack, rows, seeds)

    def marks(self) -> list[Mark]:
        by_deal = self.checksums.astype("<i8").reshape(-1, self.game.seats)
        marks = [Mark(f"{zlib.crc32(checksums.tobytes()):08x}", []) for checksums in by_deal]
        for row in sorted(self.forfeits):
            marks[row // self.game.seats].faults.append(self.forfeits[row].fault)
        return marks

    def transcripts(self) -> list[Transcript]:
        turns = np.concatenate(self._turns or [], axis=1)
        _, actions, movers = turns[:, np.argsort(turns[0], kind="stable")].tolist()  # game by game
        seats = self.seats_of_a.tolist()
        bounds = pairwise([0, *self.moves.sum(axis=0).cumsum().tolist()])
        return [
            Transcript(actions[start:end], movers[start:end], digest, seat)
            for (start, end), digest, seat in zip(bounds, digests(self.stack), seats, strict=True)
        ]

    def records(self) -> Records:
        states, games = self.stack.states, self.stack.games
        records = np.zeros(len(states), record_dtype(self.game.seats, self.game.measures(states[:0])))
        records["deal"], records["seat"] = self.deals, self.seats
        for variant, game in enumerate(games):
            rows = slice(variant * len(states) // len(games), (variant + 1) * len(states) // len(games))
            merit = game.merit(states[rows])
            records["result"][rows] = results_for(self.seats[rows], merit, self.forfeiters[rows])
            records["scores"][rows] = game.scores(states[rows])
            for name, values in game.measures(states[rows]).items():
                records["measures"][name][rows] = values
        records["ending"] = states["ending"] - 1
        records["forfeiter"], records["cause"] = self.forfeiters, ""
        for row, forfeit in self.forfeits.items():
            records["cause"][row] = forfeit.cause
        records["rewards"] = self.rewards
        records["moves"], records["seconds"] = self.moves.T, self.seconds.T
        return records
