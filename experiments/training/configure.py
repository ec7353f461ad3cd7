"""A run's configuration: what was asked, laid over the defaults, or over the run that it resumes."""

from collections.abc import Sequence
from typing import Any

from spin_env.agents import Agent
from spin_env.agents.agent import NEEDS_ITS_CARDS
from spin_env.agents.networks.checkpoint import PLAIN_INPUTS, Checkpoint
from spin_env.agents.networks.perceptron import Sizes
from spin_env.agents.tactics import tactics_for
from spin_env.core.errors import SpinError, need
from spin_env.core.game import Game
from spin_env.core.stream import checked_seed
from spin_env.experiments.training import torchrun
from spin_env.experiments.training.config import RunConfig
from spin_env.experiments.training.request import Request, spec_of
from spin_env.experiments.training.settings import DEFAULT_MINUTES, FOR_A_GPU, Settings, read_settings
from spin_env.files.schema import parse

MAX_ROLLOUT_STEPS = 2**21
MOST_WEIGHTS_AT_FULL_RATE = 450_000
FOLLOW_THE_DEVICE = ("envs", "minibatches")  # when a run resumes on the other one, unless the user chose them


def defaults(asked: Request, game: Game, start: Checkpoint | None, on_gpu: bool) -> RunConfig:
    """The run that a request would be if it named no settings, seed or budget."""
    settings: dict[str, Any] = {}
    if asked.network:
        settings |= {"optimizer": "adam", "minibatches": 32, "learning_rate": 1e-3}
    if asked.inputs != PLAIN_INPUTS:  # a row takes up to six times the memory
        settings |= {"envs": 512}
    if on_gpu:
        settings |= FOR_A_GPU
    if asked.target is not None:  # it never changes, so there is less need to keep mixing
        settings |= {"self_play": 0.0, "snapshots": 0, "entropy": 0.03, "final_entropy": 0.005}
    if asked.target is not None and start:
        settings |= {"learning_rate": 5e-4, "entropy": 0.015}
    if asked.teacher is not None:  # a good copy has little left to explore
        settings |= {"entropy": 0.03, "final_entropy": 0.01}
    if start:
        settings["weight_decay"] = 0.0  # which would wear away what it knows
    if start and not asked.network:
        # A rate that suits a small network wrecks a large, trained one; more so in a CPU's small batches.
        share = min(1.0, MOST_WEIGHTS_AT_FULL_RATE / sum(array.size for array in start.weights.values()))
        settings["learning_rate"] = Settings(**settings).learning_rate * (share if on_gpu else share**2)
        settings |= start.sizes(game)._asdict()
        if not settings["embedding"]:  # a part that this game's networks lack
            del settings["embedding"]
    if asked.algo == "sb3":
        settings = {"evaluation_games": 100}
    return RunConfig(
        algo=asked.algo or "league",
        game=game.id,
        options=game.options,
        mixed=asked.algo != "sb3" and asked.target is None and not isinstance(asked.game, Game),
        seed=0,
        minutes=DEFAULT_MINUTES,
        steps=None,
        settings=Settings(**settings),
        inherited=start.history if start else {},
        commands=[],
        on_gpu=on_gpu,
    )


def configure(
    base: RunConfig, asked: Request, game: Game, start: str | None, cast: Sequence[Agent], on_gpu: bool
) -> RunConfig:
    """`base` with all that was asked. Resuming may repeat what is fixed, but not change it."""
    settings = base.model_dump()["settings"]
    if base.algo == "league" and on_gpu != base.on_gpu:
        usual = defaults(asked, game, None, on_gpu).settings
        settings |= usual.model_dump(include={*FOLLOW_THE_DEVICE} - {*base.chosen})
    given = (read_settings(asked.config) if asked.config else {}) | dict(asked.settings)
    names, identities = [agent.name for agent in cast], {agent.name: agent.identity for agent in cast}
    fields = base.model_dump() | {
        "algo": asked.algo or base.algo,
        "game": game.id,
        "options": game.options,
        "mixed": base.mixed and "crates" not in asked.options,
        "seed": base.seed if asked.seed is None else checked_seed(asked.seed),
        "settings": settings | given,
        "start_from": start or base.start_from,
        "target": None if asked.target is None else names[0],
        "opponents": names if asked.target is None else [],
        "teacher": base.teacher if asked.teacher is None else names[0],
        "commands": [*base.commands, asked.command],
        "fingerprints": {name: each.fingerprint for name, each in identities.items() if each.fingerprint},
        "dependencies": {name: each.dependencies for name, each in identities.items() if each.dependencies},
        "network": base.network or (spec_of(asked.network) if asked.network else None),
        "inputs": asked.inputs,
        "chosen": sorted({*base.chosen, *given}),
        "on_gpu": on_gpu,
        "launcher": torchrun.launcher(),
    }
    if asked.minutes is not None or asked.steps is not None:
        fields |= {"minutes": asked.minutes, "steps": asked.steps}
    config = parse(RunConfig, fields, "the run")
    if asked.resume:
        for (what, before), (_, after) in zip(base.fixed(), config.fixed(), strict=True):
            need(before == after, f"resuming cannot change {what}; leave it out, or start a new run")
    _check(config, asked, game, cast)
    return config


def _check(config: RunConfig, asked: Request, game: Game, cast: Sequence[Agent]) -> None:
    """Refuse what does not go together."""
    settings, tactics = config.settings, tactics_for(game)
    for_league = config.chosen, config.start_from, config.network, cast, (asked.workers or 1) > 1
    if config.algo == "sb3" and any(for_league):
        raise SpinError(
            "settings, workers, opponents, a teacher and a network to use are for league, not sb3"
        )
    if settings.envs * settings.rollout > MAX_ROLLOUT_STEPS:
        raise SpinError(f"envs times rollout may be at most {MAX_ROLLOUT_STEPS:,}, to fit in memory")
    if settings.playouts and tactics.trial is None:
        raise SpinError(f"{game.name} cannot be trained with playouts; leave that setting out")
    if settings.invented and tactics.encoding is None:
        raise SpinError(f"{game.name} has no cards to invent; leave that setting out")
    if settings.varied and tactics.encoding is None:
        raise SpinError(f"{game.name} has no crates to vary; leave that setting out")
    need(settings.invented + settings.varied <= 1, "the shares invented and varied add up to more than 1")
    need(
        config.teacher or "copying" not in config.chosen, "copying is for a run with a teacher; leave it out"
    )
    if settings.soften != 1 and (config.network or not config.start_from):
        raise SpinError("soften is for a run that starts from one of our networks; leave that setting out")
    if config.network and not asked.network:
        raise SpinError(f"this run trains your own network ({config.network}); pass it again as network")
    if settings.training_sets and not settings.invented:
        raise SpinError("training_sets limits the invented sets, so give invented as well")
    if config.inputs != PLAIN_INPUTS and not config.network:
        raise SpinError("inputs is for your own network, since ours always reads the cards; leave it out")
    if config.network and settings.invented and config.inputs == PLAIN_INPUTS:
        raise SpinError(
            'your own network cannot learn invented cards unless it sees what they do, with inputs="cards"'
        )
    if config.network and (sizes := [key for key in Sizes._fields if key in config.chosen]):
        raise SpinError(f"{sizes[0]} shapes our network, not your own; leave it out")
    for agent in cast if settings.invented else ():
        need(not agent.needs_its_cards, f"{agent.name} cannot read invented cards. It {NEEDS_ITS_CARDS}")
