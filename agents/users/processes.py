"""Starting and ending agents' processes.

A new interpreter takes a second or two to load the kernels, and an agent may crash in every game. So on
Linux one launcher loads them, and forks in milliseconds. It runs no user's code and no thread, which is
what makes forking safe. `multiprocessing` cannot serve here: it imports the caller's script again, and
refuses to start a process from a Dask worker.
"""

import atexit
import contextlib
import gc
import os
import secrets
import signal
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Iterator
from multiprocessing import reduction
from multiprocessing.connection import Client, Connection, Listener, Pipe

from spin_env.agents.users.host import serve, warm_up
from spin_env.core.errors import SpinError
from spin_env.core.game import Game

FORKS = sys.platform == "linux"
GRACE_SECONDS = 2.0  # for an agent's exit handlers, and its files' buffers
# One thread, since workers fill the cores; one order of sums and of sets, so that a seed repeats a run.
SETTINGS = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")} | {"PYTHONHASHSEED": "0"}


class Spawned:
    """A new interpreter, which is an agent's host or the launcher."""

    def __init__(self, role: str) -> None:
        key = secrets.token_hex().encode()
        self._process = process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as module; module.main({role!r})"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | SETTINGS | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,  # Ctrl-C is for the run to answer
        )
        assert process.stdin and process.stdout
        try:
            with process.stdout:
                process.stdin.write(key + b"\n")
                process.stdin.flush()
                while (line := process.stdout.readline()) and not line.startswith(key):
                    pass  # a `sitecustomize` may print first
            if not line:
                raise SpinError(f"cannot start a process for an agent: Python ended with {process.wait()}")
            self.connection: Connection = Client(os.fsdecode(line[len(key) :].strip()), authkey=key)
        except BaseException:
            process.kill()
            raise

    def end(self, grace: float) -> int | None:
        """Hang up, kill the process if it is still there after `grace`, and return its exit code."""
        self.connection.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(grace)
        self._process.kill()
        assert self._process.stdin
        self._process.stdin.close()
        return self._process.wait()


class Forked:
    """A child of the launcher."""

    def __init__(self, launcher: "_Launcher", game: Game) -> None:
        self.connection, theirs = Pipe()
        with theirs:
            self._launcher, self._pid = launcher, launcher.fork(game, theirs)
        # Garbage collection may come in the middle of a request, so it only leaves a note.
        self._abandon = weakref.finalize(self, launcher.abandoned.append, self._pid)

    def end(self, grace: float) -> int | None:
        self.connection.close()
        self._abandon.detach()
        return self._launcher.end(self._pid, grace)


class _Launcher:
    """The run's end of the launcher, which lasts as long as this process. Any thread may use it."""

    def __init__(self) -> None:
        self._process = Spawned("launcher")
        self._control = self._process.connection
        self._owner = os.getpid()
        self.abandoned: list[int] = []
        atexit.register(self.close)

    @property
    def is_usable(self) -> bool:
        return self._owner == os.getpid() and not self._control.closed and not self._control.poll()

    def fork(self, game: Game, connection: Connection) -> int:
        while self.abandoned:
            self.end(self.abandoned.pop(), GRACE_SECONDS)
        with self._request():
            self._control.send(game)
            for handle in (connection.fileno(), 2):
                reduction.send_handle(self._control, handle, 0)
            warm_up(game)  # while the launcher does the same
            return int(self._control.recv())

    def end(self, pid: int, grace: float) -> int | None:
        with contextlib.suppress(EOFError, OSError), self._request():
            self._control.send((pid, grace))
            return int(self._control.recv())
        return None

    @contextlib.contextmanager
    def _request(self) -> Iterator[None]:
        with _lock:
            try:
                yield
            except BaseException:  # such as Ctrl-C: its answer would be taken for the next request's
                self._control.close()
                raise

    def close(self) -> None:
        if self._owner == os.getpid():
            self._process.end(2 * GRACE_SECONDS)


_lock = threading.RLock()
_launcher: _Launcher | None = None


def start_host(game: Game) -> Spawned | Forked:
    """A process that runs `serve`, with the kernels of `game` loaded."""
    global _launcher
    process: Spawned | Forked
    try:
        if FORKS:
            with _lock:
                if _launcher is None or not _launcher.is_usable:
                    _launcher = _Launcher()
                process = Forked(_launcher, game)
        else:
            process = Spawned("host")
        process.connection.send(game)
        process.connection.recv()
    except (EOFError, OSError) as error:
        raise SpinError(f"cannot start a process for an agent: {error!r}") from error
    return process


def main(role: str) -> None:
    """What a `Spawned` interpreter runs."""
    lifeline = os.fdopen(os.dup(0), "rb")
    key = lifeline.readline().strip()
    with Listener(authkey=key) as listener:
        os.write(1, key + os.fsencode(str(listener.address)) + b"\n")
        connection = listener.accept()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # an agent that asks for input gets an error
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    if role == "launcher":
        connection = _launch(connection)
    else:
        threading.Thread(target=_end_with_the_run, args=(os.dup(lifeline.fileno()),), daemon=True).start()
    lifeline.close()
    serve(connection)


def _end_with_the_run(lifeline: int) -> None:
    os.read(lifeline, 1)
    os._exit(0)


def _launch(control: Connection) -> Connection:
    """Fork and end hosts on request. Only a host returns, with its connection to the run."""
    hosts: set[int] = set()
    with contextlib.suppress(EOFError, OSError):
        while True:
            request = control.recv()
            if isinstance(request, tuple):
                hosts.remove(request[0])
                control.send(_reap(*request))
                continue
            channel, errors = reduction.recv_handle(control), reduction.recv_handle(control)
            warm_up(request)
            gc.freeze()  # so that a host shares these pages, and ends quickly
            if (pid := os.fork()) == 0:
                control.close()
                os.setpgid(0, 0)
                for stream in (1, 2):
                    os.dup2(errors, stream)
                os.set_inheritable(channel, False)
                return Connection(channel)
            hosts.add(pid)
            os.close(channel)
            os.close(errors)
            control.send(pid)
    deadline = time.monotonic() + GRACE_SECONDS
    for pid in hosts:
        _reap(pid, deadline - time.monotonic())
    os._exit(0)


def _reap(pid: int, grace: float) -> int:
    deadline = time.monotonic() + grace
    while time.monotonic() < deadline and not os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        time.sleep(0.002)
    os.kill(pid, signal.SIGKILL)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)  # all that the agent started
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
