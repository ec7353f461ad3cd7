"""Which deal each slot of a batch gets next."""

import copy

import numpy as np

from spin_env.core.devices import CPU, Device
from spin_env.core.kernel import kernel
from spin_env.core.records import Array, Ints
from spin_env.core.stream import checked_seed, derive, derive_many


class Deals:
    """A sequence of deal seeds for each slot, which depends only on the seed and the slot's number.

    The first deal of slot 0 is the seed itself, so one seed starts the same game in every interface.
    """

    def __init__(self, seed: int | None, slots: int, device: Device = CPU) -> None:
        first = checked_seed(seed)
        upcoming = derive_many(first, np.arange(slots))
        upcoming[0] = first
        self._device = device
        self.upcoming: Array = device.put(upcoming)

    def take(self, slots: Array) -> Ints:
        seeds: Ints = self._device.empty(len(slots), np.int64)
        self._device.launch(_take_rows, len(slots), self.upcoming, slots, seeds)
        return seeds

    def reseed(self, slots: Ints, seeds: Ints) -> None:
        """Make `seeds` the next deals of `slots`."""
        self.upcoming[self._device.put(slots)] = self._device.put(np.asarray(seeds, np.int64))

    def copy(self) -> "Deals":
        twin = copy.copy(self)
        twin.upcoming = self.upcoming + 0
        return twin


@kernel
def take_deal(upcoming: Ints, slot: int) -> int:
    seed: int = upcoming[slot]
    upcoming[slot] = derive(seed, 2**40)  # a label that no slot has
    return seed


@kernel
def _take_rows(first: int, stop: int, upcoming: Ints, slots: Ints, out: Ints) -> None:
    for i in range(first, stop):
        out[i] = take_deal(upcoming, slots[i])
