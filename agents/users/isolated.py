"""A user's agent in a process of its own, where a hang or a crash costs it one game and nothing else."""

import copy
import os
import pickle
import signal
import sys
from pathlib import Path
from typing import Any

import numpy as np

from spin_env.agents.agent import Agent
from spin_env.agents.users.host import Setup, pack_question
from spin_env.agents.users.limits import too_slow
from spin_env.agents.users.ongoing import OngoingGames
from spin_env.agents.users.players import Outcome
from spin_env.agents.users.processes import GRACE_SECONDS, SETTINGS, Forked, Spawned, start_host
from spin_env.agents.users.sources import Source
from spin_env.agents.users.user_agent import UserAgent
from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.core.records import Ints
from spin_env.core.view import Views

IMPORT_SECONDS = 30.0  # on top of a move's time, to import the code and call the factory once


class _HostFailed(Exception):
    """The process died or ran out of time, and is gone."""


class IsolatedAgent(UserAgent):
    """Its code is fixed when it is made. A copy or pickle runs that same code, in another process.

    When the process has to start again, the games in progress are shown their earlier views again first,
    so that their players remember what they did before.
    """

    def __init__(self, name: str, game: Game, factory: str | bytes, move_seconds: float | None) -> None:
        super().__init__(name, game, 0)
        self.move_seconds = move_seconds
        self._factory = factory
        self._sources: dict[str, Source] = {}
        vars(self).update(self._no_games())
        self._start()

    @staticmethod
    def _no_games() -> dict[str, Any]:
        return {"_host": None, "_games": OngoingGames(), "_asked": [], "_lost": {}, "_over": []}

    _host: Spawned | Forked | None
    _games: OngoingGames
    _asked: list[tuple[Views, Ints]]  # all that was answered in the games in progress
    _lost: dict[int, str]  # the ids in whose move the process failed, and how
    _over: list[int]  # ids that the host has yet to forget

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | self._no_games()

    def fresh(self, seed: int) -> Agent:
        twin = copy.copy(self)
        twin.seed, twin._moves = seed, 0
        return twin

    def close(self) -> None:
        self._end(GRACE_SECONDS)

    def choose(self, views: Views, seeds: Ints) -> Ints:
        outcomes = self.attempt(views, seeds)
        if cause := next((outcome for outcome in outcomes if isinstance(outcome, str)), None):
            raise SpinError(f"{self.name} gave no move: {cause}")
        return np.array(outcomes, np.int64)

    def attempt(self, views: Views, seeds: Ints) -> list[Outcome]:
        self._forget(self._games.note(views))
        ids = views.ids.tolist()
        views = copy.copy(views)
        views.live_ids = views.ids  # keeping the stack's own would keep its games ongoing for ever
        outcomes: dict[int, Outcome] = {}
        try:
            while rows := [
                row for row, id_ in enumerate(ids) if id_ not in outcomes and id_ not in self._lost
            ]:
                if self._host is None:
                    self._start_again([ids[row] for row in rows])
                    continue
                answers = self._ask(*_some(views, seeds, rows))
                self._asked.append(_some(views, seeds, rows[: len(answers)]))
                outcomes.update(zip((ids[row] for row in rows), answers, strict=False))
        except BaseException:  # such as Ctrl-C, which leaves the host in the middle of its answers
            self._end(0)
            raise
        return [self._lost[id_] if id_ in self._lost else outcomes[id_] for id_ in ids]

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

    def _ask(self, views: Views, seeds: Ints) -> list[Outcome]:
        """The outcomes, as far as the process lasted."""
        outcomes: list[Outcome] = []
        question = pack_question(views, seeds, self._over, self._known_game)
        self._over, self._known_game = [], views.game
        try:
            while len(outcomes) < len(views):
                outcomes += self._exchange(question if not outcomes else None, self.move_seconds)
        except _HostFailed as failure:
            culprits = views.ids if self.is_batched else views.ids[len(outcomes) :][:1]
            self._lost |= dict.fromkeys(culprits.tolist(), str(failure))
        return outcomes

    def _exchange(self, message: bytes | None, seconds: float | None) -> Any:
        assert self._host is not None
        connection = self._host.connection
        try:
            if message is not None:
                connection.send_bytes(message)
            if connection.poll(seconds):
                return connection.recv()
        except (EOFError, OSError):
            raise _HostFailed(_death(self._end(GRACE_SECONDS))) from None
        self._end(0)
        raise _HostFailed(too_slow(seconds))

    def _start(self) -> None:
        self._host, self._known_game = start_host(self.game), self.game
        place = str(Path.cwd()), list(sys.path), os.environ | SETTINGS
        setup = Setup(self.name, self._factory, self._sources, *place)
        seconds = self.move_seconds and self.move_seconds + IMPORT_SECONDS
        try:
            try:
                ready = self._exchange(pickle.dumps(setup), seconds)
            except _HostFailed as failure:
                cause = str(failure).replace("no move", "not ready")
                raise SpinError(f"{self.name} failed while it was being imported and made: {cause}") from None
            if isinstance(ready, str):
                raise SpinError(ready)
            if self.fingerprint not in (None, ready.fingerprint):
                raise SpinError(f"{self.name} is installed, and not in the version that the run began with")
        except BaseException:
            self._end(0)
            raise
        self.is_batched, self._sources, self.fingerprint = ready

    def _start_again(self, waiting: list[int]) -> None:
        try:
            self._start()
        except SpinError as error:
            if not self._lost:  # it never failed here, so this machine is at fault, and not a move
                raise
            self._lost |= dict.fromkeys(waiting, f"it did not start again: {error}")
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
