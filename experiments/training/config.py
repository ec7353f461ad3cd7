"""A run's whole configuration, as `run.json` holds it, and how far the run has got.

A new number or switch is a field of `Settings`, which makes it a keyword, a flag and a key in a TOML file.
A new agent or other live object is a field of `Request`, which `prepare` loads, and is named here.
"""

from typing import Annotated, Any

from pydantic import Field, field_serializer

from spin_env.agents.built_in import NETWORKS
from spin_env.agents.networks.checkpoint import PLAIN_INPUTS
from spin_env.core.version import VERSION
from spin_env.experiments.training.settings import Fixed, Settings
from spin_env.files.formats import check_format
from spin_env.files.schema import Schema, parse

FORMAT = "spin-env run"
FORMAT_VERSION = 3
_IN_VERSION_1 = {"optimizer": "adam", "weight_decay": 0.0, "blocks": 0, "action_features": True}


class RunConfig(Schema):
    """All that resuming needs besides the latest checkpoint."""

    format: str = FORMAT
    version: int = FORMAT_VERSION
    package: str = VERSION
    algo: Annotated[str, Fixed("the algorithm")]
    game: Annotated[str, Fixed("the game")]
    options: Annotated[dict[str, Any], Fixed("game options")]
    mixed: Annotated[bool, Fixed("game options")]  # whether it trains on the game's mix of variants
    seed: Annotated[int, Fixed("the seed")]
    minutes: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None
    steps: Annotated[int, Field(ge=1, le=10**12)] | None
    settings: Settings
    start_from: Annotated[str | None, Fixed("the starting network")] = None
    inherited: dict[str, Any] = {}  # that network's history
    target: Annotated[str | None, Fixed("the agent to exploit")] = None
    opponents: Annotated[list[str], Fixed("the opponents")] = []  # those that the user added to the league
    teacher: Annotated[str | None, Fixed("the teacher")] = None  # the first of those
    commands: list[str]
    fingerprints: dict[str, str] = {}  # of each opponent's file, by its name
    dependencies: dict[str, str] = {}  # of each `py:` opponent's other files; version 2 had none
    network: Annotated[str | None, Fixed("the network")] = None  # a user's function; never imported from here
    inputs: Annotated[str, Fixed("the network's inputs")] = PLAIN_INPUTS  # what that function's module reads
    chosen: list[str] = []  # the settings that the user gave
    on_gpu: bool = False
    launcher: str | None = None  # the `torchrun` that last worked on it

    @field_serializer("settings")
    def _all_that_apply(self, settings: Settings) -> dict[str, Any]:
        return settings.model_dump(exclude_unset=self.algo == "sb3")

    def fixed(self) -> list[tuple[str, object]]:
        """What resuming cannot change: each field's mark, and its value."""
        return [
            (mark.what, vars(model)[name])
            for model in (self, self.settings)
            for name, field in type(model).model_fields.items()
            for mark in field.metadata
            if isinstance(mark, Fixed)
        ]


def read_config(fields: Any, source: str) -> RunConfig:
    """From the JSON of any version."""
    version = check_format(fields, source, FORMAT_VERSION)
    config = parse(RunConfig, fields | {"version": FORMAT_VERSION}, source)
    if version == 1 and config.algo == "league":
        config.settings = Settings(**_IN_VERSION_1 | fields["settings"])
        name, colon, tuning = (config.start_from or "").partition(":")
        if f"{name}-v0" in NETWORKS:  # stored as typed, when v0 was the only one
            config.start_from = f"{name}-v0{colon}{tuning}"
    return config


class Totals(Schema):
    decisions: int = 0
    games: int = 0
    updates: int = 0
    seconds: float = 0.0
    curve: list[dict[str, float]] = []

    def share_of(self, config: RunConfig) -> float:
        """How much of the run's budget is spent."""
        if config.steps:
            return min(1.0, self.decisions / config.steps)
        return min(1.0, self.seconds / (60 * (config.minutes or 1)))
