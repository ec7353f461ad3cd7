"""Playing whatever games of a study its folder still lacks."""

import contextlib
import sys
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from spin_env.experiments.arena.loaded_agents import Lineup
from spin_env.experiments.arena.matches import progress_bar, provenance
from spin_env.experiments.arena.recording import save_replays
from spin_env.experiments.arena.sessions import Session, plan_sessions
from spin_env.experiments.arena.tournaments import Plan
from spin_env.experiments.arena.workers import play_sessions
from spin_env.experiments.fairness.games_file import Logbook
from spin_env.experiments.fairness.study import Seating, Study
from spin_env.experiments.reports.formatting import printable
from spin_env.games.duel.game import Duel

_SECONDS_BETWEEN_SAVES = 5.0


def play_study(
    study: Study,
    folder: Path,
    workers: int | None = None,
    progress: bool = False,
    *,
    scheduler: str | None = None,
    record: Path | None = None,
) -> dict[Seating, Logbook]:
    """The games of each seating: those already in the folder, and the rest, played now."""
    wanted = study.deals_by_seating()
    games = {seating: study.game_for(seating) for seating in wanted}
    agent = Plan(Lineup(study.game), [study.agent], [], study.seed, {}).fingerprints()
    books = {
        seating: Logbook(folder / "games", provenance(game, study.seed) | {"agent": agent})
        for seating, game in games.items()
    }
    missing = {seating: range(books[seating].deals, deals) for seating, deals in wanted.items()}
    left, total = sum(map(len, missing.values())), sum(wanted.values())
    done = (total - left) * Duel.seats
    if done and progress:
        note = f"{done:,} of {total * Duel.seats:,} games are already in {folder}"
        print(printable(f"spin-env: {note}"), file=sys.stderr)

    owed: deque[Seating] = deque()  # one for each session handed out; results come back in that order

    def sessions() -> Iterator[Session]:
        for seating, deals in missing.items():
            if deals:
                lineup = Lineup(games[seating])
                for session in plan_sessions(lineup, study.agent, study.agent, study.seed, deals, True):
                    owed.append(seating)
                    yield session

    stream, saved = play_sessions(sessions(), left, workers, scheduler), time.monotonic()
    try:
        with contextlib.closing(stream), progress_bar(progress, total * Duel.seats, done) as bar:
            for played in stream:
                seating = owed.popleft()
                if record is not None:
                    save_replays(record, games[seating], study.seed, played)
                books[seating].add(games[seating], study.seed, played)
                if (
                    books[seating].deals == wanted[seating]
                    or time.monotonic() > saved + _SECONDS_BETWEEN_SAVES
                ):
                    books[seating].save()
                    saved = time.monotonic()
                bar.update(len(played.records))
    finally:
        for book in books.values():
            book.save()
    return books
