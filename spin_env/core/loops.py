"""A game's kernels as loops over many states: the entry points that Python calls."""

import functools
from collections.abc import Callable
from types import ModuleType
from typing import NamedTuple

from spin_env.core.game import RUNNING
from spin_env.core.kernel import kernel
from spin_env.core.records import Floats, Ints, Masks, Moves, Records
from spin_env.core.stream import below


class Loops(NamedTuple):
    start: Callable[[Records, Records, Ints, Ints], None]
    list_legal: Callable[[Records, Records, Ints, Moves], None]
    step: Callable[[Records, Records, Ints, Ints, Moves], int]
    observe: Callable[[Records, Records, Ints, Floats], None]
    resample: Callable[[Records, Records, Ints, Ints], None]


@functools.cache
def loops_for(game: ModuleType) -> Loops:
    """Bind the loops to a game's kernels. Numba caches a closure over a module, but not over a function.

    Row `i` of `legal` lists the legal actions of game `i`, and its last entry is how many there are.
    """

    @kernel
    def start(states: Records, rules: Records, rows: Ints, seeds: Ints) -> None:
        for i in range(len(rows)):
            game.start(states[rows[i]], rules[0], seeds[i])

    @kernel
    def list_legal(states: Records, rules: Records, rows: Ints, legal: Moves) -> None:
        for row in rows:
            legal[row, -1] = game.legal(states[row], rules[0], legal[row])

    @kernel
    def step(states: Records, rules: Records, rows: Ints, actions: Ints, legal: Moves) -> int:
        """Take all the actions and return how many games ended, or none and return -1 if one is illegal."""
        for i in range(len(rows)):
            if not is_listed(legal[rows[i]], actions[i]):
                return -1
        ended = 0
        for i in range(len(rows)):
            row = rows[i]
            game.step(states[row], rules[0], actions[i])
            legal[row, -1] = game.legal(states[row], rules[0], legal[row])
            ended += states[row].ending != RUNNING
        return ended

    @kernel
    def observe(states: Records, rules: Records, seats: Ints, out: Floats) -> None:
        for i in range(len(states)):
            observation = out[i]
            for j in range(len(observation)):
                observation[j] = 0
            game.observe(states[i], rules[0], seats[i], observation)

    @kernel
    def resample(states: Records, rules: Records, seats: Ints, seeds: Ints) -> None:
        for i in range(len(states)):
            game.resample(states[i], rules[0], seats[i], seeds[i])

    return Loops(start, list_legal, step, observe, resample)


@kernel
def is_listed(legal: Moves, action: int) -> bool:
    found = False
    for i in range(legal[-1]):
        found |= legal[i] == action
    return found


@kernel
def write_masks(legal: Moves, out: Masks) -> None:
    for i in range(len(legal)):
        mask = out[i]
        for action in range(len(mask)):
            mask[action] = 0
        for j in range(legal[i, -1]):
            mask[legal[i, j]] = 1


@kernel
def draw_actions(legal: Moves, streams: Records, out: Ints) -> None:
    """One uniformly random legal action for each game."""
    for i in range(len(legal)):
        out[i] = legal[i, below(streams[i], legal[i, -1])]
