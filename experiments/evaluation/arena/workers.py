"""Where sessions are played: in this process, in a pool of processes, or on a Dask cluster."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from itertools import chain, islice
from multiprocessing.connection import Connection
from types import ModuleType
from typing import Any

from spin_env.core.cores import MAX_WORKERS, usable_cores, usable_memory
from spin_env.core.errors import SpinError, require, say, whole_number
from spin_env.experiments.evaluation.arena.sessions import Played, Session, play_session

_AHEAD = 4  # sessions handed out for each worker: enough to keep it busy, few enough to keep memory flat
_POOL_ATTEMPTS = 3
_WORTH_A_POOL = 4.0  # seconds of work; starting a pool takes about half that
_CONNECT_SECONDS = 10
_WORKER_BYTES = 400_000_000  # a worker, and the process of a user's agent beside it
_hiding = threading.Lock()


def play_sessions(
    sessions: Iterator[Session], deals: int, workers: int | None = None, scheduler: str | None = None
) -> Generator[Played, None, None]:
    """Play sessions that hold `deals` deals in all, and yield them in order. Closing this stops the work."""
    if scheduler is not None:
        yield from _on_cluster(sessions, scheduler)
        return
    if workers is None:
        yield from _here_while_short(sessions, deals)
        workers = default_workers()
    first = list(islice(sessions, whole_number("workers", workers, 1, MAX_WORKERS)))
    if len(first) > 1:
        yield from _in_pool(chain(first, sessions), len(first))
    else:
        yield from map(play_session, chain(first, sessions))


def default_workers() -> int:
    """One for each core, as far as memory goes."""
    if multiprocessing.current_process().daemon:  # which may start no pool
        return 1
    return max(1, min(usable_cores(), usable_memory() // _WORKER_BYTES))


def leaves_process(workers: int | None, scheduler: str | None) -> bool:
    """Whether the caller has asked for other processes, so that even live objects are to be copied there."""
    return scheduler is not None or (
        workers is not None and whole_number("workers", workers, 1, MAX_WORKERS) > 1
    )


def _here_while_short(sessions: Iterator[Session], deals: int) -> Iterator[Played]:
    """Play in this process for as long as the whole job looks too short to repay a pool."""
    started, done = time.perf_counter(), 0
    for session in sessions:
        yield play_session(session)
        done += len(session.deals)
        if (time.perf_counter() - started) * deals / done > _WORTH_A_POOL:
            return


def _in_order(
    sessions: Iterator[Session],
    submit: Callable[[Session], Any],
    workers: Callable[[], int],
    owed: deque[Session],
) -> Iterator[Played]:
    """Keep the workers supplied. `owed` holds the sessions taken from `sessions` and not yet yielded."""

    def start(session: Session) -> Callable[[], Played]:
        packed = session.for_a_worker()
        return partial(play_session, session) if packed is None else submit(packed).result

    futures = deque(map(start, owed))
    while True:
        for session in islice(sessions, max(0, _AHEAD * workers() - len(futures))):
            owed.append(session)
            futures.append(start(session))
        if not futures:
            return
        played = futures.popleft()()
        owed.popleft()
        yield played


def _in_pool(sessions: Iterator[Session], workers: int) -> Iterator[Played]:
    owed: deque[Session] = deque()
    deaths = 0
    while deaths < _POOL_ATTEMPTS:
        with _pool(workers) as submit, contextlib.suppress(BrokenProcessPool):
            for played in _in_order(sessions, submit, lambda: workers, owed):
                deaths = 0
                yield played
            return
        deaths += 1
        say("a worker process died; its games are dealt again")
    raise SpinError(
        f"worker processes died {deaths} times running while playing {owed[0].a} against {owed[0].b}; "
        "the machine may be running out of memory"
    )


@contextlib.contextmanager
def _pool(workers: int) -> Iterator[Callable[[Session], Any]]:
    # Spawned, since a forked child can hang on a lock held by one of torch's threads.
    context = multiprocessing.get_context("spawn")
    lifeline, held_end = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, context, initializer=_start_worker, initargs=(lifeline,))

    def submit(session: Session) -> Any:
        with _interrupts_held(), _script_hidden():
            return pool.submit(play_session, session)

    try:
        yield submit
    finally:
        held_end.close()
        pool.shutdown()
        lifeline.close()


@contextlib.contextmanager
def _interrupts_held() -> Iterator[None]:
    """Workers started in here never see Ctrl-C, so that only the parent answers it."""
    with contextlib.ExitStack() as restore:
        if hasattr(signal, "pthread_sigmask"):
            before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            restore.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


@contextlib.contextmanager
def _script_hidden() -> Iterator[None]:
    """Workers started in here do not run the caller's script again, so that needs no `__main__` guard."""
    with _hiding:
        script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            yield
        finally:
            sys.modules["__main__"] = script


def _start_worker(lifeline: Connection) -> None:
    """End this worker at once when the parent lets go of the lifeline, or is killed."""

    def watch() -> None:
        with contextlib.suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr  # which holds no prints back in a buffer
    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(sessions: Iterator[Session], address: str) -> Iterator[Played]:
    """The scheduler hands a dead worker's sessions to another, and each is still yielded once."""
    distributed = require("distributed", "dask")
    if not address.strip():  # Dask would start a cluster of its own
        raise SpinError("scheduler takes an address, such as tcp://127.0.0.1:8786")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise SpinError(f"cannot reach a Dask scheduler at {address!r}: {error}") from error
    try:
        if not client.nthreads():
            say(f"waiting for a worker to join {address}")
        yield from _in_order(
            sessions,
            lambda session: client.submit(play_session, session, pure=False),
            lambda: max(1, sum(client.nthreads().values())),
            deque(),
        )
    except (OSError, CancelledError, distributed.KilledWorker) as error:
        raise SpinError(f"the Dask cluster at {address} failed: {error}") from error
    finally:
        # With the scheduler gone, closing logs a traceback that adds nothing to the message above.
        with distributed.utils.silence_logging_cmgr("critical"):
            client.close()
