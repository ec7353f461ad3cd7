"""Which deal each slot of a batch gets next."""

import copy

import numpy as np

from spin_env.core.kernel import kernel
from spin_env.core.records import Ints
from spin_env.core.stream import checked_seed, derive, derive_many


class Deals:
    """A sequence of deal seeds for each slot, which depends only on the seed and the slot's number.

    The first deal of slot 0 is the seed itself, so one seed starts the same game in every interface.
    """

    def __init__(self, seed: int | None, slots: int) -> None:
        first = checked_seed(seed)
        self._next = derive_many(first, np.arange(slots))
        self._next[0] = first

    def take(self, slots: Ints) -> Ints:
        seeds = np.empty(len(slots), np.int64)
        _take(self._next, slots, seeds)
        return seeds

    def copy(self) -> "Deals":
        twin = copy.copy(self)
        twin._next = self._next.copy()
        return twin


@kernel
def _take(upcoming: Ints, slots: Ints, out: Ints) -> None:
    for i in range(len(slots)):
        out[i] = upcoming[slots[i]]
        upcoming[slots[i]] = derive(out[i], 2**40)  # a label that no slot has
