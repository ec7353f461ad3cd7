"""What both vector environments offer: their games as if each were an environment of its own."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from spin_env.adapters.gym import SoloEnv
from spin_env.adapters.solo import SETTINGS, Flags, Solo
from spin_env.core.errors import SpinError, note


class ManyGames:
    render_mode: str | None
    _solo: Solo

    @cached_property
    def envs(self) -> list[SoloEnv]:
        return [SoloEnv(self._solo, self.render_mode, row) for row in range(self._solo.size)]

    def action_masks(self) -> Flags:
        return self._solo.masks()

    def __setattr__(self, name: str, value: Any) -> None:
        if name in SETTINGS:  # or `venv.opponent = ...` would be accepted, and change nothing
            self._solo.configure(name, value, self._solo.rows)
        else:
            super().__setattr__(name, value)

    def _call(self, rows: Iterable[int], name: str, *args: Any, **kwargs: Any) -> list[Any]:
        """A method's result in each of `rows`. Two methods are served for all of them at once."""
        if name == "action_masks":
            masks = self.action_masks()
            return [masks[row] for row in rows]
        if name == "set_wrapper_attr" and len(args) == 2:
            rows = list(rows)
            self._set(rows, *args)
            return [True] * len(rows)
        return [getattr(self.envs[row], name)(*args, **kwargs) for row in rows]

    def _set(self, rows: Iterable[int], name: str, value: Any) -> None:
        chosen = self._solo.rows[np.fromiter(rows, np.int64)]
        if name in SETTINGS:
            self._solo.configure(name, value, chosen)
            return
        can_change = f"only {', '.join(SETTINGS)} can change how the games are played"
        if name in (*self._solo.game.options, "game", "render_mode", "invented", "training_sets", "inputs"):
            raise SpinError(f"{name} is fixed when the environment is made; {can_change}")
        note(f"{name!r} is kept for get_attr, but {can_change}")
        for row in chosen:
            setattr(self.envs[row], name, value)
