"""How hope was earned, event by event."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from spin_env.core.records import Records
from spin_env.games.til_dawn.display.moments import ends_challenge
from spin_env.games.til_dawn.engine import state as the
from spin_env.games.til_dawn.engine.event import CHIPS_PER_HOPE
from spin_env.games.til_dawn.engine.schedule import DJ_COUNT, PAY, ROUNDS, challenges_left
from spin_env.games.til_dawn.engine.state import State


@dataclass
class Earning:
    """One DJ's event, so far."""

    scene: int
    seat: int
    from_cards: int = 0
    from_chips: int = 0
    outcomes: list[int] = field(default_factory=list)  # of each slot, in the challenges that are over

    @property
    def hope(self) -> int:
        return self.from_cards + self.from_chips


def ledger(states: Sequence[Records]) -> list[Earning]:
    """From the states of a night in order. It reads nothing that is hidden."""
    night = np.frombuffer(b"".join(state.tobytes() for state in states), states[0].dtype)
    ended = ends_challenge(night[:-1], night[1:])
    before, after = night[:-1][ended], night[1:][ended]
    earnings: dict[tuple[int, int], Earning] = {}
    for row, (scene, seat) in enumerate(
        zip(before["scene"].tolist(), before["to_move"].tolist(), strict=True)
    ):
        earning = earnings.setdefault((scene, seat), Earning(scene, seat))
        earning.outcomes += after["challenge"]["outcomes"][row].tolist()
        earning.from_cards = earning.outcomes.count(the.KEPT) * int(PAY[scene])
        if after["scene"][row] != scene or after["rounds"][row] == ROUNDS:  # the event's last challenge
            for one in (one for one in earnings.values() if one.scene == scene):
                one.from_chips = int(before["chips"][row, one.seat]) // CHIPS_PER_HOPE
    return list(earnings.values())


def par(s: State, threshold: int) -> int:
    """The hope by now of a night that ends just at the threshold, and earns it evenly."""
    whole = sum(_worth(scene) for scene in range(len(PAY)))
    left = sum(challenges_left(s, seat) for seat in range(len(the.DJ_NAMES)))
    return round(threshold * (whole - left) / whole)


def _worth(scene: int) -> int:
    return int(ROUNDS * DJ_COUNT[scene] * PAY[scene])
