"""A Stable-Baselines3 `.zip` as an agent. Such a file is a pickle: loading it runs its author's code."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from spin_env.agents.agent import Agent
from spin_env.core.errors import SpinError, require
from spin_env.core.game import Game
from spin_env.core.records import Floats, Ints
from spin_env.core.view import View, Views


class Sb3Agent(Agent):
    """Plays the legal action that an actor-critic policy likes best."""

    def __init__(self, name: str, game: Game, seed: int, policy: Any) -> None:
        super().__init__(name, game, seed)
        self.policy = policy

    def _logits(self, views: Views) -> Floats:
        import torch

        with torch.no_grad():
            seen = torch.as_tensor(views.observations, device=self.policy.device)
            features = self.policy.pi_features_extractor(seen)
            logits = self.policy.action_net(self.policy.mlp_extractor.forward_actor(features))
        return np.where(views.masks, logits.cpu().numpy(), -np.inf).astype(np.float32)

    def act_batch(self, views: Views, seeds: Ints) -> Ints:
        return np.asarray(self._logits(views).argmax(axis=1), np.int64)

    def preferences(self, view: View) -> Floats:
        logits = self._logits(view.views)[0]
        weights = np.exp(logits - logits.max())
        return np.asarray(weights / weights.sum())

    def win_chance(self, view: View) -> float:
        import torch

        with torch.no_grad():
            value = self.policy.predict_values(torch.as_tensor(view.views.observations)).item()
        return float(np.clip((value + 1) / 2, 0, 1))


def load_sb3(path: Path, name: str, game: Game, seed: int) -> Sb3Agent:
    if not zipfile.is_zipfile(path):
        raise SpinError(f"{path} is not a whole .zip file: it may be truncated")
    contrib = require("sb3_contrib", "train")
    import torch

    try:
        with torch.random.fork_rng(devices=[]):  # building the network must not move the caller's generator
            model = contrib.MaskablePPO.load(path, device="cpu", seed=None)
    except Exception as error:
        raise SpinError(f"{path} is not a MaskablePPO model: {type(error).__name__}: {error}") from error
    shapes = (model.observation_space.shape, getattr(model.action_space, "n", None))
    if shapes != ((game.observation_size,), game.action_count):
        raise SpinError(
            f"{path} was trained for another game or card set: it has observations of shape {shapes[0]} and "
            f"{shapes[1]} actions, but {game.id} with these cards has "
            f"{game.observation_size} and {game.action_count}"
        )
    if getattr(model, "spin_card_hash", game.card_hash) != game.card_hash:
        raise SpinError(f"{path} was trained on other cards; pass the same --cards as in training")
    model.policy.set_training_mode(False)
    return Sb3Agent(name, game, seed, model.policy)
