"""What a seat knows: the only thing that an agent is given."""

import operator
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from spin_env.core.devices import CPU, Device
from spin_env.core.game import Game
from spin_env.core.history import History
from spin_env.core.ids import new_ids
from spin_env.core.loops import loops_for, read_movers
from spin_env.core.records import Array, Floats, Ints, Masks, Records
from spin_env.core.stack import Stack
from spin_env.core.stream import checked_seed

_FOR_EACH_GAME = ("states", "seats", "histories", "observations", "masks")
_SHARED = ("game", "live_ids")
_SHARED_ON_A_GPU = (*_SHARED, "rules", "device_ids")


class Views:
    """What the seat to move knows in each of many games, in arrays of one device.

    The true hidden cards are not in here: they are redrawn, from a fixed seed, before anything is kept.
    Those of `Views.of` have that stack's ids and histories. Any others have new ids, and no histories.
    """

    def __init__(
        self,
        game: Game,
        states: Array,
        rows: Array | None = None,
        device: Device = CPU,
        rules: Array | None = None,
    ) -> None:
        self.game = game
        self.device = device
        if rules is not None and device.is_gpu:
            self.rules = rules
        self.states: Records = device.take(states, device.row_numbers(len(states)) if rows is None else rows)
        self.seats: Ints = device.empty(len(self), np.int64)
        self.histories: Array = History.empty(len(self), False, device).entries
        device.launch(read_movers, len(self), self.states, self.seats)
        self._redraw(self.states, device.zeros(len(self), np.int64))

    @classmethod
    def of(cls, stack: Stack, rows: Ints | slice | None = None) -> "Views":
        """The views in each of `rows` (all by default), which share one card set."""
        variant = stack.shared_variant(slice(None) if rows is None else rows)
        rows = stack.rows if rows is None else stack.device.put(stack.rows[rows])
        views = cls(
            stack.games[variant], stack.states, rows, stack.device, stack.rules[variant : variant + 1]
        )
        views.ids = stack.device_ids[rows, views.seats]
        views.live_ids, views.device_ids = stack.live_ids, stack.device_ids
        views.histories = stack.history.known_to(rows, views.seats)
        return views

    def __len__(self) -> int:
        return len(self.states)

    def __getitem__(self, row: int) -> "View":
        row = range(len(self))[operator.index(row)]
        return View(self._changed(lambda array: array[row : row + 1], self.device).on_cpu())

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value for name, value in vars(self).items() if name not in ("rules", "stack", "device_ids")
        }

    def select(self, rows: Ints) -> "Views":
        """Some of these views, with all that has been worked out for them."""
        return self._changed(lambda array: self.device.take(array, rows), self.device)

    def on_cpu(self) -> "Views":
        """These views in numpy, for an agent that cannot run on a GPU."""
        if not self.device.is_gpu:
            return self
        self.live_ids[:] = self.device.get(self.device_ids)
        return self._changed(self.device.get, CPU)

    def _changed(self, change: Callable[[Array], Array], device: Device) -> "Views":
        own, twin = vars(self), object.__new__(Views)
        kept = vars(twin)
        kept["ids"] = change(self.ids)  # first, since new ids come with new `live_ids`
        for name in _FOR_EACH_GAME:
            if name in own:
                kept[name] = change(own[name])
        for name in _SHARED_ON_A_GPU if device.is_gpu else _SHARED:
            if name in own:
                kept[name] = own[name]
        twin.device = device
        return twin

    @cached_property
    def rules(self) -> Records:
        """`game.rules`, on this device."""
        return self.device.put(self.game.rules)  # type: ignore[no-any-return]

    @cached_property
    def live_ids(self) -> Ints:
        """The ids of all the games that are still being played where these views came from."""
        return new_ids(len(self), self.game.seats)

    @cached_property
    def device_ids(self) -> Array:
        return self.device.put(self.live_ids)

    @cached_property
    def ids(self) -> Ints:
        """A number for each game and seat, new for each new game."""
        return self.device_ids[self.device.row_numbers(len(self)), self.seats]  # type: ignore[no-any-return]

    @cached_property
    def stack(self) -> Stack:
        stack = Stack(self.game, self.states, device=self.device, rules=self.rules)
        stack.history = History(self.histories, self.device)
        return stack

    @cached_property
    def observations(self) -> Floats:
        return self.stack.observe(self.seats)

    @cached_property
    def masks(self) -> Masks:
        return self.stack.masks()

    def resample(self, seeds: Ints) -> Records:
        """For each game, a state that its seat could not tell from the true one."""
        states: Records = self.device.take(self.states, self.device.row_numbers(len(self)))
        self._redraw(
            states, self.device.put(np.broadcast_to(self.device.get(seeds), len(self)).astype(np.int64))
        )
        return states

    def _redraw(self, states: Records, seeds: Ints) -> None:
        self.device.launch(
            loops_for(self.game.kernels).redraw, len(self), states, self.rules, self.seats, seeds
        )


class View:
    """What the seat to move knows in one game."""

    def __init__(self, views: Views) -> None:
        self.views = views
        self.seat = int(views.seats[0])

    @property
    def observation(self) -> Floats:
        return self.views.observations.reshape(-1)

    @property
    def action_mask(self) -> Masks:
        return self.views.masks.reshape(-1)

    @property
    def history(self) -> tuple[tuple[int, int], ...]:
        """The game so far as `(seat, action)`, with -1 for an action that this seat could not see."""
        return History(self.views.histories).seen_by(0, self.seat)

    def action_name(self, index: int) -> str:
        return self.views.game.action_name(index)

    def action_index(self, name: str) -> int:
        return self.views.game.action_index(name)

    def resample(self, seed: int) -> dict[str, Any]:
        """A position that this seat could not tell from the true one, for `reset(options=...)`."""
        return self.views.game.to_position(self.views.resample(np.array([checked_seed(seed)])))


MoveChooser = Callable[[Views, Ints], Ints]  # views and a seed for each, to an action for each
