"""sb3-contrib's MaskablePPO against scripted opponents and its own earlier snapshots."""

import copy
import io
from pathlib import Path
from typing import Any

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from torch.distributions import Distribution

from spin_env import agents
from spin_env.agents import Agent
from spin_env.agents.networks.torch_state import seeded_torch
from spin_env.agents.sb3_agent import Sb3Agent, load_sb3
from spin_env.core.devices import Device
from spin_env.core.game import Game
from spin_env.core.stream import derive_many
from spin_env.experiments.training.config import RunConfig, Totals
from spin_env.experiments.training.run import Run
from spin_env.experiments.training.run_files import SB3_MODEL, snapshots_in
from spin_env.files.writing import keep_current, newest, write_atomically
from spin_env.sb3 import vec_env

ENVS, ROLLOUT = 256, 32
SCRIPTED = ("random-v0", "heuristic-v0", "random-v0", "heuristic-v0")  # a share of the games each
SNAPSHOTS_KEPT, SNAPSHOT_EVERY = 2, 20
LEARNING_RATE = 1.5e-3
# Few epochs on large minibatches: the network, not the game, is what costs time.
PPO_SETTINGS: dict[str, Any] = {
    "n_steps": ROLLOUT,
    "batch_size": 512,
    "n_epochs": 2,
    "gamma": 0.995,
    "gae_lambda": 0.9,
    "ent_coef": 0.01,
    "policy_kwargs": {"net_arch": [64, 64], "activation_fn": torch.nn.ReLU},
}


class _Pool:
    """The opponents of a vector environment: each slot keeps to one member of the pool."""

    def __init__(self, game: Game) -> None:
        self.game, self.venv = game, vec_env(game, ENVS, SCRIPTED[0])
        self._seat([agents.load(spec, game) for spec in SCRIPTED])

    def add_snapshot(self, policy: Any) -> None:
        snapshots = [*self._members[len(SCRIPTED) :], Sb3Agent("snapshot", self.game, 0, policy)]
        self._seat([*self._members[: len(SCRIPTED)], *snapshots[-SNAPSHOTS_KEPT:]])

    def _seat(self, members: list[Agent]) -> None:
        self._members = members
        for place, member in enumerate(members):
            self.venv.set_attr("opponent", member, indices=range(place, ENVS, len(members)))


class Sb3Trainer:
    suffix = ".zip"

    def __init__(self, run: Run, device: Device) -> None:
        self._folder, self._pool = run.folder, _Pool(run.game)
        self._seed, self._device = run.config.seed, device
        with seeded_torch(self._seed, device):
            self._model, self.totals = _load_or_begin(
                run.folder, run.config, self._pool, torch.device(device.name)
            )

    def learn(self, spent: float) -> tuple[int, int, dict[str, float]]:
        model = self._model
        model.lr_schedule = lambda _: LEARNING_RATE * (1 - 0.9 * spent)
        with seeded_torch(int(derive_many(self._seed, self.totals.updates)[0]), self._device):
            checks = Distribution._validate_args
            Distribution.set_default_validate_args(False)  # a third of the update's time
            try:
                model.learn(ENVS * ROLLOUT, reset_num_timesteps=False, log_interval=None)  # type: ignore[arg-type]
            finally:
                Distribution.set_default_validate_args(checks)
            if (self.totals.updates + 1) % SNAPSHOT_EVERY == 0:
                self._pool.add_snapshot(_frozen(model))
        return ENVS * ROLLOUT, 0, {name: float(value) for name, value in model.logger.name_to_value.items()}

    def save_agent(self, path: Path) -> None:
        vars(self._model)["spin_progress"] = self.totals.model_dump()
        content = io.BytesIO()
        self._model.save(content, exclude=["_last_obs", "lr_schedule"])
        write_atomically(path, content.getvalue())

    def checkpoint(self) -> None:
        keep_current(self._folder / SB3_MODEL, self.save_agent)


def _load_or_begin(
    folder: Path, config: RunConfig, pool: _Pool, device: torch.device
) -> tuple[MaskablePPO, Totals]:
    venv, path, totals = pool.venv, newest(folder / SB3_MODEL), Totals()
    if path.exists():
        for file in [*snapshots_in(folder, ".zip"), path][-SNAPSHOTS_KEPT:]:
            pool.add_snapshot(load_sb3(file, str(file), pool.game, 0).policy)
        model = MaskablePPO.load(path, venv, device=device)
        totals = Totals(**vars(model)["spin_progress"])
    else:
        settings = copy.deepcopy(PPO_SETTINGS)
        model = MaskablePPO(
            "MlpPolicy", venv, LEARNING_RATE, seed=config.seed % 2**32, device=device, **settings
        )
    # Whatever torch's default dtype is, SB3 gives its network float32. The moments follow on loading.
    optimizer = model.policy.float().optimizer
    optimizer.load_state_dict(optimizer.state_dict())
    model.set_random_seed(int(derive_many(config.seed, totals.updates)[0]) % 2**32)
    model.set_logger(Logger(None, []))  # the monitor passes its figures on to TensorBoard
    vars(model)["spin_card_hash"] = pool.game.card_hash
    return model, totals


def _frozen(model: MaskablePPO) -> Any:
    policy = model.policy_class(
        model.observation_space, model.action_space, lambda _: 0.0, **model.policy_kwargs
    )
    policy.load_state_dict(model.policy.state_dict())
    return policy.to(model.device, torch.float32)
