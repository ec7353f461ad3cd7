"""What a run is asked to do, and how far it has got."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from spin_env import agents
from spin_env.agents.networks.checkpoint import Checkpoint
from spin_env.agents.networks.network_agent import NetworkAgent
from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.core.version import VERSION
from spin_env.experiments.training.settings import Settings
from spin_env.files.schema import Schema, parse
from spin_env.games import make_game

FORMAT = "spin-env run"
FORMAT_VERSION = 1
DEFAULT_MINUTES = 10.0
_FIXED_FOR_A_RUN = ("first_layer", "hidden_layer", "embedding")


class Request(NamedTuple):
    """What the caller gave. None stands for the default, or on resuming for what the run has."""

    out: Path
    command: str  # for the record
    game: str
    options: Mapping[str, Any]
    settings: Mapping[str, Any]
    seed: int | None
    minutes: float | None
    steps: int | None
    device: str
    resume: bool
    overwrite: bool
    algo: str | None = None
    start_from: str | None = None
    target: str | None = None
    opponents: Sequence[str] = ()
    presets: Mapping[str, Any] = {}  # settings that a new run takes in place of the defaults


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


def new_plan(asked: Request) -> Plan:
    game, algo = make_game(asked.game, **asked.options), asked.algo or "league"
    settings = {**asked.presets, **asked.settings}
    start = starting_point(asked.start_from, game) if asked.start_from else None
    for key, size in zip(_FIXED_FOR_A_RUN, start.sizes if start else (), strict=False):
        # A size of 0 is a part that this game's networks lack.
        if size and settings.setdefault(key, size) != size:
            raise SpinError(f"{asked.start_from} has {key} = {size}, which cannot change; leave it out")
    return Plan(
        algo=algo,
        game=game.id,
        options=game.options,
        mixed=algo == "league" and asked.target is None and "crates" not in asked.options,
        seed=asked.seed or 0,
        minutes=None if asked.steps else asked.minutes or DEFAULT_MINUTES,
        steps=asked.steps,
        settings=parse(Settings, settings, "settings").model_dump() if algo == "league" else {},
        start_from=asked.start_from,
        inherited=start.history if start else {},
        target=asked.target and agents.load(asked.target, game).name,
        opponents=_league_names(asked.opponents, game),
        commands=[asked.command],
    )


def continued(plan: Plan, asked: Request) -> Plan:
    """The stored plan with any new budget or settings. The rest may be repeated, but not changed."""
    game, settings = (
        make_game(plan.game, **{**plan.options, **asked.options}),
        {**plan.settings, **asked.settings},
    )
    conflicts = {
        "the algorithm": asked.algo not in (None, plan.algo),
        "the game": asked.game not in ("duel", game.name, game.id),
        "the seed": asked.seed not in (None, plan.seed),
        "game options": game.options != plan.options or (plan.mixed and "crates" in asked.options),
        "the starting network": asked.start_from not in (None, plan.start_from),
        "the agent to exploit": (asked.target and agents.load(asked.target, game).name) != plan.target,
        "the opponents": _league_names(asked.opponents, game) not in ([], plan.opponents),
        "the network's size": any(settings.get(key) != plan.settings.get(key) for key in _FIXED_FOR_A_RUN),
    }
    for what, differs in conflicts.items():
        if differs:
            raise SpinError(f"resuming cannot change {what}; leave it out, or start a new run")
    changes: dict[str, Any] = {
        "settings": plan.settings and parse(Settings, settings, "settings").model_dump(),
        "commands": [*plan.commands, asked.command],
    }
    if asked.minutes or asked.steps:
        changes |= {"minutes": asked.minutes, "steps": asked.steps}
    return plan.model_copy(update=changes)


def starting_point(spec: str, game: Game) -> Checkpoint:
    agent = agents.load(spec, game)
    if not isinstance(agent, NetworkAgent):
        raise SpinError(f"training can start only from one of our own networks, and {agent.name} is not one")
    return agent.checkpoint


def _league_names(opponents: Sequence[str], game: Game) -> list[str]:
    names = [agents.load(spec, game).name for spec in opponents]
    if any(name.partition(":")[0] == "ismcts-v0" for name in names):
        raise SpinError("ismcts cannot join the league: it is kept out of training to stay a fair test")
    return list(dict.fromkeys(names))
