"""One seat of many games as a Gymnasium `VectorEnv`."""

import inspect
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from spin_env.adapters.inputs import Observed, one_game_of
from spin_env.adapters.many_games import ManyGames
from spin_env.adapters.one_game import RENDER_FPS, checked_limit, checked_render_mode
from spin_env.adapters.solo import Flags, Solo
from spin_env.core.errors import SpinError, one_of
from spin_env.core.records import Floats, Ints
from spin_env.core.stack import as_actions, check_count


class SoloVectorEnv(ManyGames, VectorEnv[Observed, Any, Any]):
    """Many games in one array. It behaves as a `SyncVectorEnv` of single environments does."""

    metadata = {
        "autoreset_mode": AutoresetMode.NEXT_STEP,
        "render_modes": ["ansi", "rgb_array"],
        "render_fps": RENDER_FPS,
    }

    def __init__(
        self,
        solo: Solo,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
    ) -> None:
        if checked_render_mode(render_mode) == "human":
            raise SpinError("a vector environment renders as 'ansi' or 'rgb_array', not 'human'")
        self.render_mode = render_mode
        named = getattr(autoreset_mode, "value", autoreset_mode)
        self.autoreset_mode = AutoresetMode(one_of("autoreset_mode", named, (m.value for m in AutoresetMode)))
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self.num_envs = solo.size
        self.single_observation_space, self.single_action_space = solo.observation_space, solo.action_space
        self.observation_space = batch_space(self.single_observation_space, solo.size)
        self.action_space = batch_space(self.single_action_space, solo.size)
        self._solo = solo
        self._max_steps = checked_limit("max_episode_steps", max_episode_steps)

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Observed, dict[str, Any]]:
        """Start every game, or those of `options["reset_mask"]`. `seed` may be a list, one a game."""
        solo, rows = self._solo, self._solo.rows
        listed = isinstance(seed, list | tuple) or np.ndim(seed) == 1
        seeds = seed if listed else solo.spread(seed)
        if len(seeds) != self.num_envs:
            raise SpinError(f"expected {self.num_envs} seeds, one a game, not {len(seeds)}")
        if isinstance(options, Mapping) and "reset_mask" in options:
            options = dict(options)  # wrappers read the caller's afterwards
            rows = self._masked_rows(options.pop("reset_mask"))
        solo.reset(rows, [seeds[row] for row in rows], [options] * len(rows))
        super().reset(seed=None if seeds[0] is None else int(seeds[0] if listed else seed))
        return solo.observe(), self._report()

    def step(self, actions: Any) -> tuple[Observed, Floats, Flags, Flags, dict[str, Any]]:
        solo, actions = self._solo, as_actions(actions)
        check_count(actions, solo.rows)
        waiting = solo.over & (self.autoreset_mode == AutoresetMode.NEXT_STEP)
        rewards, terminated = np.zeros(solo.size, np.float32), np.zeros(solo.size, np.bool_)
        rows = np.flatnonzero(~waiting)
        rewards[rows], terminated[rows] = solo.step(actions[rows], rows)
        solo.restart(np.flatnonzero(waiting))
        truncated = solo.lengths >= self._max_steps
        solo.over |= truncated
        finals = {}
        if self.autoreset_mode == AutoresetMode.SAME_STEP and solo.over.any():
            finals = self._finals(solo.over.copy())
            solo.restart(np.flatnonzero(solo.over))
        return solo.observe(), rewards, terminated, truncated, self._report() | finals

    def action_masks(self) -> Flags:
        """A game that has just ended ignores its next action, so its mask allows them all."""
        masks = self._solo.masks()
        masks[~self._solo.stack.running] = True
        return masks

    def render(self) -> tuple[Any, ...] | None:
        return None if self.render_mode is None else self.call("render")

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Each game's attribute, or the result of its method."""
        if inspect.ismethod(getattr(self.envs[0], name)):
            return tuple(self._call(range(self.num_envs), name, *args, **kwargs))
        return tuple(getattr(env, name) for env in self.envs)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Give all games one value, or each its own from a list or tuple."""
        values = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(values) != self.num_envs:
            raise SpinError(f"expected {self.num_envs} values, one a game, not {len(values)}")
        sharing = defaultdict(list)  # so that an opponent is loaded once, and asked in batches
        for row, value in enumerate(values):
            sharing[value if isinstance(value, str) else id(value)].append(row)
        for rows in sharing.values():
            self._set(rows, name, values[rows[0]])

    def _masked_rows(self, mask: Any) -> Ints:
        mask = np.asarray(mask)
        if mask.shape != (self.num_envs,) or mask.dtype != np.bool_:
            raise SpinError(
                f"reset_mask must be {self.num_envs} bools, not {mask.dtype} of shape {mask.shape}"
            )
        return np.flatnonzero(mask)

    def _report(self, present: Flags | None = None) -> dict[str, Any]:
        present = np.ones(self.num_envs, np.bool_) if present is None else present
        infos = {"seat": self._solo.seats.copy(), "action_mask": self.action_masks().view(np.int8)}
        return infos | {f"_{key}": present.copy() for key in infos}

    def _finals(self, ended: Flags) -> dict[str, Any]:
        """The last observation and info of the games that are about to restart."""
        observations, last = self._solo.observe(), np.full(self.num_envs, None, object)
        for row in np.flatnonzero(ended):
            last[row] = one_game_of(observations, int(row))
        return {
            "final_obs": last,
            "_final_obs": ended,
            "final_info": self._report(ended),
            "_final_info": ended.copy(),
        }
