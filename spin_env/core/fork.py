"""Games that a seat imagines, for search: its own, with the hidden cards and the luck drawn afresh."""

from collections.abc import Callable
from typing import Any, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from spin_env.core.errors import SpinError
from spin_env.core.history import History
from spin_env.core.loops import find_illegal
from spin_env.core.records import Floats, Ints, Masks, Records
from spin_env.core.rows import Rows, checked_rows
from spin_env.core.stack import Stack, as_actions, check_count

MAX_FORKS = 1_000_000
Seen = TypeVar("Seen")  # `Views`, which makes forks, and so cannot be imported here


class Forks(Generic[Seen]):
    """Imagined games side by side, as `views.fork` gives them. One that ends stays as it is.

        games = batch.views().fork(copies=16, seed=0)
        while games.running.any():
            rows = games.running
            games.step(agent.act_batch(games.views(rows)), rows)

    `returns`, (n, seats), sums each seat's rewards since the fork. `rows` are a slice, numbers, or a bool
    for each game, and all the games by default. Arrays are on the device of the views.
    """

    def __init__(self, stack: Stack, returns: Floats, views_of: Callable[[Stack, Ints], Seen]) -> None:
        self._stack, self._device, self._views_of = stack, stack.device, views_of
        self.returns = returns

    @classmethod
    def redrawn(
        cls, source: Stack, rows: Ints, seats: Ints, seeds: Ints, views_of: Callable[[Stack, Ints], Seen]
    ) -> Self:
        """A game for each of `rows`, with all that its one of `seats` cannot know redrawn from its seed.

        The histories are taken as they are, so they must be those that the seats know.
        """
        device = source.device
        states, variants = device.take(source.states, rows), device.take(source.variants, rows)
        device.launch(source.loops.redraw, len(rows), states, source.rules, variants, seats, seeds)
        returns = device.zeros((len(rows), source.game.seats), np.float32)
        return cls(_stack_like(source, rows, states), returns, views_of)

    def __len__(self) -> int:
        return len(self._stack)

    @property
    def running(self) -> NDArray[np.bool_]:
        """Whether each game goes on, (n,)."""
        return self._stack.legal[:, -1] > 0

    @property
    def seats(self) -> Ints:
        """The seat to move in each game, (n,)."""
        return self._stack.to_move

    def views(self, rows: Rows | None = None) -> Seen:
        """What the seat to move knows in each game. So an imagined opponent does not see your hand."""
        return self._views_of(self._stack, self._checked(rows))

    def observe(self, rows: Rows | None = None) -> tuple[Floats, Masks, Ints]:
        """The observation and mask of the seat to move, and that seat. An ended game's mask is all 0."""
        stack = self._stack if rows is None else self.copy(rows)._stack
        seats = stack.to_move
        return stack.observe(seats), stack.masks(), seats

    def step(self, actions: Any, rows: Rows | None = None) -> None:
        """Take an action in each of `rows`. An ended game ignores its action.

        One illegal action raises, and changes no game.
        """
        stack, device = self._stack, self._device
        actions, chosen = as_actions(actions, device), self._checked(rows)
        check_count(actions, chosen)
        named = device.zeros(len(self), np.bool_)
        named[chosen] = True
        if named.sum() < len(chosen):
            raise SpinError("rows names a game twice; to try several actions in one game, copy it first")
        going = self.running[chosen]
        actions, chosen = actions[going], chosen[going]
        found = device.zeros(1, np.int64)
        device.launch(find_illegal, len(chosen), device.take(stack.legal, chosen), actions, found)
        if found[0]:
            raise stack.first_illegal(device.get(actions), device.get(chosen))
        stack.history.make_room()
        kept = stack.legal, stack.history.entries, self.returns
        device.launch(stack.loops.step_forks, len(chosen), *stack.tables, *kept, chosen, actions)

    def copy(self, rows: Rows | None = None) -> "Forks[Seen]":
        """Games with these same cards, luck and returns, to be stepped apart. A row may be named often."""
        source, device, chosen = self._stack, self._device, self._checked(rows)
        check_room(len(chosen))
        stack = _stack_like(source, chosen, device.take(source.states, chosen))
        return Forks(stack, device.take(self.returns, chosen), self._views_of)

    def _checked(self, rows: Rows | None) -> Ints:
        return checked_rows(rows, len(self), self._device)


def check_room(count: int) -> None:
    if count > MAX_FORKS:
        raise SpinError(f"that would make {count:,} games, and a fork holds at most {MAX_FORKS:,}")


def _stack_like(source: Stack, rows: Ints, states: Records) -> Stack:
    """`states`, with the cards and the histories of those rows."""
    device = source.device
    variants = source.games, device.take(source.variants, rows)
    stack = Stack(source.game, states, device=device, rules=source.rules, variants=variants)
    stack.history = History(device.take(source.history.entries, rows), device)
    return stack
