"""One seat of a game as a Gymnasium environment, single or vectorized."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from spin_env.adapters.one_game import RENDER_FPS, RENDER_MODES, OneGame, checked_render_mode, observation_box
from spin_env.adapters.solo import Solo
from spin_env.core.errors import IllegalAction, SpinError
from spin_env.core.records import Floats
from spin_env.core.stack import Stack, as_action, as_actions

Flags = NDArray[np.bool_]


class SoloEnv(OneGame, gymnasium.Env[Floats, np.int64]):
    """A step is the learner's action, and the opponent's moves until the learner is next to move."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}

    def __init__(self, solo: Solo, render_mode: str | None = None) -> None:
        self.game = solo.game
        self.render_mode = checked_render_mode(render_mode)
        self.observation_space = observation_box(self.game)
        self.action_space = Discrete(self.game.action_count)
        self._solo = solo

    @property
    def stack(self) -> Stack:
        return self._solo.stack

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        self._solo.reset(seed, options)
        super().reset(seed=None if seed is None else int(seed))
        return self._solo.observe()[0], self._report()

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        if not self.stack.running[0]:
            raise IllegalAction("the game is over: call reset()")
        rewards, done = self._solo.step([as_action(action)])
        return self._solo.observe()[0], float(rewards[0]), bool(done[0]), False, self._report()

    def action_masks(self) -> Flags:
        return self._solo.masks().reshape(-1)

    def render(self) -> Any:
        """The table as the learner's seat sees it."""
        return self._solo.render(self.render_mode)[0]

    def _report(self) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        return {"seat": int(self._solo.seats[0]), "action_mask": self.action_masks().view(np.int8)}


class SoloVectorEnv(VectorEnv[Floats, Any, Any]):
    """Many games in one array. As Gymnasium expects, a game that has ended restarts on the next step."""

    metadata = {
        "autoreset_mode": AutoresetMode.NEXT_STEP,
        "render_modes": ["ansi", "rgb_array"],
        "render_fps": RENDER_FPS,
    }

    def __init__(self, solo: Solo, render_mode: str | None = None) -> None:
        if checked_render_mode(render_mode) == "human":
            raise SpinError("a vector environment renders as 'ansi' or 'rgb_array', not 'human'")
        self.render_mode = render_mode
        self.num_envs = solo.size
        self.single_observation_space = observation_box(solo.game)
        self.single_action_space = Discrete(solo.game.action_count)
        self.observation_space = batch_space(self.single_observation_space, solo.size)
        self.action_space = batch_space(self.single_action_space, solo.size)
        self._solo = solo

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        self._solo.reset(seed, options)
        super().reset(seed=None if seed is None else int(seed))
        return self._solo.observe(), self._report()

    def step(self, actions: Any) -> tuple[Floats, Floats, Flags, Flags, dict[str, Any]]:
        actions, running = as_actions(actions), self._solo.stack.running
        if actions.shape != running.shape:
            raise IllegalAction(f"expected {self.num_envs} actions, one a game, not shape {actions.shape}")
        rewards, done = self._solo.step(actions[running], np.flatnonzero(running))
        self._solo.restart(np.flatnonzero(~running))
        return self._solo.observe(), rewards, done & running, np.zeros_like(done), self._report()

    def action_masks(self) -> Flags:
        """A game that has just ended ignores its next action, so its mask allows them all."""
        masks = self._solo.masks()
        masks[~self._solo.stack.running] = True
        return masks

    def render(self) -> tuple[Any, ...] | None:
        return None if self.render_mode is None else tuple(self._solo.render(self.render_mode))

    def _report(self) -> dict[str, Any]:
        infos = {"seat": self._solo.seats.copy(), "action_mask": self.action_masks().view(np.int8)}
        return infos | {f"_{key}": np.ones(self.num_envs, np.bool_) for key in infos}
