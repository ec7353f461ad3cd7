"""The agents of a run: fixed by content when they enter, and sent to workers as that content."""

import copy
import functools
import os
import pickle
import threading
import uuid
from dataclasses import dataclass
from itertools import chain, count
from typing import Self

import cloudpickle
import numpy as np

from spin_env.agents import Agent, built_in_names
from spin_env.agents.entrants import enter
from spin_env.agents.identity import Identity, Origin
from spin_env.agents.users.referee import MOVE_SECONDS, Entrant
from spin_env.agents.users.user_agent import InProcessAgent
from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.core.stack import Stack
from spin_env.core.version import VERSION
from spin_env.core.view import Views

_AWAKE = 4  # users' agents that keep their process between sessions


class Lineup:
    """A game and its agents, each under a name of its own. Closing it ends the agents' processes."""

    def __init__(self, game: Game, move_seconds: float | None = MOVE_SECONDS, copied: bool = False) -> None:
        """With `copied`, live objects such as functions are copied, so that other processes can play them."""
        self.game = game
        self._move_seconds, self._copied = move_seconds, copied
        self._agents: dict[str, Agent] = {}
        self._entered: dict[object, tuple[Entrant, str]] = {}  # holding an entrant keeps its `id` its own
        self._awake = _Awake()
        # A cluster's workers outlive a run, and must not serve the next one its agents.
        self._run = uuid.uuid4().hex

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for agent in self._agents.values():
            agent.close()

    def for_game(self, game: Game) -> "Lineup":
        """These same agents, in the game with other options."""
        twin = copy.copy(self)
        twin.game = game
        return twin

    def enter(self, entrant: Entrant, name: str | None = None) -> str:
        """Fix an agent for this run, and return its name. Agents that differ never share one."""
        key = (entrant if isinstance(entrant, str | os.PathLike) else id(entrant), name)
        if key not in self._entered:
            agent = (
                copy.copy(entrant) if isinstance(entrant, Agent) and not entrant.needs_referee else entrant
            )
            agent = enter(agent, self.game, self._move_seconds, self._copied)
            self._awake.add(agent)
            self._rehearse(agent)
            self._entered[key] = entrant, self._admit(agent, name or agent.name)
        return self._entered[key][1]

    def _admit(self, agent: Agent, wanted: str) -> str:
        built_ins = built_in_names(self.game)
        for name in chain([wanted], (f"{wanted}#{number}" for number in count(2))):
            holder = self._agents.get(name)
            if holder is None and (
                name not in built_ins or _identity(agent) == (name, Identity(Origin.BUILT_IN))
            ):
                self._agents[name] = agent
                break
            if (
                holder
                and agent.identity.origin is not Origin.MEMORY
                and _identity(holder) == _identity(agent)
            ):
                break
        return name

    def agent(self, name: str) -> Agent:
        """The agent of this name, or else of this spec."""
        return self._agents[name if name in self._agents else self.enter(name)]

    def fingerprint(self, name: str) -> str | None:
        identity = self.agent(name).identity
        return None if identity.origin is Origin.MEMORY else identity.fingerprint

    def _rehearse(self, agent: Agent) -> None:
        """Call every kernel once, so that workers find them compiled and no timed move pays for it."""
        stack = Stack.deal(self.game, [0])
        if not agent.needs_referee:
            agent.act_batch(Views.of(stack), 0)
        stack.step(np.array(stack.legal_actions(0)[:1]))
        stack.forfeit(0)
        for figure in (self.game.scores, self.game.merit, self.game.measures):
            figure(stack.states)

    def pair(self, a: str, b: str) -> "Pair":
        return Pair(
            self.game, (self.agent(a), self.agent(b)), (f"{self._run} {a}", f"{self._run} {b}"), self._awake
        )


def _identity(agent: Agent) -> tuple[str, Identity]:
    return agent.name, agent.identity


class _Awake:
    """Closes all but the users' agents that were used last, as a tournament may have hundreds."""

    def __init__(self) -> None:
        self._agents: list[Agent] = []

    def add(self, agent: Agent) -> None:
        if agent.needs_referee:
            self._agents = [*(other for other in self._agents if other is not agent), agent]
            while len(self._agents) > _AWAKE:
                self._agents.pop(0).close()


@dataclass(frozen=True)
class Pair:
    """A game and the two agents that meet in it."""

    game: Game
    sides: tuple[Agent, Agent]
    keys: tuple[str, str]
    awake: _Awake

    def wake(self) -> None:
        for agent in self.sides:
            self.awake.add(agent)

    def pack(self) -> "PackedPair | None":
        """None for a live object, which is played where it is: its owner expects to see what it does."""
        if any(isinstance(agent, InProcessAgent) for agent in self.sides):
            return None
        try:
            contents = [cloudpickle.dumps(agent) for agent in self.sides]
        except (pickle.PicklingError, TypeError):  # a user's network may hold what cannot be copied
            return None
        return PackedPair(
            VERSION, pickle.dumps(self.game), dict(zip(self.keys, contents, strict=True)), self.keys
        )


class _Unpacked(threading.local):
    """What one thread of a worker has unpacked lately."""

    def __init__(self) -> None:
        self.agents: dict[str, Agent] = {}
        self.awake = _Awake()


_unpacked = _Unpacked()
_game_from = functools.lru_cache(maxsize=4)(pickle.loads)


@dataclass(frozen=True)
class PackedPair:
    """A pair's content, for a worker, which reads no agent's file."""

    version: str
    game: bytes
    contents: dict[str, bytes]
    keys: tuple[str, str]

    def unpack(self) -> Pair:
        if self.version != VERSION:
            raise SpinError(f"a worker has spin-env {VERSION}, and this run has {self.version}")
        agents = _unpacked.agents
        for key, content in self.contents.items():
            agents[key] = agents.pop(key) if key in agents else pickle.loads(content)
        for key in list(agents)[: -2 * _AWAKE]:
            agents.pop(key).close()
        a, b = (agents[key] for key in self.keys)
        return Pair(_game_from(self.game), (a, b), self.keys, _unpacked.awake)
