"""How a run takes in an agent of any kind."""

import copy
import sys

import cloudpickle
import numpy as np

from spin_env.agents.agent import Agent
from spin_env.agents.loading import as_agent, load
from spin_env.agents.mixtures import Mixture
from spin_env.agents.users.forfeits import cause_of
from spin_env.agents.users.isolated import IsolatedAgent
from spin_env.agents.users.players import Batched, Factory, policy_of
from spin_env.agents.users.referee import MOVE_SECONDS, Entrant
from spin_env.agents.users.stopwatch import checked_seconds
from spin_env.agents.users.user_agent import (
    InProcessAgent,
    UserAgent,
    as_factory,
    find_factory,
    name_of,
    split_spec,
)
from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.core.global_state import global_generators_kept


def enter(
    entrant: Entrant, game: Game, move_seconds: float | None = MOVE_SECONDS, copied: bool = False
) -> Agent:
    """The agent for a run, fixed by its content. To give it to another process, use `cloudpickle`.

    A `py:` spec gets a process of its own. A live object stays in this one, unless it is to be `copied`.
    """
    seconds = checked_seconds(move_seconds)
    if isinstance(entrant, str) and entrant.startswith("py:"):
        if _can_be_imported_anew(split_spec(entrant)[0]):
            return IsolatedAgent(entrant, game, entrant, seconds)
        return _from_live(entrant, find_factory(entrant), game, seconds, copied)
    if not isinstance(entrant, Agent):
        if policy_of(entrant) is not None:
            return _from_live(name_of(entrant), as_factory(entrant), game, seconds, copied)
        return load(entrant, game)  # type: ignore[arg-type]
    agent = as_agent(entrant, game)
    if isinstance(agent, Mixture):
        members = [enter(member, game, seconds, copied) for member in agent.entrants]
        return Mixture(agent.name, game, agent.seed, members, agent.shares)
    if isinstance(agent, InProcessAgent) and copied:
        return _from_live(agent.name, agent.factory, game, seconds, copied)
    if isinstance(agent, UserAgent):
        agent = copy.copy(agent)
        agent.move_seconds = seconds
    elif not type(agent).__module__.startswith("spin_env."):
        one_by_one = (type(agent).choose, type(agent).act_batch) == (Agent.choose, Agent.act_batch)
        player = agent.act if one_by_one else _own_subclass(agent)
        return _from_live(agent.name, as_factory(player), game, seconds, copied)
    return agent


def _can_be_imported_anew(module: str) -> bool:
    """Not so the running script or notebook, nor a module that was made in memory."""
    return module != "__main__" and (module not in sys.modules or hasattr(sys.modules[module], "__file__"))


def _own_subclass(agent: Agent) -> Batched:
    """A user's subclass of `Agent`, with seeds from the global generator, which each call finds seeded."""
    return Batched(
        lambda views: agent.act_batch(views, np.random.randint(2**62, size=len(views), dtype=np.int64))
    )


def _from_live(name: str, factory: Factory, game: Game, seconds: float | None, copied: bool) -> Agent:
    if not copied:
        with global_generators_kept():
            agent = InProcessAgent(name, game, 0, factory)
        agent.move_seconds = seconds
        return agent
    try:
        pickled = cloudpickle.dumps(factory)
    except Exception as error:
        raise SpinError(
            f"{name} cannot be copied to other processes ({cause_of(error)}); "
            "play it with workers=1, or name it with a py: spec"
        ) from error
    return IsolatedAgent(name, game, pickled, seconds)
