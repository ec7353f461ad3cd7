"""What every agent is."""

from typing import Any, NamedTuple

import numpy as np

from spin_env.agents.identity import Identity, Origin
from spin_env.core.errors import SpinError, need
from spin_env.core.game import Game
from spin_env.core.records import Floats, Ints
from spin_env.core.stream import derive_many
from spin_env.core.view import View, Views

NEEDS_ITS_CARDS = (
    "knows cards by their places, so it needs the cards that it trained with; "
    'to play others, train with inputs="cards"'
)


class Prediction(NamedTuple):
    probabilities: Floats  # (n, actions)
    values: Floats | None  # (n, seats)


class Decision(NamedTuple):
    """Moves, and the opinions behind them."""

    actions: Ints
    logits: Floats  # (n, actions), before the temperature; -inf for a move that is never played
    values: Floats | None = None  # (n, seats), by seat and in the game's rewards

    def probabilities(self, temperature: float) -> Floats:
        if temperature == 0:
            return np.asarray(np.arange(self.logits.shape[1]) == self.actions[:, None], np.float32)
        weights = np.exp((self.logits - self.logits.max(axis=1, keepdims=True)) / np.float32(temperature))
        return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


class Agent:
    """Chooses actions from what a seat knows.

    `name` is the full spec, with a built-in's version, as results record it.
    """

    identity = Identity(Origin.MEMORY)
    needs_referee = False  # True for a user's code: it may raise, answer nonsense, or remember earlier moves
    move_seconds: float | None = None  # the referee's limit for a move
    in_process = False  # True for a user's live object, whose owner expects to see what it does
    is_batched = False  # True for a user's policy that answers many games in one call
    # How many deals a run plays side by side: many if batches pay, few if workers should share slow games.
    deals_at_once = 64
    runs_on_gpu = False  # whether `choose` takes views and seeds that are on one
    takes_mixed_cards = False  # whether `choose` takes views of several card sets, or one set at a time
    needs_its_cards = False  # whether it refuses any cards but those that it trained with
    counts_visits = False  # whether its logits are those of the moves' shares of a search
    temperature = 1.0  # at which it draws a move by its logits. At 0 it plays its favourite

    def __init__(self, name: str, game: Game, seed: int) -> None:
        self.name = name
        self.game = game
        self.seed = seed
        self._moves = 0

    def choose(self, views: Views, seeds: Ints) -> Ints:
        """An action for each view. Unless it `needs_referee`, that view and its seed alone fix each."""
        raise NotImplementedError  # not abstract, since a subclass may replace `act_batch` instead

    def decide(self, views: Views, seeds: Ints) -> Decision:
        """The actions of `choose`, and why, for views of one card set on the CPU."""
        raise SpinError(f"{self.name} only gives moves, so it has no probabilities or values to predict")

    @property
    def can_predict(self) -> bool:
        return type(self).decide is not Agent.decide

    def act_batch(self, views: Views, seeds: Ints | int | None = None) -> Ints:
        """An action for each view, on the views' device. Without `seeds`, the agent draws on its own."""
        self._check(views, "act_batch")
        if seeds is None:
            seeds = self._next_seeds(len(views))
            self._moves += 1
        device = views.device
        if len(views.games) > 1 and not self.takes_mixed_cards:
            each, actions = _one_each(device.get(seeds), len(views)), np.empty(len(views), np.int64)
            for rows, of_one_set in views.by_card_set():
                actions[rows] = device.get(self.act_batch(of_one_set, each[rows]))
            return device.put(actions)  # type: ignore[no-any-return]
        if self.runs_on_gpu and device.is_gpu:
            own = seeds if np.shape(seeds) == (len(views),) else _one_each(seeds, len(views))
            return self.choose(views, device.put(own))
        return device.put(self.choose(_running(views), _one_each(device.get(seeds), len(views))))  # type: ignore[no-any-return]

    def act(self, view: View) -> int:
        """The action for one view."""
        if not isinstance(view, View):
            raise SpinError(f"act takes env.unwrapped.view(), not {type(view).__name__}")
        action = int(self.act_batch(view.views, derive_many(self.seed, self._moves + 1))[0])
        self._moves += 1
        return action

    def predict(
        self, views: Views, seeds: Ints | int | None = None, *, temperature: float | None = None
    ) -> Prediction:
        """The probabilities with which the agent really moves, and its values. Asking changes nothing.

            probabilities, values = spin_env.agents.load("champion").predict(batch.views())

        `probabilities` is (n, actions), with the agent's temperature, style and strength applied. `values` is
        (n, seats), by seat: the reward that its network expects for each from here on. It is None for an
        agent without a network, and NaN for a seat of which the agent has no estimate.

        A search has luck of its own, so its answer is that of one search: the one that `act_batch` runs with
        the same `seeds`, or without any, at its next call. Average over seeds for its habits in the long run.
        `temperature` replaces the agent's own. At 1 you get a network's raw policy, or a search's shares.
        An agent that only gives moves, such as a function of yours, raises a `SpinError`.
        """
        self._check(views, "predict")
        heat = self.temperature if temperature is None else temperature
        is_number = isinstance(heat, int | float | np.number)
        need(is_number and 0 <= heat < np.inf, f"temperature must be a number from 0 up, not {heat!r:.60}")
        device, count = views.device, len(views)
        each = self._next_seeds(count) if seeds is None else _one_each(device.get(seeds), count)
        probabilities = np.empty((count, views.games[0].action_count), np.float32)
        values = None
        for rows, of_one_set in _running(views).by_card_set():
            decision = self.decide(of_one_set, each[rows])
            if temperature == 0 and self.temperature:
                decision = decision._replace(actions=decision.logits.argmax(axis=1))
            probabilities[rows] = decision.probabilities(heat)
            if decision.values is not None:
                values = np.empty((count, self.game.seats), np.float32) if values is None else values
                values[rows] = decision.values
        return Prediction(device.put(probabilities), None if values is None else device.put(values))

    def _check(self, views: Views, asked: str) -> None:
        if not isinstance(views, Views):
            hint = "; for one view, pass view.views" if isinstance(views, View) else ""
            raise SpinError(f"{asked} takes batch.views(), not {type(views).__name__}{hint}")
        if views.games[0].id != self.game.id:
            raise SpinError(f"{self.name} was loaded for {self.game.id}, not {views.games[0].id}")

    def _next_seeds(self, count: int) -> Ints:
        return derive_many(derive_many(self.seed, self._moves + 1), np.arange(count))

    def fresh(self, seed: int) -> "Agent":
        """An agent for one new game. Only a user's agent has anything to forget."""
        return self

    def close(self) -> None:
        """End any process that the agent keeps. It starts again if it is asked again."""


def _running(views: Views) -> Views:
    views = views.on_cpu()
    if views.states["ending"].any():
        raise SpinError("the game is over, so there is no action to choose")
    return views


def _one_each(seeds: Any, count: int) -> Ints:
    array = np.asarray(seeds)
    if array.dtype.kind not in "iu" or array.shape not in ((), (1,), (count,)):
        raise SpinError(f"seeds must be one whole number, or {count} of them, not {seeds!r:.60}")
    return np.full(count, array, np.int64)
