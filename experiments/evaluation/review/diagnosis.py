"""Why an agent loses: it plays a match, and the judge goes through its moves."""

import os
from contextlib import closing
from pathlib import Path
from typing import Any

from spin_env.agents.users.referee import MOVE_SECONDS, Entrant
from spin_env.core.errors import Interrupted, cannot, need
from spin_env.core.game import Game
from spin_env.core.stream import checked_seed
from spin_env.experiments.evaluation.arena.deals import deals_for
from spin_env.experiments.evaluation.arena.records import NOBODY
from spin_env.experiments.evaluation.arena.resuming import Runner
from spin_env.experiments.evaluation.arena.sessions import plan_sessions
from spin_env.experiments.evaluation.arena.side_by_side import deal_seeds
from spin_env.experiments.evaluation.arena.tally import Tally
from spin_env.experiments.evaluation.arena.workers import play_sessions
from spin_env.experiments.evaluation.reports.match import MatchSummary
from spin_env.experiments.evaluation.review.decisions import judge_game
from spin_env.experiments.evaluation.review.results import Diagnosis
from spin_env.experiments.evaluation.review.style import StyleCount
from spin_env.games import make_game
from spin_env.games.duel.game import Duel
from spin_env.replays.replay import Replay

OPPONENT, GAMES = "heuristic", 50


def diagnose(
    agent: Entrant,
    progress: bool,
    opponent: Entrant = OPPONENT,
    games: int = GAMES,
    seed: int = 0,
    game: str | Game = "duel",
    out: str | os.PathLike[str] | None = None,
    judge: bool = True,
    move_seconds: float | None = MOVE_SECONDS,
    **options: Any,
) -> Diagnosis:
    """The games are those of `match` with the same seed."""
    need(out is None or isinstance(out, str | os.PathLike), f"out must be a folder, not {out!r:.60}")
    need(isinstance(judge, bool), f"judge must be True or False, not {judge!r:.60}")
    need(judge or out is None, "the worst positions are found by the judge, so saving them needs it")
    game, seed = make_game(game, **options), checked_seed(seed)
    runner = Runner(move_seconds=move_seconds, progress=progress)
    deals, style = deals_for(game, games), StyleCount(game) if isinstance(game, Duel) else None
    records, transcripts = [], []
    with runner.lineup(game) as lineup:
        tally = Tally(game, lineup.enter(agent), lineup.enter(opponent))
        if out is not None:  # now, and not after minutes of work
            with cannot(f"use {out} as a folder"):
                Path(out).expanduser().mkdir(parents=True, exist_ok=True)
        sessions = plan_sessions(lineup, *tally.names, seed, range(deals), keep_actions=True)
        stream = play_sessions(sessions, deals, runner.workers, runner.scheduler)
        with closing(stream), runner.progress_bar(deals * game.seats, label="playing") as bar:
            for played in stream:
                tally.add(played.records)
                records.append(played.records)
                if judge:
                    transcripts += played.transcripts
                if style:
                    style.add(deal_seeds(seed, played.records["deal"]), played.transcripts)
                bar.update(len(played.records))

    match = MatchSummary(tally, seed, records, None)
    diagnosis = Diagnosis(match, style.figures() if style else {}, style.unplayed() if style else [])
    seeds, forfeiters = deal_seeds(seed, match.records["deal"]).tolist(), match.records["forfeiter"]
    try:
        with runner.progress_bar(len(transcripts), label="judging") as bar:
            for row, (actions, _, _, own_seat) in enumerate(transcripts):
                players = [match.a if seat == own_seat else match.b for seat in range(game.seats)]
                replay = Replay.record(game, seeds[row], actions, players, forfeiters[row] != NOBODY)
                diagnosis.games.append(judge_game(replay, f"game {row}", only_seat=own_seat))
                bar.update()
    except KeyboardInterrupt:
        raise Interrupted(diagnosis) from None
    finally:
        if out is not None:
            diagnosis.save(out)
    return diagnosis
