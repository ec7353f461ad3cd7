"""One game in progress as an OpenSpiel state.

All chance is at the root: four chance nodes each choose one byte of the seed, which fixes the deal and
every later shuffle and roll.
"""

import hashlib
import json
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pyspiel

from spin_env.core.errors import IllegalAction, SpinError
from spin_env.core.game import Game
from spin_env.core.records import Floats
from spin_env.core.stack import Stack
from spin_env.core.view import View, Views

CHANCE_OUTCOMES = 256
_CHANCE, _TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)


class SpinState(pyspiel.State):  # type: ignore[misc]
    """OpenSpiel clones a state by deep copies of its attributes, and serializes it by pickling them."""

    CHANCE_NODES = 4

    def __init__(self, game: Any) -> None:
        super().__init__(game)
        self.game: Game = game.game
        self.stack: Stack | None = None
        self.recall = (b"",) * self.game.seats  # for each seat, a digest of all that it has observed
        self._seed = b""
        self._player = _CHANCE
        self._rewards = self._returns = (0.0,) * self.game.seats

    def current_player(self) -> int:
        return self._player

    def is_terminal(self) -> bool:
        return self._player == _TERMINAL

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [(byte, 1 / CHANCE_OUTCOMES) for byte in range(CHANCE_OUTCOMES if self.stack is None else 0)]

    def rewards(self) -> list[float]:
        return list(self._rewards)

    def returns(self) -> list[float]:
        return list(self._returns)

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "SpinState":
        """A state in which all that `player` cannot know is redrawn. Its `history()` is empty."""
        twin = SpinState(self.get_game())
        if self.stack is not None:
            twin.take_up(self.stack.resampled(self.seat(player), int(sampler() * 2**53)))
            twin.recall = (*twin.recall[:player], self.recall[player], *twin.recall[player + 1 :])
            twin._rewards, twin._returns = self._rewards, self._returns
        return twin

    def view(self) -> View:
        """What the seat to move knows, for one of our agents."""
        if self.stack is None:
            raise SpinError("the cards are not dealt until the chance nodes have been played")
        return View(Views.of(self.stack))

    def seat(self, player: int) -> int:
        """`player`, checked: kernels do not check their indexes."""
        if not 0 <= player < self.game.seats:
            raise SpinError(f"player must be from 0 to {self.game.seats - 1}, not {player}")
        return player

    def observe(self, player: int) -> Floats:
        seats = np.array([self.seat(player)], np.int64)
        if self.stack is None:
            return np.zeros(self.game.observation_size, np.float32)
        return self.stack.observe(seats).reshape(-1)

    def moves_seen(self, player: int) -> tuple[tuple[int, int], ...]:
        return () if self.stack is None else self.stack.history.seen_by(0, self.seat(player))

    def take_up(self, stack: Stack) -> Self:
        """Go on from the game in `stack`, which every seat now observes."""
        self.stack = stack
        self._player = _TERMINAL if stack.states["ending"].item() else stack.states["to_move"].item()
        self.recall = tuple(
            hashlib.sha256(earlier + self.observe(seat).tobytes()).digest()[:16]
            for seat, earlier in enumerate(self.recall)
        )
        return self

    def _legal_actions(self, player: int) -> list[int]:
        return [] if self.stack is None else self.stack.legal_actions(0)

    def _apply_action(self, action: int) -> None:
        if self.stack is not None:
            self.stack.step(np.array([action], np.int64))
            self._rewards = tuple(self.stack.states["rewards"].tolist()[0])
            self._returns = tuple(map(sum, zip(self._returns, self._rewards, strict=True)))
            self.take_up(self.stack)
            return
        if not 0 <= action < CHANCE_OUTCOMES:
            raise IllegalAction(f"a chance outcome is from 0 to {CHANCE_OUTCOMES - 1}, not {action}")
        self._seed += bytes([action])
        if len(self._seed) == self.CHANCE_NODES:
            self.take_up(Stack.deal(self.game, [int.from_bytes(self._seed, "big")], history=True))

    def _action_to_string(self, player: int, action: int) -> str:
        return f"seed byte {action}" if player == _CHANCE else self.game.action_name(action)

    def __str__(self) -> str:
        """The whole position in JSON, hidden cards included."""
        if self.stack is None:
            return f"dealing, with seed bytes {list(self._seed)}"
        return json.dumps(self.game.to_position(self.stack.states))
