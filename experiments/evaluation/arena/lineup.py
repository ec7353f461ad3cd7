"""The agents of a run: fixed by content when they enter, and sent to workers as that content."""

import contextlib
import copy
import functools
import os
import pickle
import tempfile
import threading
import uuid
from itertools import chain, count
from typing import NamedTuple, Self

import cloudpickle
import numpy as np

from spin_env.agents import Agent, built_in_names
from spin_env.agents.agent import NEEDS_ITS_CARDS
from spin_env.agents.entrants import enter
from spin_env.agents.identity import Identity, Origin
from spin_env.agents.users.referee import MOVE_SECONDS, Entrant
from spin_env.core.errors import SpinError, cannot
from spin_env.core.game import Game
from spin_env.core.stack import Stack
from spin_env.core.version import VERSION
from spin_env.core.view import Views
from spin_env.experiments.evaluation.arena.agent_cache import AgentCache

_PICKLES_IN_MEMORY = 2**22  # bytes; more go to a temporary file


class Contestant(NamedTuple):
    """What a run knows of an agent without loading it."""

    spec: str
    identity: Identity
    deals_at_once: int
    is_batched: bool


class Lineup:
    """A game and its agents, each under a name of its own. Closing it ends the agents' processes."""

    def __init__(self, game: Game, move_seconds: float | None = MOVE_SECONDS, copied: bool = False) -> None:
        """With `copied`, live objects such as functions are copied, so that other processes can play them."""
        self.game = game
        self.contestants: dict[str, Contestant] = {}
        self._move_seconds, self._copied = move_seconds, copied
        self._entered: dict[object, tuple[Entrant, str]] = {}  # holding an entrant keeps its `id` its own
        self._cache = AgentCache()
        self._pickles = tempfile.SpooledTemporaryFile(_PICKLES_IN_MEMORY)  # noqa: SIM115
        self._places: dict[str, tuple[int, int]] = {}  # where each agent's pickle starts, and its size
        self._live: dict[str, Agent] = {}  # those that have none
        # A cluster's workers outlive a run, and must not serve the next its agents.
        self._run = uuid.uuid4().hex

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cache.close()
        self._pickles.close()

    def for_game(self, game: Game) -> "Lineup":
        """These same agents, in the game with other options."""
        twin = copy.copy(self)
        twin.game = game
        return twin

    def enter(self, entrant: Entrant, name: str | None = None) -> str:
        """Fix an agent for this run, and return its name. Agents that may differ never share one."""
        key = (entrant if isinstance(entrant, str | os.PathLike) else id(entrant), name)
        if key not in self._entered:
            agent = enter(entrant, self.game, self._move_seconds, self._copied)
            if self.game.unseen_sets and agent.needs_its_cards:
                raise SpinError(f"{agent.name} cannot play unseen sets. It {NEEDS_ITS_CARDS}")
            spec = agent.identity.spec or agent.name
            contestant = Contestant(spec, agent.identity, agent.deals_at_once, agent.is_batched)
            name = self._name_for(contestant, name or agent.name)
            if name not in self.contestants:
                self._rehearse(agent)
                self._keep(name, agent)
                self.contestants[name] = contestant
            self._entered[key] = entrant, name
        return self._entered[key][1]

    def _name_for(self, new: Contestant, wanted: str) -> str:
        def fits(name: str) -> bool:
            if name in self.contestants:
                return new == self.contestants[name] and new.identity.fixes_moves
            is_the_built_in = new.spec == name and new.identity.origin is Origin.BUILT_IN
            return is_the_built_in or name not in built_in_names(self.game)

        return next(filter(fits, chain([wanted], (f"{wanted}#{number}" for number in count(2)))))

    def _rehearse(self, agent: Agent) -> None:
        """Call every kernel once, so that workers find them compiled and no timed move pays for it."""
        stack = Stack.deal(self.game, [0])
        if not agent.needs_referee:
            agent.act_batch(Views.of(stack), 0)
        stack.step(np.array(stack.legal_actions(0)[:1]))
        stack.forfeit(0)
        for figure in (self.game.scores, self.game.merit, self.game.measures):
            figure(stack.states)

    def _keep(self, name: str, agent: Agent) -> None:
        content = b""
        if not agent.in_process:
            with contextlib.suppress(Exception):  # a user's network may hold what cannot be copied
                content = cloudpickle.dumps(agent)
        if not content:
            self._live[name] = agent
            return
        self._cache.get(name, lambda: agent)
        with cannot(f"keep {name} in {tempfile.gettempdir()}"):
            self._places[name] = self._pickles.seek(0, os.SEEK_END), self._pickles.write(content)
            self._pickles.flush()

    def _content(self, name: str) -> bytes:
        start, size = self._places[name]
        self._pickles.seek(start)
        return self._pickles.read(size)

    def agent(self, name: str) -> Agent:
        return self._live.get(name) or self._cache.get(name, lambda: pickle.loads(self._content(name)))

    def packed(self, *names: str) -> "PackedLineup | None":
        """These agents for a worker, or None if one of them has to play in this process."""
        if self._live.keys() & names:
            return None
        contents = {name: self._content(name) for name in names}
        return PackedLineup(VERSION, self._run, pickle.dumps(self.game), contents)


_worker = threading.local()  # a Dask worker may have several threads
_unpickled_game = functools.lru_cache(maxsize=4)(pickle.loads)


class PackedLineup(NamedTuple):
    """A lineup as a worker gets it, which reads no agent's file."""

    version: str
    run: str
    pickled_game: bytes
    contents: dict[str, bytes]

    @property
    def game(self) -> Game:
        if self.version != VERSION:
            raise SpinError(f"a worker has spin-env {VERSION}, and this run has {self.version}")
        game: Game = _unpickled_game(self.pickled_game)
        return game

    def agent(self, name: str) -> Agent:
        cache: AgentCache = vars(_worker).setdefault("cache", AgentCache())
        return cache.get(f"{self.run} {name}", lambda: pickle.loads(self.contents[name]))
