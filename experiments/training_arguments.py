"""The flags that `train` and `exploit` share."""

import argparse
import contextlib
import shlex
import signal
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from spin_env.core.cores import MAX_WORKERS
from spin_env.core.errors import say
from spin_env.experiments.arguments import (
    add_game_arguments,
    add_move_seconds_argument,
    game_options,
    positive,
    whole,
)
from spin_env.experiments.training import torchrun
from spin_env.experiments.training.request import KEYWORDS
from spin_env.experiments.training.settings import DEFAULT_MINUTES, FOR_A_GPU, Settings


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    budget, existing = parser.add_mutually_exclusive_group(), parser.add_mutually_exclusive_group()
    budget.add_argument(
        "--minutes", type=positive, help=f"train this long in all (default: {DEFAULT_MINUTES:g})"
    )
    budget.add_argument(
        "--steps", type=whole(1), help="or this many decisions; with a seed, this fixes the run"
    )
    existing.add_argument("--resume", action="store_true", help="continue the run in --out")
    existing.add_argument("--overwrite", action="store_true", help="replace the run in --out")
    parser.add_argument("--device", default="auto", help="auto, cpu, cuda or cuda:N (default: auto)")
    parser.add_argument(
        "--workers",
        type=whole(1, MAX_WORKERS),
        metavar="N",
        help="processes to train in (default: all cores)",
    )
    parser.add_argument("--network", metavar="py:MODULE:MAKE", help="train your own torch module")
    parser.add_argument(
        "--inputs", metavar="KIND", help="what that module reads: plain (the default) or cards"
    )
    add_move_seconds_argument(parser)
    add_game_arguments(parser, seed=None)
    parser.set_defaults(game=None)
    group = parser.add_argument_group("league settings")
    group.add_argument("--config", type=Path, metavar="FILE", help="settings as TOML; flags override it")
    for name, field in Settings.model_fields.items():
        on_a_gpu = f"; on a GPU {FOR_A_GPU[name]}" if name in FOR_A_GPU else ""
        kinds: dict[type, dict[str, Any]] = {
            bool: {"action": argparse.BooleanOptionalAction},
            str: {"choices": get_args(field.annotation)},
        }
        kind = kinds.get(type(field.default), {"type": type(field.default), "metavar": "N"})
        text = f"{field.description} (default: {field.default}{on_a_gpu})"
        group.add_argument(f"--{name.replace('_', '-')}", help=text, **kind)


def request_fields(args: argparse.Namespace) -> dict[str, Any]:
    """What the flags say, as the fields of a `Request`."""
    processes = torchrun.process_count()
    program = f"torchrun --nproc-per-node {processes} -m spin_env" if processes > 1 else "spin-env"
    given = {name: value for name, value in vars(args).items() if value is not None}
    return {
        "command": f"{program} {shlex.join(args.words)}",
        "options": game_options(args),
        "settings": {name: given[name] for name in Settings.model_fields if name in given},
        **{name: vars(args)[name] for name in KEYWORDS if name in args},
    }


@contextlib.contextmanager
def resumable(out: Path | None) -> Iterator[None]:
    """Stop on SIGTERM as on Ctrl-C, which is with a checkpoint, and say how to go on."""
    with contextlib.ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                restore.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
        try:
            yield
        except KeyboardInterrupt:
            if out and torchrun.is_first():
                say(f"The run in {out} can be continued with --resume.", prefix="")
            raise
