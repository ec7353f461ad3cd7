"""Who plays the other seats in each of many single-seat games."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from spin_env.core.errors import IllegalAction, SpinError
from spin_env.core.records import Ints
from spin_env.core.stack import Stack, as_actions
from spin_env.core.view import MoveChooser, Views


class _Opponent(NamedTuple):
    given: Any
    policy: MoveChooser


class Opponents:
    """Each is asked about all of its games in one call. `make_policy` reads what a user gives as one."""

    def __init__(self, size: int, make_policy: Callable[[Any], MoveChooser]) -> None:
        self._make_policy = make_policy
        self._numbers = np.zeros(size, np.int64)
        self._playing: dict[int, _Opponent] = {}

    def __getitem__(self, row: int) -> Any:
        return self._playing[self._numbers[row]].given

    def assign(self, rows: Ints, given: Any) -> None:
        number = max(self._playing, default=0) + 1
        self._playing[number] = _Opponent(given, self._make_policy(given))
        self._numbers[rows] = number
        self._playing = {kept: self._playing[kept] for kept in np.unique(self._numbers).tolist()}

    def move(self, stack: Stack, rows: Ints, seeds: Ints) -> None:
        numbers = self._numbers[rows]
        for number, opponent in self._playing.items():
            own = numbers == number
            if own.any():
                try:
                    stack.step(as_actions(opponent.policy(Views.of(stack, rows[own]), seeds[own])), rows[own])
                except IllegalAction as error:
                    raise SpinError(f"the opponent played an illegal action: {error}; call reset()") from None
