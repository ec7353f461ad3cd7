"""Play an agent against itself over the duel's crates, and report how fair the crates and cards are."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from spin_env.core.errors import SpinError
from spin_env.experiments.arguments import (
    add_arena_arguments,
    add_game_arguments,
    arena_settings,
    game_options,
    whole,
)
from spin_env.experiments.evaluation.arena.recording import short_hash
from spin_env.experiments.evaluation.arena.resuming import Runner
from spin_env.experiments.evaluation.arena.side_effects import prints_to_stderr
from spin_env.experiments.evaluation.balance.findings import findings_of
from spin_env.experiments.evaluation.balance.study import Study, plan_study
from spin_env.experiments.evaluation.reports import balance as report
from spin_env.experiments.evaluation.reports.files import require_drawing, write_own
from spin_env.experiments.evaluation.reports.formatting import printable
from spin_env.games import make_game
from spin_env.games.duel.cards.crates import BUILT_IN_CRATES
from spin_env.games.duel.game import Duel

GAMES, MAX_GAMES = 1000, 1_000_000
AGENT = "champion"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game_arguments(parser)
    study = parser.add_argument_group("the study", conflict_handler="resolve")
    study.add_argument("--crates", nargs="+", metavar="CRATE", help="names or files (default: all built-in)")
    study.add_argument("--agent", default=AGENT, metavar="SPEC", help=f"for both DJs (default: {AGENT})")
    study.add_argument(
        "--games",
        type=whole(1, MAX_GAMES),
        default=GAMES,
        metavar="N",
        help=f"for each two crates, rounded up to whole deals (default: {GAMES:,})",
    )
    study.add_argument(
        "--worth-games",
        type=whole(0, MAX_GAMES),
        metavar="N",
        help="for each card's worth; 0 leaves worth out (default: as --games)",
    )
    study.add_argument("--only", nargs="+", default=[], metavar="CARD", help="report on these cards alone")
    study.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="the folder for the report; games already there are used again (default: one under runs/)",
    )
    add_arena_arguments(parser)


def run(args: argparse.Namespace) -> None:
    require_drawing()
    runner = Runner(**arena_settings(args), progress=True)
    study = _plan(args)
    with prints_to_stderr(), runner.lineup(study.game) as lineup:
        study = replace(study, agent=lineup.enter(study.agent))
        folder = args.out or _default_folder(study)
        try:
            findings = findings_of(study, study.play(lineup, folder, runner))
        except KeyboardInterrupt:
            runner.say(f"the same command resumes from {folder}")
            raise
    text = json.dumps(findings, indent=1, allow_nan=False) + "\n"
    files = {
        "findings": write_own(folder, "balance", "balance.json", text),
        "report": write_own(folder, "balance", "report.html", report.to_html(findings)),
    }
    if args.json:
        print(json.dumps(findings | {"files": {kind: str(path) for kind, path in files.items()}}))
    else:
        print(
            report.describe(findings), printable("Wrote " + ", ".join(map(str, files.values()))), sep="\n\n"
        )


def _plan(args: argparse.Namespace) -> Study:
    if any(setting.startswith("crates=") for setting in args.option):
        raise SpinError("give balance its crates with --crates, not with --option")
    game = make_game(
        args.game, **{name: value for name, value in game_options(args).items() if name != "crates"}
    )
    if not isinstance(game, Duel):
        raise SpinError(
            f"balance compares crates, and {game.name} has none; `spin-env match` compares its seats"
        )
    worth_games = args.games if args.worth_games is None else args.worth_games
    crates = args.crates or BUILT_IN_CRATES
    return plan_study(game, args.agent, crates, args.games, worth_games, args.only, args.seed)


def _default_folder(study: Study) -> Path:
    return Path("runs", f"balance-{short_hash(study.game.options, study.agent, study.seed, study.crates)}")
