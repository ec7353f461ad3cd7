"""Play games, and write each seat's episode as a data set for offline RL or imitation."""

import argparse

from spin_env.experiments.arguments import (
    add_game_arguments,
    add_json_argument,
    add_move_seconds_argument,
    add_place_arguments,
    game_from,
    whole,
)
from spin_env.experiments.datasets.collect import GAMES, collect
from spin_env.experiments.evaluation.arena.deals import MAX_GAMES
from spin_env.experiments.output import prints_to_stderr, show

_SETTINGS = ("out", "minari", "only_agent", "overwrite", "workers", "scheduler", "move_seconds")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help="an agent spec; it takes each seat in turn")
    parser.add_argument("--opponent", metavar="AGENT", help="takes the other seats (default: the agent too)")
    parser.add_argument(
        "--games", type=whole(1, MAX_GAMES), default=GAMES, metavar="N", help=f"(default: {GAMES:,})"
    )
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("--out", metavar="FILE", help="the .npz file to write")
    where.add_argument("--minari", metavar="ID", help="write to Minari's store instead, as spin/champion-v0")
    parser.add_argument("--only-agent", action="store_true", help="leave out the opponent's episodes")
    parser.add_argument("--overwrite", action="store_true", help="replace a data set of that name")
    add_move_seconds_argument(parser)
    add_json_argument(parser)
    add_place_arguments(parser)
    add_game_arguments(parser)


def run(args: argparse.Namespace) -> None:
    settings = {name: getattr(args, name) for name in _SETTINGS}
    with prints_to_stderr():
        result = collect(args.agent, args.opponent, args.games, args.seed, game=game_from(args), **settings)
    show(result, args.json)
