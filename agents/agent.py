"""What every agent is."""

from typing import Any

import numpy as np

from spin_env.agents.identity import Identity, Origin
from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.core.records import Floats, Ints
from spin_env.core.stream import derive_many
from spin_env.core.view import View, Views


class Agent:
    """Chooses actions from what a seat knows.

    `name` is the full spec, with a built-in's version, as results record it.
    """

    identity = Identity(Origin.MEMORY)
    needs_referee = False  # True for a user's code: it may raise, answer nonsense, or remember earlier moves
    move_seconds: float | None = None  # the referee's limit for a move
    is_batched = False  # True for a user's policy that answers many games in one call
    # How many deals a run plays side by side: many if batches pay, few if workers should share slow games.
    deals_at_once = 64
    runs_on_gpu = False  # whether `choose` takes views and seeds that are on one
    takes_mixed_cards = False  # whether `choose` takes views of several card sets, or one set at a time
    counts_visits = False  # whether its `preferences` are the moves' shares of a search

    def __init__(self, name: str, game: Game, seed: int) -> None:
        self.name = name
        self.game = game
        self.seed = seed
        self._moves = 0

    def choose(self, views: Views, seeds: Ints) -> Ints:
        """An action for each view. Unless it `needs_referee`, that view and its seed alone fix each."""
        raise NotImplementedError  # not abstract, since a subclass may replace `act_batch` instead

    def act_batch(self, views: Views, seeds: Ints | int | None = None) -> Ints:
        """An action for each view, on the views' device. Without `seeds`, the agent draws on its own."""
        if not isinstance(views, Views):
            raise SpinError(f"act_batch takes batch.views(), not {type(views).__name__}")
        if views.games[0].id != self.game.id:
            raise SpinError(f"{self.name} was loaded for {self.game.id}, not {views.games[0].id}")
        if seeds is None:
            self._moves += 1
            seeds = derive_many(derive_many(self.seed, self._moves), np.arange(len(views)))
        device = views.device
        if len(views.games) > 1 and not self.takes_mixed_cards:
            each, actions = _one_each(device.get(seeds), len(views)), np.empty(len(views), np.int64)
            for rows, of_one_set in views.by_card_set():
                actions[rows] = device.get(self.act_batch(of_one_set, each[rows]))
            return device.put(actions)  # type: ignore[no-any-return]
        if self.runs_on_gpu and device.is_gpu:
            own = seeds if np.shape(seeds) == (len(views),) else _one_each(seeds, len(views))
            return self.choose(views, device.put(own))
        views = views.on_cpu()
        if views.states["ending"].any():
            raise SpinError("the game is over, so there is no action to choose")
        return device.put(self.choose(views, _one_each(device.get(seeds), len(views))))  # type: ignore[no-any-return]

    def act(self, view: View) -> int:
        """The action for one view."""
        if not isinstance(view, View):
            raise SpinError(f"act takes env.unwrapped.view(), not {type(view).__name__}")
        action = int(self.act_batch(view.views, derive_many(self.seed, self._moves + 1))[0])
        self._moves += 1
        return action

    def preferences(self, view: View) -> Floats:
        """How much the agent likes each action: weights that sum to 1, and are 0 for illegal actions."""
        weights = np.zeros(len(view.action_mask), np.float32)
        weights[self.act(view)] = 1
        return weights

    def win_chance(self, view: View) -> float | None:
        """The agent's own estimate of its score (a draw is half), if it makes one."""
        return None

    def fresh(self, seed: int) -> "Agent":
        """An agent for one new game. Only a user's agent has anything to forget."""
        return self

    def close(self) -> None:
        """End any process that the agent keeps. It starts again if it is asked again."""


def _one_each(seeds: Any, count: int) -> Ints:
    array = np.asarray(seeds)
    if array.dtype.kind not in "iu" or array.shape not in ((), (1,), (count,)):
        raise SpinError(f"seeds must be one whole number, or {count} of them, not {seeds!r:.60}")
    return np.full(count, array, np.int64)
