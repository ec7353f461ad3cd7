"""Where sessions are played: in this process, in a pool of processes, or on a Dask cluster."""

import contextlib
import gc
import importlib
import multiprocessing
import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from functools import partial
from itertools import chain, islice
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from multiprocessing.util import Finalize
from typing import Any

import loky

from spin_env.core.cores import MAX_WORKERS, usable_cores, usable_memory
from spin_env.core.errors import SpinError, require, say, whole_number
from spin_env.core.processes import WORKER_ENVIRONMENT
from spin_env.experiments.evaluation.arena.sessions import Played, Session, play_session

_AHEAD = 4  # sessions handed out for each worker: enough to keep it busy, few enough to keep memory flat
_POOL_ATTEMPTS = 3
_WORTH_A_POOL = 4.0  # seconds of work; starting a pool takes about half that
_CONNECT_SECONDS = 10
_WORKER_BYTES = 400_000_000  # a worker, and the process of a user's agent beside it
# loky would take a worker that grows, as by importing torch, for one that leaks, and start it again.
# Its fault handler cannot start in a program with no console.
_POOL_ENVIRONMENT = WORKER_ENVIRONMENT | {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18", "PYTHONFAULTHANDLER": ""}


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
        lifeline, held_end = multiprocessing.Pipe(duplex=False)
        pool = _new_pool(workers, lifeline)
        with lifeline, held_end, pool, contextlib.suppress(BrokenExecutor):
            try:
                for played in _in_order(sessions, partial(_submit, pool), lambda: workers, owed):
                    deaths = 0
                    yield played
                return
            finally:
                if owed:  # the work is cut short, so the workers must not finish what they hold
                    held_end.close()
        deaths += 1
        say("a worker process died; its games are dealt again")
    raise SpinError(
        f"worker processes died {deaths} times running while playing {owed[0].a} against {owed[0].b}; "
        "the machine may be running out of memory"
    )


def _submit(pool: Executor, session: Session) -> Future[Played]:
    """The first call starts the workers. They inherit a blocked Ctrl-C, so only the parent answers it."""
    with contextlib.ExitStack() as restore:
        if sys.platform != "win32":
            resource_tracker.ensure_running()  # starting that would unblock it
            before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            restore.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        return pool.submit(play_session, session)


def _new_pool(workers: int, lifeline: Connection) -> Executor:
    def join() -> None:
        """It is nested, so that loky sends its code, and it runs before any of ours is imported."""
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        gc.disable()  # imports make many objects and little garbage
        from spin_env.core.processes import settle_in

        importlib.import_module(__name__)
        settle_in(lifeline)
        Finalize(None, os._exit, (0,), exitpriority=0)  # or the run waits for Numba and torch to unload

    pool: Executor = loky.ProcessPoolExecutor(workers, initializer=join, env=_POOL_ENVIRONMENT)
    return pool


def _on_cluster(sessions: Iterator[Session], address: str) -> Iterator[Played]:
    """The scheduler hands a dead worker's sessions to another, and each is still yielded once."""
    distributed = require("distributed", "dask")
    if not isinstance(address, str) or not address.strip():  # Dask would start a cluster of its own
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
