"""The thirteen scenes, and who plays which role."""

import numpy as np

from spin_env.core.kernel import kernel
from spin_env.games.til_dawn.engine.state import (
    BLADE,
    BONUS,
    CONTINUING,
    DIVIDING,
    FAVORING,
    JEWEL,
    MATCHING,
    MIRROR,
    NONE,
    SPINNING,
    THEMING,
    State,
)

KING = 12  # the last scene. Before it, each even scene is the prelude to the next.
ROUNDS = 4
FLIPS = 3

_BILLS = ((BLADE,), (MIRROR,), (JEWEL,), (BLADE, MIRROR), (MIRROR, JEWEL), (JEWEL, BLADE))
_SCENES = (*(bill for bill in _BILLS for _ in range(2)), (BLADE, MIRROR, JEWEL))
LINEUP = np.array([(*bill, NONE, NONE)[:3] for bill in _SCENES], dtype=np.int64)  # [scene, turn]
DJ_COUNT = np.array([len(bill) for bill in _SCENES], dtype=np.int64)  # [scene]
PAY = np.array([scene % 2 for scene in range(KING)] + [2], dtype=np.int64)  # [scene]: hope for a kept card
_LATER = np.array(  # [scene, seat]: what `challenges_left` counts in the scenes after this one
    [
        [
            ROUNDS * sum(PAY[later] for later in range(scene + 1, 13) if seat in _SCENES[later])
            for seat in range(3)
        ]
        for scene in range(13)
    ],
    dtype=np.int64,
)


@kernel
def left_of(seat: int) -> int:
    return (seat + 1) % 3


@kernel
def right_of(seat: int) -> int:
    return (seat + 2) % 3


@kernel
def mover(s: State) -> int:
    """Whose choice is pending."""
    dj = int(s.order[s.turn])
    if s.phase == THEMING or s.phase == MATCHING or s.phase == CONTINUING:
        return left_of(dj)
    if s.phase == FAVORING:
        return right_of(dj)
    if s.phase == DIVIDING:
        return 3 - s.order[0] - s.order[1]
    return dj


@kernel
def knows_theme(s: State, seat: int) -> bool:
    """Only the World does, between picking it and the DJ's flip."""
    return not THEMING < s.phase < BONUS or seat == left_of(s.order[s.turn])


@kernel
def challenges_left(s: State, seat: int) -> int:
    """The challenges that a DJ has not finished. Those of the king's event count double, as they pay."""
    left = int(_LATER[s.scene, seat])
    if s.phase >= SPINNING:
        for turn in range(3):
            if s.order[turn] == seat:
                left += PAY[s.scene] * (ROUNDS - s.rounds - int(turn < s.turn))
    return left
