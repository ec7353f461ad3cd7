"""Judge recorded games, or play games with an agent and say where it loses its points."""

import argparse
from pathlib import Path
from typing import Any

from spin_env.core.errors import Interrupted, need
from spin_env.experiments.arguments import add_game_arguments, add_move_seconds_argument, game_from, whole
from spin_env.experiments.evaluation.arena.deals import MAX_GAMES
from spin_env.experiments.evaluation.review.diagnosis import GAMES, OPPONENT
from spin_env.experiments.evaluation.review.reviews import review
from spin_env.experiments.output import prints_to_stderr, show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("replays", nargs="*", metavar="PATH", help="a replay, or a folder of them")
    parser.add_argument("--json", action="store_true", help="print the chances and every decision as JSON")
    _add_agent_arguments(parser)


def _add_agent_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("in place of replays, an agent's new games")
    group.add_argument("--agent", metavar="AGENT", help="the spec of the agent to diagnose")
    group.add_argument("--opponent", default=OPPONENT, metavar="AGENT", help=f"(default: {OPPONENT})")
    group.add_argument(
        "--games", type=whole(1, MAX_GAMES), default=GAMES, metavar="N", help=f"(default: {GAMES})"
    )
    group.add_argument(
        "--out", type=Path, metavar="DIR", help="save the games with its worst positions there"
    )
    group.add_argument("--no-judge", action="store_true", help="only count how it plays, which is quick")
    add_move_seconds_argument(parser)
    add_game_arguments(parser)


def run(args: argparse.Namespace) -> None:
    need(bool(args.replays) != (args.agent is not None), "give either replays, or --agent to play new games")
    settings: dict[str, Any] = {}
    if args.replays:
        _add_agent_arguments(unused := argparse.ArgumentParser())
        for name, default in vars(unused.parse_args([])).items():
            flag = f"--{name.replace('_', '-')}"
            need(getattr(args, name) == default, f"{flag} goes with --agent, not with replays")
    else:
        names = ("agent", "opponent", "games", "seed", "out", "move_seconds")
        settings = {name: getattr(args, name) for name in names}
        settings |= {"game": game_from(args), "judge": not args.no_judge}
    try:
        with prints_to_stderr():
            judged = review(args.replays) if args.replays else review(**settings)
    except Interrupted as interruption:
        show(interruption.result, args.json)
        raise
    show(judged, args.json)
