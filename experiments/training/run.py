"""All that a process needs to train, gathered and checked before the folder is touched."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from spin_env import agents
from spin_env.agents import Agent
from spin_env.agents.entrants import enter
from spin_env.agents.identity import Origin, fingerprint_of
from spin_env.agents.networks.checkpoint import Checkpoint
from spin_env.agents.networks.growth import grow, new_network, softened
from spin_env.agents.networks.network_agent import NeedsNetwork, NetworkAgent
from spin_env.agents.networks.perceptron import Sizes
from spin_env.agents.networks.user_network import UserNetwork, UserNetworkAgent
from spin_env.agents.specs import parse_spec, with_version
from spin_env.agents.users.referee import Entrant
from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.experiments.training.league.state import LearnerState
from spin_env.experiments.training.plan import Plan
from spin_env.experiments.training.request import Request, as_stored, continued, new_plan, spec_of
from spin_env.experiments.training.run_files import OPPONENTS, TRAINER
from spin_env.experiments.training.run_folder import file_of
from spin_env.experiments.training.settings import Settings
from spin_env.files.writing import newest, write_atomically
from spin_env.games import make_game

SCRIPTED_OPPONENTS = ("random-v0", "heuristic-v0")  # never `ismcts`, which stays a fair test
YARDSTICK = "heuristic-v0"


class Run(NamedTuple):
    """The agents in it are fixed by their content, so every copy of it plays the same ones."""

    folder: Path
    plan: Plan
    game: Game
    opponents: list[Agent]  # the league's fixed ones
    network: Any  # what makes a user's module
    state: LearnerState | None  # None for SB3, which keeps its own

    @property
    def yardstick(self) -> Agent:
        return self.opponents[0] if self.plan.target else agents.load(YARDSTICK, self.game)

    def load(self, path: Path | str) -> Agent:
        """An agent that this run has saved."""
        return agents.load(path, self.game, network=self.network)

    def keep_opponents(self) -> None:
        """Copy their files into the folder, so that a resumed run meets the same agents."""
        for agent in self.opponents:
            source, kept = file_of(agent.name), _copy_of(self.folder, agent.identity.fingerprint)
            if (
                source
                and not kept
                and fingerprint_of(content := source.read_bytes()) == agent.identity.fingerprint
            ):
                write_atomically(
                    self.folder / OPPONENTS / f"{agent.identity.fingerprint}{source.suffix}", content
                )


def new_run(asked: Request, on_gpu: bool) -> Run:
    game = _game_for(asked)
    asked, start = _starting_point(asked, asked.start_from, game)
    plan = new_plan(asked, game, start, on_gpu)
    given = [asked.target] if asked.target is not None else asked.opponents
    return _assembled(asked, plan, game, [_enter(each, game, asked) for each in given], start)


def _game_for(asked: Request) -> Game:
    """Unless a game is named, a loaded agent brings its own. Only a target brings its crates."""
    known = next((each.game for each in (asked.target, asked.start_from) if isinstance(each, Agent)), None)
    if asked.game or known is None:
        return make_game(asked.game or "duel", **asked.options)
    options = {key: value for key, value in known.options.items() if key != "crates" or asked.target}
    return make_game(known.id, **{**options, **asked.options})


def resumed_run(asked: Request, plan: Plan, on_gpu: bool) -> Run:
    game, start = make_game(plan.game, **plan.options), None
    if isinstance(asked.start_from, UserNetworkAgent) and not asked.network:
        asked = dataclasses.replace(asked, network=asked.start_from.make)
    if asked.start_from is not None:
        asked = dataclasses.replace(asked, start_from=as_stored(asked.start_from, [plan.start_from]))
    plan = continued(plan, asked, on_gpu)
    if plan.algo == "league" and not (asked.out / TRAINER).exists():  # it was killed before it saved
        asked, start = _starting_point(asked, asked.start_from or plan.start_from, game)
    return _assembled(asked, plan, game, _same_opponents(asked, plan, game), start)


def _assembled(asked: Request, plan: Plan, game: Game, given: list[Agent], start: Checkpoint | None) -> Run:
    # One agent given twice joins once, but two lambdas are two agents.
    joined = {agent.name if agent.identity.origin is not Origin.MEMORY else agent: agent for agent in given}
    for agent in given:
        if joined.get(agent.name, agent).identity.fingerprint != agent.identity.fingerprint:
            raise SpinError(
                f"two different opponents are named {agent.name}; load each from a file of its own"
            )
    given = list(joined.values())
    names = [agent.name for agent in given]
    if asked.target is None and any(name.partition(":")[0] == "ismcts-v0" for name in names):
        raise SpinError("ismcts cannot join the league: it is kept out of training to stay a fair test")
    for agent in given if plan.settings.get("invented") else ():
        if agent.identity.origin is not Origin.BUILT_IN and not isinstance(agent, NetworkAgent):
            raise SpinError(
                f"{agent.name} cannot read invented cards; only built-in agents and our networks can"
            )
    cast: dict[str, Any] = {"opponents": names} if asked.target is None else {"target": names[0]}
    fingerprints = {agent.name: agent.identity.fingerprint for agent in given if agent.identity.fingerprint}
    plan = plan.model_copy(update=cast | {"fingerprints": fingerprints})
    scripted = [] if plan.target else [agents.load(name, game) for name in SCRIPTED_OPPONENTS]
    state = _learner_state(asked, plan, game, start) if plan.algo == "league" else None
    return Run(asked.out, plan, game, [*scripted, *given], asked.network, state)


def _enter(entrant: Entrant, game: Game, asked: Request) -> Agent:
    try:
        return enter(entrant, game, asked.move_seconds)
    except NeedsNetwork:
        if not asked.network:
            raise
        return agents.load(spec_of(entrant), game, network=asked.network)


def _starting_point(asked: Request, entrant: Entrant | None, game: Game) -> tuple[Request, Checkpoint | None]:
    """The checkpoint to begin with. One of a user's network brings that network into the request."""
    if entrant is None:
        return asked, None
    agent = _enter(entrant, game, asked)
    if isinstance(agent, UserNetworkAgent):
        asked = dataclasses.replace(asked, network=asked.network or agent.make)
    elif not isinstance(agent, NetworkAgent) or asked.network:
        kind = "a run of that same network" if asked.network else "one of our own networks"
        raise SpinError(f"training can start only from {kind}, and {agent.name} is not one")
    if isinstance(entrant, str):  # a plan names a built-in in full
        asked = dataclasses.replace(asked, start_from=with_version(entrant, agent.name))
    return asked, agent.checkpoint


def _learner_state(asked: Request, plan: Plan, game: Game, start: Checkpoint | None) -> LearnerState:
    stored = (
        LearnerState.load(newest(asked.out / TRAINER))
        if asked.resume and (asked.out / TRAINER).exists()
        else None
    )
    if stored:
        start = Checkpoint(stored.weights, inputs=stored.inputs)
    if asked.network:
        module = UserNetwork(asked.network, game, plan.seed)
        module.check_learning()
        module = module.load(start, plan.start_from or str(asked.out)) if start else module
        start = Checkpoint(module.weights(), inputs=module.inputs)
    elif not stored:
        sizes = Sizes(*(plan.settings[key] for key in Sizes._fields))
        start = start and softened(start, game, Settings(**plan.settings).soften)
        start = grow(start, game, sizes, plan.seed) if start else new_network(game, sizes, plan.seed)
    assert start is not None
    return stored or LearnerState(start.weights, start.weights, start.inputs)


def _same_opponents(asked: Request, plan: Plan, game: Game) -> list[Agent]:
    """Those that the run began with: from its own copies where it has them, or else checked by content."""
    names: Sequence[str] = [plan.target] if plan.target else plan.opponents
    given = [as_stored(each, names) for each in (asked.opponents if asked.target is None else [asked.target])]
    # A spec that stands in the plan is not loaded again: its file may have changed, or be gone.
    given = [each if spec_of(each) in names else _enter(each, game, asked) for each in given]
    if (asked.target is None) != (plan.target is None) or (given and {*map(spec_of, given)} != set(names)):
        what = "the agent to exploit" if plan.target or asked.target is not None else "the opponents"
        raise SpinError(f"resuming cannot change {what}; leave it out, or start a new run")
    opponents = []
    for name in names:
        entrant = next((each for each in given if spec_of(each) == name), name)
        given = [each for each in given if each is not entrant]
        copy = _copy_of(asked.out, plan.fingerprints.get(name, ""))
        if copy and not (
            isinstance(entrant, Agent) and entrant.identity.fingerprint == plan.fingerprints[name]
        ):
            entrant = parse_spec(name).named(str(copy.absolute()))
        try:
            agent = _enter(entrant, game, asked)
        except SpinError as error:
            raise SpinError(
                f"the run's opponent {name} must be given again, or be where it was: {error}"
            ) from error
        if plan.fingerprints.get(name, agent.identity.fingerprint) != agent.identity.fingerprint:
            raise SpinError(
                f"{name} has changed since this run began; put it back, or start a new run from this one"
            )
        agent.name = name
        opponents.append(agent)
    return opponents


def _copy_of(folder: Path, fingerprint: str) -> Path | None:
    return next((file for file in (folder / OPPONENTS).glob("*") if file.stem == fingerprint), None)
