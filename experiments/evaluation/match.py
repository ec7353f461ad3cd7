"""`spin_env.match`."""

import os
from contextlib import closing
from typing import Any

from spin_env.agents.users.referee import MOVE_SECONDS, Entrant
from spin_env.core.errors import Interrupted, SpinError
from spin_env.core.game import Game
from spin_env.core.stream import checked_seed
from spin_env.experiments.evaluation.arena.deals import deals_for, game_to_play, most_games
from spin_env.experiments.evaluation.arena.records import WIN
from spin_env.experiments.evaluation.arena.resuming import Runner
from spin_env.experiments.evaluation.arena.sessions import plan_sessions
from spin_env.experiments.evaluation.arena.tally import Tally, deal_points
from spin_env.experiments.evaluation.arena.workers import play_sessions
from spin_env.experiments.evaluation.reports.match import MatchSummary
from spin_env.experiments.evaluation.statistics.sprt import Hypotheses, SequentialTest

GAMES, SPRT_GAMES = 1000, 100_000


def match(
    a: Entrant,
    b: Entrant,
    games: int | None = None,
    seed: int = 0,
    *,
    game: str | Game = "duel",
    unseen: str | None = None,
    sprt: bool = False,
    elo0: float | None = None,
    elo1: float | None = None,
    alpha: float | None = None,
    beta: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    record: str | os.PathLike[str] | None = None,
    record_full: bool = False,
    keep_records: bool = True,
    move_seconds: float | None = MOVE_SECONDS,
    progress: bool = True,
    **options: Any,
) -> MatchSummary:
    """Play agent `a` against `b`. Each deal is played once with `a` in every seat, and `b` in the others.

        result = spin_env.match(lambda view: view.action_mask.argmax(), "heuristic", games=200)
        print(result.score, result.score_ci)

    An agent is a spec (see `agents.load`), a loaded agent, a function from a view to an action, a factory
    `make(game, seed)` of such functions, or `agents.batched(...)`. It forfeits a game if it raises, gives
    no legal action, or thinks for over `move_seconds` (None for no limit).

    `games` is 1,000 by default, and rounds up to whole deals. `seed` fixes the deals and the agents' choices.
    `game` is "duel" or "til_dawn", and further keywords are its options.
    `unseen` plays each deal on a new invented set that nothing trains on: "validation" to choose checkpoints
    and settings, and "test" for the score that you report. Every seed has the same sets (docs/unseen.md).
    With `sprt`, play stops once a lead of `elo0` (0) or `elo1` (20) Elo is accepted, at the error rates
    `alpha` and `beta` (0.05). `games` is then a limit, of 100,000 by default.
    `workers` is the number of processes: by default every core, once that pays. Functions are copied to
    them only if you give it, or a Dask `scheduler` address.
    `record` is a folder for a replay of each game, and `record_full` adds each move's words and changes.
    `keep_records=False` keeps memory flat, and `progress=False` hides the bar.

    The result counts everything for `a`. Ctrl-C raises a `KeyboardInterrupt` whose `result` has the finished
    deals.
    """
    settings = {"elo0": elo0, "elo1": elo1, "alpha": alpha, "beta": beta}
    given = {name: value for name, value in settings.items() if value is not None}
    if given and not sprt:
        raise SpinError(f"{next(iter(given))} is a setting of the sequential test; add sprt=True")
    made, seed = game_to_play(game, options, unseen), checked_seed(seed)
    if games is None:
        games = min(SPRT_GAMES, most_games(made)) if sprt else GAMES
    deals = deals_for(made, games)
    test = SequentialTest(Hypotheses(**given), WIN * made.seats) if sprt else None
    runner = Runner(workers, scheduler, record, record_full, move_seconds, progress)
    with runner.lineup(made) as lineup:
        tally, kept = Tally(made, lineup.enter(a), lineup.enter(b)), []
        sessions = plan_sessions(lineup, *tally.names, seed, range(deals), keep_actions=record is not None)
        stream = play_sessions(sessions, deals, workers, scheduler)
        try:
            with closing(stream), runner.progress_bar(deals * made.seats) as bar:
                for played in stream:
                    if test:
                        played = played.first(test.add(deal_points(played.records, made.seats)))
                        bar.set_postfix_str(f"LLR {test.llr:+.2f}", refresh=False)
                    tally.add(played.records)
                    if keep_records:
                        kept.append(played.records)
                    runner.save_replays(lineup, seed, played)
                    bar.update(len(played.records))
                    if test and test.accepted:
                        break
        except KeyboardInterrupt:
            if not tally.lengths:
                raise
            raise Interrupted(MatchSummary(tally, seed, kept, test, interrupted=True)) from None
    return MatchSummary(tally, seed, kept, test)
