"""The keywords of `train`, as the caller gave them."""

import dataclasses
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from spin_env.agents import Agent
from spin_env.agents.users.referee import MOVE_SECONDS, Entrant
from spin_env.agents.users.user_agent import name_of
from spin_env.core.cores import MAX_WORKERS
from spin_env.core.errors import need, one_of, whole_number
from spin_env.core.game import Game
from spin_env.experiments.training.settings import Settings
from spin_env.games import GAME_IDS, make_game

ALGORITHMS = ("league", "sb3")

OnUpdate = Callable[[dict[str, float]], object]


@dataclasses.dataclass(kw_only=True)
class Keywords:
    """Those besides the settings and the game's options. None is the default, or what a resumed run has."""

    minutes: float | None = None
    steps: int | None = None
    seed: int | None = None
    game: str | Game | None = None
    network: Callable[..., Any] | str | None = None
    inputs: str | None = None
    start_from: Entrant | None = None
    teacher: Entrant | None = None
    opponents: Sequence[Entrant] = ()
    algo: str | None = None
    resume: bool = False
    overwrite: bool = False
    device: str = "auto"
    workers: int | None = None
    move_seconds: float | None = MOVE_SECONDS
    config: str | os.PathLike[str] | None = None
    on_update: OnUpdate | None = None
    progress: bool = True


KEYWORDS = [field.name for field in dataclasses.fields(Keywords)]


@dataclasses.dataclass(kw_only=True)
class Request(Keywords):
    out: str | os.PathLike[str]
    command: str  # for the record
    settings: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    options: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    target: Entrant | None = None  # the agent that `exploit` responds to
    mix: Sequence[
        tuple[Game, float]
    ] = ()  # variants of the game and their shares, in place of its usual ones

    def __post_init__(self) -> None:
        for name, path in {"out": self.out, "config": "." if self.config is None else self.config}.items():
            need(isinstance(path, str | os.PathLike) and path, f"{name} is a path, not {path!r:.60}")
        need(self.minutes is None or self.steps is None, "the budget is minutes or steps, not both")
        need(not (self.resume and self.overwrite), "a run is resumed or overwritten, not both")
        need(self.on_update is None or callable(self.on_update), "on_update must be a function of one dict")
        one_of("algo", self.algo or "league", ALGORITHMS)
        if self.workers is not None:
            whole_number("workers", self.workers, 1, MAX_WORKERS)
        if not isinstance(self.opponents, list | tuple):
            self.opponents = [self.opponents]  # type: ignore[list-item]

    @property
    def folder(self) -> Path:
        return Path(self.out).expanduser()


def sort_keywords(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """A call's keywords as the fields of a `Request`."""
    fields: dict[str, Any] = {"settings": {}, "options": {}}
    for name, given in keywords.items():
        value = given.item() if isinstance(given, np.generic) else given
        if name in KEYWORDS:
            fields[name] = value
        elif name in Settings.model_fields:
            fields["settings"][name] = value
        else:
            options = [option for game in GAME_IDS for option in make_game(game).options]
            one_of("keyword", name, [*KEYWORDS, *Settings.model_fields, *options])
            fields["options"][name] = value
    return fields


def spec_of(entrant: Entrant) -> str:
    """How a run names an agent, or a user's function, that it has not loaded."""
    if isinstance(entrant, os.PathLike):
        return str(Path(entrant).absolute())
    if isinstance(entrant, Agent):
        return entrant.name
    return entrant if isinstance(entrant, str) else name_of(entrant)


def call_text(function: str, **keywords: Any) -> str:
    """A call as a checkpoint's history records it."""
    return f"spin_env.{function}({', '.join(f'{key}={_spelt(value)}' for key, value in keywords.items())})"


def _spelt(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_spelt, value))}]"
    if isinstance(value, os.PathLike):
        return repr(os.fspath(value))
    if isinstance(value, Game):
        return value.name
    return spec_of(value) if callable(value) or isinstance(value, Agent) else repr(value)[:200]
