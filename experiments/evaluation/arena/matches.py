"""One agent against another, on deals that are played once from every seat."""

import contextlib
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from spin_env.agents.users.referee import MOVE_SECONDS, Entrant
from spin_env.core.errors import SpinError, whole_number
from spin_env.core.game import Game
from spin_env.core.records import Records
from spin_env.core.stream import checked_seed
from spin_env.core.version import VERSION
from spin_env.experiments.evaluation.arena.lineup import Lineup
from spin_env.experiments.evaluation.arena.recording import save_replays
from spin_env.experiments.evaluation.arena.records import WIN
from spin_env.experiments.evaluation.arena.sessions import plan_sessions
from spin_env.experiments.evaluation.arena.tally import Tally, deal_points
from spin_env.experiments.evaluation.arena.workers import leaves_process, play_sessions
from spin_env.experiments.evaluation.statistics.sprt import Hypotheses, SequentialTest

MAX_GAMES = 10**9


def deals_for(game: Game, games: int) -> int:
    """How many deals it takes to play at least `games` games."""
    return -(-whole_number("games", games, 1, MAX_GAMES) // game.seats)


def provenance(game: Game, seed: int) -> dict[str, Any]:
    """What someone else needs to play the same games."""
    return {
        "game": game.id,
        "options": game.options,
        "card_hash": game.card_hash,
        "seed": seed,
        "package_version": VERSION,
    }


def progress_bar(shown: bool, games: int, done: int = 0, label: str = "") -> Any:
    """A bar on standard error, which short runs never show."""
    return tqdm(
        desc=label,
        total=games,
        initial=done,
        unit="game",
        disable=not shown,
        delay=2,
        mininterval=1,
        leave=False,
    )


class MatchResult(Tally):
    """The totals of a match, and its games if they were kept."""

    def __init__(self, game: Game, a: str, b: str, seed: int, test: SequentialTest | None) -> None:
        super().__init__(game, a, b)
        self.seed = seed
        self.test = test
        self.interrupted = False
        self.kept: list[Records] = []

    @property
    def records(self) -> Records:
        """Each game, as `record_dtype` describes it."""
        if not self.kept:
            raise SpinError("this match was played with keep_records=False")
        return np.concatenate(self.kept)

    def summary(self) -> dict[str, Any]:
        summary = super().summary() | provenance(self.game, self.seed)
        if self.test:
            summary["sprt"] = self.test.summary()
        if self.interrupted:
            summary["interrupted"] = True
        return summary


class Interrupted(KeyboardInterrupt):
    """Ctrl-C in a match, with the `result` of the deals that were finished."""

    def __init__(self, result: Any) -> None:
        self.result = result


def play_match(
    game: Game,
    a: Entrant,
    b: Entrant,
    games: int,
    seed: int = 0,
    workers: int | None = None,
    progress: bool = False,
    *,
    scheduler: str | None = None,
    sprt: Hypotheses | None = None,
    record: Path | None = None,
    record_full: bool = False,
    keep_records: bool = True,
    move_seconds: float | None = MOVE_SECONDS,
) -> MatchResult:
    """Play `a` in each seat in turn, with `b` in the others. `games` rounds up to whole deals.

    `workers=1` plays in this process, and None uses every core once that is worth it.
    """
    deals, seed = deals_for(game, games), checked_seed(seed)
    test = SequentialTest(sprt, WIN * game.seats) if sprt else None
    with Lineup(game, move_seconds, copied=leaves_process(workers, scheduler)) as lineup:
        a, b = lineup.enter(a), lineup.enter(b)
        result = MatchResult(game, a, b, seed, test)
        sessions = plan_sessions(lineup, a, b, seed, range(deals), keep_actions=record is not None)
        stream = play_sessions(sessions, deals, workers, scheduler)
        try:
            with contextlib.closing(stream), progress_bar(progress, deals * game.seats) as bar:
                for played in stream:
                    if test:
                        played = played.first(test.add(deal_points(played.records, game.seats)))
                        bar.set_postfix_str(f"LLR {test.llr:+.2f}", refresh=False)
                    result.add(played.records)
                    if keep_records:
                        result.kept.append(played.records)
                    if record is not None:
                        save_replays(record, lineup, seed, played, record_full)
                    bar.update(len(played.records))
                    if test and test.accepted:
                        break
        except KeyboardInterrupt:
            if not result.lengths:
                raise
            result.interrupted = True
            raise Interrupted(result) from None
    return result
