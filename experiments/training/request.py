"""What a caller asks of a run, and the plan that follows from it."""

import math
import numbers
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spin_env.agents.networks.checkpoint import Checkpoint
from spin_env.agents.networks.perceptron import Sizes
from spin_env.agents.specs import without_version
from spin_env.agents.tactics import tactics_for
from spin_env.agents.users.referee import MOVE_SECONDS, Entrant
from spin_env.agents.users.user_agent import name_of
from spin_env.core.cores import MAX_WORKERS
from spin_env.core.errors import SpinError, one_of, whole_number
from spin_env.core.game import Game
from spin_env.core.stream import checked_seed
from spin_env.experiments.training import settings as defaults
from spin_env.experiments.training.plan import Plan
from spin_env.experiments.training.settings import Settings
from spin_env.files.schema import parse
from spin_env.games import make_game

DEFAULT_MINUTES = 10.0
MAX_ROLLOUT_STEPS = 2**21
MOST_WEIGHTS_AT_FULL_RATE = 450_000
ALGORITHMS = ("league", "sb3")

OnUpdate = Callable[[dict[str, float]], object]


@dataclass(frozen=True, kw_only=True)
class Request:
    """None stands for the default, or on resuming for what the run has."""

    out: Path
    command: str  # for the record
    game: str | Game | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    presets: Mapping[str, Any] = field(default_factory=dict)  # for a new run, in place of the defaults
    seed: int | None = None
    minutes: float | None = None
    steps: int | None = None
    resume: bool = False
    overwrite: bool = False
    algo: str | None = None
    start_from: Entrant | None = None
    target: Entrant | None = None
    opponents: Sequence[Entrant] = ()
    network: Any = None
    device: str = "auto"
    workers: int | None = None
    move_seconds: float | None = MOVE_SECONDS
    on_update: OnUpdate | None = None
    progress: bool = True

    def __post_init__(self) -> None:
        if self.minutes is not None and self.steps is not None:
            raise SpinError("the budget is minutes or steps, not both")
        if self.minutes is not None and not (
            isinstance(self.minutes, numbers.Real) and 0 < self.minutes < math.inf
        ):
            raise SpinError(f"minutes must be a number above 0, not {self.minutes!r:.60}")
        if self.resume and self.overwrite:
            raise SpinError("a run is resumed or overwritten, not both")
        if self.on_update is not None and not callable(self.on_update):
            raise SpinError(f"on_update must be a function of one dict, not {self.on_update!r:.60}")
        one_of("algo", self.algo or "league", ALGORITHMS)
        if self.workers is not None:
            whole_number("workers", self.workers, 1, MAX_WORKERS)
        parse(Settings, dict(self.settings), "settings")

    @property
    def budget(self) -> dict[str, Any]:
        steps = None if self.steps is None else whole_number("steps", self.steps, 1, 10**12)
        return {"steps": steps, "minutes": None if steps else float(self.minutes or DEFAULT_MINUTES)}


def spec_of(entrant: Entrant) -> str:
    """How a plan names an agent that has not been loaded yet."""
    if isinstance(entrant, os.PathLike):
        return str(Path(entrant).absolute())
    return entrant if isinstance(entrant, str) else getattr(entrant, "name", None) or name_of(entrant)


def as_stored(entrant: Entrant, names: Iterable[str | None]) -> Entrant:
    """On resuming, a built-in's bare name means the version that the run began with."""
    return next((name for name in names if name and entrant == without_version(name)), entrant)


def new_plan(asked: Request, game: Game, start: Checkpoint | None, on_gpu: bool) -> Plan:
    """All but the opponents, which have yet to be loaded."""
    algo, settings = asked.algo or "league", _defaults(asked, on_gpu) | dict(asked.presets)
    if start:
        settings["weight_decay"] = 0.0  # which would wear away what it knows
    if start and not asked.network:
        settings["learning_rate"] = Settings(**settings).learning_rate * _share_of_rate(start, on_gpu)
        # An embedding of 0 is a part that this game's networks lack.
        settings |= {
            key: size for key, size in start.sizes(game)._asdict().items() if size or key != "embedding"
        }
    crates_given = "crates" in asked.options or isinstance(asked.game, Game)
    return _checked(
        asked,
        game,
        Plan(
            algo=algo,
            game=game.id,
            options=game.options,
            mixed=algo == "league" and asked.target is None and not crates_given,
            seed=checked_seed(asked.seed or 0),
            **asked.budget,
            settings=settings | dict(asked.settings) if algo == "league" else {},
            start_from=None if asked.start_from is None else spec_of(asked.start_from),
            inherited=start.history if start else {},
            commands=[asked.command],
            network=asked.network and spec_of(asked.network),
            chosen=sorted(asked.settings),
            on_gpu=on_gpu,
        ),
    )


def continued(plan: Plan, asked: Request, on_gpu: bool) -> Plan:
    """The stored plan with any new budget or settings. The rest may be repeated, but not changed."""
    game = (
        asked.game
        if isinstance(asked.game, Game)
        else make_game(plan.game, **{**plan.options, **asked.options})
    )
    settings = {**plan.settings, **asked.settings}
    conflicts = {
        "the algorithm": asked.algo not in (None, plan.algo),
        "the game": game.id != plan.game or asked.game not in (None, game, game.name, game.id),
        "the seed": asked.seed not in (None, plan.seed),
        "game options": game.options != plan.options or (plan.mixed and "crates" in asked.options),
        "the starting network": asked.start_from is not None and spec_of(asked.start_from) != plan.start_from,
        "the network": asked.network and not plan.network,
        "the network's size": any(settings.get(key) != plan.settings.get(key) for key in Sizes._fields),
        "how far the start was softened": settings.get("soften") != plan.settings.get("soften"),
        "the optimizer": settings.get("optimizer") != plan.settings.get("optimizer"),
    }
    for what, differs in conflicts.items():
        if differs:
            raise SpinError(f"resuming cannot change {what}; leave it out, or start a new run")
    if plan.network and not asked.network:
        raise SpinError(
            f"this run trains your own network ({plan.network}); to resume it, pass that as network"
        )
    chosen = sorted({*plan.chosen, *asked.settings})
    if plan.settings and on_gpu != plan.on_gpu:
        usual = Settings(**_defaults(asked, on_gpu)).model_dump()
        settings |= {key: usual[key] for key in defaults.FOLLOW_THE_DEVICE if key not in chosen}
    changes = {
        "settings": settings,
        "chosen": chosen,
        "on_gpu": on_gpu,
        "commands": [*plan.commands, asked.command],
    }
    if asked.minutes is not None or asked.steps is not None:
        changes |= asked.budget
    return _checked(asked, game, plan.model_copy(update=changes))


def _defaults(asked: Request, on_gpu: bool) -> dict[str, Any]:
    return (defaults.FOR_A_USERS_NETWORK if asked.network else {}) | (defaults.FOR_A_GPU if on_gpu else {})


def _share_of_rate(start: Checkpoint, on_gpu: bool) -> float:
    """A rate that suits a small network wrecks a large, trained one; more so in a CPU's small batches."""
    share = min(1.0, MOST_WEIGHTS_AT_FULL_RATE / sum(array.size for array in start.weights.values()))
    return share if on_gpu else share**2


def _checked(asked: Request, game: Game, plan: Plan) -> Plan:
    if plan.algo == "sb3":
        extras = asked.start_from, asked.network, *asked.opponents
        if asked.settings or any(extra is not None for extra in extras) or (asked.workers or 1) > 1:
            raise SpinError("settings, workers, opponents and a network to use are for league, not sb3")
        return plan
    settings = parse(Settings, plan.settings, "settings")
    if settings.envs * settings.rollout > MAX_ROLLOUT_STEPS:
        raise SpinError(
            f"envs times rollout may be at most {MAX_ROLLOUT_STEPS:,}, or it would not fit in memory"
        )
    if settings.playouts and tactics_for(game).trial is None:
        raise SpinError(f"{game.name} cannot be trained with playouts; leave that setting out")
    if settings.invented and tactics_for(game).encoding is None:
        raise SpinError(f"{game.name} has no cards to invent; leave that setting out")
    if settings.soften != 1 and (plan.network or not plan.start_from):
        raise SpinError("soften is for a run that starts from one of our networks; leave that setting out")
    if plan.network and settings.invented:
        raise SpinError("your own network is not shown what a card does, so it cannot learn invented cards")
    if plan.network and (sizes := [key for key in Sizes._fields if key in asked.settings]):
        raise SpinError(f"{sizes[0]} shapes our network, not your own; leave it out")
    return plan.model_copy(update={"settings": settings.model_dump()})
