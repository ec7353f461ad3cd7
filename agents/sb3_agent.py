"""A Stable-Baselines3 `.zip` as an agent. Such a file is a pickle: loading it runs its author's code."""

import pickle
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from spin_env.agents.agent import Agent
from spin_env.agents.identity import Identity, Origin, fingerprint_of
from spin_env.core.errors import SpinError, note, require
from spin_env.core.game import Game
from spin_env.core.global_state import global_generators_kept
from spin_env.core.records import Floats, Ints
from spin_env.core.view import View, Views


class Sb3Agent(Agent):
    """Plays the legal action that an actor-critic policy likes best."""

    def __init__(self, name: str, game: Game, seed: int, policy: Any, normalizer: Any = None) -> None:
        """`normalizer` is the `VecNormalize` that the policy was trained under."""
        super().__init__(name, game, seed)
        self.policy = policy
        self._scaling = None
        if normalizer is not None and normalizer.norm_obs:
            statistics = normalizer.obs_rms
            self._scaling = statistics.mean, np.sqrt(statistics.var + normalizer.epsilon), normalizer.clip_obs

    def _inputs(self, views: Views) -> Any:
        import torch

        seen = views.observations
        if self._scaling is not None:
            mean, spread, limit = self._scaling
            seen = np.clip((seen - mean) / spread, -limit, limit).astype(np.float32)
        return torch.as_tensor(seen, device=self.policy.device)

    def _logits(self, views: Views) -> Floats:
        import torch

        with torch.no_grad():
            features = self.policy.pi_features_extractor(self._inputs(views))
            logits = self.policy.action_net(self.policy.mlp_extractor.forward_actor(features))
        return np.where(views.masks, logits.float().cpu().numpy(), -np.inf).astype(np.float32)

    def choose(self, views: Views, seeds: Ints) -> Ints:
        return np.asarray(self._logits(views).argmax(axis=1), np.int64)

    def preferences(self, view: View) -> Floats:
        logits = self._logits(view.views)[0]
        weights = np.exp(logits - logits.max())
        return np.asarray(weights / weights.sum())

    def win_chance(self, view: View) -> float:
        import torch

        with torch.no_grad():
            value = self.policy.predict_values(self._inputs(view.views)).item()
        return float(np.clip((value + 1) / 2, 0, 1))


def load_sb3(path: Path, name: str, game: Game, seed: int) -> Sb3Agent:
    if not zipfile.is_zipfile(path):
        raise SpinError(f"{path} is not a whole .zip file: it may be truncated")
    contrib = require("sb3_contrib", "train")
    try:
        with global_generators_kept():  # building the network must not move the caller's generator
            # Loading makes a rollout buffer of the size that training had, which play never uses.
            model = contrib.MaskablePPO.load(path, device="cpu", seed=None, n_envs=1, n_steps=2)
    except Exception as error:
        raise SpinError(f"{path} is not a MaskablePPO model: {type(error).__name__}: {error}") from error
    _check_spaces(model, path, game)
    if getattr(model, "spin_card_hash", game.card_hash) != game.card_hash:
        raise SpinError(f"{path} was trained on other cards; pass the same --cards as in training")
    if not all(weights.isfinite().all() for weights in model.policy.parameters()):
        raise SpinError(f"{path} holds weights that are not finite: its training diverged")
    model.policy.float().set_training_mode(False)  # whatever torch's default dtype is
    normalizer, fingerprint = _normalizer(model, path, game)
    agent = Sb3Agent(name, game, seed, model.policy, normalizer)
    agent.identity = Identity(Origin.USER_CODE, fingerprint)
    return agent


def _wrapped(path: Path, sign: str) -> SpinError:
    return SpinError(
        f"{path} was trained under a wrapper that changes {sign}. "
        "To play it, write a py: agent that does what the wrapper did, and then asks the model"
    )


def _check_spaces(model: Any, path: Path, game: Game) -> None:
    """Another game or card set changes both the observations and the actions, and a wrapper only one."""
    space, actions = model.observation_space, getattr(model.action_space, "n", None)
    same_shape, same_actions = space.shape == (game.observation_size,), actions == game.action_count
    if not same_shape and not same_actions:
        raise SpinError(
            f"{path} was trained for another game or card set: it has observations of shape {space.shape} "
            f"and {actions} actions, but {game.id} with these cards has "
            f"{game.observation_size} and {game.action_count}"
        )
    if not same_actions:
        raise _wrapped(path, f"the actions: it takes {model.action_space}, not one of {game.action_count}")
    if not same_shape:
        form = f"have the shape {space.shape}" if space.shape else f"are a {type(space).__name__}"
        raise _wrapped(
            path, f"observations, like frame stacking: they {form}, not ({game.observation_size},)"
        )
    if not (
        np.array_equal(space.low, game.observation_low) and np.array_equal(space.high, game.observation_high)
    ):
        raise _wrapped(path, "observations, as NormalizeObservation does: its own have other bounds")


def _normalizer(model: Any, path: Path, game: Game) -> tuple[Any, str]:
    """The `VecNormalize` that scaled the model's observations, if one did, and its file's fingerprint."""
    last, was_normalized = model._last_obs, model._last_original_obs is not None
    looks_raw = last is not None and ((game.observation_low <= last) & (last <= game.observation_high)).all()
    if not was_normalized:
        if last is not None and not looks_raw:
            raise _wrapped(path, "observations: the last that it saw are outside the game's bounds")
        return None, ""
    own, shared = _statistics_files(path)
    file = next((file for file in (*own, *shared) if file.is_file()), None)
    if file is None:
        if looks_raw:  # only the rewards were normalized
            return None, ""
        raise SpinError(
            f"{path} was trained under VecNormalize, and would play blind without its statistics; "
            f"save them beside it with venv.save({str(own[0])!r})"
        )
    try:
        content = file.read_bytes()
        normalizer = pickle.loads(content)
        fits = not normalizer.norm_obs or normalizer.obs_rms.mean.shape == (game.observation_size,)
    except Exception as error:
        raise SpinError(f"{file} holds no VecNormalize: {type(error).__name__}: {error}") from error
    if not fits:
        raise SpinError(f"{file} holds the VecNormalize of another game or card set than {path}")
    if file in shared and not np.array_equal(normalizer.normalize_obs(normalizer.old_obs), last):
        note(
            f"{path} plays with the statistics in {file}, which were not saved at the same step as it; "
            f"if they are another model's, save its own as {own[0]}"
        )
    return normalizer, fingerprint_of(content) if normalizer.norm_obs else ""


def _statistics_files(path: Path) -> tuple[list[Path], list[Path]]:
    """Where people keep a model's statistics: under its own name, or else once for a folder."""
    names = ("vecnormalize", "vec_normalize")
    own = [path.with_name(f"{path.stem}_{name}.pkl") for name in names]
    if checkpoint := re.fullmatch(r"(.*)_(\d+_steps)", path.stem):  # by SB3's CheckpointCallback
        own.append(path.with_name("{}_vecnormalize_{}.pkl".format(*checkpoint.groups())))
    folders = (path.with_suffix(""), path.parent)  # RL Baselines3 Zoo uses the first
    return own, [folder / f"{name}.pkl" for folder in folders for name in names]
