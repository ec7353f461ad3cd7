"""For maintainers: play a ladder's rungs against each other, and store the ratings that define its scale."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from spin_env.core.errors import SpinError, say
from spin_env.experiments.arguments import whole
from spin_env.experiments.evaluation.arena.resuming import Runner
from spin_env.experiments.evaluation.ratings.ladder import ladder_for, rungs_round_robin
from spin_env.experiments.evaluation.ratings.standings import Standings
from spin_env.experiments.evaluation.reports.results import TournamentResult
from spin_env.files.writing import write_atomically
from spin_env.games import make_game


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="python -m spin_env.experiments.maintenance.pin_ladder", description=__doc__
    )
    parser.add_argument("--game", default="duel")
    parser.add_argument("--ladder", metavar="NAME", help="(default: the game's newest)")
    parser.add_argument(
        "--out", type=Path, help="where games are kept and resumed from (default: runs/LADDER)"
    )
    parser.add_argument("--workers", type=whole(1))
    args = parser.parse_args(argv)
    game, runner = make_game(args.game), Runner(args.workers, progress=True)
    ladder = ladder_for(game, args.ladder)
    with runner.lineup(ladder.played_as(game)) as lineup:
        plan = rungs_round_robin(lineup, ladder)
        standings = Standings(plan, plan.play(args.out or Path("runs", ladder.name), runner))
    print(TournamentResult(standings, {}), end="\n\n")
    elo = {row["agent"]: round(row["elo"]) for row in standings.rows()}
    if (pinned := ladder.stored_elo()) is None:
        stored = {"ladder": ladder.definition(), "elo": elo, "round_robin": standings.summary()}
        write_atomically(ladder.pin_file, json.dumps(stored, indent=1) + "\n")
    elif pinned != elo:
        raise SpinError(f"{ladder.name} stays as it is pinned, although these games differ from it: {pinned}")
    print(f"Pinned in {ladder.pin_file}")


if __name__ == "__main__":
    try:
        main()
    except SpinError as error:
        say(str(error))
        sys.exit(2)
