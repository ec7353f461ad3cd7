"""Rate agents in a round robin, or place one on the built-in ladder, and write a report."""

import argparse
import json
import sys
from itertools import count
from pathlib import Path

from spin_env.core.errors import MissingExtra, SpinError, require
from spin_env.experiments.arena.loaded_agents import Lineup
from spin_env.experiments.arena.matches import MAX_GAMES, provenance
from spin_env.experiments.arena.recording import short_hash
from spin_env.experiments.arena.resuming import Runner
from spin_env.experiments.arena.side_effects import prints_to_stderr
from spin_env.experiments.arguments import add_arena_arguments, add_game_arguments, game_from, whole
from spin_env.experiments.cli import run_script
from spin_env.experiments.ratings.ladder import gauntlet
from spin_env.experiments.ratings.plans import ANCHOR, RESULTS_FILE, Plan, round_robin
from spin_env.experiments.ratings.standings import Standings
from spin_env.experiments.reports import tournament as report
from spin_env.experiments.reports.formatting import printable
from spin_env.files.writing import write_atomically

GAMES = 400
CSV_FILE, REPORT_FILE = "ratings.csv", "report.html"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agents", nargs="+", metavar="AGENT", help=f"agent specs; {ANCHOR} always takes part")
    parser.add_argument("--gauntlet", action="store_true", help="place one agent on the built-in ladder")
    parser.add_argument(
        "--games",
        type=whole(1, MAX_GAMES // 1000),
        metavar="N",
        help=f"for each two agents, rounded up to whole deals (default: {GAMES})",
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="the folder for results and the report; games already there are kept (default: one under runs/)",
    )
    add_arena_arguments(parser)
    add_game_arguments(parser, seed=None)


def run(args: argparse.Namespace) -> None:
    with prints_to_stderr():
        plan = _plan(args)
        folder = args.out or _default_folder(plan)
        can_draw = _can_draw(folder)
        games = plan.play(folder, Runner(args.workers, args.scheduler, args.record, progress=True))
    standings = Standings(plan, games)
    files = {"results": folder / RESULTS_FILE, "csv": folder / CSV_FILE}
    if can_draw:
        files["report"] = folder / REPORT_FILE
        write_atomically(files["report"], report.to_html(standings))
    write_atomically(files["csv"], report.to_csv(standings))
    if args.json:
        paths = {kind: str(path) for kind, path in files.items()}
        print(json.dumps(standings.summary() | {"files": paths}, allow_nan=False))
    else:
        written = printable("Wrote " + ", ".join(map(str, files.values())))
        print(report.describe(standings), written, sep="\n\n")


def _plan(args: argparse.Namespace) -> Plan:
    lineup = Lineup(game_from(args))
    if not args.gauntlet:
        return round_robin(lineup, args.agents, args.games or GAMES, args.seed or 0)
    if len(args.agents) > 1:
        raise SpinError(f"--gauntlet places one agent at a time, not {len(args.agents)}")
    if args.games is not None or args.seed is not None:
        raise SpinError("the ladder fixes the gauntlet's deals, so --games and --seed do not apply")
    return gauntlet(lineup, args.agents[0])


def _default_folder(plan: Plan) -> Path:
    """The folder of this same run if it was interrupted, or else a new one."""
    run = short_hash(provenance(plan.lineup.game, plan.seed), plan.fingerprints(), plan.pairings)
    stem = f"{'gauntlet' if plan.ladder else 'tournament'}-{run}"
    folders = (Path("runs", stem if number == 1 else f"{stem}-{number}") for number in count(1))
    return next(folder for folder in folders if not (folder / CSV_FILE).exists())


def _can_draw(folder: Path) -> bool:
    try:
        require("jinja2", "report")
        require("matplotlib", "report")
    except MissingExtra as error:
        advice = f"Then repeat this command with --out {folder} for the report, without playing again."
        print(printable(f"spin-env: no HTML report: {error}. {advice}"), file=sys.stderr)
        return False
    return True


if __name__ == "__main__":
    run_script("tournament")
