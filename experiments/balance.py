"""Play the duel's crates against each other, and report how fair the crates and cards are."""

import argparse
from pathlib import Path

from spin_env.core.errors import SpinError
from spin_env.experiments.arguments import (
    add_arena_arguments,
    add_game_arguments,
    arena_settings,
    game_options,
    positive,
    whole,
)
from spin_env.experiments.output import prints_to_stderr, show
from spin_env.experiments.training.balance_study import GAMES, MAX_GAMES, balance
from spin_env.games import make_game
from spin_env.games.duel.cards.crates import BUILT_IN_CRATES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game_arguments(parser)
    study = parser.add_argument_group("the study", conflict_handler="resolve")
    study.add_argument("--crates", nargs="+", metavar="CRATE", help="names or files (default: all built-in)")
    study.add_argument(
        "--agent", metavar="SPEC", help="to play every crate (default: the best built-in agent for each)"
    )
    study.add_argument(
        "--practice",
        type=positive,
        default=0,
        metavar="MINUTES",
        help="train a player this long on the study's cards, crates and options, and enter it in the tryout",
    )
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
    if any(setting.startswith("crates=") for setting in args.option):
        raise SpinError("give balance its crates with --crates, not with --option")
    study = {
        name: getattr(args, name) for name in ("games", "seed", "agent", "practice", "worth_games", "only")
    }
    options = game_options(args)
    crates = options.pop("crates", BUILT_IN_CRATES)
    game = make_game(args.game, **options)
    with prints_to_stderr():
        result = balance(crates, game=game, out=args.out or True, **study, **arena_settings(args))
    show(result, args.json)
