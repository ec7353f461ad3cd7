"""Judge recorded games, or play games with an agent and say where it loses its points."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from spin_env.core.errors import need
from spin_env.experiments.arguments import add_game_arguments, add_move_seconds_argument, game_from, whole
from spin_env.experiments.evaluation.arena.deals import MAX_GAMES
from spin_env.experiments.evaluation.arena.side_effects import prints_to_stderr
from spin_env.experiments.evaluation.review.diagnosis import Interrupted
from spin_env.experiments.evaluation.review.results import Diagnosis, Review
from spin_env.experiments.evaluation.review.reviews import GAMES, OPPONENT, judge_each, review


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
    if args.replays:
        _review_replays(args)
    else:
        _diagnose(args)


def _review_replays(args: argparse.Namespace) -> None:
    _add_agent_arguments(unused := argparse.ArgumentParser())
    for name, default in vars(unused.parse_args([])).items():
        need(
            getattr(args, name) == default, f"--{name.replace('_', '-')} goes with --agent, not with replays"
        )
    judged = Review([])
    try:
        for game in judge_each(args.replays, progress=True):
            judged.games.append(game)
    finally:  # after Ctrl-C, the games so far are still worth reading
        if judged.games:
            _show(judged, args.json)


def _diagnose(args: argparse.Namespace) -> None:
    settings = {name: getattr(args, name) for name in ("opponent", "games", "seed", "out", "move_seconds")}
    try:
        with prints_to_stderr():
            diagnosis = review(agent=args.agent, game=game_from(args), judge=not args.no_judge, **settings)
    except Interrupted as interruption:
        _show(interruption.result, args.json)
        raise
    _show(diagnosis, args.json)


def _show(judged: Review, as_json: bool) -> None:
    print(json.dumps(_as_dict(judged), allow_nan=False) if as_json else judged, flush=True)


def _as_dict(judged: Review) -> dict[str, Any]:
    chances = {game.name: game.chances.astype(float).round(4).tolist() for game in judged.games}
    found: dict[str, Any] = {"chances": chances, "rows": judged.rows}
    if isinstance(judged, Diagnosis):
        found["habits"] = [asdict(habit) for habit in judged.habits]
        found |= {"match": judged.match.to_dict(), "style": judged.style, "unplayed": judged.unplayed}
        found["saved"] = [str(path) for path in judged.saved]
    return found
