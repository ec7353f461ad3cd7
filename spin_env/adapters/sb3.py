"""One seat of many games as a Stable-Baselines3 `VecEnv`."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from spin_env.adapters.inputs import Observed, one_game_of
from spin_env.adapters.many_games import ManyGames
from spin_env.adapters.one_game import checked_render_mode
from spin_env.adapters.solo import Solo
from spin_env.core.errors import SpinError


class SoloVecEnv(ManyGames, VecEnv):
    """It behaves as a `DummyVecEnv` of single environments, each in a `Monitor`, does."""

    def __init__(self, solo: Solo, render_mode: str | None = None) -> None:
        self.render_mode = checked_render_mode(render_mode)
        self._solo = solo
        self._actions: Any = None
        self._made_at = time.time()
        super().__init__(solo.size, solo.observation_space, solo.action_space)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        self._seeds = self._solo.spread(super().seed()[0] if seed is None else seed)
        return list(self._seeds)

    def set_options(self, options: list[dict[str, Any]] | dict[str, Any] | None = None) -> None:
        if not (options is None or isinstance(options, dict) or len(options) == self.num_envs):
            raise SpinError(f"options must be one dict, or a list of {self.num_envs}, one a game")
        super().set_options(options)

    def reset(self) -> Observed:
        self._solo.reset(self._solo.rows, self._seeds, self._options)
        self._reset_seeds()
        self._reset_options()
        self.reset_infos = self._infos(self._solo.rows)
        return self._solo.observe()

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        solo = self._solo
        rewards, done = solo.step(self._actions, solo.rows)
        if self.render_mode == "human":
            self.render()
        infos, ended = self._infos(solo.rows, **{"TimeLimit.truncated": False}), np.flatnonzero(done)
        if len(ended):
            seconds, last = round(time.time() - self._made_at, 6), solo.observe()
            for row in ended:
                episode = {"r": round(float(solo.returns[row]), 6), "l": int(solo.lengths[row]), "t": seconds}
                infos[row] |= {"terminal_observation": one_game_of(last, int(row)), "episode": episode}
            solo.restart(ended)
            for row, info in zip(ended, self._infos(ended), strict=True):
                self.reset_infos[row] = info
        return solo.observe(), rewards, done, infos

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        return self._call(self._get_indices(indices), method_name, *args, **kwargs)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.envs[row], attr_name) for row in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._set(self._get_indices(indices), attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        """True for `Monitor`, so that evaluation reads the games' own rewards, and not a wrapper's."""
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[NDArray[np.uint8]]:
        return self.env_method("picture")

    def close(self) -> None:
        pass

    def _infos(self, rows: Any, **more: Any) -> list[dict[str, Any]]:
        seats, masks = self._solo.seats[rows].tolist(), self.action_masks()[rows].view(np.int8)
        return [{"seat": seat, "action_mask": mask, **more} for seat, mask in zip(seats, masks, strict=True)]
