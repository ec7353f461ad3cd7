"""Rate agents in a round robin, or place one on the built-in ladder, and write a report."""

import argparse
import sys
from pathlib import Path
from typing import Any

from spin_env.core.errors import SpinError
from spin_env.experiments.arguments import (
    add_arena_arguments,
    add_game_arguments,
    add_unseen_argument,
    arena_settings,
    game_options,
    whole,
)
from spin_env.experiments.evaluation.arena.deals import game_to_play
from spin_env.experiments.evaluation.rate import rate
from spin_env.experiments.evaluation.ratings.schedule import ANCHOR
from spin_env.experiments.evaluation.reports.results import TournamentResult
from spin_env.experiments.evaluation.tournament import GAMES, MAX_GAMES, tournament
from spin_env.experiments.output import prints_to_stderr


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agents", nargs="+", metavar="AGENT", help=f"agent specs; {ANCHOR} always takes part")
    parser.add_argument("--gauntlet", action="store_true", help="place one agent on the built-in ladder")
    parser.add_argument("--ladder", metavar="NAME", help="the ladder of the gauntlet (default: the newest)")
    parser.add_argument(
        "--games",
        type=whole(1, MAX_GAMES),
        metavar="N",
        help=f"for each two agents, rounded up to whole deals (default: {GAMES})",
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="the folder for results and the report; games already there are kept (default: one under runs/)",
    )
    add_unseen_argument(parser)
    add_arena_arguments(parser)
    add_game_arguments(parser, seed=None)


def run(args: argparse.Namespace) -> None:
    with prints_to_stderr():
        result = _play(args)
    sys.stdout.writelines(result.json_parts() if args.json else [str(result)])
    print()


def _play(args: argparse.Namespace) -> TournamentResult:
    game = game_to_play(args.game, game_options(args), args.unseen)
    how: dict[str, Any] = arena_settings(args) | {"game": game, "out": args.out or True}
    if not args.gauntlet and args.ladder is None:
        return tournament(args.agents, args.games or GAMES, args.seed or 0, **how)
    if len(args.agents) > 1:
        raise SpinError(f"--gauntlet places one agent at a time, not {len(args.agents)}")
    if args.games is not None or args.seed is not None:
        raise SpinError("the ladder fixes the gauntlet's deals, so --games and --seed do not apply")
    return rate(args.agents[0], ladder=args.ladder, **how)
