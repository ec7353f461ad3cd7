"""Games seen from one seat, with an opponent playing the others: what Gymnasium and SB3 share."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spin_env.adapters.one_game import Dealt
from spin_env.batch import ILLEGAL_MODES, MAX_SIZE
from spin_env.core.deals import Deals
from spin_env.core.errors import IllegalAction, SpinError, one_of, whole_number
from spin_env.core.game import Game
from spin_env.core.records import Floats, Ints
from spin_env.core.stack import Stack, as_actions
from spin_env.core.stream import derive_many
from spin_env.core.view import Policy, Views

_SEAT_LABEL, _OPPONENT_LABEL = 2**42, 2**43


class Solo(Dealt):
    """Between calls, each game has either ended or is waiting for the learner."""

    def __init__(self, game: Game, size: int, opponent: Policy, seat: int | str, illegal: str) -> None:
        self.game = game
        self.opponent = opponent
        self.renew_opponent: Callable[[int], Policy] | None = None  # for one that keeps its own seed
        self.size = whole_number("num_envs", size, 1, MAX_SIZE)
        self._forfeits = one_of("illegal mode", illegal, ILLEGAL_MODES) == "forfeit"
        self._fixed_seat: int | None = None
        if not (isinstance(seat, str) and seat == "random"):
            self._fixed_seat = whole_number('seat, unless "random",', seat, 0, game.seats - 1)
        self._deals = Deals(None, self.size)
        self.seats = np.zeros(self.size, np.int64)
        self._opponent_seeds = np.zeros(self.size, np.int64)
        self._unpaid = np.zeros(self.size, np.float32)
        self.asked = np.zeros(0, np.int64)  # the games that the opponent is being asked about

    def reset(self, seed: int | None, options: Mapping[str, Any] | None = None) -> None:
        """Start every game. With one game, `options` may hold a position."""
        deals = self._deals.copy() if seed is None else Deals(seed, self.size)
        rows = np.arange(self.size)
        seeds = deals.take(rows)
        resuming = isinstance(options, Mapping) and "position" in options
        if resuming and self.size > 1:
            raise SpinError("a position can be given only to a single environment")
        stack = (
            Stack.begin(self.game, int(seeds[0]), options) if self.size == 1 else Stack.deal(self.game, seeds)
        )
        self._stack, self._deals = stack, deals
        self._take_seats(rows, seeds)
        if seed is not None and self.renew_opponent:
            self.opponent = self.renew_opponent(int(self._opponent_seeds[0]))
        if resuming and self._fixed_seat is None:
            self.seats = stack.to_move
        self._play_opponent()

    def restart(self, rows: Ints) -> None:
        if len(rows):
            seeds = self._deals.take(rows)
            self.stack.restart(rows, seeds)
            self._take_seats(rows, seeds)
            self._play_opponent()

    def step(self, actions: Any, rows: Ints | None = None) -> tuple[Floats, NDArray[np.bool_]]:
        """Take the learner's actions, then the opponent's. Return the learner's rewards, and what ended."""
        stack = self.stack
        rows = stack.rows if rows is None else rows
        if self._forfeits:
            stack.step_or_forfeit(as_actions(actions), rows)
        else:
            stack.step(as_actions(actions), rows)
        self._collect(rows)
        self._play_opponent()
        rewards, self._unpaid = self._unpaid, np.zeros_like(self._unpaid)
        return rewards, ~stack.running

    def observe(self) -> Floats:
        return self.stack.observe(self.seats)

    def masks(self) -> NDArray[np.bool_]:
        return self.stack.masks().view(np.bool_)

    def render(self, mode: str | None) -> list[Any]:
        return [self.draw(row, seat, mode) for row, seat in enumerate(self.seats.tolist())]

    def _take_seats(self, rows: Ints, seeds: Ints) -> None:
        drawn = derive_many(seeds, _SEAT_LABEL) % self.game.seats
        self.seats[rows] = drawn if self._fixed_seat is None else self._fixed_seat
        # Half of the bits are dropped, so that an opponent cannot work back from its seed to the deal's.
        self._opponent_seeds[rows] = derive_many(seeds, _OPPONENT_LABEL) >> 31
        self._unpaid[rows] = 0

    def _collect(self, rows: Ints) -> None:
        self._unpaid[rows] += self.stack.states["rewards"][rows, self.seats[rows]]

    def _play_opponent(self) -> None:
        stack = self.stack
        while len(rows := np.flatnonzero(stack.running & (stack.to_move != self.seats))):
            self.asked = rows
            self._opponent_seeds[rows] = seeds = derive_many(self._opponent_seeds[rows], 0)
            self._stack = None  # if the opponent fails, the learner must not be left in its seat
            try:
                stack.step(as_actions(self.opponent(Views(self.game, stack.states, rows), seeds)), rows)
            except IllegalAction as error:
                raise SpinError(f"the opponent played an illegal action: {error}; call reset()") from None
            self._stack = stack
            self._collect(rows)
