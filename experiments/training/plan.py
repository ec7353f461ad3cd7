"""What a run is asked to do, and how far it has got."""

from typing import Any

from spin_env.core.version import VERSION
from spin_env.files.schema import Schema

FORMAT = "spin-env run"
FORMAT_VERSION = 2


class Plan(Schema):
    """What a run was asked to do: all that resuming needs besides the latest checkpoint."""

    format: str = FORMAT
    version: int = FORMAT_VERSION
    package: str = VERSION
    algo: str
    game: str
    options: dict[str, Any]
    mixed: bool  # whether it trains on the game's mix of variants
    seed: int
    minutes: float | None
    steps: int | None
    settings: dict[str, Any]
    start_from: str | None = None  # the spec of the network whose weights it began with
    inherited: dict[str, Any] = {}  # that network's history
    target: str | None = None  # for a best response, the spec of the frozen agent
    opponents: list[str] = []  # the specs of agents that the user added to the league
    commands: list[str]
    # Version 2 added these.
    fingerprints: dict[str, str] = {}  # of the content of each opponent that has any, by its name
    network: str | None = (
        None  # the name of the function that makes a user's module; never imported from here
    )
    chosen: list[str] = []  # the settings that the user gave
    on_gpu: bool = False
    launcher: str | None = None  # the `torchrun` that last worked on it


class Progress(Schema):
    decisions: int = 0
    games: int = 0
    updates: int = 0
    seconds: float = 0.0
    curve: list[dict[str, float]] = []

    def share_of(self, plan: Plan) -> float:
        """How much of the run's budget is spent."""
        return min(
            1.0, self.decisions / plan.steps if plan.steps else self.seconds / (60 * (plan.minutes or 1))
        )
