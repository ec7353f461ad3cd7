"""`spin_env.match`."""

import os
from pathlib import Path
from typing import Any

from spin_env.agents.users.referee import MOVE_SECONDS, Entrant
from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.experiments.evaluation.arena.matches import Interrupted, play_match
from spin_env.experiments.evaluation.reports.match import MatchSummary
from spin_env.experiments.evaluation.statistics.sprt import Hypotheses
from spin_env.games import make_game

GAMES, SPRT_GAMES = 1000, 100_000


def match(
    a: Entrant,
    b: Entrant,
    games: int | None = None,
    seed: int = 0,
    *,
    game: str | Game = "duel",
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
    """Play each deal once with `a` in every seat, and `b` in the others. All is counted for `a`.

    An agent is a spec, a loaded agent, a function from a view to an action, or `agents.batched(...)`.
    `games` is 1,000 by default; with `sprt` it is a limit, of 100,000. `keep_records=False` leaves out
    each game's record, so that memory stays flat. Other keywords are options of the game.
    """
    settings = {"elo0": elo0, "elo1": elo1, "alpha": alpha, "beta": beta}
    given = {name: value for name, value in settings.items() if value is not None}
    if given and not sprt:
        raise SpinError(f"{next(iter(given))} is a setting of the sequential test; add sprt=True")
    try:
        result = play_match(
            make_game(game, **options),
            a,
            b,
            (SPRT_GAMES if sprt else GAMES) if games is None else games,
            seed,
            workers,
            progress,
            scheduler=scheduler,
            sprt=Hypotheses(**given) if sprt else None,
            record=None if record is None else Path(record).expanduser(),
            record_full=record_full,
            keep_records=keep_records,
            move_seconds=move_seconds,
        )
    except Interrupted as interruption:
        interruption.result = MatchSummary(interruption.result)
        raise
    return MatchSummary(result)
