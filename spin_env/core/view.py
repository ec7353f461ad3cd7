"""What a seat knows: the only thing that an agent is given."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from spin_env.core.game import Game
from spin_env.core.loops import loops_for
from spin_env.core.records import Floats, Ints, Masks, Records
from spin_env.core.stack import Stack, copy_states
from spin_env.core.stream import checked_seed


class Views:
    """What the seat to move knows in each of many games.

    The true hidden cards are not in here: they are redrawn, from a fixed seed, before anything is kept.
    """

    def __init__(self, game: Game, states: Records, rows: Ints | None = None) -> None:
        self.game = game
        self.states = copy_states(states, rows)
        self.seats: Ints = self.states["to_move"].astype(np.int64)
        loops_for(game.kernels).resample(self.states, game.rules, self.seats, np.zeros_like(self.seats))

    def __len__(self) -> int:
        return len(self.states)

    def __getitem__(self, row: int) -> "View":
        return View(self.select(np.array([row])))

    def select(self, rows: Ints) -> "Views":
        return Views(self.game, self.states, rows)

    @cached_property
    def stack(self) -> Stack:
        return Stack(self.game, self.states)

    @cached_property
    def observations(self) -> Floats:
        return self.stack.observe(self.seats)

    @cached_property
    def masks(self) -> Masks:
        return self.stack.masks()

    def resample(self, seeds: Ints) -> Records:
        """For each game, a state that its seat could not tell from the true one."""
        states = copy_states(self.states)
        seeds = np.broadcast_to(seeds, len(states)).astype(np.int64)
        loops_for(self.game.kernels).resample(states, self.game.rules, self.seats, seeds)
        return states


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

    def action_name(self, index: int) -> str:
        return self.views.game.action_name(index)

    def action_index(self, name: str) -> int:
        return self.views.game.action_index(name)

    def resample(self, seed: int) -> dict[str, Any]:
        """A position that this seat could not tell from the true one, for `reset(options=...)`."""
        return self.views.game.to_position(self.views.resample(np.array([checked_seed(seed)])))


Policy = Callable[[Views, Ints], Ints]  # views and a seed for each, to an action for each
