"""What the environments that hold one game offer on `env.unwrapped`."""

import sys
from typing import Any

import numpy as np
from gymnasium import logger

from spin_env.core.errors import SpinError, one_of, whole_number
from spin_env.core.game import Game
from spin_env.core.records import Ints
from spin_env.core.stack import Stack
from spin_env.core.view import View, Views

RENDER_MODES = ["human", "ansi", "rgb_array"]
RENDER_FPS = 2
_NO_LIMIT = 2**62


def checked_render_mode(mode: str | None) -> str | None:
    return None if mode is None else one_of("render_mode", mode, RENDER_MODES)


def checked_limit(name: str, steps: int | None) -> int:
    """A limit on an episode's length. Both libraries write none as None or -1."""
    return _NO_LIMIT if steps is None or steps == -1 else whole_number(name, steps, 1, _NO_LIMIT)


class Dealt:
    """Holds games from the first `reset` on."""

    _stack: Stack | None = None

    @property
    def stack(self) -> Stack:
        if self._stack is None:
            raise SpinError("there is no game yet: call reset() first")
        return self._stack


class OneGame(Dealt):
    row = 0
    game: Game  # that of the game in progress: under `invented`, each has cards of its own

    @property
    def observation_slices(self) -> dict[str, slice]:
        """Where each named part of the observation is."""
        return dict(self.game.observation_slices)

    def action_name(self, index: int) -> str:
        """An action in the notation of the rules, such as `play e-ride tail parallel`."""
        return self.game.action_name(index)

    def action_index(self, name: str) -> int:
        """The index of the action with that name."""
        return self.game.action_index(name)

    def spectrum(self) -> Ints:
        """The duel's bass, tenor, alto, soprano and volume, before any cap."""
        return self.game.spectrum(self.stack.state(self.row)).reshape(-1)

    def scores(self) -> Ints:
        """Each seat's VP and coins in the duel, (2, 2), or its hope in Spin til Dawn, (3,)."""
        return self.game.points(self.stack.state(self.row)).squeeze(0)

    def position(self) -> dict[str, Any]:
        """The whole state as a JSON-ready dict, for `reset`. It holds hidden cards, so no agent gets it."""
        return self.game.to_position(self.stack.state(self.row))

    def view(self) -> View:
        """What the seat to move knows."""
        return View(Views.of(self.stack, np.array([self.row])))

    def _draw(self, seat: int, mode: str | None) -> Any:
        if mode is None:
            logger.warn("render() does nothing unless the environment is made with a render_mode")
            return None
        drawn = (self.game.picture if mode == "rgb_array" else self.game.text)(
            self.stack.state(self.row), seat
        )
        if mode != "human":
            return drawn
        encoding = sys.stdout.encoding or "utf-8"  # a pipe's code page may lack a letter of a title
        print(str(drawn).encode(encoding, "backslashreplace").decode(encoding), end="\n\n")
        return None
