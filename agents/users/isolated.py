"""A user's agent in a process of its own, where a hang or a crash costs it one game and nothing else."""

import copy
import os
import pickle
import sys
import tempfile
import time
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from spin_env.agents.agent import Agent
from spin_env.agents.users.forfeits import Answer, Fault, Forfeit
from spin_env.agents.users.host import MoveClock, Question, Setup, pack_question
from spin_env.agents.users.ongoing import OngoingGames
from spin_env.agents.users.processes import GRACE_SECONDS, ForkedHost, start_host
from spin_env.agents.users.sources import Stamps, already_imported, dependencies_of
from spin_env.agents.users.user_agent import UserAgent, split_spec
from spin_env.core.errors import SpinError, note
from spin_env.core.game import Game
from spin_env.core.processes import WORKER_ENVIRONMENT, Worker, how_it_ended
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

    takes_mixed_cards = True

    def __init__(self, name: str, game: Game, factory: str | bytes, move_seconds: float | None) -> None:
        super().__init__(name, game, 0)
        self.move_seconds = move_seconds
        self._factory = factory
        self._sources = already_imported(split_spec(factory)[0]) if isinstance(factory, str) else {}
        self._stamps: Stamps = {}
        self._has_hung = False
        self._clear()
        self._start()

    def _clear(self) -> None:
        self._host: Worker | ForkedHost | None = None
        self._clock: MoveClock | None = None
        self._known_games: list[Game] = []  # those that the host has
        self._games = OngoingGames()
        self._asked: list[Question] = []  # all that was answered in the games in progress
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
        views = copy.copy(views)
        views.live_ids = views.ids  # keeping the stack's own would keep its games ongoing for ever
        try:
            answers = iter(self._ask_until_answered(Question(views, seeds)))
        except BaseException:  # such as Ctrl-C, which leaves the host in the middle of its answers
            self._end(0)
            raise
        return [self._lost[id_] if id_ in self._lost else next(answers) for id_ in views.ids.tolist()]

    def _ask_until_answered(self, whole: Question) -> list[Answer]:
        """The answers in the games that are not lost. Each failure loses at least one, so this ends."""
        while question := _without(self._lost, whole):
            if self._host is None:
                self._start_again(waiting=question.views.ids.tolist())
            elif answers := self._ask(question):
                self._asked.append(question)
                return answers
        return []

    def _forget(self, over: list[int]) -> None:
        if over:
            self._over += over
            for id_ in over:
                self._lost.pop(id_, None)
            self._drop_asked(set(over))

    def _drop_asked(self, games: Collection[int]) -> None:
        rests = (_without(games, question) for question in self._asked)
        self._asked = [rest for rest in rests if rest]

    def _ask(self, question: Question) -> list[Answer]:
        """An answer for each view, or none if the process failed."""
        views = question.views
        message = pack_question(question, self._over, self._known_games)
        self._over = []
        try:
            return list(self._exchange(message, self.move_seconds))
        except _HostFailed as failure:
            self._has_failed = True
            culprits = views.ids.tolist()
            if not self.is_batched:  # then only the view that it had reached is to blame
                culprits = [culprits[min(failure.answered, len(views) - 1)]]
            self._lost |= dict.fromkeys(culprits, failure.forfeit)
            if failure.forfeit.fault is Fault.TIME and not self._has_hung:
                self._has_hung = True  # said at once, since a run with such an agent may take hours
                note(f"{self.name} gave {failure.forfeit.cause}, and forfeits that game")
            return []

    def _exchange(self, message: bytes, seconds: float | None) -> Any:
        """The host's answer, which it may take `seconds` over for each view."""
        assert self._host is not None and self._clock is not None
        connection, clock = self._host.connection, self._clock
        clock.write(0)
        try:
            connection.send_bytes(message)
            left = seconds
            while not connection.poll(left):
                assert seconds is not None
                answered, since = clock.read()
                left = since + seconds - time.monotonic()
                if left <= 0:
                    self._end(0)
                    raise _HostFailed(Forfeit.on_time(seconds), answered)
            return connection.recv()
        except (EOFError, OSError):
            crash = Forfeit(Fault.CRASH, f"its process {how_it_ended(self._end(GRACE_SECONDS))}")
            raise _HostFailed(crash, clock.read()[0]) from None

    def _start(self) -> None:
        with tempfile.TemporaryDirectory(prefix="spin-env-", ignore_cleanup_errors=True) as folder:
            clock_file = Path(folder, "clock")
            self._clock = MoveClock(clock_file)
            surroundings = Path.cwd(), list(sys.path), os.environ | WORKER_ENVIRONMENT
            self._set_up(
                Setup(self.name, self._factory, self._sources, self._stamps, clock_file, *surroundings)
            )

    def _set_up(self, setup: Setup) -> None:
        self._host, self._known_games = start_host(self.game), [self.game]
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
        self.is_batched, self._sources, self._stamps, identity = ready
        if identity.fingerprint and not self.identity.fingerprint:  # its first start
            self.identity = replace(identity, dependencies=dependencies_of(self._sources, self._stamps))

    def _start_again(self, waiting: list[int]) -> None:
        try:
            self._start()
        except SpinError as error:
            if not self._has_failed:  # then this machine is at fault, and not a move
                raise
            self._lost |= dict.fromkeys(waiting, Forfeit(Fault.CRASH, f"it did not start again: {error}"))
            return
        self._forget(self._games.sweep())
        self._drop_asked(self._lost)
        for question in self._asked:
            self._ask(question)
            if self._host is None:
                return

    def _end(self, grace: float) -> int | None:
        host, self._host = self._host, None
        return host.end(grace) if host else None


def _without(games: Collection[int], question: Question) -> Question | None:
    """The part of a question that is about other games than these, if there is one."""
    views, seeds = question
    rows = [row for row, id_ in enumerate(views.ids.tolist()) if id_ not in games]
    if not rows:
        return None
    if len(rows) == len(views):
        return question
    return Question(views.select(np.array(rows, np.int64)), seeds[rows])
