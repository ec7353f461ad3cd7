"""A Stable-Baselines3 `.zip` as an agent. Such a file is a pickle: loading it runs its author's code."""

import pickle
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from spin_env.agents.agent import NEEDS_ITS_CARDS, Agent, Decision
from spin_env.agents.identity import Identity, Origin, fingerprint_of
from spin_env.core.cards import ARRAYS, Cards
from spin_env.core.errors import SpinError, note, require
from spin_env.core.game import Game
from spin_env.core.global_state import global_generators_kept
from spin_env.core.records import Floats, Ints
from spin_env.core.stack import Stack
from spin_env.core.view import Views

_PLAIN = "observation"


class Sb3Agent(Agent):
    """Plays the legal action that an actor-critic policy likes best."""

    temperature = 0.0
    value_unit: float | None = 1.0  # what a value of 1 is in the game's rewards, if that is known

    def __init__(self, name: str, game: Game, seed: int, policy: Any, normalizer: Any = None) -> None:
        """`normalizer` is the `VecNormalize` that the policy was trained under."""
        super().__init__(name, game, seed)
        self.policy = policy
        self._parts = list(
            getattr(policy.observation_space, "spaces", ())
        )  # those of `views.cards` that it reads
        # The one card set that it knows. A model of 0.2.0 does not say, and is taken to know this game's.
        trained_on = getattr(policy.observation_space, "spin_card_hash", game.card_hash)
        self._card_hash = None if self._parts else trained_on
        self.needs_its_cards = self._card_hash is not None
        self.takes_mixed_cards = not self.needs_its_cards
        self._scaling = {}
        if normalizer is not None and normalizer.norm_obs:
            for name, seen in _by_part(normalizer.obs_rms).items():
                self._scaling[name] = seen.mean, np.sqrt(seen.var + normalizer.epsilon), normalizer.clip_obs

    def check_cards(self, game: Game) -> None:
        if self._card_hash not in (None, game.card_hash):
            raise SpinError(f"{self.name} was trained on other cards. It {NEEDS_ITS_CARDS}")

    def _inputs(self, views: Views) -> Any:
        import torch

        self.check_cards(views.games[0])
        inputs = {}
        for name in self._parts or [_PLAIN]:
            seen = views.observations if name == _PLAIN else getattr(views.cards, name)
            if name in self._scaling:
                mean, spread, limit = self._scaling[name]
                seen = np.clip((seen - mean) / spread, -limit, limit)
            inputs[name] = torch.as_tensor(seen, dtype=torch.float32, device=self.policy.device)
        return inputs if self._parts else inputs[_PLAIN]

    def _logits(self, views: Views) -> Floats:
        import torch

        with torch.no_grad():
            features = self.policy.pi_features_extractor(self._inputs(views))
            logits = self.policy.action_net(self.policy.mlp_extractor.forward_actor(features))
        return np.where(views.masks, logits.float().cpu().numpy(), -np.inf).astype(np.float32)

    def choose(self, views: Views, seeds: Ints) -> Ints:
        return np.asarray(self._logits(views).argmax(axis=1), np.int64)

    def decide(self, views: Views, seeds: Ints) -> Decision:
        logits = self._logits(views)
        return Decision(np.asarray(logits.argmax(axis=1), np.int64), logits, self._values(views))

    def _values(self, views: Views) -> Floats | None:
        """The critic knows only its own seat. Between two, the other's value is the opposite."""
        import torch

        if self.value_unit is None:
            return None
        with torch.no_grad():
            own = self.policy.predict_values(self._inputs(views)).float().cpu().numpy() * self.value_unit
        is_own = np.arange(self.game.seats) == views.seats[:, None]
        return np.where(is_own, own, -own if self.game.seats == 2 else np.nan).astype(np.float32)


def _by_part(whole: Any) -> dict[str, Any]:
    """What SB3 keeps for each array of `inputs="cards"`, or else for the plain observation."""
    return dict(whole) if isinstance(whole, Mapping) else {_PLAIN: whole}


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
    if hasattr(model, "spin_card_hash"):  # where our trainer has always kept it
        model.policy.observation_space.spin_card_hash = model.spin_card_hash
    if not all(weights.isfinite().all() for weights in model.policy.parameters()):
        raise SpinError(f"{path} holds weights that are not finite: its training diverged")
    model.policy.float().set_training_mode(False)  # whatever torch's default dtype is
    normalizer, fingerprint = _normalizer(model, path)
    agent = Sb3Agent(name, game, seed, model.policy, normalizer)
    agent.check_cards(game)
    if normalizer is not None and normalizer.norm_reward:
        agent.value_unit = float(np.sqrt(normalizer.ret_rms.var + normalizer.epsilon))
    elif normalizer is None and model._last_original_obs is not None:
        agent.value_unit = None  # its rewards were scaled, by statistics that were not saved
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
    if isinstance(space, Mapping) and space.keys() <= set(ARRAYS):
        return _check_card_spaces(space, actions, path, game)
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


def _check_card_spaces(space: Mapping[str, Any], actions: int | None, path: Path, game: Game) -> None:
    arrays = Cards(Stack.deal(game, [0]), np.zeros(1, np.int64), row=0).as_dict()
    if actions != game.action_count or any(box.shape != arrays[name].shape for name, box in space.items()):
        raise SpinError(
            f"{path} reads cards, but an SB3 model has a fixed number of cards and actions, "
            "and these cards, or a wrapper in its training, make for another"
        )


def _normalizer(model: Any, path: Path) -> tuple[Any, str]:
    """The `VecNormalize` that scaled the model's observations, if one did, and its file's fingerprint."""
    last, was_normalized = model._last_obs, model._last_original_obs is not None
    boxes = _by_part(model.observation_space)
    looks_raw = last is not None and all(
        ((box.low <= _by_part(last)[name]) & (_by_part(last)[name] <= box.high)).all()
        for name, box in boxes.items()
    )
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
        fits = not normalizer.norm_obs or all(
            name in boxes and seen.mean.shape == boxes[name].shape
            for name, seen in _by_part(normalizer.obs_rms).items()
        )
    except Exception as error:
        raise SpinError(f"{file} holds no VecNormalize: {type(error).__name__}: {error}") from error
    if not fits:
        raise SpinError(f"{file} holds the VecNormalize of another game or card set than {path}")
    if file in shared and not _are_equal(normalizer.normalize_obs(normalizer.old_obs), last):
        note(
            f"{path} plays with the statistics in {file}, which were not saved at the same step as it; "
            f"if they are another model's, save its own as {own[0]}"
        )
    return normalizer, fingerprint_of(content) if normalizer.norm_obs else ""


def _are_equal(one: Any, other: Any) -> bool:
    return all(np.array_equal(part, _by_part(other).get(name, ())) for name, part in _by_part(one).items())


def _statistics_files(path: Path) -> tuple[list[Path], list[Path]]:
    """Where people keep a model's statistics: under its own name, or else once for a folder."""
    names = ("vecnormalize", "vec_normalize")
    own = [path.with_name(f"{path.stem}_{name}.pkl") for name in names]
    if checkpoint := re.fullmatch(r"(.*)_(\d+_steps)", path.stem):  # by SB3's CheckpointCallback
        own.append(path.with_name("{}_vecnormalize_{}.pkl".format(*checkpoint.groups())))
    folders = (path.with_suffix(""), path.parent)  # RL Baselines3 Zoo uses the first
    return own, [folder / f"{name}.pkl" for folder in folders for name in names]
