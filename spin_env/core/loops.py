"""A game's kernels as loops over many states: the entry points that Python calls.

Those that begin with `first, stop` are for `Device.launch`. Game `i` is played by `rules[variants[i]]`.
Row `i` of `legal` lists its legal actions, and the row's last entry is how many there are.
"""

import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spin_env.core.deals import take_deal
from spin_env.core.game import RUNNING, forfeit
from spin_env.core.history import Entries, note_move
from spin_env.core.kernel import copy_state, fetch_ahead
from spin_env.core.kernel import unsigned_kernel as kernel
from spin_env.core.records import Floats, Ints, Masks, Moves, Records
from spin_env.core.stream import below

_BUSY_BYTES = 896  # of a state: the rest is room that most games never use


class Loops(NamedTuple):
    deal: Callable[..., None]
    list_legal: Callable[..., None]
    step: Callable[[Records, Records, Ints, Moves, Entries, Ints, Ints], int]
    step_forks: Callable[..., None]
    advance: Callable[..., None]
    score: Callable[..., None]
    observe: Callable[..., None]
    look: Callable[..., None]
    redraw: Callable[..., None]


@functools.cache
def loops_for(game: ModuleType) -> Loops:
    """The loops, bound to a game's kernels."""

    @kernel
    def begin(states: Records, row: int, rules: Any, seed: int, history: Entries, ids: Ints) -> None:
        copy_state(states, row, game.BLANK[0])
        game.start(states[row], rules, seed)
        if history.shape[1]:
            history[row, 0] = 0
        for seat in range(ids.shape[1]):
            ids[row, seat] += 1

    @kernel
    def take(s: Any, rules: Any, action: int, history: Entries, row: int) -> None:
        if history.shape[1]:
            note_move(history, row, s.to_move, action, game.is_secret(s))
        game.step(s, rules, action)

    @kernel
    def deal(
        first: int, stop: int, states: Records, rules: Records, variants: Ints, legal: Moves,
        history: Entries, ids: Ints, rows: Ints, seeds: Ints,
    ) -> None:  # fmt: skip
        for i in range(first, stop):
            row = rows[i]
            begin(states, row, rules[variants[row]], seeds[i], history, ids)
            legal[row, -1] = game.legal(states[row], rules[variants[row]], legal[row])

    @kernel
    def list_legal(
        first: int, stop: int, states: Records, rules: Records, variants: Ints, legal: Moves
    ) -> None:
        for i in range(first, stop):
            legal[i, -1] = game.legal(states[i], rules[variants[i]], legal[i])

    @kernel
    def step(
        states: Records,
        rules: Records,
        variants: Ints,
        legal: Moves,
        history: Entries,
        rows: Ints,
        actions: Ints,
    ) -> int:
        """Take all the actions and return how many games ended, or none and return -1 if one is illegal."""
        for i in range(len(rows)):
            if not is_listed(legal[rows[i]], actions[i]):
                return -1
        ended = 0
        for i in range(len(rows)):
            row = rows[i]
            take(states[row], rules[variants[row]], actions[i], history, row)
            legal[row, -1] = game.legal(states[row], rules[variants[row]], legal[row])
            ended += states[row].ending != RUNNING
        return ended

    @kernel
    def step_forks(
        first: int, stop: int, states: Records, rules: Records, variants: Ints, legal: Moves,
        history: Entries, returns: Floats, rows: Ints, actions: Ints,
    ) -> None:  # fmt: skip
        """Take legal actions in distinct rows, and add what they paid to `returns`."""
        for i in range(first, stop):
            row = rows[i]
            s, own_rules = states[row], rules[variants[row]]
            take(s, own_rules, actions[i], history, row)
            legal[row, -1] = game.legal(s, own_rules, legal[row])
            for seat in range(len(s.rewards)):
                returns[row, seat] += s.rewards[seat]

    @kernel
    def advance(
        first: int, stop: int, states: Records, rules: Records, variants: Ints, legal: Moves,
        history: Entries, ids: Ints, deals: Ints, actions: Ints, forfeited: int,
        rewards: Floats, done: NDArray[np.bool_], scores: Ints, endings: NDArray[np.int8],
    ) -> None:  # fmt: skip
        """Step each game, say what came of it, and deal again where it is over.

        An illegal action ends its game as `forfeited`. That is `RUNNING` if all are known to be legal.
        """
        for i in range(first, stop):
            _fetch_next(states, i)
            s, own_rules = states[i], rules[variants[i]]
            if forfeited == RUNNING or is_listed(legal[i], actions[i]):
                take(s, own_rules, actions[i], history, i)
            else:
                forfeit(states, i, s.to_move, forfeited)
            is_over = s.ending != RUNNING
            done[i], endings[i] = is_over, s.ending
            for seat in range(len(s.rewards)):
                rewards[i, seat] = s.rewards[seat]
                scores[i, seat] = game.end_score(s, own_rules, seat) if is_over else 0
            if is_over:
                begin(states, i, own_rules, take_deal(deals, i), history, ids)
            legal[i, -1] = game.legal(s, own_rules, legal[i])

    @kernel
    def score(first: int, stop: int, states: Records, rules: Records, variants: Ints, out: Ints) -> None:
        for i in range(first, stop):
            for seat in range(out.shape[1]):
                out[i, seat] = game.end_score(states[i], rules[variants[i]], seat)

    @kernel
    def observe(
        first: int,
        stop: int,
        states: Records,
        rules: Records,
        variants: Ints,
        seats: Ints,
        zeroed: int,
        out: Floats,
    ) -> None:
        for i in range(first, stop):
            _fetch_next(states, i)
            if not zeroed:
                _zero(out[i])
            game.observe(states[i], rules[variants[i]], seats[i], out[i])

    @kernel
    def look(
        first: int, stop: int, states: Records, rules: Records, variants: Ints, legal: Moves,
        zeroed: int, observations: Floats, masks: Masks, seats: Ints,
    ) -> None:  # fmt: skip
        """The observation, mask and seat of each game's mover."""
        for i in range(first, stop):
            seats[i] = states[i].to_move
            observe(i, i + 1, states, rules, variants, seats, zeroed, observations)
        write_masks(first, stop, legal, zeroed, masks)

    @kernel
    def redraw(
        first: int, stop: int, states: Records, rules: Records, variants: Ints, seats: Ints, seeds: Ints
    ) -> None:
        for i in range(first, stop):
            game.resample(states[i], rules[variants[i]], seats[i], seeds[i])

    return Loops(deal, list_legal, step, step_forks, advance, score, observe, look, redraw)


@kernel
def _fetch_next(states: Records, row: int) -> None:
    start = (row + 1) * states.itemsize
    fetch_ahead(states, start, start + min(states.itemsize, _BUSY_BYTES))


@kernel
def _zero(row: NDArray[Any]) -> None:
    for place in range(len(row)):
        row[place] = 0


@kernel
def is_listed(legal: Moves, action: int) -> bool:
    found = False
    for i in range(legal[-1]):
        found |= legal[i] == action
    return found


@kernel
def find_illegal(first: int, stop: int, legal: Moves, actions: Ints, found: Ints) -> None:
    """Set `found[0]` if any action is illegal. All threads may write there, since they write the same."""
    for i in range(first, stop):
        if not is_listed(legal[i], actions[i]):
            found[0] = 1


@kernel
def read_movers(first: int, stop: int, states: Records, out: Ints) -> None:
    for i in range(first, stop):
        out[i] = states[i].to_move


@kernel
def write_masks(first: int, stop: int, legal: Moves, zeroed: int, out: Masks) -> None:
    for i in range(first, stop):
        ahead = (i + 8) * legal.strides[0]  # where one list's count meets the next one's actions
        fetch_ahead(legal, ahead - 2, ahead + 126)
        mask, listed = out[i], legal[i]
        if not zeroed:
            _zero(mask)
        for j in range(listed[-1]):
            mask[listed[j]] = 1


@kernel
def draw_rows(first: int, stop: int, legal: Moves, streams: Records, out: Ints) -> None:
    """One uniformly random legal action for each game."""
    for i in range(first, stop):
        out[i] = legal[i, below(streams[i], legal[i, -1])]
