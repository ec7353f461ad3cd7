"""The flags that `train` and `exploit` share."""

import argparse
import os
import shlex
import sys
from pathlib import Path
from typing import Any

from spin_env.core.game import Game
from spin_env.experiments.arguments import add_game_arguments, game_options, positive, whole
from spin_env.experiments.training.launch import launch
from spin_env.experiments.training.plan import DEFAULT_MINUTES, Plan, Progress, Request
from spin_env.experiments.training.settings import Settings, read_settings


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    budget, existing = parser.add_mutually_exclusive_group(), parser.add_mutually_exclusive_group()
    budget.add_argument("--minutes", type=positive, help=f"train this long (default: {DEFAULT_MINUTES:g})")
    budget.add_argument(
        "--steps", type=whole(1), help="or this many decisions; with a seed, this fixes the run"
    )
    existing.add_argument("--resume", action="store_true", help="continue the run in --out")
    existing.add_argument("--overwrite", action="store_true", help="replace the run in --out")
    parser.add_argument("--device", default="cpu", help="cpu, cuda or cuda:N (default: cpu)")
    add_game_arguments(parser, seed=None)
    group = parser.add_argument_group("league settings")
    group.add_argument("--config", type=Path, metavar="FILE", help="settings as TOML; flags override it")
    for name, field in Settings.model_fields.items():
        text = f"{field.description} (default: {field.default})"
        group.add_argument(f"--{name.replace('_', '-')}", type=type(field.default), metavar="N", help=text)


def launch_from(args: argparse.Namespace, out: Path, **more: Any) -> tuple[Game, Plan, Progress] | None:
    settings = read_settings(args.config) if args.config else {}
    settings |= {key: value for key in Settings.model_fields if (value := getattr(args, key)) is not None}
    processes = int(os.environ.get("WORLD_SIZE", "1"))
    program = f"torchrun --nproc-per-node {processes} -m spin_env" if processes > 1 else "spin-env"
    more |= {key: getattr(args, key) for key in ("seed", "minutes", "steps", "device", "resume", "overwrite")}
    command = f"{program} {shlex.join(args.words)}"
    try:
        return launch(Request(out, command, args.game, game_options(args), settings, **more))
    except KeyboardInterrupt:
        if args.out and os.environ.get("RANK", "0") == "0":
            print(f"The run in {out} can be continued with --resume.", file=sys.stderr)
        raise
