"""The one way to start a worker: a new interpreter that calls a function of ours, and ends with its parent.

`multiprocessing` cannot serve here: it runs the caller's script again, and refuses to start a process from a
Dask worker. A fork of the caller could hang on a lock that one of torch's threads holds.
"""

import contextlib
import gc
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection, Pipe
from typing import Any

# One thread, since workers fill the cores; one order of sums and of sets, so that a seed repeats a run.
WORKER_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
}


class Worker:
    """Runs `job` on the other end of `connection`. Ctrl-C does not reach it: the parent answers that.

    A thread ends it when the parent dies. A job that forks must have no thread, and so is not `watched`.
    """

    def __init__(self, job: Callable[[Connection], object], watched: bool = True) -> None:
        self.connection, its_connection = Pipe()
        its_lifeline, self._lifeline = Pipe(duplex=False)
        handles = [its_connection.fileno(), its_lifeline.fileno()]
        code = (
            "import gc; gc.disable(); "  # imports make many objects and little garbage
            f"import {__name__} as processes, {job.__module__} as home; "
            f"processes._work(home.{job.__name__}, *{handles}, {watched})"
        )
        import_path = os.pathsep.join(map(os.path.abspath, sys.path))
        with its_connection, its_lifeline:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", code],
                stdin=subprocess.DEVNULL,  # a user's code that asks for input gets an error
                env=os.environ | WORKER_ENVIRONMENT | {"PYTHONPATH": import_path},
                **_own_group_with(handles),
            )

    def end(self, grace: float = 0) -> int:
        """Hang up, kill the process if it is still there after `grace` seconds, and return its exit code."""
        self.connection.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(grace)
        self._process.kill()
        self._lifeline.close()
        return self._process.wait()


def _own_group_with(handles: list[int]) -> dict[str, Any]:
    """`Popen`'s keywords for a process that inherits only these handles, and misses Ctrl-C."""
    if sys.platform != "win32":
        return {"pass_fds": handles, "start_new_session": True}
    for handle in handles:
        os.set_handle_inheritable(handle, True)
    inherited = subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles})
    return {"startupinfo": inherited, "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}


def _work(job: Callable[[Connection], object], connection: int, lifeline: int, watched: bool) -> None:
    opened = type(Pipe()[0])  # Windows has a class of its own
    # A program that the job starts must not hold the connection open, and so hide this process's death.
    if sys.platform == "win32":
        os.set_handle_inheritable(connection, False)
    else:
        os.set_inheritable(connection, False)
    settle_in(opened(lifeline) if watched else None)
    with contextlib.suppress(EOFError, ConnectionError):  # the parent has hung up
        job(opened(connection))


def settle_in(lifeline: Connection | None) -> None:
    """In a new worker: print to standard error, and end at once when the lifeline's other end is closed."""
    gc.freeze()  # so that no collection goes through all that was imported
    gc.enable()
    with contextlib.suppress(OSError):  # a program with no console has neither
        os.dup2(2, 1)
    sys.stdout = sys.stderr  # which holds no prints back in a buffer
    if lifeline is not None:
        threading.Thread(target=_end_with, args=(lifeline,), daemon=True).start()


def _end_with(lifeline: Connection) -> None:
    with contextlib.suppress(EOFError, OSError):
        lifeline.recv()
    os._exit(0)


def how_it_ended(code: int | None) -> str:
    """An exit code in words, to follow "the process"."""
    if code is None:
        return "ended"
    if code >= 0:
        return f"exited with status {code}"
    names = {known.value: known.name for known in signal.Signals}
    name = names.get(-code, f"signal {-code}")
    hints = {"SIGSEGV": " (a segmentation fault)", "SIGKILL": " (perhaps for lack of memory)"}
    return f"was killed by {name}{hints.get(name, '')}"
