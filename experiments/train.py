"""Train an agent by self-play. The folder that it writes is then an agent spec."""

import argparse
from pathlib import Path

from spin_env.experiments.cli import run_script
from spin_env.experiments.training_arguments import add_run_arguments, launch_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the run's folder")
    parser.add_argument(
        "--algo",
        choices=("league", "sb3"),
        help="our self-play PPO (the default), or sb3-contrib's MaskablePPO",
    )
    parser.add_argument("--start-from", metavar="AGENT", help="begin with this network's weights and size")
    parser.add_argument(
        "--opponent",
        action="append",
        default=[],
        metavar="AGENT",
        help="keep this agent in the league, beside random and heuristic; may be repeated",
    )
    add_run_arguments(parser)


def run(args: argparse.Namespace) -> None:
    finished = launch_from(
        args, args.out, algo=args.algo, start_from=args.start_from, opponents=args.opponent
    )
    if finished is not None:
        game, _, progress = finished
        spec = args.out if len(args.out.parts) > 1 else f"./{args.out}"
        print(f"Trained on {progress.decisions:,} decisions in {progress.seconds / 60:.1f} minutes.")
        print(f"Try it: spin-env match {spec} heuristic --game {game.name}")


if __name__ == "__main__":
    run_script("train")
