"""Positions that `champion-v1` gets wrong: two sure wins, and one where only a move that it prunes holds."""

import json
from pathlib import Path

import numpy as np

from spin_env.core.stack import Stack
from spin_env.games import make_game

GAME = make_game("duel")
_CASES = json.loads(Path(__file__).with_suffix(".json").read_text(encoding="utf-8"))
SURE_WINS, ONLY_DEFENCE = _CASES["sure_wins"], _CASES["only_defence"]
RICH_TURN = _CASES["rich_turn"]  # a win in four moves, with 15 parallel seconds


def after(seed, names):
    stack = Stack.deal(GAME, [seed])
    for name in names:
        stack.step(np.array([GAME.action_index(name)]))
    return stack


def only_defence(game=GAME, **changes):
    return Stack.resume(game, ONLY_DEFENCE | changes)
