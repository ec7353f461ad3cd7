"""The one estimate behind reviews and hints: what each seat can expect, with equal play from there.

A network's own value will not do. It takes the mover for a champion, and an odd position for the mark of a
weak opponent, so it swings with every turn. The judge therefore deals the unseen cards, has the champion play
every seat for a few turns, and averages the values at the start of each. All seats are the mover equally
often in those, so the flattery cancels.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from spin_env.agents.built_in import built_ins
from spin_env.agents.loading import load
from spin_env.agents.networks.network_agent import NetworkAgent, by_seat
from spin_env.agents.search.sure_moves import sound_choices
from spin_env.core.fork import Forks
from spin_env.core.game import Game
from spin_env.core.records import Floats, Ints, Records, as_bytes
from spin_env.core.stack import Stack
from spin_env.core.stream import derive_many
from spin_env.core.view import Views
from spin_env.games import make_game

ROUNDS = 2  # of turns that are averaged
# It errs where the champion does not, so the mean of the two is better calibrated than either.
_SECOND_OPINION = "allrounder-v0"
_LEAST_LIKED = -1e4
_QUICK_TRIES = 2_000  # of the exact search, which keeps the first turn of a playout from plain blunders
_MOST_MOVES = 200  # in one playout: a made-up crate can give a turn hundreds

Answer = TypeVar("Answer")


class _Opinion(NamedTuple):
    favourite: int
    actions: Ints
    logits: Floats
    values: Floats  # by seat


class Judge:
    """It remembers what it has worked out, so make one for each game or hint."""

    def __init__(self, game: Game) -> None:
        # Its estimates are of the default reward, and no other choice of reward changes the play.
        options = {name: value for name, value in game.options.items() if name != "reward"}
        self.game = game if options == game.options else make_game(game.id, **options)
        self._player = _network("champion", self.game)
        self._critic = _network(_SECOND_OPINION, self.game) if _SECOND_OPINION in built_ins(game) else None
        self.name = self._player.name
        self._opinions: dict[bytes, _Opinion] = {}
        self._sound_moves: dict[bytes, int] = {}
        self._second_values: dict[bytes, Floats] = {}

    def likings(self, views: Views) -> Floats:
        """How much it likes each action, (games, actions).

        Those that the network never considers come last, the later first, which puts fuller dice first.
        """
        order = np.arange(self.game.action_count, dtype=np.float32)
        likings = np.tile(_LEAST_LIKED + order, (len(views), 1))
        for row, opinion in enumerate(_recalled(self._opinions, views, self._form_opinions)):
            likings[row, opinion.actions] = opinion.logits
        return likings

    def outcomes(self, states: Records, seats: Ints, deals: range, actions: Ints | None = None) -> Floats:
        """Each seat's expected reward, (states, deals, seats), from what one of `seats` knows of each state.

        A deal's number fixes its luck, so that neighbouring positions and rival moves meet the same cards.
        `actions` are the first moves, for a seat that is to move.
        """
        rows = np.repeat(np.arange(len(states)), len(deals))
        seeds = derive_many(derive_many(0, seats[rows]), np.tile(np.array(deals), len(states)))
        games = Forks.redrawn(Stack(self.game, states), rows, seats[rows], seeds, Views.of)
        expected = self._play_on(games, None if actions is None else actions[rows])
        return expected.reshape(len(states), len(deals), self.game.seats)

    def _play_on(self, games: Forks[Views], first_actions: Ints | None) -> Floats:
        """The mean of the values at the start of the coming turns. Once a game ends, its result stands in."""
        turns = ROUNDS * self.game.seats
        begun = np.zeros(len(games), np.int64)
        totals = np.zeros((len(games), self.game.seats), np.float32)
        for move in range(_MOST_MOVES):
            going = np.flatnonzero(games.running & (begun < turns))
            if not len(going):
                break
            movers = games.seats
            if move == 0 and first_actions is not None:
                games.step(first_actions[going], going)
            else:
                games.step(self._choose(games.views(going), begun[going] == 0), going)
            passed = np.flatnonzero(games.running & (games.seats != movers))
            totals[passed] += self._values(games, passed)
            begun[passed] += 1
        unfinished = np.flatnonzero(begun < turns)
        totals[unfinished] += (turns - begun[unfinished, None]) * self._values(games, unfinished)
        return totals / np.float32(turns)

    def _choose(self, views: Views, careful: NDArray[np.bool_]) -> Ints:
        opinions = _recalled(self._opinions, views, self._form_opinions)
        actions = np.array([opinion.favourite for opinion in opinions], np.int64)
        if careful.any():
            actions[careful] = _recalled(
                self._sound_moves, views.select(np.flatnonzero(careful)), self._search
            )
        return actions

    def _search(self, views: Views) -> list[int]:
        """So short a search settles little, so the favourite stands unless something is proved."""
        likings = self.likings(views)
        choices = sound_choices(views, likings, 1, _QUICK_TRIES, _QUICK_TRIES)
        return [
            choice.actions[0] if choice.outlook == "win" or favourite in choice.avoided else favourite
            for choice, favourite in zip(
                choices, np.where(views.masks, likings, -np.inf).argmax(axis=1), strict=True
            )
        ]

    def _values(self, games: Forks[Views], rows: Ints) -> Floats:
        values, running = games.returns[rows], games.running[rows]
        if running.any():
            views = games.views(rows[running])
            guesses = [[one.values for one in _recalled(self._opinions, views, self._form_opinions)]]
            if self._critic:
                guesses.append(_recalled(self._second_values, views, self._critic.values))
            values[running] = np.clip(guesses, -1, 1).mean(axis=0)
        return values

    def _form_opinions(self, views: Views) -> list[_Opinion]:
        choices, logits, from_mover = self._player.evaluate(views)
        values, ends = by_seat(views, from_mover), np.cumsum(choices.counts).tolist()
        opinions = []
        for start, end, own_values in zip([0, *ends], ends, values, strict=False):
            actions, own_logits = choices.actions[start:end].astype(np.int64), logits[start:end]
            opinions.append(_Opinion(int(actions[own_logits.argmax()]), actions, own_logits, own_values))
        return opinions


def chances_of(rewards: Floats) -> Floats:
    """Each seat's chance to win, from the expected rewards of all seats along the last axis.

    In the duel a draw counts half. In Spin til Dawn it is the chance to headline: the rewards add up to 1 if
    the palace rises, and are all -1 if not, so their sum gives away how likely that is.
    """
    seats = rewards.shape[-1]
    if seats == 2:
        return np.asarray((rewards + 1) / 2, np.float32)
    all_lose = (1 - rewards.sum(axis=-1, keepdims=True)) / (seats + 1)
    return np.asarray(np.clip(rewards + np.clip(all_lose, 0, 1), 0, 1), np.float32)


def _network(name: str, game: Game) -> NetworkAgent:
    agent = load(name, game)
    assert isinstance(agent, NetworkAgent)
    return agent


def _recalled(
    memory: dict[bytes, Answer], views: Views, work_out: Callable[[Views], Sequence[Answer] | Floats]
) -> list[Answer]:
    """Deals that look the same to the mover are the same view, and playouts from nearby moves share many."""
    keys = [state.tobytes() for state in as_bytes(views.states)]
    new = {key: row for row, key in enumerate(keys) if key not in memory}
    if new:
        memory.update(zip(new, work_out(views.select(np.array(list(new.values())))), strict=True))
    return [memory[key] for key in keys]
