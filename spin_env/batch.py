"""Many games stepped together."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spin_env.core.deals import Deals
from spin_env.core.errors import SpinError, one_of, whole_number
from spin_env.core.game import Game
from spin_env.core.loops import draw_actions
from spin_env.core.records import Floats, Ints, Masks, dtype_of
from spin_env.core.stack import Stack, as_actions, copy_states
from spin_env.core.stream import Stream, checked_seed, derive_many
from spin_env.games import make_game

MAX_SIZE = 1_000_000
ILLEGAL_MODES = ("raise", "forfeit")
_ACTION_LABEL = 2**41  # keeps the streams of `random_actions` apart from the deals


class Result(NamedTuple):
    """What one step did to each game."""

    rewards: Floats  # (n, seats)
    done: NDArray[np.bool_]  # (n,)
    scores: Ints  # (n, seats): the final scores, and 0 where not done
    ending: NDArray[np.str_]  # (n,): how the game ended, and "" where not done


class Batch:
    """`size` games of one kind. A game that ends starts afresh, and none depends on its neighbours."""

    def __init__(
        self,
        game: str | Game = "duel",
        size: int = 1024,
        seed: int | None = None,
        *,
        illegal: str = "raise",
        **options: Any,
    ) -> None:
        self.game = make_game(game, **options)
        self.size = whole_number("size", size, 1, MAX_SIZE)
        self._forfeits = one_of("illegal mode", illegal, ILLEGAL_MODES) == "forfeit"
        self._endings = np.array(["", *self.game.endings])
        self._dealers = [(self.game, 0, self.size)]
        self.reset(checked_seed(seed))

    def __len__(self) -> int:
        return self.size

    def reset(self, seed: int | None = None) -> None:
        """Start every game afresh: from `seed`, or else with the deals that would have come next."""
        slots = np.arange(self.size)
        if seed is not None:
            self._deals = Deals(seed, self.size)
            self._streams = np.zeros(self.size, dtype_of(Stream))
            self._streams["word"] = derive_many(derive_many(checked_seed(seed), _ACTION_LABEL), slots)
        self.stack = Stack.deal(self.game, self._deals.take(slots))

    def observe(self, out: tuple[Floats, Masks, Ints] | None = None) -> tuple[Floats, Masks, Ints]:
        """The observation and mask of the seat to move in each game, and that seat."""
        to_move = self.stack.to_move
        if out is None:
            return self.stack.observe(to_move), self.stack.masks(), to_move
        if not isinstance(out, tuple | list) or len(out) != 3:
            raise SpinError("out must be the three arrays that observe() returns")
        _check_buffer("out[0]", out[0], (self.size, self.game.observation_size), np.float32)
        _check_buffer("out[1]", out[1], (self.size, self.game.action_count), np.int8)
        _check_buffer("out[2]", out[2], (self.size,), np.int64)
        out[2][:] = to_move
        return self.stack.observe(to_move, out[0]), self.stack.masks(out[1]), out[2]

    def step(self, actions: Any) -> Result:
        """Take one action in each game. One illegal action raises, and changes no game."""
        stack = self.stack
        if self._forfeits:
            stack.step_or_forfeit(as_actions(actions), stack.rows)
        else:
            stack.step(as_actions(actions))
        codes = stack.states["ending"].copy()
        scores = np.zeros((self.size, self.game.seats), np.int64)
        result = Result(stack.states["rewards"].copy(), codes != 0, scores, self._endings.take(codes))
        ended = np.flatnonzero(codes)
        if len(ended):
            scores[ended] = self.game.scores(copy_states(stack.states, ended))
            self._restart(ended)
        return result

    def mix_deals(self, variants: list[tuple[Game, float]]) -> None:
        """For trainers: start afresh, with a share of the slots dealt by each variant of `training_mix`."""
        edges = np.round(np.cumsum([0, *(share for _, share in variants)]) * self.size)
        self._dealers = [(game, edges[i], edges[i + 1]) for i, (game, _) in enumerate(variants)]
        self._restart(self.stack.rows)

    def _restart(self, rows: Ints) -> None:
        for dealer, first, stop in self._dealers:
            own = rows if len(self._dealers) == 1 else rows[(first <= rows) & (rows < stop)]
            if len(own):
                self.stack.restart(own, self._deals.take(own), dealer)

    def random_actions(self) -> Ints:
        """One uniformly random legal action for each game."""
        actions = np.empty(self.size, np.int64)
        draw_actions(self.stack.legal, self._streams, actions)
        return actions

    def spectrum(self) -> Ints:
        """The duel's bass, tenor, alto, soprano and volume, (n, 5)."""
        return self.game.spectrum(self.stack.states)

    def position(self, index: int) -> dict[str, Any]:
        """The whole state of one game, as `env.reset(options={"position": ...})` takes it."""
        return self.game.to_position(self.stack.state(whole_number("index", index, 0, self.size - 1)))

    def action_name(self, index: int) -> str:
        return self.game.action_name(index)

    def action_index(self, name: str) -> int:
        return self.game.action_index(name)

    @property
    def observation_slices(self) -> dict[str, slice]:
        return dict(self.game.observation_slices)


def _check_buffer(name: str, array: Any, shape: tuple[int, ...], kind: type) -> None:
    fits = isinstance(array, np.ndarray) and array.shape == shape and array.dtype == kind
    if not (fits and array.flags.carray):
        raise SpinError(f"{name} must be a writable, contiguous {kind.__name__} array of shape {shape}")
