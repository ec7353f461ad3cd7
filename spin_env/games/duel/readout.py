"""Spectra and scores of many games, for Python."""

import numpy as np

from spin_env.core.kernel import kernel
from spin_env.core.records import Ints, Records
from spin_env.games.duel.engine.mixer import culprit
from spin_env.games.duel.engine.night import end_score
from spin_env.games.duel.engine.scoring import score

VP, COINS, FINAL, IS_CULPRIT = range(4)


@kernel
def write_spectra(first: int, stop: int, states: Records, out: Ints) -> None:
    """Bass, tenor, alto, soprano and volume as summed."""
    for row in range(first, stop):
        for band in range(4):
            out[row, band] = states[row].mix.bands[band]
        out[row, 4] = states[row].mix.volume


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
            out[row, seat, FINAL] = end_score(s, rules[0], seat)
            out[row, seat, IS_CULPRIT] = culprit(s, rules[0]) == seat
