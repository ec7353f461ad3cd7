"""A user's agent in a process of its own, where a hang or a crash costs it one game and nothing else."""

import copy
import os
import pickle
import signal
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from spin_env.agents.agent import Agent
from spin_env.agents.users.forfeits import Answer, Fault, Forfeit
from spin_env.agents.users.host import Progress, Setup, pack_question
from spin_env.agents.users.ongoing import OngoingGames
from spin_env.agents.users.processes import GRACE_SECONDS, SETTINGS, Forked, Spawned, start_host
from spin_env.agents.users.sources import Stamps, already_imported
from spin_env.agents.users.user_agent import UserAgent, split_spec
from spin_env.core.errors import SpinError, note
from spin_env.core.game import Game
from spin_env.core.records import Ints
from spin_env.core.view import Views

IMPORT_SECONDS = 30.0  # on top of a move's time, to import the code and call the factory once


class _HostFailed(Exception):
    """The process died or ran out of time, and is gone."""

    def __init__(self, forfeit: Forfeit, answered: int) -> None:
        self.forfeit, self.answered = forfeit, answered


class IsolatedAgent(UserAgent):
    """Its code is fixed when it is made. A copy or pickle runs that same code, in another process.

    When the process has to start again, the games in progress are shown their earlier views again first,
    so that their players remember what they did before.
    """

    def __init__(self, name: str, game: Game, factory: str | bytes, move_seconds: float | None) -> None:
        super().__init__(name, game, 0)
        self.move_seconds = move_seconds
        self._factory = factory
        self._sources = already_imported(split_spec(factory)[0]) if isinstance(factory, str) else {}
        self._stamps: Stamps = {}
        self._known_game = game  # to the host
        self._has_hung = False
        self._clear()
        self._start()

    def _clear(self) -> None:
        self._host: Spawned | Forked | None = None
        self._progress: Progress | None = None
        self._games = OngoingGames()
        self._asked: list[tuple[Views, Ints]] = []  # all that was answered in the games in progress
        self._lost: dict[int, Forfeit] = {}  # the ids in whose move the process failed, and how
        self._over: list[int] = []  # ids that the host has yet to forget
        self._has_failed = False

    def __getstate__(self) -> dict[str, Any]:
        blank = object.__new__(IsolatedAgent)
        blank._clear()
        return vars(self) | vars(blank)

    def fresh(self, seed: int) -> Agent:
        twin = copy.copy(self)
        twin.seed, twin._moves = seed, 0
        return twin

    def close(self) -> None:
        self._end(GRACE_SECONDS)

    def choose(self, views: Views, seeds: Ints) -> Ints:
        answers = self.attempt(views, seeds)
        for answer in answers:
            if isinstance(answer, Forfeit):
                raise SpinError(f"{self.name} gave no move: {answer.cause}")
        return np.array(answers, np.int64)

    def attempt(self, views: Views, seeds: Ints) -> list[Answer]:
        self._forget(self._games.note(views))
        ids = views.ids.tolist()
        views = copy.copy(views)
        views.live_ids = views.ids  # keeping the stack's own would keep its games ongoing for ever
        answers: list[Answer] = []
        try:
            while not answers and (rows := [row for row, id_ in enumerate(ids) if id_ not in self._lost]):
                if self._host is None:
                    self._start_again([ids[row] for row in rows])
                elif answers := self._ask(*(question := _some(views, seeds, rows))):
                    self._asked.append(question)
        except BaseException:  # such as Ctrl-C, which leaves the host in the middle of its answers
            self._end(0)
            raise
        in_order = iter(answers)
        return [self._lost[id_] if id_ in self._lost else next(in_order) for id_ in ids]

    def _forget(self, over: list[int]) -> None:
        if over:
            self._over += over
            for id_ in over:
                self._lost.pop(id_, None)
            self._drop_asked(over)

    def _drop_asked(self, ids: list[int]) -> None:
        gone, asked, self._asked = set(ids), self._asked, []
        for views, seeds in asked:
            if rows := [row for row, id_ in enumerate(views.ids.tolist()) if id_ not in gone]:
                self._asked.append(_some(views, seeds, rows))

    def _ask(self, views: Views, seeds: Ints) -> list[Answer]:
        """An answer for each view, or none if the process failed."""
        question = pack_question(views, seeds, self._over, self._known_game)
        self._over, self._known_game = [], views.game
        try:
            return list(self._exchange(question, self.move_seconds))
        except _HostFailed as failure:
            self._has_failed = True
            culprits = views.ids if self.is_batched else views.ids[[min(failure.answered, len(views) - 1)]]
            self._lost |= dict.fromkeys(culprits.tolist(), failure.forfeit)
            if failure.forfeit.fault is Fault.TIME and not self._has_hung:
                self._has_hung = True  # said at once, since a run with such an agent may take hours
                note(f"{self.name} gave {failure.forfeit.cause}, and forfeits that game")
            return []

    def _exchange(self, message: bytes, seconds: float | None) -> Any:
        """The host's answer, which it may take `seconds` over for each view."""
        assert self._host is not None and self._progress is not None
        connection, progress, left = self._host.connection, self._progress, seconds
        progress.write(0)
        try:
            connection.send_bytes(message)
            while not connection.poll(left):
                answered, since = progress.read()
                if seconds and (left := since + seconds - time.monotonic()) <= 0:
                    self._end(0)
                    raise _HostFailed(Forfeit.on_time(seconds), answered)
            return connection.recv()
        except (EOFError, OSError):
            crash = Forfeit(Fault.CRASH, _death(self._end(GRACE_SECONDS)))
            raise _HostFailed(crash, progress.read()[0]) from None

    def _start(self) -> None:
        with tempfile.TemporaryDirectory(prefix="spin-env-", ignore_cleanup_errors=True) as folder:
            path = Path(folder, "progress")
            path.write_bytes(bytes(Progress.BYTES))
            self._progress = Progress(str(path))
            place = str(path), str(Path.cwd()), list(sys.path), os.environ | SETTINGS
            self._set_up(Setup(self.name, self._factory, self._sources, self._stamps, *place))

    def _set_up(self, setup: Setup) -> None:
        self._host, self._known_game = start_host(self.game), self.game
        seconds = self.move_seconds and self.move_seconds + IMPORT_SECONDS
        try:
            try:
                ready = self._exchange(pickle.dumps(setup), seconds)
            except _HostFailed as failure:
                is_late = failure.forfeit.fault is Fault.TIME
                cause = f"not ready within {seconds:g} seconds" if is_late else failure.forfeit.cause
                raise SpinError(f"{self.name} failed while it was being imported and made: {cause}") from None
            if isinstance(ready, str):
                raise SpinError(ready)
            if self.identity.fingerprint not in ("", ready.identity.fingerprint):
                raise SpinError(f"{self.name} is installed, and not in the version that the run began with")
        except BaseException:
            self._end(0)
            raise
        self.is_batched, self._sources, self._stamps, self.identity = ready

    def _start_again(self, waiting: list[int]) -> None:
        try:
            self._start()
        except SpinError as error:
            if not self._has_failed:  # then this machine is at fault, and not a move
                raise
            self._lost |= dict.fromkeys(waiting, Forfeit(Fault.CRASH, f"it did not start again: {error}"))
            return
        self._forget(self._games.sweep())
        self._drop_asked(list(self._lost))
        for views, seeds in self._asked:
            self._ask(views, seeds)
            if self._host is None:
                return

    def _end(self, grace: float) -> int | None:
        host, self._host = self._host, None
        return host.end(grace) if host else None


def _some(views: Views, seeds: Ints, rows: list[int]) -> tuple[Views, Ints]:
    return (
        (views, seeds) if len(rows) == len(views) else (views.select(np.array(rows, np.int64)), seeds[rows])
    )


def _death(code: int | None) -> str:
    if code is None:
        return "its process ended"
    if code >= 0:
        return f"its process exited with status {code}"
    name = next((known.name for known in signal.Signals if known == -code), f"signal {-code}")
    hint = {"SIGSEGV": " (a segmentation fault)", "SIGKILL": " (perhaps for lack of memory)"}.get(name, "")
    return f"its process was killed by {name}{hint}"
