"""Judging every choice by playouts that share their luck, for games in which luck swamps the result."""

import functools
from collections.abc import Callable
from types import ModuleType

from spin_env.agents.tactics import Tactics, tactics_for
from spin_env.core.kernel import copy_state, kernel
from spin_env.core.records import Array, Floats, Ints, Moves, Records
from spin_env.core.stack import Stack
from spin_env.core.stream import derive


def judge_choices(stack: Stack, actions: Array, playouts: int, seeds: Array, gains: Array) -> None:
    """Write how much better each of `Seen.actions` did than its game's mean, on resampled states."""
    game, device = stack.game, stack.device
    work = device.empty((len(stack), 4), game.state_dtype)
    judge = judge_loop(game.kernels, tactics_for(game))
    device.launch(judge, len(stack), *stack.tables, work, actions, playouts, seeds, gains)


@functools.cache
def judge_loop(game: ModuleType, tactics: Tactics) -> Callable[..., None]:
    trial = tactics.trial
    assert trial is not None

    @kernel
    def judge(
        first: int,
        stop: int,
        states: Records,
        rulebook: Records,
        variants: Ints,
        works: Records,
        actions: Moves,
        playouts: int,
        seeds: Ints,
        gains: Floats,
    ) -> None:
        work, width = works[first], actions.shape[1]
        for i in range(first, stop):
            rules, count, total = rulebook[variants[i]], 0, 0.0
            for j in range(width):
                gains[i, j] = 0
                count += actions[i, j] >= 0
            for playout in range(playouts if count > 1 else 0):
                copy_state(work, 0, states[i])
                game.resample(work[0], rules, states[i].to_move, derive(seeds[i], playout))
                for j in range(width):
                    if actions[i, j] >= 0:
                        copy_state(work, 1, work[0])
                        worth = trial(work[1], rules, actions[i, j] + 0, work[2:]) / playouts
                        gains[i, j] += worth
                        total += worth
            for j in range(width):
                gains[i, j] -= total / count if actions[i, j] >= 0 else 0

    return judge
