"""`spin_env.rate`: the gauntlet."""

from typing import Any

from spin_env.agents.users.referee import MOVE_SECONDS, Entrant
from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.experiments.evaluation.arena.resuming import Runner
from spin_env.experiments.evaluation.ratings.ladder import gauntlet, ladder_for
from spin_env.experiments.evaluation.reports.results import GauntletResult
from spin_env.experiments.evaluation.tournament import Folder, play_and_report
from spin_env.games import make_game


def rate(
    agent: Entrant,
    *,
    ladder: str | None = None,
    game: str | Game = "duel",
    out: Folder | bool | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    record: Folder | None = None,
    record_full: bool = False,
    move_seconds: float | None = MOVE_SECONDS,
    progress: bool = True,
    **options: Any,
) -> GauntletResult:
    """Rate an agent against a ladder's fixed opponents, on a scale that others can compare.

        placed = spin_env.rate("py:my_dj:make")
        print(placed.elo, placed.elo_ci, placed.ladder)

    `agent` is any that `spin_env.match` takes. `ladder` is a name such as "duel-ladder-v1", and by default
    the game's newest. It fixes the deals, the cards and the options, and takes a few minutes of CPU.
    For an agent whose moves are dear, "duel-quick-v0" has 100 games on the same scale, and a wide interval.
    "duel-unseen-v0" rates it on 500 invented sets that nothing trains on, with a scale of its own.
    The other arguments are those of `spin_env.tournament`.
    """
    if options.keys() & {"games", "seed"}:
        raise SpinError("the ladder fixes the gauntlet's deals, so games and seed do not apply")
    if "unseen" in options or (isinstance(game, Game) and game.unseen_sets):
        raise SpinError(
            "the ladder fixes the gauntlet's cards; for unseen ones, choose the ladder duel-unseen-v0"
        )
    made = make_game(game, **options)
    rungs = ladder_for(made, ladder)
    runner = Runner(workers, scheduler, record, record_full, move_seconds, progress)
    with runner.lineup(rungs.played_as(made)) as lineup:
        schedule = gauntlet(lineup, lineup.enter(agent), rungs, rungs.pinned_elo())
        return GauntletResult(*play_and_report(schedule, out, runner))
