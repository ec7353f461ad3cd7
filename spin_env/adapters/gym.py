"""One seat of one game as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np

from spin_env.adapters.inputs import Observed, one_game_of
from spin_env.adapters.one_game import RENDER_FPS, RENDER_MODES, OneGame, checked_render_mode
from spin_env.adapters.solo import Flags, Solo
from spin_env.core.game import Game
from spin_env.core.stack import Stack, as_action


class _Setting:
    """One of a `Solo`'s settings as an attribute, which is how both libraries reconfigure an environment."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, env: "SoloEnv | None", owner: type) -> Any:
        return self if env is None else env._solo.settings(env.row)[self._name]

    def __set__(self, env: "SoloEnv", value: Any) -> None:
        env._solo.configure(self._name, value, env._rows)


class SoloEnv(OneGame, gymnasium.Env[Observed, np.int64]):
    """A step is the learner's action, and the opponent's moves until the learner is next to move.

    It is game `row` of `solo`, so it also serves as one part of a vector environment.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}
    opponent, seat, illegal = _Setting(), _Setting(), _Setting()

    def __init__(self, solo: Solo, render_mode: str | None = None, row: int = 0) -> None:
        self.row = row
        self.metadata = dict(self.metadata)  # wrappers and vector environments write to it
        self.render_mode = checked_render_mode(render_mode)
        self.observation_space, self.action_space = solo.observation_space, solo.action_space
        self._solo, self._rows = solo, solo.rows[row : row + 1]

    @property
    def game(self) -> Game:  # type: ignore[override]
        return self._solo.game_at(self.row)

    @property
    def stack(self) -> Stack:
        return self._solo.stack

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observed, dict[str, Any]]:
        self._solo.reset(self._rows, [seed], [options])
        super().reset(seed=None if seed is None else int(seed))
        return one_game_of(self._solo.observe(), self.row), self._report()

    def step(self, action: Any) -> tuple[Observed, float, bool, bool, dict[str, Any]]:
        rewards, done = self._solo.step([as_action(action)], self._rows)
        seen = one_game_of(self._solo.observe(), self.row)
        return seen, float(rewards[0]), bool(done[0]), False, self._report()

    def action_masks(self) -> Flags:
        return self._solo.masks()[self.row, :]

    def render(self) -> Any:
        """The table as the learner's seat sees it."""
        return self._draw(int(self._solo.seats[self.row]), self.render_mode)

    def picture(self) -> Any:
        return self._draw(int(self._solo.seats[self.row]), "rgb_array")

    def _report(self) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        return {"seat": int(self._solo.seats[self.row]), "action_mask": self.action_masks().view(np.int8)}
