"""What a move settled, read from the tables before and after it."""

import copy

import numpy as np
from numpy.typing import NDArray

from spin_env.core.records import Records
from spin_env.games.til_dawn.display.board import Board
from spin_env.games.til_dawn.engine import state as the
from spin_env.games.til_dawn.engine.cards import NO_CARD
from spin_env.games.til_dawn.engine.schedule import ROUNDS
from spin_env.games.til_dawn.engine.state import State


def ends_stage(before: State, after: State) -> bool:
    """Whether the table was cleared for another part, meeting or event."""
    return _stage(before) != _stage(after)


def ends_challenge(before: Records, after: Records) -> NDArray[np.bool_]:
    """For many moves at once, since a night's accounts need all of them."""
    moved_on = np.any([before[name] != after[name] for name in ("scene", "rounds", "turn")], axis=0)
    return np.logical_and(before["phase"] >= the.SPINNING, moved_on)


def ends_flip(before: State, after: State) -> bool:
    flipping = range(the.MATCHING, the.FAVORING + 1)
    return int(before.phase) in flipping and int(after.phase) not in flipping


def as_left(before: Board, after: Board) -> Board:
    """The table that a move which `ends_stage` would have left, had the rules not cleared it at once.

    An event's mixer holds the cards as they met the inertia.
    """
    s = copy.deepcopy(before)
    s.hope, s.flip, s.challenge = after.hope, after.flip, after.challenge
    if before.phase >= the.SPINNING:
        s.chips = [0] * len(s.chips)
        s.phase, s.rounds = the.SPINNING, ROUNDS
        slots = s.booths[before.to_move].slots
        for lane, card in enumerate(after.challenge.played):
            record = 2 * lane
            if lane != 1 and card == slots[record] != NO_CARD:  # switched in by this very move
                slots[record] = slots[lane + 1]
            slots[lane + 1] = card
    elif before.phase == the.DIVIDING:
        s.chips = after.chips
    else:
        dj = before.order[before.turn]
        s.chips[dj], s.world_chips = after.chips[dj], 0
        s.phase, s.rounds = the.CONTINUING, before.rounds + ends_flip(before, after)
    return s


def _stage(s: State) -> tuple[int, int]:
    return int(s.scene), int(s.turn) if s.phase < the.MEETING else the.NONE
