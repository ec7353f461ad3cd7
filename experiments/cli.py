"""`spin-env`: finds the command's script and runs it."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from spin_env.core.errors import SpinError, notes_on_stderr, one_of
from spin_env.core.version import VERSION

# Each is a script here with `add_arguments(parser)` and `run(args)`.
COMMANDS = {
    "train": "train an agent by self-play",
    "agents": "list the built-in agents and styles, with their ratings",
    "match": "play one agent against another on paired deals",
    "tournament": "rate agents, and write a report",
    "exploit": "train a best response to an agent",
    "balance": "measure how fair the crates and cards are",
    "collect": "write games as a data set, for offline RL or imitation",
    "bench": "measure speed, beside the peers that are installed",
    "play": "play against an agent, in the browser or the terminal",
    "replay": "check and show a recorded game",
    "review": "judge recorded games, or find out why an agent loses",
    "cards": "list or check cards, or a crate",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe's code page may lack a letter of a title
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if not words or words[0].startswith("-"):
            _overview().parse_args(words or ["--help"])
        command = one_of("command", words[0], COMMANDS)
        script = importlib.import_module(f"spin_env.experiments.{command}")
        parser = argparse.ArgumentParser(
            prog=f"spin-env {command}", description=script.__doc__, allow_abbrev=False
        )
        script.add_arguments(parser)
        parser.set_defaults(words=words)  # so that a run can record the command that made it
        with notes_on_stderr():
            script.run(parser.parse_args(words[1:]))
    except SpinError as error:
        print(f"spin-env: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("spin-env: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _overview() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="spin-env", description="Train, rate and play AI DJs.")
    parser.add_argument("--version", action="version", version=f"spin-env {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser
