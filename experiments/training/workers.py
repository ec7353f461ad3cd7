"""More processes on this machine, with no `torchrun`, no port and no `__main__` guard.

The caller's process leads. Small items pass through pipes, and gradients through shared memory, which is
quicker than torch's gloo.
"""

import contextlib
import os
import pickle
import tempfile
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from spin_env.core.errors import SpinError
from spin_env.core.processes import Worker, how_it_ended
from spin_env.experiments.training.ranks import Ranks, Value, WorkerLost

_MEMORY_FOLDER = Path("/dev/shm")
_EXIT_SECONDS = 10.0  # for a helper that has hung up to end by itself, so that its exit code is its own


class _LocalRanks(Ranks):
    _shared: Tensor | None = None  # a row for each process, and one for the mean

    def average(self, numbers: Tensor) -> None:
        if self._shared is None or self._shared.shape[1] != len(numbers):
            self._shared = self._share(len(numbers))
        self._shared[self.rank] = numbers
        self.gather(None)
        own = self._shared.tensor_split(self.count, dim=1)[self.rank]
        torch.mean(own[:-1], dim=0, out=own[-1])
        self.gather(None)
        numbers.copy_(self._shared[-1])

    def _share(self, length: int) -> Tensor:
        shape = (self.count + 1, length)
        path = self.from_leader(lambda: _zeroed_file(4 * shape[0] * length))
        try:
            shared = torch.from_numpy(np.memmap(path, np.float32, "r+", shape=shape))
            self.gather(None)
        finally:
            with contextlib.suppress(OSError):  # Windows keeps a mapped file
                path.unlink()
        return shared


class Leader(_LocalRanks):
    """The caller's process, which starts the others and ends them."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._helpers = [Worker(_help) for _ in range(1, count)]

    def hand_out(self, job: Callable[[Ranks], object]) -> None:
        """Have each helper run a pickled copy of `job`."""
        for rank, helper in enumerate(self._helpers, 1):
            _tell(helper.connection, (rank, self.count, job))

    def gather(self, item: Value) -> list[Value]:
        items = [item, *map(_hear, self._helpers)]
        for helper in self._helpers:
            _tell(helper.connection, items)
        return items

    def close(self) -> None:
        for helper in self._helpers:
            helper.end()


class _Helper(_LocalRanks):
    def __init__(self, rank: int, count: int, leader: Connection) -> None:
        self.rank, self.count, self._leader = rank, count, leader

    def gather(self, item: Value) -> list[Value]:
        _tell(self._leader, item)
        return list(self._leader.recv())


def _help(leader: Connection) -> None:
    """A helper's life."""
    rank, count, job = leader.recv()
    try:
        job(_Helper(rank, count, leader))
    except SpinError as error:
        _tell(leader, error)  # in place of its next item


def _tell(connection: Connection, item: Any) -> None:
    with contextlib.suppress(OSError):  # the wait for an answer finds out what became of the other process
        connection.send_bytes(pickle.dumps(item))  # `send` would have torch share its tensors, not copy them


def _hear(helper: Worker) -> Any:
    try:
        item = helper.connection.recv()
    except (EOFError, OSError):
        cause = how_it_ended(helper.end(_EXIT_SECONDS))
        raise WorkerLost(f"a worker process {cause}; resume the run, perhaps with fewer workers") from None
    if isinstance(item, SpinError):
        raise item
    return item


def _zeroed_file(size: int) -> Path:
    """Written in full, since a mapped file that finds no room kills the process. Containers cap /dev/shm."""
    for folder in (_MEMORY_FOLDER, None):
        with contextlib.suppress(OSError), contextlib.ExitStack() as undo:
            handle, name = tempfile.mkstemp(prefix="spin-env-", dir=folder)
            undo.callback(os.unlink, name)
            with os.fdopen(handle, "wb") as file:
                file.write(bytes(size))
            undo.pop_all()
            return Path(name)
    raise SpinError(f"there is no room in {tempfile.gettempdir()} for the workers' gradients; use one worker")
