"""Playing a run's sessions, or only those that a folder still lacks."""

import os
import tempfile
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import tee
from pathlib import Path
from typing import Any, NamedTuple

import filelock
from tqdm import tqdm

from spin_env.agents.users.referee import MOVE_SECONDS
from spin_env.core.errors import SpinError, note, say
from spin_env.core.game import Game
from spin_env.experiments.evaluation.arena.aliases import ANOTHER_FOLDER
from spin_env.experiments.evaluation.arena.jobs import Job
from spin_env.experiments.evaluation.arena.lineup import Lineup
from spin_env.experiments.evaluation.arena.rechecking import changed_agents
from spin_env.experiments.evaluation.arena.recording import save_replays
from spin_env.experiments.evaluation.arena.sessions import Played, Session
from spin_env.experiments.evaluation.arena.workers import leaves_process, play_sessions


class Runner(NamedTuple):
    """Where and how games are played."""

    workers: int | None = None
    scheduler: str | None = None
    record: str | os.PathLike[str] | None = None
    record_full: bool = False
    move_seconds: float | None = MOVE_SECONDS
    progress: bool = False

    def lineup(self, game: Game) -> Lineup:
        if not isinstance(self.record, str | os.PathLike | None):
            raise SpinError(f"record must be the path of a folder, not {self.record!r:.60}")
        return Lineup(game, self.move_seconds, copied=leaves_process(self.workers, self.scheduler))

    @contextmanager
    def folder(self, out: object, default: Path) -> Iterator[Path]:
        """Where games are kept: in `out`, in `default` if that is True, or else only for the moment."""
        if not isinstance(out, str | os.PathLike | bool | None):
            raise SpinError(f"out must be the path of a folder, not {out!r:.60}")
        if not out:
            with tempfile.TemporaryDirectory(prefix="spin-env-") as scratch:
                yield Path(scratch)
            return
        folder = default if out is True else Path(out).expanduser()
        try:
            yield folder
        except KeyboardInterrupt:
            self.say(f"the same command resumes from {folder}")
            raise

    def complete(self, jobs: Iterable[Job], folder: Path) -> None:
        """Play what the jobs' files lack, and keep other runs out of their folder meanwhile."""
        jobs = list(dict.fromkeys(jobs))
        seats = jobs[0].file.game.seats
        files = list(dict.fromkeys(job.file for job in jobs))
        with ExitStack() as held:
            try:
                folder.mkdir(parents=True, exist_ok=True)
                held.enter_context(filelock.FileLock(folder / ".games.lock", timeout=0))
                edited = {name for file in files for name in file.open(self.move_seconds)}
            except filelock.Timeout:
                raise SpinError(f"another run is writing to {folder}; {ANOTHER_FOLDER}") from None
            except OSError as error:
                raise SpinError(f"cannot use {folder}: {error.strerror}") from error
            for name in sorted(edited):
                note(f"a file that {name} uses has changed, so its games in {folder} are played again")
            for name in sorted(changed_agents(jobs, partial(self._play_jobs, seats, "Checking"))):
                note(
                    f"{name} does not repeat its games in {folder}, so they are played again: "
                    "it has changed, or draws on more than its seed"
                )
                for file in files:
                    if name in file.aliases:
                        file.aliases.start_anew(name)
            for file in files:
                file.write_header()
            self._play_missing(jobs, folder)

    def say(self, text: str) -> None:
        if self.progress:
            say(text)

    def progress_bar(self, games: int, done: int = 0, label: str = "") -> Any:
        """On standard error. Short runs never show it."""
        style: dict[str, Any] = {"unit": "game", "delay": 2, "mininterval": 1, "leave": False}
        return tqdm(desc=label, total=games, initial=done, disable=not self.progress, **style)

    def save_replays(self, lineup: Lineup, seed: int, played: Played) -> None:
        if self.record is not None:
            save_replays(Path(self.record).expanduser(), lineup, seed, played, self.record_full)

    def _play_missing(self, jobs: list[Job], folder: Path) -> None:
        seats, left = jobs[0].file.game.seats, sum(len(job.missing()) for job in jobs)
        games = seats * sum(job.deals for job in jobs)
        if done := games - seats * left:
            self.say(f"{done:,} of {games:,} games are already in {folder}")
        recorded = self.record is not None
        work = ((job, session) for job in jobs for session in job.sessions(job.missing(), recorded))
        with closing(self._play_jobs(seats, "", work, left, done)) as stream:
            for job, played in stream:
                self.save_replays(job.lineup, job.file.seed, played)  # first, so no counted game lacks one
                job.file.append(played)

    def _play_jobs(
        self, seats: int, label: str, work: Iterable[tuple[Job, Session]], deals: int, games_done: int = 0
    ) -> Generator[tuple[Job, Played], None, None]:
        """Play sessions that hold `deals` deals in all, in order."""
        if not deals:
            return
        to_play, to_match = tee(work)
        stream = play_sessions((session for _, session in to_play), deals, self.workers, self.scheduler)
        with closing(stream), self.progress_bar(games_done + deals * seats, games_done, label) as bar:
            for played, (job, _) in zip(stream, to_match, strict=False):
                yield job, played
                bar.update(len(played.records))
