"""`spin_env.train`."""

import inspect
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from spin_env.agents import Agent
from spin_env.agents.users.referee import MOVE_SECONDS, Entrant
from spin_env.core.errors import SpinError, one_of, require
from spin_env.core.game import Game
from spin_env.experiments.training.request import OnUpdate, Request, spec_of
from spin_env.experiments.training.settings import Settings, read_settings
from spin_env.games import GAME_IDS, make_game

if TYPE_CHECKING:
    from spin_env.experiments.training.launch import Finished


def train(
    out: str | os.PathLike[str],
    *,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int | None = None,
    game: str | Game | None = None,
    network: Callable[[int, int, int], Any] | str | None = None,
    start_from: Entrant | None = None,
    opponents: Sequence[Entrant] = (),
    algo: str | None = None,
    resume: bool = False,
    overwrite: bool = False,
    device: str = "auto",
    workers: int | None = None,
    move_seconds: float | None = MOVE_SECONDS,
    config: str | os.PathLike[str] | None = None,
    on_update: OnUpdate | None = None,
    progress: bool = True,
    **settings: Any,
) -> Agent:
    """Train an agent by self-play in the folder `out`, for ten minutes unless told, and return it.

    `network(observation_size, action_count, seats)` makes a torch module to train in place of ours.
    `on_update` gets a dict of numbers after each update, and stops the run by returning True.
    Other keywords are the trainer's settings, which override those in `config`, and the game's options.
    """
    given = {name: value for name, value in locals().items() if name != "settings"} | settings
    check_keywords(train, settings)
    return run_training(call_text("train", train, given), **given).agent


def run_training(
    command: str, out: Any, config: Any = None, opponents: Any = (), **keywords: Any
) -> "Finished":
    """Sort the keywords into a request's fields, the trainer's settings and the game's options, and train."""
    if not isinstance(out, str | os.PathLike) or not os.fspath(out):
        raise SpinError(f"out is the path of the run's folder, not {out!r:.60}")
    if not isinstance(config, str | os.PathLike | None):
        raise SpinError(f"config is the path of a TOML file, not {config!r:.60}; give settings as keywords")
    keywords = {
        name: value.item() if isinstance(value, np.generic) else value for name, value in keywords.items()
    }
    fields = {name: keywords.pop(name) for name in Request.__dataclass_fields__ if name in keywords}
    settings = read_settings(Path(config).expanduser()) if config else {}
    settings |= {name: keywords.pop(name) for name in Settings.model_fields if name in keywords}
    fields = {"options": keywords, "settings": settings} | fields
    opponents = opponents if isinstance(opponents, list | tuple) else [opponents]
    asked = Request(out=Path(out).expanduser(), command=command, opponents=opponents, **fields)
    for module in ("torch", "tensorboard", "matplotlib"):
        require(module, "train")
    from spin_env.experiments.training.launch import launch

    return launch(asked)


def call_text(name: str, function: Callable[..., Any], given: dict[str, Any]) -> str:
    """A call as a checkpoint's history records it."""
    usual = {key: parameter.default for key, parameter in inspect.signature(function).parameters.items()}
    changed = {key: value for key, value in given.items() if key not in usual or value is not usual[key]}
    return f"spin_env.{name}({', '.join(f'{key}={_spelt(value)}' for key, value in changed.items())})"


def _spelt(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_spelt, value))}]"
    if isinstance(value, os.PathLike):
        return repr(os.fspath(value))
    return spec_of(value) if callable(value) or hasattr(value, "name") else repr(value)[:200]


def check_keywords(function: Callable[..., Any], keywords: dict[str, Any]) -> None:
    known = [*Settings.model_fields, *inspect.signature(function).parameters]
    for name in keywords.keys() - known:
        one_of(
            "keyword", name, [*known, *(option for game in GAME_IDS for option in make_game(game).options)]
        )
