"""The flags that several commands share."""

import argparse
import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from spin_env.agents.users.referee import MOVE_SECONDS
from spin_env.core.cores import MAX_WORKERS
from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.core.stream import MAX_SEED
from spin_env.games import GAME_IDS, make_game


def whole(low: int, high: int = 10**12) -> Callable[[str], int]:
    """An argparse type: a whole number in a range."""

    def convert(text: str) -> int:
        try:
            if low <= int(text) <= high:
                return int(text)
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"must be a whole number from {low:,} to {high:,}, not {text!r}")

    return convert


def positive(text: str) -> float:
    """An argparse type: a finite number above 0."""
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"must be a number above 0, not {text!r}")


def add_game_arguments(parser: argparse.ArgumentParser, seed: int | None = 0) -> None:
    group = parser.add_argument_group("the game")
    group.add_argument("--game", default="duel", help=f"{' or '.join(GAME_IDS)} (default: duel)")
    group.add_argument(
        "--crates", nargs="+", metavar="CRATE", help="a crate's name or file for both DJs, or one for each"
    )
    group.add_argument("--cards", metavar="FILE", help="extra cards, as TOML or CSV")
    group.add_argument(
        "--option",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="any other game option, such as curfew=120; may be repeated",
    )
    group.add_argument("--seed", type=whole(0, MAX_SEED), default=seed, help="fixes all chance")


def add_unseen_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--unseen",
        choices=("validation", "test"),
        help="play each deal on a new invented set of this kind, which nothing trains on",
    )


def add_json_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object and nothing else")


def add_move_seconds_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--move-seconds",
        type=positive,
        default=MOVE_SECONDS,
        metavar="S",
        help=f"how long a user's agent may think before it forfeits (default: {MOVE_SECONDS:g})",
    )


def add_arena_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--record", type=Path, metavar="DIR", help="save every game there as a replay")
    parser.add_argument(
        "--record-full",
        action="store_true",
        help="with --record, keep every table and each move's words too, which is far slower",
    )
    add_move_seconds_argument(parser)
    add_json_argument(parser)
    add_place_arguments(parser)


def add_place_arguments(parser: argparse.ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--workers", type=whole(1, MAX_WORKERS), metavar="N", help="processes to play in (default: all cores)"
    )
    where.add_argument("--scheduler", metavar="ADDRESS", help="play on this Dask cluster instead")


def arena_settings(args: argparse.Namespace) -> dict[str, Any]:
    """What the flags of `add_arena_arguments` say about playing, as keywords."""
    if args.record_full and args.record is None:
        raise SpinError("--record-full says how to record; add --record DIR")
    names = ("workers", "scheduler", "record", "record_full", "move_seconds")
    return {name: getattr(args, name) for name in names}


def game_options(args: argparse.Namespace) -> dict[str, Any]:
    """The options given with the flags of `add_game_arguments`."""
    options: dict[str, Any] = {}
    for setting in args.option:
        name, equals, text = setting.partition("=")
        if not equals:
            raise SpinError(f"--option takes NAME=VALUE, not {setting!r}")
        try:
            options[name] = json.loads(text)
        except ValueError:
            options[name] = text
    if args.crates:
        options["crates"] = args.crates[0] if len(args.crates) == 1 else args.crates
    if args.cards:
        options["cards"] = args.cards
    return options


def game_from(args: argparse.Namespace) -> Game:
    return make_game(args.game, **game_options(args))
