"""A user's own agent in the caller's process: a factory named in a `py:` spec, or a plain function."""

import copy
import importlib
import inspect
import sys
from abc import ABC, abstractmethod
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from spin_env.agents.agent import Agent
from spin_env.agents.users.forfeits import Answer, cause_of
from spin_env.agents.users.ongoing import OngoingGames
from spin_env.agents.users.players import Batched, Factory, Players
from spin_env.agents.users.stopwatch import Stopwatch
from spin_env.core.errors import SpinError, unknown
from spin_env.core.game import Game
from spin_env.core.global_state import global_generators_kept
from spin_env.core.records import Ints
from spin_env.core.view import View, Views

# A batched policy's memory outlives a match, so the next match tells it that those games are over.
_GAMES_OF_POLICY: WeakKeyDictionary[Batched, OngoingGames] = WeakKeyDictionary()


class UserAgent(Agent, ABC):
    """An agent that runs a user's code, which may fail, and may remember its earlier moves."""

    needs_referee = True

    @property
    def deals_at_once(self) -> int:  # type: ignore[override]
        return 256 if self.is_batched else 32

    @abstractmethod
    def attempt(self, views: Views, seeds: Ints) -> list[Answer]:
        """For each view an action, or why none came within `move_seconds`."""


class InProcessAgent(UserAgent):
    """It runs on the caller's thread, among the caller's objects. Errors in `act` reach the caller."""

    takes_mixed_cards = in_process = True

    def __init__(self, name: str, game: Game, seed: int, factory: Factory) -> None:
        super().__init__(name, game, seed)
        self.factory = factory
        self._players = Players(name, game.name, seed, factory)
        self._games, self._thinks_alone = OngoingGames(), True
        if self._players.for_all:
            self._games = _GAMES_OF_POLICY.setdefault(self._players.for_all, self._games)
        self.is_batched = self._players.for_all is not None

    def act(self, view: View) -> int:
        if isinstance(view, View):
            self._players.seat_first(int(view.views.ids[0]))
        return super().act(view)

    def choose(self, views: Views, seeds: Ints) -> Ints:
        return self._players.actions(self._note_endings(views), seeds)

    def attempt(self, views: Views, seeds: Ints) -> list[Answer]:
        views = self._note_endings(views)
        with global_generators_kept(self._thinks_alone), Stopwatch(self.move_seconds) as watch:
            calls = self._players.answers(views, seeds, watch, passing=(KeyboardInterrupt,))
            return [answer for answers in calls for answer in answers]

    def _note_endings(self, views: Views) -> Views:
        """Let go of the players whose games are over. A batched policy is told of them instead."""
        over = self._games.note(views)
        self._players.forget(over)
        if self.is_batched:
            views = copy.copy(views)
            views.ended_ids = np.array(over, np.int64)
        return views

    def fresh(self, seed: int) -> Agent:
        twin = InProcessAgent(self.name, self.game, seed, self.factory)
        twin.move_seconds = self.move_seconds
        twin._thinks_alone = False  # the table must serve its other games meanwhile
        return twin


def name_of(function: Any) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


def as_factory(function: Any) -> Factory:
    """One function plays in every game, unless it takes `game` and `seed`, as a factory does."""
    try:
        is_factory = list(inspect.signature(function).parameters)[:2] == ["game", "seed"]
    except (TypeError, ValueError):
        is_factory = False
    return function if is_factory else partial(_always, function)


def _always(player: Any, game: str, seed: int) -> Any:
    return player


def split_spec(spec: str) -> tuple[str, str]:
    """The module and the factory in `py:package.module:factory`."""
    parts = spec.split(":")
    if len(parts) != 3 or not all(parts):
        raise SpinError(f"{spec!r} should have the form py:package.module:factory")
    return parts[1], parts[2]


def find_factory(spec: str) -> Factory:
    """What a `py:` spec names. As with `python -m`, the working folder is searched too."""
    module_name, name = split_spec(spec)
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    importlib.invalidate_caches()
    try:
        module = importlib.import_module(module_name)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        raise SpinError(f"{spec}: cannot import {module_name}: {cause_of(error)}") from error
    names = [name for name, value in vars(module).items() if callable(value)]
    if name not in names:
        raise SpinError(f"{spec}: {unknown('factory', name, names)}")
    factory: Factory = getattr(module, name)
    return factory
