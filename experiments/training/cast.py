"""Loading the agents that a run names. When it resumes, they are the ones that it began with."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from spin_env import agents
from spin_env.agents import Agent
from spin_env.agents.entrants import enter
from spin_env.agents.identity import Origin
from spin_env.agents.mixtures import Mixture
from spin_env.agents.networks.checkpoint import ChangedCards, load_checkpoint
from spin_env.agents.networks.network_agent import NeedsNetwork, NetworkAgent
from spin_env.agents.networks.user_network_agent import UserNetworkAgent
from spin_env.agents.specs import parse_spec, without_version
from spin_env.agents.users.referee import Entrant
from spin_env.core.errors import SpinError, need
from spin_env.core.game import Game
from spin_env.experiments.training.config import RunConfig
from spin_env.experiments.training.request import Request, spec_of
from spin_env.experiments.training.run_files import OPPONENTS


def load_start(entrant: Entrant, game: Game, asked: Request) -> NetworkAgent | UserNetworkAgent:
    try:
        agent = _enter(entrant, game, asked)
    except ChangedCards:  # it may not play them, but it may learn them
        spec = parse_spec(entrant)
        make: Any = asked.network or spec.settings.get("network")
        need(make, f"{spec.base} holds the weights of your own network; pass its function as network")
        checkpoint = load_checkpoint(spec.file(), game, to_retrain=True)
        agent = UserNetworkAgent(spec.named(spec.base), game, 0, checkpoint, make)
    if isinstance(agent, UserNetworkAgent) or (isinstance(agent, NetworkAgent) and not asked.network):
        return agent
    kind = "a run of that same network" if asked.network else "one of our own networks"
    raise SpinError(f"training can start only from {kind}, and {agent.name} is not one")


def load_opponents(asked: Request, game: Game, stored: RunConfig | None) -> list[Agent]:
    """The agent to exploit, or else any teacher and those that the user added to the league."""
    given = list(asked.opponents) if asked.target is None else [asked.target]
    teacher = stored.teacher if stored and asked.teacher is None else asked.teacher
    if stored and not given:
        given = [name for name in stored.opponents if name != stored.teacher]
    if teacher is not None:
        given.insert(0, teacher)
    if stored:
        loaded = [_as_before(each, game, asked, stored) for each in given]
        names = [agent.name for agent in loaded]
        if names != stored.opponents and set(names) == set(stored.opponents):
            loaded.sort(key=lambda agent: stored.opponents.index(agent.name))
    else:
        loaded = [_enter(each, game, asked) for each in given]
    joined: dict[object, Agent] = {}
    for agent in loaded:  # one agent given twice joins once, but two lambdas are two agents
        first = joined.setdefault(agent if agent.identity.origin is Origin.MEMORY else agent.name, agent)
        if first.identity != agent.identity:
            raise SpinError(f"two different opponents are named {agent.name}; load each from its own file")
        if asked.target is None and _has_ismcts(agent):
            raise SpinError("ismcts cannot join the league or teach, so that it stays a fair test")
    return list(joined.values())


def _has_ismcts(agent: Agent) -> bool:
    if isinstance(agent, Mixture):
        return any(map(_has_ismcts, agent.members))
    return agent.name.partition(":")[0] == "ismcts-v0"


def stored_name(entrant: Entrant, names: Iterable[str | None]) -> str | None:
    """The one of `names` that `entrant` repeats. A built-in's bare name stands for the stored version."""
    typed = _tidied(spec_of(entrant))
    for name in filter(None, names):
        if typed in (_tidied(name), without_version(_tidied(name))):
            return name
    return None


def _tidied(name: str) -> str:
    try:
        spec = parse_spec(name)
    except SpinError:  # a live agent may have any name
        return name
    return spec.named(spec.base)


def _as_before(entrant: Entrant, game: Game, asked: Request, stored: RunConfig) -> Agent:
    """From the run's own copy where it has one, since the file may have changed, or be gone."""
    name = stored_name(entrant, [stored.target, *stored.opponents])
    if name is None:
        return _enter(entrant, game, asked)
    fingerprint = stored.fingerprints.get(name)
    if copy := _copy_of(asked.folder, fingerprint):
        if not isinstance(entrant, Agent) or entrant.identity.fingerprint != fingerprint:
            entrant = parse_spec(name).named(str(copy.absolute()))
    elif isinstance(entrant, str | os.PathLike):
        entrant = name
    try:
        agent = _enter(entrant, game, asked)
    except SpinError as error:
        raise SpinError(f"the opponent {name} must be given again, or be where it was: {error}") from error
    identity = agent.identity
    is_a_namesake = identity.origin is Origin.BUILT_IN and agent.name != name  # as of a function `greedy`
    need(not is_a_namesake, f"the opponent {name} must be given again: it was not {agent.name}")
    need(
        fingerprint in (None, identity.fingerprint)
        and stored.dependencies.get(name) in (None, identity.dependencies),
        f"{name} has changed since this run began; put it back, or start a new run from this one",
    )
    agent.name = name
    return agent


def _copy_of(folder: Path, fingerprint: str | None) -> Path | None:
    return next((file for file in folder.glob(f"{OPPONENTS}/*") if file.stem == fingerprint), None)


def _enter(entrant: Entrant, game: Game, asked: Request) -> Agent:
    try:
        return enter(entrant, game, asked.move_seconds)
    except NeedsNetwork:
        if not asked.network:
            raise
        return agents.load(spec_of(entrant), game, network=asked.network)
