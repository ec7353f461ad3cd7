"""Games in progress, side by side: the one checked way from Python into a game's kernels."""

import operator
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from spin_env.core.errors import IllegalAction, SpinError
from spin_env.core.game import RUNNING, Game
from spin_env.core.loops import loops_for, write_masks
from spin_env.core.records import Floats, Ints, Masks, Moves, Records


class Stack:
    """Many states of one game, with their legal actions. An ended game stays as it is until restarted."""

    def __init__(self, game: Game, states: Records) -> None:
        self.game = game
        self.states = states
        self.rows: Ints = np.arange(len(states), dtype=np.int64)
        self.legal: Moves = np.zeros((len(states), game.action_count + 1), np.int16)
        loops_for(game.kernels).list_legal(states, game.rules, self.rows, self.legal)

    @classmethod
    def deal(cls, game: Game, seeds: Ints | list[int]) -> Self:
        """A new game for each seed."""
        seeds = np.array(seeds, dtype=np.int64)
        states = np.zeros(len(seeds), game.state_dtype)
        loops_for(game.kernels).start(states, game.rules, np.arange(len(seeds), dtype=np.int64), seeds)
        return cls(game, states)

    @classmethod
    def resume(cls, game: Game, position: Mapping[str, Any], seed: int = 0) -> Self:
        """One game, from a position."""
        stack = cls(game, game.from_position(position, seed))
        if stack.running[0] and not stack.legal_actions(0):
            raise SpinError("position: the pending choice has nothing to choose from")
        return stack

    @classmethod
    def begin(cls, game: Game, seed: int, options: Mapping[str, Any] | None) -> Self:
        """One game for an environment's `reset`: from `options["position"]` if given, or else a new deal."""
        if options is not None and not isinstance(options, Mapping):
            raise SpinError(f"options must be a dict, not {type(options).__name__}")
        if options and "position" in options:
            return cls.resume(game, options["position"], seed)
        return cls.deal(game, [seed])

    def __len__(self) -> int:
        return len(self.states)

    @property
    def to_move(self) -> Ints:
        return self.states["to_move"].astype(np.int64)

    @property
    def running(self) -> NDArray[np.bool_]:
        return np.equal(self.states["ending"], RUNNING)  # type: ignore[no-any-return]

    def state(self, row: int) -> Records:
        """A copy of one state, as the methods of `Game` take it."""
        return copy_states(self.states, np.array([row]))

    def ending(self, row: int) -> str | None:
        code = int(self.states["ending"][row])
        return None if code == RUNNING else self.game.endings[code - 1]

    def legal_actions(self, row: int) -> list[int]:
        return sorted(self.legal[row, : self.legal[row, -1]].tolist())

    def restart(self, rows: Ints, seeds: Ints, dealer: Game | None = None) -> None:
        """Deal new games in `rows`, as this game does or as a variant from its `training_mix` does."""
        loops = loops_for(self.game.kernels)
        as_bytes(self.states)[rows] = 0
        loops.start(self.states, (dealer or self.game).rules, rows, seeds)
        loops.list_legal(self.states, self.game.rules, rows, self.legal)

    def step(self, actions: Ints, rows: Ints | None = None) -> int:
        """Take one action in each of `rows` (distinct; all by default), and return how many games ended.

        One illegal action raises, and changes no game.
        """
        rows = self.rows if rows is None else rows
        _check_count(actions, rows)
        ended = loops_for(self.game.kernels).step(self.states, self.game.rules, rows, actions, self.legal)
        if ended < 0:
            first = int(np.argmin(self.is_legal(actions, rows)))
            where = f"game {rows[first]}: " if len(self) > 1 else ""
            raise IllegalAction(where + self.refusal(int(rows[first]), int(actions[first])))
        return ended

    def step_or_forfeit(self, actions: Ints, rows: Ints) -> None:
        """Like `step`, but an illegal action loses its game."""
        _check_count(actions, rows)
        allowed = self.is_legal(actions, rows)
        self.step(actions[allowed], rows[allowed])
        for row in rows[~allowed]:
            self.forfeit(row)

    def is_legal(self, actions: Ints, rows: Ints) -> NDArray[np.bool_]:
        legal = self.legal[rows]
        listed = np.arange(legal.shape[1]) < legal[:, -1:]
        return np.asarray(((legal == actions[:, None]) & listed).any(axis=1))

    def refusal(self, row: int, action: int) -> str:
        """Why an illegal action is refused."""
        if not 0 <= action < self.game.action_count:
            return f"there is no action {action}; actions run from 0 to {self.game.action_count - 1}"
        reason = self.game.why_illegal(self.state(row), action) if self.running[row] else "the game is over"
        return f"{self.game.action_names[action]!r} (action {action}) is not legal: {reason}"

    def forfeit(self, row: int) -> None:
        """End one game as lost by the seat to move."""
        self.game.forfeit(self.states, row, int(self.states["to_move"][row]))
        self.legal[row, -1] = 0

    def observe(self, seats: Ints, out: Floats | None = None) -> Floats:
        """Each game as one of its seats sees it."""
        if out is None:
            out = np.empty((len(self.states), self.game.observation_size), np.float32)
        loops_for(self.game.kernels).observe(self.states, self.game.rules, seats, out)
        return out

    def masks(self, out: Masks | None = None) -> Masks:
        if out is None:
            out = np.empty((len(self.states), self.game.action_count), np.int8)
        write_masks(self.legal, out)
        return out


def _check_count(actions: Ints, rows: Ints) -> None:
    if actions.shape != rows.shape:
        raise IllegalAction(f"expected {len(rows)} actions, one a game, not shape {actions.shape}")


def as_action(action: Any) -> int:
    """A caller's one action, as a number that fits in an int64."""
    try:
        if not isinstance(action, bool):
            return max(-(2**62), min(operator.index(action), 2**62))
    except TypeError:
        pass
    raise IllegalAction(f"an action must be a whole number (see action_index), not {action!r:.80}")


def as_bytes(states: Records) -> NDArray[np.uint8]:
    """The states as rows of bytes, which numpy copies far faster than nested records."""
    return np.ndarray((len(states), states.itemsize), np.uint8, states)


def copy_states(states: Records, rows: Ints | None = None) -> Records:
    chosen = as_bytes(states).copy() if rows is None else as_bytes(states)[rows]
    return np.ndarray(len(chosen), states.dtype, chosen)


def as_actions(actions: Any) -> Ints:
    """A caller's actions as kernels take them."""
    try:
        array = np.asarray(actions)
    except ValueError:
        array = np.asarray(None)
    if array.dtype.kind not in "iu":
        raise IllegalAction(f"actions must be whole numbers (see action_index), not {actions!r:.80}")
    return np.array(array, dtype=np.int64, order="C")
