"""Seeded random games, for the tests of replays and pictures."""

import functools
import json

import numpy as np

from spin_env.core.stack import Stack
from spin_env.games import make_game
from spin_env.replays.replay import Replay


def random_game(game, seed, limit=None):
    """The actions of a game, and its states from the deal on."""
    chooser, stack = np.random.default_rng(seed), Stack.deal(game, [seed])
    actions, states = [], [stack.state(0)]
    while stack.running[0] and len(actions) != limit:
        actions.append(int(chooser.choice(stack.legal_actions(0))))
        stack.step(np.array(actions[-1:]))
        states.append(stack.state(0))
    return actions, states


def record(game, seed=3, limit=None, **extras):
    players = [f"dj-{seat}" for seat in range(game.seats)]
    return Replay.record(game, seed, random_game(game, seed, limit)[0], players, **extras)


def duel_fields():
    """A whole duel's replay as a dict of its own, to damage."""
    return json.loads(_duel_text())


@functools.cache
def _duel_text():
    return record(make_game("duel")).to_json()
