"""Judging every choice by playouts that share their luck, for games in which luck swamps the result."""

import functools
from collections.abc import Callable
from types import ModuleType

import numpy as np

from spin_env.agents.networks.encoding import Choices
from spin_env.agents.tactics import tactics_for
from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.core.kernel import kernel
from spin_env.core.records import Floats, Ints, Moves, Records
from spin_env.core.stream import derive


def check_offered(game: Game) -> None:
    if not hasattr(tactics_for(game), "trial"):
        raise SpinError(f"{game.name} cannot be trained with playouts; leave that setting out")


def judge_choices(
    game: Game, states: Records, rows: Ints, choices: Choices, playouts: int, seeds: Ints
) -> Floats:
    """How much better each choice did than the mean of its decision's choices, on resampled states."""
    gains = np.zeros(len(choices.actions), np.float32)
    judge = _judge_for(game.kernels, tactics_for(game))
    room = np.zeros(4, game.state_dtype)
    judge(states, game.rules, rows, choices.counts, choices.actions, playouts, seeds, room, gains)
    means = np.add.reduceat(gains, np.cumsum(choices.counts) - choices.counts) / choices.counts
    return gains - np.repeat(means, choices.counts).astype(np.float32)


@functools.cache
def _judge_for(game: ModuleType, tactics: ModuleType) -> Callable[..., None]:
    @kernel
    def judge(
        states: Records,
        rulebook: Records,
        rows: Ints,
        counts: Ints,
        actions: Moves,
        playouts: int,
        seeds: Ints,
        room: Records,
        gains: Floats,
    ) -> None:
        rules, dealt, played, work = rulebook[0], room[0], room[1], room[2:]
        start = 0
        for i in range(len(rows)):
            for playout in range(playouts if counts[i] > 1 else 0):
                room[0] = states[rows[i]]
                game.resample(dealt, rules, dealt.to_move, derive(seeds[i], playout))
                for choice in range(start, start + counts[i]):
                    room[1] = dealt
                    gains[choice] += tactics.trial(played, rules, actions[choice] + 0, work) / playouts
            start += counts[i]

    return judge
