"""sb3-contrib's MaskablePPO against scripted opponents and its own earlier snapshots."""

import collections
import copy
import io
from pathlib import Path
from typing import Any

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from torch.distributions import Distribution

from spin_env.agents import Agent
from spin_env.agents.networks.torch_state import seeded_torch
from spin_env.agents.sb3_agent import Sb3Agent, load_sb3
from spin_env.core.devices import Device
from spin_env.core.stream import derive_many
from spin_env.experiments.training.config import Totals
from spin_env.experiments.training.run import Run
from spin_env.experiments.training.run_files import SB3_MODEL, snapshots_in
from spin_env.files.writing import keep_current, newest, write_atomically
from spin_env.sb3 import vec_env

ENVS, ROLLOUT = 256, 32
SNAPSHOTS_KEPT, SNAPSHOT_EVERY = 2, 20
LEARNING_RATE = 1.5e-3
# Few epochs on large minibatches: the network, not the game, is what costs time.
PPO: dict[str, Any] = {
    "n_steps": ROLLOUT,
    "batch_size": 512,
    "n_epochs": 2,
    "gamma": 0.995,
    "gae_lambda": 0.9,
    "ent_coef": 0.01,
    "policy_kwargs": {"net_arch": [64, 64], "activation_fn": torch.nn.ReLU},
}


class Sb3Trainer:
    suffix = ".zip"

    def __init__(self, run: Run, device: Device) -> None:
        self._run, self._device, self.totals = run, device, Totals()
        self._venv = vec_env(run.game, ENVS, run.opponents[0])
        self._snapshots = collections.deque[Agent](maxlen=SNAPSHOTS_KEPT)
        with seeded_torch(run.config.seed, device):
            self._model = model = self._load_or_begin()
            model.set_random_seed(int(derive_many(run.config.seed, self.totals.updates)[0]) % 2**32)
        self._seat_opponents()
        # Whatever torch's default dtype is, SB3 gives its network float32. The moments follow on loading.
        optimizer = model.policy.float().optimizer
        optimizer.load_state_dict(optimizer.state_dict())
        model.set_logger(Logger(None, []))  # the monitor passes its figures on to TensorBoard
        vars(model)["spin_card_hash"] = run.game.card_hash

    def _load_or_begin(self) -> MaskablePPO:
        path, device = newest(self._run.folder / SB3_MODEL), self._device.name
        if not path.exists():
            return MaskablePPO("MlpPolicy", self._venv, LEARNING_RATE, device=device, **copy.deepcopy(PPO))
        for file in [*snapshots_in(self._run.folder, self.suffix), path][-SNAPSHOTS_KEPT:]:
            self._snapshots.append(load_sb3(file, "snapshot", self._run.game, 0))
        model = MaskablePPO.load(path, self._venv, device=device)
        self.totals = Totals(**vars(model)["spin_progress"])
        return model

    def _seat_opponents(self) -> None:
        """Each slot of the vector environment keeps to one of them."""
        opponents = [*self._run.opponents * 2, *self._snapshots]  # each fixed one has two shares
        for place, opponent in enumerate(opponents):
            self._venv.set_attr("opponent", opponent, indices=range(place, ENVS, len(opponents)))

    def learn(self, spent: float) -> tuple[int, int, dict[str, float]]:
        model = self._model
        model.lr_schedule = lambda _: LEARNING_RATE * (1 - 0.9 * spent)
        with seeded_torch(int(derive_many(self._run.config.seed, self.totals.updates)[0]), self._device):
            checks = Distribution._validate_args
            Distribution.set_default_validate_args(False)  # a third of the update's time
            try:
                model.learn(ENVS * ROLLOUT, reset_num_timesteps=False, log_interval=None)  # type: ignore[arg-type]
            finally:
                Distribution.set_default_validate_args(checks)
            if (self.totals.updates + 1) % SNAPSHOT_EVERY == 0:
                self._snapshots.append(Sb3Agent("snapshot", self._run.game, 0, _frozen(model)))
                self._seat_opponents()
        return ENVS * ROLLOUT, 0, {name: float(value) for name, value in model.logger.name_to_value.items()}

    def save_agent(self, path: Path) -> None:
        vars(self._model)["spin_progress"] = self.totals.model_dump()
        content = io.BytesIO()
        self._model.save(content, exclude=["_last_obs", "lr_schedule"])
        write_atomically(path, content.getvalue())

    def checkpoint(self) -> None:
        keep_current(self._run.folder / SB3_MODEL, self.save_agent)


def _frozen(model: MaskablePPO) -> Any:
    policy = model.policy_class(
        model.observation_space, model.action_space, lambda _: 0.0, **model.policy_kwargs
    )
    policy.load_state_dict(model.policy.state_dict())
    return policy.to(model.device, torch.float32)
