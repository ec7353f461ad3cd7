"""Train an agent by self-play. The folder that it writes is then an agent spec."""

import argparse
from pathlib import Path

from spin_env.experiments.training.request import ALGORITHMS
from spin_env.experiments.training.train import run_training
from spin_env.experiments.training_arguments import add_run_arguments, resumable, run_keywords, speaks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the run's folder")
    parser.add_argument(
        "--algo",
        choices=ALGORITHMS,
        help="our self-play PPO (the default), or sb3-contrib's MaskablePPO",
    )
    parser.add_argument(
        "--start-from", metavar="AGENT", help="begin with this network's weights; larger sizes grow it"
    )
    parser.add_argument(
        "--opponent",
        action="append",
        default=[],
        metavar="AGENT",
        help="keep this agent in the league, beside random and heuristic; may be repeated",
    )
    add_run_arguments(parser)


def run(args: argparse.Namespace) -> None:
    with resumable(args.out):
        finished = run_training(
            algo=args.algo, start_from=args.start_from, opponents=args.opponent, **run_keywords(args)
        )
    if speaks():
        progress = finished.progress
        spec = str(args.out) if len(args.out.parts) > 1 else f"./{args.out}"
        spec += f":network={finished.run.network}" if finished.run.network else ""
        print(f"Trained on {progress.decisions:,} decisions in {progress.seconds / 60:.1f} minutes.")
        print(f"Try it: spin-env match {spec} heuristic --game {finished.run.game.name}")
