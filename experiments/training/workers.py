"""More processes on this machine, with no `torchrun`, no socket and no `__main__` guard.

The caller's process leads. Small items pass through pipes, and gradients through shared memory.
"""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import numpy as np
import torch
from torch import Tensor

from spin_env.core.errors import SpinError
from spin_env.experiments.training.ranks import Ranks, Value, WorkerLost

_MEMORY_FOLDER = Path("/dev/shm")
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class _Failure(Exception):
    """In place of a helper's item: the error that ended it."""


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
        self.count, self._helpers = count, list[subprocess.Popen[bytes]]()
        settings = os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        # Ctrl-C is for the leader alone, and must not reach a helper that is still importing.
        deaf = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"
        command = [sys.executable, "-P", "-c", f"{deaf}; from {__name__} import serve; serve()"]
        for _ in range(1, count):
            self._helpers.append(
                subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=settings)
            )

    def hand_out(self, job: Callable[[Ranks], object]) -> None:
        """Have each helper run a pickled copy of `job`."""
        for rank, helper in enumerate(self._helpers, 1):
            self._tell(helper, (rank, self.count, job))

    def gather(self, item: Value) -> list[Value]:
        items = [item, *map(self._hear, self._helpers)]
        for helper in self._helpers:
            self._tell(helper, items)
        return items

    def close(self) -> None:
        for helper in self._helpers:
            with contextlib.suppress(OSError), helper:  # which closes the pipes, and waits
                helper.kill()

    def _tell(self, helper: subprocess.Popen[bytes], item: Any) -> None:
        assert helper.stdin
        with contextlib.suppress(OSError):  # the next `_hear` says what became of it
            _send(helper.stdin, item)

    def _hear(self, helper: subprocess.Popen[bytes]) -> Any:
        assert helper.stdout
        try:
            item = pickle.load(helper.stdout)
        except (EOFError, pickle.UnpicklingError):
            killed = helper.wait() == -getattr(signal, "SIGKILL", 9)
            cause = "was killed, perhaps for lack of memory" if killed else f"ended with {helper.returncode}"
            raise WorkerLost(
                f"a worker process {cause}; resume the run, perhaps with fewer workers"
            ) from None
        if isinstance(item, _Failure):
            raise item.args[0]
        return item


class _Helper(_LocalRanks):
    def __init__(self, rank: int, count: int, inbox: IO[bytes], outbox: IO[bytes]) -> None:
        self.rank, self.count, self._inbox, self._outbox = rank, count, inbox, outbox

    def gather(self, item: Value) -> list[Value]:
        try:
            _send(self._outbox, item)
            items: list[Value] = pickle.load(self._inbox)
        except (EOFError, OSError, pickle.UnpicklingError):  # the leader is gone
            os._exit(0)
        return items


def serve() -> None:
    """A helper's life."""
    inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # a user's code may read and print
    os.dup2(2, 1)
    with contextlib.suppress(EOFError, BrokenPipeError):
        rank, count, job = pickle.load(inbox)
        try:
            job(_Helper(rank, count, inbox, outbox))
        except SpinError as error:
            _send(outbox, _Failure(error))


def _send(pipe: IO[bytes], item: Any) -> None:
    pipe.write(pickle.dumps(item))
    pipe.flush()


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
