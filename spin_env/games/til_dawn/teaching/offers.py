"""The moves on offer: each in words, with what it would do and the cards that it concerns."""

import dataclasses
from typing import Any

import numpy as np

from spin_env.core.stack import Stack, as_actions
from spin_env.core.view import View
from spin_env.games.til_dawn.display.board import Board, board
from spin_env.games.til_dawn.engine import actions as at
from spin_env.games.til_dawn.engine import state as the
from spin_env.games.til_dawn.engine.event import pending_lane
from spin_env.games.til_dawn.teaching.move_text import label, purpose
from spin_env.games.til_dawn.teaching.outlook import outlook

Offer = dict[str, Any]


def offers(view: View) -> list[Offer]:
    """The legal moves. One that ends the preparing, or the switching, comes first."""
    legal = np.flatnonzero(view.action_mask).tolist()
    legal.sort(key=lambda action: action not in (at.READY, at.DONE))
    return [describe(view, action) for action in legal]


def describe(view: View, action: int) -> Offer:
    """Made from a `View`, which has lost the true hidden cards: no forecast can depend on them."""
    state = view.views.states
    trial, now = Stack(view.views.game, state).copy(), board(state, view.seat)
    trial.step(as_actions([action]))
    return {
        "action": view.action_name(action),
        "picks": [],
        "label": label(now, action),
        "purpose": purpose(action),
        "why": None,
        "subjects": ["prompt", *_subjects(now, action)],
        **dataclasses.asdict(outlook(state[0], action, trial.states[0])),
    }


def _subjects(s: Board, action: int) -> list[str]:
    """The things on the table that offer this action when clicked. The page uses the same keys."""
    if at.CUT <= action < at.SWITCH or action == at.REDRAW:
        return [f"library:{s.to_move}"]
    return [f"slot:{s.to_move}:{slot}" for slot in _slots(s, action)]


def _slots(s: Board, action: int) -> list[int]:
    word, *numbers = at.ACTION_NAMES[action].split()
    if s.phase == the.SAVING:
        lane = pending_lane(s.challenge)
        return [lane + 2, 2 * lane + 1] if action == at.SAVE else [lane + 2]
    if word == "switch":
        return [1, 2] if action == at.SWITCH else [4, 5]
    return [int(number) for number in numbers] if s.phase >= the.SPINNING else []
