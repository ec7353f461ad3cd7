"""What one of our networks is shown: its inputs, the actions to choose among, and what each would do."""

import functools
from collections.abc import Callable
from types import ModuleType
from typing import NamedTuple

import numpy as np

from spin_env.agents.tactics import Tactics, tactics_for
from spin_env.core.kernel import kernel
from spin_env.core.records import Array, Floats, Ints, Moves, Records
from spin_env.core.stack import Stack

NO_ACTION = -1
LANES = {"duel": 32}  # a GPU's threads for the trial steps of one game: twice as fast as one thread
MOST_TRIALS = 2**21  # at once, since each needs memory for two states


class Choices(NamedTuple):
    """Those of many games, end to end."""

    counts: Ints  # (games,)
    actions: Moves  # (sum of counts,)
    effects: Floats  # (sum of counts, ACTION_FEATURES)


def read_inputs(stack: Stack, seats: Array, inputs: str, out: Array = None) -> Floats:
    """Each game as one of its seats sees it: the tactics' overview, and then the observation."""
    game, device = stack.game, stack.device
    tactics, work = tactics_for(game, inputs), device.empty((len(stack), 1), game.state_dtype)
    shape = len(stack), tactics.OVERVIEW + game.observation_size
    seen: Floats = device.empty(shape, np.float32) if out is None else out
    device.launch(
        input_loop(game.kernels, tactics), len(stack), *stack.tables, seats, work, device.wipe(seen), seen
    )
    return seen


@functools.cache
def input_loop(game: ModuleType, tactics: Tactics) -> Callable[..., None]:
    @kernel
    def read_all(
        first: int, stop: int, states: Records, rules: Records, variants: Ints,
        seats: Ints, work: Records, zeroed: int, out: Floats,
    ) -> None:  # fmt: skip
        for i in range(first, stop):
            for place in range(0 if zeroed else out.shape[1]):
                out[i, place] = 0
            tactics.overview(states[i], rules[variants[i]], seats[i], work[first], out[i])
            game.observe(states[i], rules[variants[i]], seats[i], out[i, tactics.OVERVIEW :])

    return read_all


def list_choices(stack: Stack, inputs: str) -> Choices:
    """All of them, on the CPU. `inputs` is a version of the game's tactics."""
    most, features = int(stack.legal[:, -1].sum()), tactics_for(stack.game, inputs).ACTION_FEATURES
    actions, effects = np.empty(most, np.int16), np.empty((most, features), np.float32)
    counts = fill_choices(stack, inputs, actions, effects, 0)
    total = counts.sum()
    return Choices(counts, actions[:total], effects[:total])


def fill_choices(stack: Stack, inputs: str, actions: Array, effects: Array, width: int) -> Ints:
    """Write each game's choices into `width` places, padded with NO_ACTION, and return their counts.

    With a `width` of 0 they lie end to end. `effects` with no columns spares the trial steps.
    """
    game, device, games = stack.game, stack.device, len(stack)
    list_all, describe_choices = choice_loops(tactics_for(game, inputs))
    starts, counts = device.empty(games, np.int64), device.empty(games, np.int64)
    if not games:
        return counts  # type: ignore[no-any-return]
    lists = device.empty(stack.legal.shape, np.int16)
    launch = device.launch if width else lambda loop, count, *arguments: loop(0, count, *arguments)
    launch(list_all, games, *stack.tables, lists, width, starts, counts, actions)
    if effects.shape[1]:
        lanes = min(LANES.get(game.name, 1), MOST_TRIALS // max(games, 1)) if device.is_gpu else 1
        work = device.empty((games * lanes, 2), game.state_dtype)
        launch(describe_choices, games * lanes, *stack.tables, work, lanes, starts, counts, actions, effects)
    return counts  # type: ignore[no-any-return]


@functools.cache
def choice_loops(tactics: Tactics) -> tuple[Callable[..., None], Callable[..., None]]:
    @kernel
    def list_all(
        first: int, stop: int, states: Records, rules: Records, variants: Ints,
        lists: Moves, width: int, starts: Ints, counts: Ints, actions: Moves,
    ) -> None:  # fmt: skip
        listed, start = lists[first], first * width
        for i in range(first, stop):
            count = tactics.candidates(states[i], rules[variants[i]], listed)
            places = width if width else count
            kept = min(count, places)
            # Where there are too many, each game leaves out others, so that no card is always missed.
            gap, missed = i % (kept + 1), count - kept
            for j in range(places):
                actions[start + j] = listed[j + missed * (j >= gap)] if j < kept else NO_ACTION
            starts[i], counts[i] = start, kept
            start += places

    @kernel
    def describe_choices(
        first: int, stop: int, states: Records, rules: Records, variants: Ints,
        work: Records, lanes: int, starts: Ints, counts: Ints, actions: Moves, effects: Floats,
    ) -> None:  # fmt: skip
        """Each game's choices are shared out among `lanes` rows of the launch."""
        for row in range(first, stop):
            i, lane = row // lanes, row % lanes
            low, high = starts[i] + counts[i] * lane // lanes, starts[i] + counts[i] * (lane + 1) // lanes
            for j in range(low, high):
                for feature in range(effects.shape[1]):
                    effects[j, feature] = 0
            if high > low:
                own, described = actions[low:high], effects[low:high]
                tactics.describe(states[i], rules[variants[i]], own, work[first], described)

    return list_all, describe_choices
