"""Train an agent by self-play. The folder that it writes is then an agent spec."""

import argparse
from pathlib import Path

from spin_env.experiments.training import torchrun
from spin_env.experiments.training.request import ALGORITHMS, Request
from spin_env.experiments.training.train import run_training
from spin_env.experiments.training_arguments import add_run_arguments, request_fields, resumable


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
        "--teacher", metavar="AGENT", help="copy this agent while behind it, and otherwise learn by PPO"
    )
    parser.add_argument(
        "--opponent",
        dest="opponents",
        action="append",
        default=[],
        metavar="AGENT",
        help="keep this agent in the league, beside random and heuristic; may be repeated",
    )
    add_run_arguments(parser)


def run(args: argparse.Namespace) -> None:
    with resumable(args.out):
        _, trained, totals = run_training(Request(out=args.out, **request_fields(args)))
    if torchrun.is_first():
        spec = str(args.out) if len(args.out.parts) > 1 else f"./{args.out}"
        spec += f":network={trained.network}" if trained.network else ""
        print(f"Trained on {totals.decisions:,} decisions in {totals.seconds / 60:.1f} minutes.")
        print(f"Try it: spin-env match {spec} heuristic --game {trained.game.name}")
