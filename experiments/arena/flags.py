"""The flags that `match` and `tournament` share."""

import argparse
from pathlib import Path

from spin_env.experiments.arena.workers import MAX_WORKERS
from spin_env.experiments.arguments import add_json_argument, whole


def add_arena_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--record", type=Path, metavar="DIR", help="save every game there as a replay")
    add_json_argument(parser)
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--workers", type=whole(1, MAX_WORKERS), metavar="N", help="processes to play in (default: all cores)"
    )
    where.add_argument("--scheduler", metavar="ADDRESS", help="play on this Dask cluster instead")
