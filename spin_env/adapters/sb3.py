"""One seat of many games as a Stable-Baselines3 `VecEnv`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from spin_env.adapters.one_game import observation_box
from spin_env.adapters.solo import Solo
from spin_env.core.records import Floats


class SoloVecEnv(VecEnv):
    """As SB3 expects, a game that ends restarts at once, and leaves its last observation in `info`."""

    def __init__(self, solo: Solo) -> None:
        self.render_mode = None
        self._solo = solo
        self._actions: Any = None
        super().__init__(solo.size, observation_box(solo.game), Discrete(solo.game.action_count))

    def reset(self) -> Floats:
        self._solo.reset(self._seeds[0], self._options[0])
        self._reset_seeds()
        self._reset_options()
        return self._solo.observe()

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        rewards, done = self._solo.step(self._actions)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        ended = np.flatnonzero(done)
        if len(ended):
            for row, observation in zip(ended, self._solo.observe()[ended], strict=True):
                infos[row] = {"terminal_observation": observation, "TimeLimit.truncated": False}
            self._solo.restart(ended)
        return self._solo.observe(), rewards, done, infos

    def action_masks(self) -> NDArray[np.bool_]:
        return self._solo.masks()

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(
                f"the games are not separate environments, and have no method {method_name!r}"
            )
        masks = self.action_masks()
        return [masks[row] for row in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[NDArray[np.uint8]]:
        return self._solo.render("rgb_array")

    def close(self) -> None:
        pass
