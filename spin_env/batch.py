"""Many games stepped together, on the CPU or on a GPU."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from spin_env.core.deals import Deals
from spin_env.core.devices import Device, make_device
from spin_env.core.errors import SpinError, need, one_of, whole_number
from spin_env.core.game import RUNNING, Game
from spin_env.core.loops import draw_rows, find_illegal
from spin_env.core.records import Array, Floats, Ints, Masks, as_bytes
from spin_env.core.rows import Rows, checked_rows
from spin_env.core.stack import Stack, as_actions, check_count
from spin_env.core.stream import checked_seed, derive_many
from spin_env.core.view import Views
from spin_env.dealer import make_dealer

MAX_SIZE = 1_000_000
ILLEGAL_MODES = ("raise", "forfeit")
_ACTION_LABEL = 2**41  # keeps the streams of `random_actions` apart from the deals
_DEALS_ITS_OWN = "a batch with invented sets chooses its own variants"

Form = tuple[tuple[int, ...], DTypeLike]  # of an array


class Result(NamedTuple):
    """What one step did to each of n games.

    - `rewards`, (n, seats), is what the step paid each seat, whoever moved.
    - `done`, (n,), marks the games that ended, and `scores`, (n, seats), has their final scores.
    - `ending`, (n,), says how they ended, such as `"closed"`, and is `""` for the others. On a GPU and from
      `advance`, it is an index into `batch.endings`.
    """

    rewards: Floats
    done: NDArray[np.bool_]
    scores: Ints
    ending: NDArray[Any]


class Batch:
    """Steps up to a million games of one kind in each call. A game that ends starts afresh.

        batch = spin_env.Batch("duel", size=1024, seed=0)
        observations, masks, to_move = batch.observe()
        result = batch.step(batch.random_actions())

    - `seed` fixes every game, whatever the device, the threads and, unless games share sets, the size.
    - With `illegal="forfeit"`, an illegal action loses its own game rather than raise.
    - `device` is `"cpu"`, `"cuda"`, `"cuda:N"` or `"auto"`. Arrays are numpy's, or torch tensors on a GPU.
    - Each of `threads` takes at least 256 games, and needs a few thousand to pay for waking it.
    - `history=True` keeps each game's moves, for `view.history`.
    - `invented=32` plays the duel on 32 invented training sets side by side, which are renewed as games end,
      and `invented=True` on a new set in each game. `training_sets=N` draws them from the first N alone.
      `views().cards` has each game's cards as arrays (docs/unseen.md).
    - Other keywords are the game's options. `batch.game` has `observation_size`, `action_count` and `seats`.
    """

    def __init__(
        self,
        game: str | Game = "duel",
        size: int = 1024,
        seed: int | None = None,
        *,
        illegal: str = "raise",
        device: str | Device = "cpu",
        threads: int = 1,
        history: bool = False,
        invented: bool | int = False,
        training_sets: int | range | None = None,
        **options: Any,
    ) -> None:
        self.size = whole_number("size", size, 1, MAX_SIZE)
        self._dealer = make_dealer(game, self.size, invented, training_sets, options)
        self.game = self._dealer.game
        self._forfeits = one_of("illegal mode", illegal, ILLEGAL_MODES) == "forfeit"
        if not isinstance(history, bool | np.bool_):
            raise SpinError(f"history must be True or False, not {history!r:.80}")
        seed = checked_seed(seed)
        self.device = make_device(device, threads)
        self.endings = np.array(["", *self.game.endings])  # "" for a game that goes on
        self.groups = [slice(0, self.size)]  # the slots of each variant
        states = self.device.zeros(self.size, self.game.state_dtype)
        self.stack = Stack(self.game, states, history=history, device=self.device)
        each, each_seat = (self.size,), (self.size, self.game.seats)
        self._seen_forms: list[Form] = [
            ((self.size, self.game.observation_size), np.dtype(np.float32)),
            ((self.size, self.game.action_count), np.dtype(np.int8)),
            (each, np.dtype(np.int64)),
        ]
        self._result_forms: list[Form] = [
            (each_seat, np.float32),
            (each, np.bool_),
            (each_seat, np.int64),
            (each, np.int8),
        ]
        self._result = Result(*(self.device.empty(*form) for form in self._result_forms))
        self._ids_shown: Array | None = None
        self._ended_ids: Ints = np.zeros(0, np.int64)
        self.reset(seed)

    def __len__(self) -> int:
        return self.size

    def reset(self, seed: int | None = None, *, positions: Sequence[Mapping[str, Any]] | None = None) -> None:
        """Start every game afresh: from `seed`, or else with the deals that would have come next.

        With `positions`, one for each game, the first games start from those.
        """
        deals = self._deals.copy() if seed is None else Deals(seed, self.size, self.device)
        seeds = deals.take(self.stack.rows)
        resumed = None if positions is None else self._read(positions, self.device.get(seeds))
        self._dealer.start_over(self.stack, seeds)
        if resumed:
            self._dealer.resume(self.stack, np.arange(self.size), *resumed)
        self._deals: Deals = deals
        if seed is not None:
            words = derive_many(derive_many(checked_seed(seed), _ACTION_LABEL), np.arange(self.size))
            self._streams = self.device.streams(words)

    def _read(self, positions: Any, seeds: Ints) -> tuple[list[Game], Stack]:
        if not isinstance(positions, list | tuple) or len(positions) != self.size:
            given = len(positions) if isinstance(positions, list | tuple) else f"a {type(positions).__name__}"
            raise SpinError(f"positions must be a list of {self.size}, one for each game, not {given}")
        games, read = [], Stack(self.game, np.zeros(self.size, self.game.state_dtype))
        for row, position in enumerate(positions):
            try:
                games.append(self._dealer.game_of(position, self.stack.game_at(row)))
                one = Stack.resume(games[row], position, int(seeds[row]))
            except SpinError as error:
                raise SpinError(f"positions[{row}]: {error}") from None
            need(one.running[0], f"positions[{row}]: that game is over, and a batch holds only games in play")
            as_bytes(read.states)[row], read.legal[row] = as_bytes(one.states), one.legal
        return games, read

    def observe(self, out: tuple[Array, Array, Array] | None = None) -> tuple[Floats, Masks, Ints]:
        """The float32 observation and int8 mask of the seat to move in each game, and that seat.

        The arrays are new, unless `out` is the three from an earlier call, or torch tensors like them.
        """
        device, stack = self.device, self.stack
        if out is None:
            observations, masks, seats = [device.empty(*form) for form in self._seen_forms]
        elif not isinstance(out, tuple | list) or len(out) != 3:
            raise SpinError("out must be the three arrays that observe() returns")
        else:
            for index, (shape, kind) in enumerate(self._seen_forms):
                if not device.fits(out[index], shape, kind):
                    wanted = f"{kind} tensor on {device.name}" if device.is_gpu else f"{kind} array"
                    raise SpinError(f"out[{index}] must be a writable, contiguous {wanted} of shape {shape}")
            observations, masks, seats = out
        zeroed = device.wipe(observations, masks)
        device.launch(
            stack.loops.look, self.size, *stack.tables, stack.legal, zeroed, observations, masks, seats
        )
        return observations, masks, seats

    def views(self, rows: Rows | None = None) -> Views:
        """What the seat to move knows in each game, for `agent.act_batch`.

        `rows` picks some games: a slice, their numbers, or a bool for each.
        """
        views = Views.of(self.stack, checked_rows(rows, self.size, self.device))
        views.ended_ids = self._note_ended_ids()
        return views

    def _note_ended_ids(self) -> Ints:
        """They stand until more games end, so that several policies can each ask for views after a step."""
        ids = self.stack.device_ids
        if self._ids_shown is not None:
            ended = self._ids_shown[self._ids_shown != ids]
            if not len(ended):
                return self._ended_ids
            self._ended_ids = self.device.get(ended)
        self._ids_shown = ids + 0
        return self._ended_ids

    def step(self, actions: Any) -> Result:
        """Take one action in each game. One illegal action raises, and changes no game."""
        actions = as_actions(actions, self.device)
        check_count(actions, self.stack.rows)
        if not self._forfeits:
            found = self.device.zeros(1, np.int64)
            self.device.launch(find_illegal, self.size, self.stack.legal, actions, found)
            if found[0]:
                raise self.stack.first_illegal(self.device.get(actions), np.arange(self.size))
        rewards, done, scores, endings = parts = [self.device.empty(*form) for form in self._result_forms]
        self._advance(actions, parts, are_legal=not self._forfeits)
        return Result(rewards, done, scores, endings if self.device.is_gpu else self.endings.take(endings))

    def advance(self, actions: Array) -> Result:
        """`step` for a training loop: it never waits for the device, so a CUDA graph can hold it.

        An illegal action forfeits its game. The result is in the same arrays each time. A graph can also
        hold `observe(out=...)` and `random_actions`, after one plain call. It keeps no histories, and does
        not outlast `reset` or `mix_deals`. With `invented`, this waits for the host, which makes the cards.
        """
        if not self.device.fits(actions, (self.size,), np.int64):
            raise SpinError(
                f"advance takes {self.size} actions in a contiguous int64 array on {self.device.name}"
            )
        self._advance(actions, self._result, are_legal=False)
        return self._result

    def _advance(self, actions: Array, result: Sequence[Array], are_legal: bool) -> None:
        stack, forfeited = self.stack, RUNNING if are_legal else len(self.game.endings)
        if self._dealer.invents and self.device.is_capturing():
            raise SpinError("a CUDA graph cannot invent cards; leave out invented, and use mix_deals")
        stack.history.make_room()
        seeds = self._deals.upcoming + 0 if self._dealer.invents else None
        kept = stack.legal, stack.history.entries, stack.device_ids, self._deals.upcoming
        self.device.launch(stack.loops.advance, self.size, *stack.tables, *kept, actions, forfeited, *result)
        if seeds is not None:  # the kernel has dealt the old cards again, so the same deal is made anew
            rows = self.device.put(np.flatnonzero(self.device.get(result[1])))
            self._dealer.restart(stack, rows, seeds[rows])

    def mix_deals(self, variants: Sequence[tuple[Game, float]]) -> None:
        """Start afresh, with a share of the slots for each variant. `groups` then has their slices.

        A variant is the `.game` of another batch or environment. It may have other crates or cards, as long
        as its actions and observation have this game's layout.
        """
        need(not self._dealer.invents, _DEALS_ITS_OWN)
        if not isinstance(variants, list | tuple) or not all(map(_is_variant, variants)):
            raise SpinError(f"variants must be a list of (game, share) pairs, not {variants!r:.80}")
        shares = np.array([0, *(share for _, share in variants)], float)
        if shares.min() < 0 or not np.isclose(shares.sum(), 1):
            raise SpinError(f"the variants' shares must add up to 1, not {shares[1:].tolist()}")
        edges = np.round(np.cumsum(shares / shares.sum()) * self.size).astype(np.int64)
        slots = np.repeat(np.arange(len(variants), dtype=np.int64), np.diff(edges))
        self.stack.mix([game for game, _ in variants], slots)
        self.groups = [slice(*pair) for pair in pairwise(edges.tolist())]
        self.stack.restart(self.stack.rows, self._deals.take(self.stack.rows))

    def replace_variant(self, index: int, game: Game) -> None:
        """After `mix_deals`: start one variant's slots afresh with another game. No array moves."""
        need(not self._dealer.invents, _DEALS_ITS_OWN)
        index = whole_number("index", index, 0, len(self.groups) - 1)
        self.stack.replace_game(index, game)
        rows = self.stack.rows[self.groups[index]]
        self.stack.restart(rows, self._deals.take(rows))

    def random_actions(self) -> Ints:
        """One uniformly random legal action for each game."""
        actions: Ints = self.device.empty(self.size, np.int64)
        self.device.launch(draw_rows, self.size, self.stack.legal, self._streams, actions)
        return actions

    def scores(self) -> Ints:
        """Each seat's score so far, (n, seats): VP in the duel, and hope in Spin til Dawn.

        A game that has just ended has started afresh, so its last scores are in the step's `result.scores`.
        Those add the coins if the night closed.
        """
        scores: Ints = self.device.empty((self.size, self.game.seats), np.int64)
        self.device.launch(self.stack.loops.score, self.size, *self.stack.tables, scores)
        return scores

    def spectrum(self) -> Ints:
        """The duel's bass, tenor, alto, soprano and volume, (n, 5)."""
        return self.game.spectrum(self.stack.states, self.device)

    def position(self, index: int) -> dict[str, Any]:
        """The whole state of one game, as `env.reset(options={"position": ...})` takes it."""
        row = whole_number("index", index, 0, self.size - 1)
        return self.stack.game_at(row).to_position(self.stack.state(row))

    def action_name(self, index: int) -> str:
        """An action in the notation of the rules, such as `draw 2`."""
        return self.game.action_name(index)

    def action_index(self, name: str) -> int:
        """The index of the action with that name."""
        return self.game.action_index(name)

    @property
    def observation_slices(self) -> dict[str, slice]:
        """Where each named part of the observation is."""
        return dict(self.game.observation_slices)


def _is_variant(pair: object) -> bool:
    return isinstance(pair, list | tuple) and len(pair) == 2 and isinstance(pair[1], Real)
