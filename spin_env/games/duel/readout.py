"""Spectra and scores of many games, for Python."""

import numpy as np

from spin_env.core.kernel import kernel
from spin_env.core.records import Ints, Records
from spin_env.games.duel.engine.mixer import culprit
from spin_env.games.duel.engine.night import final_score
from spin_env.games.duel.engine.scoring import score

VP, COINS, FINAL, IS_CULPRIT = range(4)


def spectra(states: Records) -> Ints:
    """Bass, tenor, alto, soprano and volume as summed, (n, 5)."""
    return np.column_stack([states["mix"]["bands"], states["mix"]["volume"]]).astype(np.int64)


def standings(states: Records, rules: Records) -> Ints:
    """(n, 2, 4): for each seat its `VP`, `COINS`, `FINAL` score and whether it `IS_CULPRIT`."""
    out = np.empty((len(states), 2, 4), np.int64)
    _write_standings(states, rules, out)
    return out


@kernel
def _write_standings(states: Records, rules: Records, out: Ints) -> None:
    for row in range(len(states)):
        s = states[row]
        for seat in range(2):
            out[row, seat, VP], out[row, seat, COINS] = score(s, rules[0], seat)
            out[row, seat, FINAL] = final_score(s, rules[0], seat, s.ending)
            out[row, seat, IS_CULPRIT] = culprit(s, rules[0]) == seat
