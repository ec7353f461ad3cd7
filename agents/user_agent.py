"""A user's own agent: a factory named in a `py:` spec, or a plain function."""

import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from spin_env.agents.agent import Agent
from spin_env.core.errors import IllegalAction, SpinError, unknown
from spin_env.core.game import Game
from spin_env.core.records import Ints
from spin_env.core.stack import Stack, as_action, as_actions
from spin_env.core.view import Views


class ForeignAgent(Agent):
    """Asks what a factory made, one view at a time."""

    foreign = True

    def __init__(self, name: str, game: Game, seed: int, factory: Callable[..., Any]) -> None:
        super().__init__(name, game, seed)
        self._factory = factory
        try:
            made = factory(game=game.name, seed=seed % 2**32)  # small enough for any library's generator
        except (Exception, SystemExit) as error:
            raise SpinError(f"{name}: the factory raised {type(error).__name__}: {error}") from error
        self._policy = getattr(made, "act", made)
        if not callable(self._policy):
            raise SpinError(f"{name}: the factory must return an agent or a function, not {made!r:.60}")

    def act_batch(self, views: Views, seeds: Ints) -> Ints:
        return np.array([as_action(self._policy(views[row])) for row in range(len(views))], np.int64)

    def fresh(self, seed: int) -> Agent:
        return ForeignAgent(self.name, self.game, seed, self._factory)


class AgentFailed(SpinError):
    """A user's agent gave no legal move, and so forfeits."""


def legal_move(ask: Callable[[], Any], stack: Stack, row: int) -> int:
    """The answer of a user's agent for one game, or `AgentFailed` with whatever went wrong."""
    try:
        action = int(as_actions(ask()).item())
        if action not in stack.legal_actions(row):
            raise IllegalAction(stack.refusal(row, action))
    except (Exception, SystemExit) as error:
        raise AgentFailed(f"{type(error).__name__}: {error}"[:500]) from error
    return action


def always(policy: Any, game: str, seed: int) -> Any:
    """Given a policy through `functools.partial`, a factory that can be pickled."""
    return policy


def find_factory(spec: str) -> Callable[..., Any]:
    """What `py:package.module:factory` names. As with `python -m`, the working folder is searched too."""
    parts = spec.split(":")
    if len(parts) != 3 or not all(parts):
        raise SpinError(f"{spec!r} should have the form py:package.module:factory")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    importlib.invalidate_caches()
    try:
        module = importlib.import_module(parts[1])
    except Exception as error:
        raise SpinError(f"{spec}: cannot import {parts[1]}: {type(error).__name__}: {error}") from error
    names = [name for name, value in vars(module).items() if callable(value)]
    if parts[2] not in names:
        raise SpinError(f"{spec}: {unknown('factory', parts[2], names)}")
    factory: Callable[..., Any] = getattr(module, parts[2])
    return factory
