"""Games in progress, side by side: the one checked way from Python into a game's kernels."""

import operator
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from spin_env.core.devices import CPU, Device
from spin_env.core.errors import IllegalAction, SpinError
from spin_env.core.game import RUNNING, Game
from spin_env.core.history import History
from spin_env.core.ids import new_ids
from spin_env.core.loops import loops_for, read_movers, write_masks
from spin_env.core.records import Array, Floats, Ints, Masks, Moves, Records, as_bytes, copy_states


class Stack:
    """Many states of one game, with their legal actions. An ended game stays as it is until restarted.

    Its arrays are those of its device. On a GPU only a `Batch` steps it.
    """

    def __init__(
        self,
        game: Game,
        states: Array,
        *,
        history: bool = False,
        device: Device = CPU,
        rules: Array | None = None,
        variants: tuple[Sequence[Game], Array] | None = None,
    ) -> None:
        """`rules` spares sending `game.rules` to a device that has them already.

        With `variants`, which are games and each row's index into them, `rules` are those games' records.
        """
        self.game = game
        self.device = device
        self.loops = loops_for(game.kernels)
        self.states: Records = states
        self.rows: Ints = device.row_numbers(len(states))
        # Row `i` is a game of `games[variants[i]]`, whose record is `rules[variants[i]]`.
        self.games = [game] if variants is None else list(variants[0])
        self.rules: Records = device.put(game.rules) if rules is None else rules
        self.variants: Ints = device.zeros(len(states), np.int64) if variants is None else variants[1]
        self.history = History.empty(len(states), history, device)
        self.legal: Moves = device.zeros((len(states), game.action_count + 1), np.int16)
        device.launch(self.loops.list_legal, len(states), *self.tables, self.legal)

    @classmethod
    def deal(
        cls, game: Game, seeds: Ints | list[int], *, history: bool = False, device: Device = CPU
    ) -> Self:
        """A new game for each seed."""
        stack = cls(game, device.zeros(len(seeds), game.state_dtype), history=history, device=device)
        stack.restart(stack.rows, device.put(np.array(seeds, np.int64)))
        return stack

    @classmethod
    def resume(cls, game: Game, position: Mapping[str, Any], seed: int = 0, *, history: bool = False) -> Self:
        """One game, from a position."""
        stack = cls(game, game.from_position(position, seed), history=history)
        if stack.running[0] and not stack.legal_actions(0):
            raise SpinError("position: the pending choice has nothing to choose from")
        return stack

    def __len__(self) -> int:
        return len(self.states)

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name != "loops"}
        if self.rules is self.game.rules:
            del state["rules"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"loops": loops_for(state["game"].kernels), "rules": state["game"].rules} | state)

    @property
    def tables(self) -> tuple[Records, Records, Ints]:
        """The arguments that most loops begin with."""
        return self.states, self.rules, self.variants

    @property
    def to_move(self) -> Ints:
        seats: Ints = self.device.empty(len(self), np.int64)
        self.device.launch(read_movers, len(self), self.states, seats)
        return seats

    @property
    def running(self) -> NDArray[np.bool_]:
        return np.equal(self.device.get(self.states)["ending"], RUNNING)  # type: ignore[no-any-return]

    @cached_property
    def live_ids(self) -> Ints:
        """The id of each game and seat, (n, seats), in numpy. A GPU's are as of the last `Views.on_cpu`."""
        return new_ids(len(self), self.game.seats)

    @cached_property
    def device_ids(self) -> Array:
        """The ids that kernels renew, which on the CPU are `live_ids` itself."""
        return self.device.put(self.live_ids)

    @cached_property
    def host_variants(self) -> Ints:
        """`variants` in numpy, which on the CPU is that very array."""
        return self.device.get(self.variants)

    def game_at(self, row: int) -> Game:
        return self.games[int(self.host_variants[row])]

    def state(self, row: int) -> Records:
        """A copy of one state, as the methods of `Game` take it."""
        return self.device.get(self.device.take(self.states, np.array([row])))

    def ending(self, row: int) -> str | None:
        code = int((self.state(row)[0] if self.device.is_gpu else self.states[row])["ending"])
        return None if code == RUNNING else self.game.endings[code - 1]

    def legal_actions(self, row: int) -> list[int]:
        return sorted(self.legal[row, : self.legal[row, -1]].tolist())

    def games_in(self, rows: Ints | slice) -> tuple[list[Game], Ints]:
        """The games by which `rows` are played, and each row's index into them."""
        chosen = rows if isinstance(rows, slice) else self.device.get(rows)
        return games_met(self.games, self.host_variants[chosen])

    def mix(self, games: Sequence[Game], variants: Ints) -> None:
        """Play row `i` by `games[variants[i]]`.

        They differ from this stack's game in their cards and deals alone. Restart the rows that change.
        """
        for game in games:
            self._check_shape(game)
        self.games, self.rules = list(games), self.device.put(rules_of(games))
        self._set_variants(slice(None), variants)

    def play_by(self, game: Game, rows: Ints) -> None:
        """Play some rows, given in numpy, by a game like those of `mix`. Restart them.

        It takes the place of a game that no other row has, so games that are over are let go.
        """
        if game not in self.games:
            users = np.bincount(np.delete(self.host_variants, rows), minlength=len(self.games))
            if users.all() or self.rules is self.game.rules:
                self.mix(self.games * 2, self.host_variants.copy())
                self.replace_game(len(users), game)
            else:
                self.replace_game(int(users.argmin()), game)
        self._set_variants(rows, np.full(len(rows), self.games.index(game), np.int64))

    def _set_variants(self, rows: Ints | slice, variants: Ints) -> None:
        self.host_variants[rows] = variants
        if self.device.is_gpu:
            self.device.assign(self.variants, rows, variants)

    def replace_game(self, variant: int, game: Game) -> None:
        """Change one of the games that `mix` was given, in place. Restart its rows."""
        self._check_shape(game)
        if self.rules is self.game.rules:
            raise SpinError("only a mixed batch has variants to replace")
        self.games[variant] = game
        self.device.assign(self.rules, slice(variant, variant + 1), game.rules)

    def _check_shape(self, game: Game) -> None:
        if not isinstance(game, Game):
            raise SpinError(f"a variant must be a game, such as spin_env.env(...).game, not {game!r:.80}")
        shape = game.id, game.action_count, game.observation_slices
        if shape != (self.game.id, self.game.action_count, self.game.observation_slices):
            raise SpinError("games in one batch must have the same actions and the same observation")

    def restart(self, rows: Ints, seeds: Ints) -> None:
        """Deal new games in `rows`."""
        kept = self.legal, self.history.entries, self.device_ids
        self.device.launch(self.loops.deal, len(rows), *self.tables, *kept, rows, seeds)

    def replace(self, rows: Ints, other: "Stack") -> None:
        """Start new games in `rows`, from the states of a stack on the CPU."""
        rows = self.device.put(rows)
        self.device.assign(self.states, rows, other.states)
        self.device.assign(self.legal, rows, other.legal)
        self.device_ids[rows] += 1
        self.history.entries[rows, :1] = 0

    def copy(self) -> Self:
        """The same games on the CPU, to be stepped apart from these."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin.states, twin.legal = copy_states(self.states), self.legal.copy()
        twin.history = History(self.history.entries.copy())
        twin.live_ids = twin.device_ids = self.live_ids.copy()
        return twin

    def resampled(self, seat: int, seed: int) -> Self:
        """A `copy` with all that `seat` cannot know redrawn, and with the histories as it saw them."""
        twin, seats = self.copy(), np.full(len(self), seat, np.int64)
        self.loops.redraw(0, len(twin), *twin.tables, seats, np.full(len(self), seed, np.int64))
        twin.legal[:] = 0
        self.loops.list_legal(0, len(twin), *twin.tables, twin.legal)
        twin.history = History(self.history.known_to(self.rows, seats))
        return twin

    def step(self, actions: Ints, rows: Ints | None = None) -> int:
        """Take one action in each of `rows` (distinct; all by default), and return how many games ended.

        One illegal action raises, and changes no game.
        """
        rows = self.rows if rows is None else rows
        check_count(actions, rows)
        self.history.make_room()
        entries = self.history.entries
        ended = self.loops.step(self.states, self.rules, self.variants, self.legal, entries, rows, actions)
        if ended < 0:
            raise self.first_illegal(actions, rows)
        return ended

    def first_illegal(self, actions: Ints, rows: Ints) -> IllegalAction:
        first = int(np.argmin(self.is_legal(actions, rows)))
        where = f"game {rows[first]}: " if len(self) > 1 else ""
        return IllegalAction(where + self.refusal(int(rows[first]), int(actions[first])))

    def step_or_forfeit(self, actions: Ints, rows: Ints) -> None:
        """Like `step`, but an illegal action loses its game."""
        check_count(actions, rows)
        allowed = self.is_legal(actions, rows)
        self.step(actions[allowed], rows[allowed])
        for row in rows[~allowed]:
            self.forfeit(row)

    def is_legal(self, actions: Ints, rows: Ints) -> NDArray[np.bool_]:
        legal = self.device.get(self.legal)[rows]
        listed = np.arange(legal.shape[1]) < legal[:, -1:]
        return np.asarray(((legal == actions[:, None]) & listed).any(axis=1))

    def refusal(self, row: int, action: int) -> str:
        """Why an illegal action is refused."""
        if not 0 <= action < self.game.action_count:
            return f"there is no action {action}; actions run from 0 to {self.game.action_count - 1}"
        reason = (
            "the game is over" if self.ending(row) else self.game_at(row).why_illegal(self.state(row), action)
        )
        return f"{self.game_at(row).action_names[action]!r} (action {action}) is not legal: {reason}"

    def forfeit(self, row: int) -> None:
        """End one game as lost by the seat to move."""
        self.game.forfeit(self.states, row, int(self.states["to_move"][row]))
        self.legal[row, -1] = 0

    def observe(self, seats: Ints, out: Array = None) -> Floats:
        """Each game as one of its seats sees it."""
        shape = len(self), self.game.observation_size
        seen: Floats = self.device.empty(shape, np.float32) if out is None else out
        self.device.launch(self.loops.observe, len(self), *self.tables, seats, self.device.wipe(seen), seen)
        return seen

    def masks(self) -> Masks:
        out: Masks = self.device.empty((len(self), self.game.action_count), np.int8)
        self.device.launch(write_masks, len(self), self.legal, self.device.wipe(out), out)
        return out


def games_met(games: Sequence[Game], variants: Ints) -> tuple[list[Game], Ints]:
    """Only those games that `variants` name, or the first if they name none, and the indexes into them."""
    met, indexes = np.unique(variants, return_inverse=True)
    return [games[variant] for variant in met.tolist() or [0]], indexes.astype(np.int64)


def rules_of(games: Sequence[Game]) -> Records:
    return np.concatenate([as_bytes(game.rules) for game in games]).view(games[0].rules.dtype)[:, 0]


def check_count(actions: Ints, rows: Ints) -> None:
    if actions.shape != rows.shape:
        raise IllegalAction(f"expected {len(rows)} actions, one a game, not shape {tuple(actions.shape)}")


def as_action(action: Any) -> int:
    """A caller's one action, as a number that fits in an int64."""
    try:
        if not isinstance(action, bool):
            return max(-(2**62), min(operator.index(action), 2**62))
    except TypeError:
        pass
    raise IllegalAction(f"an action must be a whole number (see action_index), not {action!r:.80}")


def as_actions(actions: Any, device: Device = CPU) -> Ints:
    """A caller's actions as kernels take them."""
    array: Ints | None = device.integers(actions)
    if array is None:
        raise IllegalAction(f"actions must be whole numbers (see action_index), not {actions!r:.80}")
    return array
