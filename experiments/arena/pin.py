"""For maintainers: play a ladder's rungs against each other, and store the ratings that define its scale."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from spin_env.core.errors import SpinError
from spin_env.experiments.arena.loaded_agents import Lineup
from spin_env.experiments.arena.resuming import Runner
from spin_env.experiments.arguments import whole
from spin_env.experiments.ratings.ladder import ladder_for, rungs_round_robin
from spin_env.experiments.ratings.standings import Standings
from spin_env.experiments.reports.tournament import describe
from spin_env.files.writing import write_atomically
from spin_env.games import make_game


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m spin_env.experiments.arena.pin", description=__doc__)
    parser.add_argument("--game", default="duel")
    parser.add_argument(
        "--out", type=Path, help="where games are kept and resumed from (default: runs/LADDER)"
    )
    parser.add_argument("--workers", type=whole(1))
    args = parser.parse_args(argv)
    lineup = Lineup(make_game(args.game))
    ladder = ladder_for(lineup.game)
    plan = rungs_round_robin(lineup, ladder)
    folder = args.out or Path("runs", ladder.name)
    standings = Standings(plan, plan.play(folder, Runner(args.workers, progress=True)))
    stored = {
        "ladder": ladder.model_dump(),
        "elo": {row["agent"]: round(row["elo"]) for row in standings.rows()},
        "round_robin": standings.summary(),
    }
    write_atomically(ladder.pin_file, json.dumps(stored, indent=1) + "\n")
    print(describe(standings), f"Pinned in {ladder.pin_file}", sep="\n\n")


if __name__ == "__main__":
    try:
        main()
    except SpinError as error:
        print(f"spin-env: {error}", file=sys.stderr)
        sys.exit(2)
