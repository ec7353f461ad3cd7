"""Starting and ending the processes that host users' agents.

A new interpreter takes a second or two to load the kernels, and an agent may crash in every game. So on
Linux one launcher loads them, and forks in milliseconds. It runs no user's code and no thread, which is
what makes forking safe. Each fork is a keeper, which forks the host in turn, and ends it on request or when
the run is gone: a host that hangs in compiled code cannot end itself.
"""

import atexit
import contextlib
import gc
import os
import signal
import sys
import threading
from multiprocessing import reduction
from multiprocessing.connection import Connection, Pipe

from spin_env.agents.users.host import serve, warm_up
from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.core.processes import Worker

FORKS = sys.platform == "linux"
GRACE_SECONDS = 2.0  # for an agent's exit handlers, and its files' buffers

_launchers: dict[int, Worker] = {}  # by process, since a fork of the run must not use its parent's
_launching = threading.Lock()


class ForkedHost:
    """It is used as a `Worker` is. One that is dropped is ended by its keeper."""

    def __init__(self, game: Game) -> None:
        self.connection, for_host = Pipe()
        self._keeper, for_keeper = Pipe()
        with _launching, for_host, for_keeper:
            launcher = _launcher()
            try:
                launcher.send(game)
                for handle in (for_host.fileno(), for_keeper.fileno(), 2):
                    reduction.send_handle(launcher, handle, 0)
            except BaseException:  # such as Ctrl-C: half a request would spoil the next
                launcher.close()
                raise
        warm_up(game)  # while the launcher does the same

    def end(self, grace: float) -> int | None:
        self.connection.close()
        with self._keeper, contextlib.suppress(EOFError, OSError):
            self._keeper.send(grace)
            return int(self._keeper.recv())
        return None


def start_host(game: Game) -> Worker | ForkedHost:
    """A process that runs `serve`, with the kernels of `game` loaded."""
    try:
        host = ForkedHost(game) if FORKS else Worker(serve)
        host.connection.send(game)
        host.connection.recv()
    except (EOFError, OSError) as error:
        raise SpinError(f"cannot start a process for an agent: {error!r}") from error
    return host


def _launcher() -> Connection:
    launcher = _launchers.get(os.getpid())
    if launcher is None or launcher.connection.closed or launcher.connection.poll():  # it never speaks
        launcher = _launchers[os.getpid()] = Worker(_launch, watched=False)
        atexit.register(launcher.end)
    return launcher.connection


def _launch(run: Connection) -> None:
    """The launcher's life. Both forks happen in here, so that a host ends as any Python program does."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # nobody waits for the keepers
    while True:
        game = run.recv()
        for_host, for_keeper, errors = (reduction.recv_handle(run) for _ in range(3))
        warm_up(game)
        gc.freeze()  # so that a host shares these pages, and ends quickly
        if os.fork() == 0:
            break
        for handle in (for_host, for_keeper, errors):
            os.close(handle)
    run.close()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if host := os.fork():
        os.close(for_host)
        _keep(host, Connection(for_keeper))
    os.close(for_keeper)
    os.setpgid(0, 0)
    os.dup2(errors, 1)  # the run's standard error as it is now
    os.dup2(errors, 2)
    os.set_inheritable(for_host, False)
    serve(Connection(for_host))


def _keep(host: int, run: Connection) -> None:
    """A keeper's life: wait to hear the host's grace, end the host, and report its exit code."""
    grace = GRACE_SECONDS
    with contextlib.suppress(EOFError, OSError):
        grace = run.recv()
    deadline = threading.Timer(grace, os.kill, (host, signal.SIGKILL))
    deadline.start()
    os.waitid(os.P_PID, host, os.WEXITED | os.WNOWAIT)  # its id stays ours until the wait below
    deadline.cancel()
    deadline.join()
    with contextlib.suppress(ProcessLookupError):
        os.killpg(host, signal.SIGKILL)  # all that the agent started
    with contextlib.suppress(OSError):
        run.send(os.waitstatus_to_exitcode(os.waitpid(host, 0)[1]))
    os._exit(0)
