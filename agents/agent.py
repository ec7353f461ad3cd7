"""What every agent is."""

from abc import ABC, abstractmethod

import numpy as np

from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.core.records import Floats, Ints
from spin_env.core.stream import derive_many
from spin_env.core.view import View, Views


class Agent(ABC):
    """Chooses actions from what a seat knows.

    `name` is the full spec, with a built-in's version, as results record it.
    """

    # True for a user's code: it may raise, answer nonsense, or remember its earlier moves.
    foreign = False

    def __init__(self, name: str, game: Game, seed: int) -> None:
        self.name = name
        self.game = game
        self.seed = seed
        self._moves = 0

    @abstractmethod
    def act_batch(self, views: Views, seeds: Ints) -> Ints:
        """An action for each view. Unless `foreign`, each depends on that view and its seed alone."""

    def act(self, view: View) -> int:
        """The action for one view."""
        if not isinstance(view, View):
            raise SpinError(f"act takes env.unwrapped.view(), not {type(view).__name__}")
        if view.views.game.id != self.game.id:
            raise SpinError(f"{self.name} was loaded for {self.game.id}, not {view.views.game.id}")
        if not view.views.stack.running[0]:
            raise SpinError("the game is over, so there is no action to choose")
        self._moves += 1
        return int(self.act_batch(view.views, derive_many(self.seed, self._moves))[0])

    def preferences(self, view: View) -> Floats:
        """How much the agent likes each action: weights that sum to 1, and are 0 for illegal actions."""
        weights = np.zeros(len(view.action_mask), np.float32)
        weights[self.act(view)] = 1
        return weights

    def win_chance(self, view: View) -> float | None:
        """The agent's own estimate of its score (a draw is half), if it makes one."""
        return None

    def fresh(self, seed: int) -> "Agent":
        """An agent for one new game. Only `foreign` agents have anything to forget."""
        return self
