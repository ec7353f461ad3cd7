"""The actions of each game so far, and which of them each seat saw."""

import numpy as np
from numpy.typing import NDArray

from spin_env.core.devices import CPU, Device
from spin_env.core.errors import SpinError
from spin_env.core.kernel import kernel
from spin_env.core.records import Array, Ints

UNSEEN = -1  # in place of an action that a seat could not see
Entries = NDArray[np.int32]

_FIRST_WIDTH = 255
# An entry is `action << _ACTION | seat << _SEAT | is_secret`.
_SEAT, _ACTION = 1, 8


class History:
    """Row `i` of `entries` is game `i`: how many moves it has had, then each move.

    Where no history is kept there are no columns, and kernels skip the work.
    """

    def __init__(self, entries: Array, device: Device = CPU) -> None:
        self.entries = entries
        self.device = device
        self._spare_moves = 0  # that surely fit in every row

    @classmethod
    def empty(cls, games: int, kept: bool, device: Device = CPU) -> "History":
        return cls(device.zeros((games, 1 + _FIRST_WIDTH if kept else 0), np.int32), device)

    @property
    def kept(self) -> bool:
        return bool(self.entries.shape[1])

    def actions(self, row: int) -> list[int]:
        """What was truly played, secrets included."""
        return [entry >> _ACTION for entry in self._moves(row)]

    def seen_by(self, row: int, seat: int) -> tuple[tuple[int, int], ...]:
        """Each move as `(seat, action)`, with `UNSEEN` for an action that `seat` could not see."""
        seen = self._moves(row, seat)
        return tuple(((entry % (1 << _ACTION)) >> _SEAT, entry >> _ACTION) for entry in seen)

    def known_to(self, rows: Array, seats: Array) -> Array:
        """The entries of some games, each without what one seat could not see."""
        width = 1 + int(self.entries[rows, 0].max()) if self.kept and len(rows) else int(self.kept)
        known = self.device.zeros((len(rows), width), np.int32)
        if width:
            self.device.launch(_copy_known, len(rows), self.entries, rows, seats, known)
        return known

    def make_room(self) -> None:
        """Call this before each step. No game has a fixed longest length, so the rows grow as needed."""
        if self._spare_moves and not self.device.is_gpu:
            self._spare_moves -= 1
            return
        if not self.kept:
            return
        if self.device.is_capturing():
            raise SpinError("a CUDA graph cannot keep histories, which grow; leave out history=True")
        if not self._spare_moves:
            games, width = self.entries.shape
            longest = int(self.entries[:, 0].max()) if games else 0
            if width - 1 - longest < _FIRST_WIDTH // 4:
                wider = self.device.zeros((games, 2 * width + _FIRST_WIDTH), np.int32)
                wider[:, :width] = self.entries
                self.entries = wider
            self._spare_moves = self.entries.shape[1] - 1 - longest
        self._spare_moves -= 1

    def _moves(self, row: int, seat: int | None = None) -> list[int]:
        if not self.kept:
            raise SpinError("no history is kept for these games; make the Batch with history=True")
        entries = self.device.get(self.entries[row][None])
        if seat is not None:
            entries = History(entries).known_to(np.zeros(1, np.int64), np.array([seat], np.int64))
        return entries[0, 1 : 1 + entries[0, 0]].tolist()  # type: ignore[no-any-return]


@kernel
def note_move(entries: Entries, row: int, seat: int, action: int, is_secret: bool) -> None:
    entries[row, 0] += 1
    entries[row, entries[row, 0]] = int(action) << _ACTION | int(seat) << _SEAT | int(is_secret)


@kernel
def _copy_known(first: int, stop: int, entries: Entries, rows: Ints, seats: Ints, out: Entries) -> None:
    for i in range(first, stop):
        moves, known = entries[rows[i]], out[i]
        known[0] = moves[0]
        for place in range(1, moves[0] + 1):
            entry = moves[place]
            is_hidden = entry & 1 and entry % (1 << _ACTION) >> _SEAT != seats[i]
            known[place] = entry | UNSEEN << _ACTION if is_hidden else entry
