"""Playing whatever deals a folder still lacks."""

import contextlib
import os
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import filelock

from spin_env.agents.users.referee import MOVE_SECONDS
from spin_env.core.errors import SpinError, say
from spin_env.core.game import Game
from spin_env.experiments.evaluation.arena.deal_file import ANOTHER_FOLDER, DealFile
from spin_env.experiments.evaluation.arena.lineup import Lineup
from spin_env.experiments.evaluation.arena.matches import progress_bar
from spin_env.experiments.evaluation.arena.recording import save_replays
from spin_env.experiments.evaluation.arena.sessions import Session, plan_sessions
from spin_env.experiments.evaluation.arena.workers import leaves_process, play_sessions


class Job(NamedTuple):
    """`file` is to hold the first `deals` deals of `a` against `b`."""

    file: DealFile[Any]
    lineup: Lineup
    a: str
    b: str
    deals: int

    def missing(self) -> list[int]:
        return self.file.missing(self.a, self.b, self.deals)

    def sessions(self, deals: Iterable[int], recorded: bool = False) -> Iterator[Session]:
        file = self.file
        fixed = file.FIXED_SEATS and self.a != self.b  # against itself, as in the games of earlier releases
        for session in plan_sessions(self.lineup, self.a, self.b, file.seed, deals):
            yield session._replace(keep_actions=file.NEEDS_ACTIONS or recorded, fixed_seats=fixed)


class Runner(NamedTuple):
    """Where and how games are played."""

    workers: int | None = None
    scheduler: str | None = None
    record: str | os.PathLike[str] | None = None
    record_full: bool = False
    move_seconds: float | None = MOVE_SECONDS
    progress: bool = False

    def lineup(self, game: Game) -> Lineup:
        return Lineup(game, self.move_seconds, copied=leaves_process(self.workers, self.scheduler))

    def complete(self, jobs: Iterable[Job], folder: Path) -> None:
        """Play what the jobs' files lack, and keep other runs out of their folder meanwhile."""
        jobs = list(dict.fromkeys(jobs))
        with contextlib.ExitStack() as held:
            try:
                folder.mkdir(parents=True, exist_ok=True)
                held.enter_context(filelock.FileLock(folder / ".games.lock", timeout=0))
                for file in dict.fromkeys(job.file for job in jobs):
                    file.open(self.move_seconds)
            except filelock.Timeout:
                raise SpinError(f"another run is writing to {folder}; {ANOTHER_FOLDER}") from None
            except OSError as error:
                raise SpinError(f"cannot use {folder}: {error.strerror}") from error
            self._play(jobs, folder)

    def say(self, note: str) -> None:
        if self.progress:
            say(note)

    def _play(self, jobs: list[Job], folder: Path) -> None:
        seats, left = jobs[0].file.game.seats, sum(len(job.missing()) for job in jobs)
        games = seats * sum(job.deals for job in jobs)
        if done := games - seats * left:
            self.say(f"{done:,} of {games:,} games are already in {folder}")
        owed: deque[DealFile[Any]] = deque()  # one for each session handed out; they come back in that order

        def sessions() -> Iterator[Session]:
            for job in filter(Job.missing, jobs):
                for session in job.sessions(job.missing(), self.record is not None):
                    owed.append(job.file)
                    yield session

        stream = play_sessions(sessions(), left, self.workers, self.scheduler)
        with contextlib.closing(stream), progress_bar(self.progress, games, done) as bar:
            for played in stream:
                file = owed.popleft()
                if self.record is not None:  # first, so that no counted game lacks its replay
                    save_replays(
                        Path(self.record).expanduser(), file.game, file.seed, played, self.record_full
                    )
                file.append(played)
                bar.update(len(played.records))
