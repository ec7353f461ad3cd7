"""What a seat knows: the only thing that an agent is given."""

import importlib
import operator
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from spin_env.core.cards import Cards
from spin_env.core.devices import CPU, Device
from spin_env.core.errors import SpinError, whole_number
from spin_env.core.fork import MAX_FORKS, Forks, check_room
from spin_env.core.game import Game
from spin_env.core.history import History
from spin_env.core.ids import new_ids
from spin_env.core.loops import loops_for, read_movers
from spin_env.core.records import Array, Floats, Ints, Masks, Records
from spin_env.core.rows import Rows, checked_rows
from spin_env.core.stack import Stack, games_met, rules_of
from spin_env.core.stream import checked_seed, derive_many

_FOR_EACH_GAME = ("states", "seats", "histories", "observations", "masks")
_SHARED = ("game", "live_ids", "ended_ids")
_SHARED_ON_A_GPU = (*_SHARED, "rules", "device_ids")
_MADE_AGAIN = ("rules", "stack", "device_ids", "cards")
_FORK_LABEL = 2**42  # keeps a fork's luck apart from the deals of a batch with the same seed


class Views:
    """What the seat to move knows in each of many games, as `batch.views()` gives it.

    `observations`, `masks` and `seats` are the arrays of `batch.observe()`, and `views[i]` is one `View`.
    The true hidden cards are not in here: they are redrawn, from a fixed seed, before anything is kept.
    Those of `Views.of` have that stack's ids and histories. Any others have new ids, and no histories.

    `ended_ids`, in numpy, are earlier `ids` whose games are over, so that a memory keyed by those can be
    freed. Read them at every call, with `memory.pop(id, None)`: one may come twice, or be new to you.
    A batch names each at its next `views()`. An `agents.batched` policy gets them later, many at once.
    """

    ended_ids: Ints = np.zeros(0, np.int64)

    def __init__(
        self,
        game: Game,
        states: Array,
        rows: Array | None = None,
        device: Device = CPU,
        rules: Array | None = None,
    ) -> None:
        self.game = game
        if rules is not None and device.is_gpu:
            self.rules = rules
        self._take(states, rows, device)

    def _take(self, states: Array, rows: Array | None, device: Device) -> None:
        self.device = device
        self.states: Records = device.take(states, device.row_numbers(len(states)) if rows is None else rows)
        self.seats: Ints = device.empty(len(self), np.int64)
        self.histories: Array = History.empty(len(self), False, device).entries
        device.launch(read_movers, len(self), self.states, self.seats)
        self._redraw(self.states, device.zeros(len(self), np.int64))

    @staticmethod
    def of(stack: Stack, rows: Ints | slice | None = None) -> "Views":
        """The views in each of `rows` (all by default)."""
        chosen = slice(None) if rows is None else rows
        rows = stack.rows if rows is None else stack.device.put(stack.rows[rows])
        if _share_cards(stack.games):  # then a GPU need not be asked which games these rows have
            rules = stack.device.take(stack.rules, stack.rows[:1]) if stack.device.is_gpu else None
            views = Views(stack.games[0], stack.states, rows, stack.device, rules)
        else:
            games, variants = stack.games_in(chosen)
            if _share_cards(games):
                views = Views(games[0], stack.states, rows, stack.device)
            else:
                views = MixedViews(games, variants, stack.states, rows, stack.device)
        views.ids = stack.device_ids[rows, views.seats]
        views.live_ids, views.device_ids = stack.live_ids, stack.device_ids
        views.histories = stack.history.known_to(rows, views.seats)
        return views

    def __len__(self) -> int:
        return len(self.states)

    def __getitem__(self, row: int) -> "View":
        row = range(len(self))[operator.index(row)]
        return View(self._changed(lambda array: array[row : row + 1], self.device).on_cpu())

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _MADE_AGAIN}

    @property
    def games(self) -> Sequence[Game]:
        """View `i` is of `games[variants[i]]`. There are several only where the card sets differ."""
        return [self.game]

    @property
    def variants(self) -> Ints:
        return self.device.zeros(len(self), np.int64)  # type: ignore[no-any-return]

    def by_card_set(self) -> list[tuple[Ints, "Views"]]:
        """For each card set its rows, in numpy, and their views, which have one `game`."""
        return [(np.arange(len(self)), self)]

    def select(self, rows: Rows) -> "Views":
        """Some of these views, by a slice, by their numbers, which may repeat, or by a bool for each."""
        chosen = checked_rows(rows, len(self), self.device)
        return self._changed(lambda array: self.device.take(array, chosen), self.device)

    def fork(self, copies: int = 1, seed: int | None = None) -> "Forks[Views]":
        """`copies` games for each view, which its seat could not tell from the true one, to play on in.

        Each has its own draw of the hidden cards and of the luck to come, which `seed` fixes. Those of view
        `i` are the rows from `i * copies`. The draws take no hint from how anyone has played.
        """
        copies, device = whole_number("copies", copies, 1, MAX_FORKS), self.device
        check_room(count := len(self) * copies)
        rows = device.row_numbers(count) // copies
        seeds = device.put(derive_many(derive_many(checked_seed(seed), _FORK_LABEL), np.arange(count)))
        return Forks.redrawn(self.stack, rows, self.seats[rows], seeds, _views_in_forks)

    def on_cpu(self) -> "Views":
        """These views in numpy, for an agent that cannot run on a GPU."""
        if not self.device.is_gpu:
            return self
        self.live_ids[:] = self.device.get(self.device_ids)
        return self._changed(self.device.get, CPU)

    def _changed(self, change: Callable[[Array], Array], device: Device) -> "Views":
        own, twin = vars(self), object.__new__(Views)
        kept = vars(twin)
        kept["ids"] = change(self.ids)  # first, since new ids come with new `live_ids`
        for name in _FOR_EACH_GAME:
            if name in own:
                kept[name] = change(own[name])
        for name in _SHARED_ON_A_GPU if device.is_gpu else _SHARED:
            if name in own:
                kept[name] = own[name]
        twin.device = device
        return twin

    @cached_property
    def rules(self) -> Records:
        """The record of each of `games`, on this device."""
        return self.device.put(self.game.rules)  # type: ignore[no-any-return]

    @cached_property
    def live_ids(self) -> Ints:
        """The ids of all the games that are still being played where these views came from."""
        return new_ids(len(self), self.games[0].seats)

    @cached_property
    def device_ids(self) -> Array:
        return self.device.put(self.live_ids)

    @cached_property
    def ids(self) -> Ints:
        """A number for each game and seat, new for each new game. It varies by run, so is no seed."""
        return self.device_ids[self.device.row_numbers(len(self)), self.seats]  # type: ignore[no-any-return]

    @cached_property
    def stack(self) -> Stack:
        variants = self.games, self.variants
        stack = Stack(self.games[0], self.states, device=self.device, rules=self.rules, variants=variants)
        stack.history = History(self.histories, self.device)
        return stack

    @cached_property
    def observations(self) -> Floats:
        return self.stack.observe(self.seats)

    @cached_property
    def masks(self) -> Masks:
        return self.stack.masks()

    @cached_property
    def cards(self) -> Cards:
        """The observations and the cards' rules, as arrays that one network can read for any card set."""
        return Cards(self.stack, self.seats)

    def resample(self, seeds: Ints) -> Records:
        """For each game, a state that its seat could not tell from the true one."""
        states: Records = self.device.take(self.states, self.device.row_numbers(len(self)))
        self._redraw(
            states, self.device.put(np.broadcast_to(self.device.get(seeds), len(self)).astype(np.int64))
        )
        return states

    def _redraw(self, states: Records, seeds: Ints) -> None:
        redraw = loops_for(self.games[0].kernels).redraw
        self.device.launch(redraw, len(self), states, self.rules, self.variants, self.seats, seeds)


class MixedViews(Views):
    """Views of games whose cards differ. They have no one `game`, so that none is read by another's rules."""

    games: Sequence[Game] = ()
    variants: Ints = np.zeros(0, np.int64)

    def __init__(
        self, games: Sequence[Game], variants: Ints, states: Array, rows: Array, device: Device
    ) -> None:
        self.games, self.variants = games, device.put(variants)
        self._take(states, rows, device)

    @property
    def game(self) -> Game:  # type: ignore[override]
        raise SpinError("these games have different card sets; views.by_card_set() gives the views of each")

    @cached_property
    def rules(self) -> Records:
        return self.device.put(rules_of(self.games))  # type: ignore[no-any-return]

    def by_card_set(self) -> list[tuple[Ints, Views]]:
        firsts: dict[str, int] = {}
        sets = [firsts.setdefault(game.card_hash, variant) for variant, game in enumerate(self.games)]
        set_of = np.array(sets)[self.device.get(self.variants)]
        groups = (np.flatnonzero(set_of == first) for first in firsts.values())
        return [(rows, self.select(rows)) for rows in groups]

    def _changed(self, change: Callable[[Array], Array], device: Device) -> Views:
        plain = super()._changed(change, device)
        vars(plain).pop("rules", None)
        games, variants = games_met(self.games, device.get(change(self.variants)))
        if _share_cards(games):
            plain.game = games[0]
            return plain
        twin = object.__new__(MixedViews)
        vars(twin).update(vars(plain), games=games, variants=device.put(variants))
        return twin


def _views_in_forks(stack: Stack, rows: Ints) -> Views:
    views = Views.of(stack, rows)
    views.ended_ids = stack.device.get(stack.device_ids[stack.legal[:, -1] == 0]).ravel()
    return views


def _share_cards(games: Sequence[Game]) -> bool:
    """Games that differ only in their deals look the same from a seat."""
    return all(game is games[0] or game.card_hash == games[0].card_hash for game in games)


class View:
    """What the seat to move knows in one game, as `env.unwrapped.view()` gives it. It holds no hidden card.

    `seat` is that seat's number, and `observation` and `action_mask` are what the environment gives it.
    `action_name(index)` and `action_index(name)` convert to and from the notation of the rules.
    """

    def __init__(self, views: Views) -> None:
        self.views = views
        self.seat = int(views.seats[0])

    @property
    def observation(self) -> Floats:
        return self.views.observations.reshape(-1)

    @property
    def action_mask(self) -> Masks:
        return self.views.masks.reshape(-1)

    @cached_property
    def cards(self) -> Cards:
        """`views.cards` for this one game, so each array lacks the first axis."""
        return Cards(self.views.stack, self.views.seats, row=0)

    @property
    def history(self) -> tuple[tuple[int, int], ...]:
        """The game so far as `(seat, action)`, with -1 for an action that this seat could not see."""
        return History(self.views.histories).seen_by(0, self.seat)

    def text(self) -> str:
        """The table, the rules of the cards in sight, the latest moves, and what each legal move would do.

        With `spin_env.rules_text(view)` it is a whole prompt for a language model. A `Batch` has the latest
        moves only with `history=True`. The wording may improve between releases, so do not parse it.
        """
        game = self.views.game
        return str(importlib.import_module(game.briefing).view_text(game, self))

    def action_name(self, index: int) -> str:
        return self.views.game.action_name(index)

    def action_index(self, name: str) -> int:
        return self.views.game.action_index(name)

    def resample(self, seed: int) -> dict[str, Any]:
        """A position that this seat could not tell from the true one, for `reset(options=...)`."""
        return self.views.game.to_position(self.views.resample(np.array([checked_seed(seed)])))


MoveChooser = Callable[[Views, Ints], Ints]  # views and a seed for each, to an action for each
