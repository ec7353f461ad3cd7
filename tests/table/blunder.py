"""A sound game with one blunder planted in it, which is found by the rules and not by any estimate."""

import functools

import numpy as np

from spin_env import agents
from spin_env.core.stack import Stack
from spin_env.core.view import Views
from spin_env.games import make_game
from spin_env.replays.replay import Replay

GAME = make_game("duel")


def game_with_a_blunder(skip=0):
    """The replay, and the number of the move. `skip` passes over that many such games."""
    found = filter(None, map(_plant, range(500)))
    return [next(found) for _ in range(skip + 1)][-1]


@functools.cache
def _plant(seed):
    """The judge plays both seats. Once, about to close the night as the winner, it spoils the mix.

    Only a game that it then goes on to lose will do.
    """
    player, stack, actions, planted = (
        agents.load("champion", GAME, seed),
        Stack.deal(GAME, [seed]),
        [],
        None,
    )
    while stack.running[0]:
        seat, action = int(stack.to_move[0]), player.act(Views.of(stack)[0])
        if (
            not planted
            and _after(stack, action)["ending"] == 1
            and _after(stack, action)["rewards"][seat] == 1
        ):
            for other in stack.legal_actions(0):
                then = _after(stack, other)
                if then["to_move"] != seat and then["spoiled"] and not then["countdown"]:
                    action, planted = other, (len(actions) + 1, seat)
        actions.append(action)
        stack.step(np.array([action]))
    if planted and stack.states["rewards"][0, planted[1]] == -1:
        return Replay.record(GAME, seed, actions, ["first", "second"]), planted[0]
    return None


def _after(stack, action):
    trial = stack.copy()
    trial.step(np.array([action]))
    return trial.states[0]
