"""Games seen from one seat, with opponents playing the others: what Gymnasium and SB3 share."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import NDArray

from spin_env.adapters.illegal import CURE, WarnsOfForfeits, forfeits
from spin_env.adapters.inputs import Observed, observation_space, reads_cards
from spin_env.adapters.one_game import Dealt
from spin_env.adapters.opponents import Opponents
from spin_env.core.cards import Cards
from spin_env.core.deals import Deals
from spin_env.core.errors import IllegalAction, whole_number
from spin_env.core.game import Game
from spin_env.core.records import Floats, Ints
from spin_env.core.stack import Stack, as_actions, check_count
from spin_env.core.stream import checked_seed, derive_many
from spin_env.core.view import MoveChooser
from spin_env.dealer import Dealer

Flags = NDArray[np.bool_]
SETTINGS = ("opponent", "seat", "illegal")  # each game has its own, and they may change during a run
_SEAT_LABEL, _OPPONENT_LABEL = 2**42, 2**43
_ANY_SEAT = -1


class Solo(Dealt, WarnsOfForfeits):
    """Between calls, each game has either ended or is waiting for the learner."""

    def __init__(
        self,
        dealer: Dealer,
        size: int,
        opponent: Any,
        seat: int | str,
        illegal: str,
        inputs: str,
        make_policy: Callable[[Any], MoveChooser],
    ) -> None:
        self.dealer, self.game, self.size = dealer, dealer.game, size
        self._as_cards = reads_cards(inputs, self.game)
        self.rows: Ints = np.arange(size, dtype=np.int64)
        self.observation_space = observation_space(dealer, self._as_cards)
        self.action_space = Discrete(self.game.action_count)
        self.seats = np.zeros(size, np.int64)
        self.over = np.zeros(size, np.bool_)  # the learner has been told that the episode ended
        self.returns, self.lengths = np.zeros(size), np.zeros(size, np.int64)
        self._deals = Deals(None, size)
        self._opponents = Opponents(size, make_policy)
        self._opponent_seeds = np.zeros(size, np.int64)
        self._wanted_seats = np.zeros(size, np.int64)
        self._forfeits = np.zeros(size, np.bool_)
        self._unpaid = np.zeros(size, np.float32)
        for name, value in zip(SETTINGS, (opponent, seat, illegal), strict=True):
            self.configure(name, value, self.rows)

    def configure(self, name: str, value: Any, rows: Ints) -> None:
        """Change one of `SETTINGS`. A seat holds from the next game, and the others at once."""
        if name == "opponent":
            self._opponents.assign(rows, value)
        elif name == "illegal":
            self._forfeits[rows] = forfeits(value)
        elif isinstance(value, str) and value == "random":
            self._wanted_seats[rows] = _ANY_SEAT
        else:
            self._wanted_seats[rows] = whole_number('seat, unless "random",', value, 0, self.game.seats - 1)

    def settings(self, row: int) -> dict[str, Any]:
        seat = int(self._wanted_seats[row])
        return {
            "opponent": self._opponents[row],
            "seat": "random" if seat == _ANY_SEAT else seat,
            "illegal": "forfeit" if self._forfeits[row] else "raise",
        }

    def spread(self, seed: int | None) -> list[int | None]:
        """From one seed, a seed for each game: that of a single environment with the same deals."""
        return [None] * self.size if seed is None else list(Deals(seed, self.size).take(self.rows).tolist())

    def reset(self, rows: Ints, seeds: Sequence[int | None], options: Sequence[Any]) -> None:
        """Start `rows` afresh, each with its own seed and options, which may hold a position."""
        seeded = [i for i, seed in enumerate(seeds) if seed is not None]
        deals = self._deals.copy()  # bad input must change nothing
        deals.reseed(rows[seeded], np.array([checked_seed(seeds[i]) for i in seeded], np.int64))
        firsts = deals.take(rows)
        begun = {
            i: self.dealer.begin(int(firsts[i]), own)
            for i, own in enumerate(options)
            if own is not None and not (isinstance(own, dict) and not own)
        }
        if len(rows) == self.size:
            self._stack = Stack(self.game, np.zeros(self.size, self.game.state_dtype), history=True)
            self.dealer.start_over(self._stack, firsts)
        else:
            self.dealer.restart(self.stack, rows, firsts)
        self._deals = deals
        self._take_seats(rows, firsts)
        for i, one in begun.items():
            if "position" not in options[i]:
                continue
            self.dealer.resume(self.stack, rows[i : i + 1], [one.game], one)
            if self._wanted_seats[rows[i]] == _ANY_SEAT:
                self.seats[rows[i]] = one.to_move[0]
            if not one.running[0]:
                self._collect(rows[i : i + 1])
        self._play_opponents()

    def restart(self, rows: Ints) -> None:
        if len(rows):
            seeds = self._deals.take(rows)
            self.dealer.restart(self.stack, rows, seeds)
            self._take_seats(rows, seeds)
            self._play_opponents()

    def step(self, actions: Any, rows: Ints) -> tuple[Floats, Flags]:
        """Take the learner's actions, then the opponents'. For `rows`, return its rewards and what ended."""
        stack, actions = self.stack, as_actions(actions)
        check_count(actions, rows)
        if self.over[rows].any():
            raise IllegalAction("the game is over: call reset()")
        running = stack.running[rows]  # a game from a position may end before the learner's first move
        self._move(actions[running], rows[running])
        self._play_opponents()
        rewards, done = self._unpaid[rows], ~stack.running[rows]
        self._unpaid[rows], self.over[rows] = 0, done
        self.returns[rows] += rewards
        self.lengths[rows] += 1
        return rewards, done

    def observe(self) -> Observed:
        return Cards(self.stack, self.seats).as_dict() if self._as_cards else self.stack.observe(self.seats)

    def game_at(self, row: int) -> Game:
        return self.game if self._stack is None else self._stack.game_at(row)

    def masks(self) -> Flags:
        """A game whose end the learner has yet to hear of ignores its action, so its mask allows all."""
        masks = self.stack.masks().view(np.bool_)
        masks[~(self.stack.running | self.over)] = True
        return masks

    def _move(self, actions: Ints, rows: Ints) -> None:
        stack = self.stack
        try:
            stack.step(actions, rows)
        except IllegalAction:
            refused = np.flatnonzero(~stack.is_legal(actions, rows) & ~self._forfeits[rows])
            if len(refused):
                refusal = stack.first_illegal(actions[refused], rows[refused])
                raise IllegalAction(f"{refusal}. {CURE}") from None
            self._warn_of_forfeit()
            stack.step_or_forfeit(actions, rows)
        self._collect(rows)

    def _take_seats(self, rows: Ints, seeds: Ints) -> None:
        wanted, drawn = self._wanted_seats[rows], derive_many(seeds, _SEAT_LABEL) % self.game.seats
        self.seats[rows] = np.where(wanted == _ANY_SEAT, drawn, wanted)
        # Half of the bits are dropped, so that an opponent cannot work back from its seed to the deal's.
        self._opponent_seeds[rows] = derive_many(seeds, _OPPONENT_LABEL) >> 31
        self._unpaid[rows] = self.returns[rows] = self.lengths[rows] = self.over[rows] = 0

    def _collect(self, rows: Ints) -> None:
        self._unpaid[rows] += self.stack.states["rewards"][rows, self.seats[rows]]

    def _play_opponents(self) -> None:
        stack = self.stack
        while len(rows := np.flatnonzero(stack.running & (stack.to_move != self.seats))):
            self._opponent_seeds[rows] = seeds = derive_many(self._opponent_seeds[rows], 0)
            self._stack = None  # if an opponent fails, the learner must not be left in its seat
            self._opponents.move(stack, rows, seeds)
            self._stack = stack
            self._collect(rows)
