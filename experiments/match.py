"""Play agent A against agent B. Each deal is played once with A in every seat, and B in the others."""

import argparse

from spin_env.core.errors import Interrupted, SpinError, say
from spin_env.experiments.arguments import (
    add_arena_arguments,
    add_game_arguments,
    add_unseen_argument,
    arena_settings,
    game_options,
    whole,
)
from spin_env.experiments.evaluation.arena.deals import MAX_GAMES, game_to_play
from spin_env.experiments.evaluation.match import GAMES, SPRT_GAMES, match
from spin_env.experiments.evaluation.reports.formatting import printable
from spin_env.experiments.evaluation.reports.match import MatchSummary
from spin_env.experiments.evaluation.statistics.sprt import Hypotheses
from spin_env.experiments.output import prints_to_stderr, show

_HYPOTHESES = {
    "elo0": "H0: A leads by this many Elo",
    "elo1": "H1: A leads by this many",
    "alpha": "the chance of accepting H1 when H0 holds",
    "beta": "the chance of accepting H0 when H1 holds",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help="an agent spec; results are counted for this agent")
    parser.add_argument("b", metavar="B", help="its opponent")
    parser.add_argument(
        "--games",
        type=whole(1, MAX_GAMES),
        metavar="N",
        help=f"rounded up to whole deals (default: {GAMES:,}; with --sprt, at most {SPRT_GAMES:,})",
    )
    add_unseen_argument(parser)
    add_arena_arguments(parser)
    test = parser.add_argument_group("the sequential test")
    test.add_argument("--sprt", action="store_true", help="stop as soon as the games decide for H0 or H1")
    for name, meaning in _HYPOTHESES.items():
        test.add_argument(f"--{name}", type=float, help=f"{meaning} (default: {getattr(Hypotheses, name):g})")
    add_game_arguments(parser)


def run(args: argparse.Namespace) -> None:
    given = {name: getattr(args, name) for name in _HYPOTHESES if getattr(args, name) is not None}
    if given and not args.sprt:
        raise SpinError(f"--{next(iter(given))} is a setting of the sequential test; add --sprt")
    game = game_to_play(args.game, game_options(args), args.unseen)
    settings = {"game": game, "sprt": args.sprt, **given, **arena_settings(args)}
    try:
        with prints_to_stderr():
            result = match(args.a, args.b, args.games, args.seed, keep_records=False, **settings)
    except Interrupted as interruption:
        _show(interruption.result, args.json)
        raise
    _show(result, args.json)


def _show(result: MatchSummary, as_json: bool) -> None:
    show(result, as_json)
    times = zip((result.a, result.b), result.seconds_a_move, strict=True)
    words = ", ".join(f"{name} {1000 * seconds:.3g} ms" for name, seconds in times)
    say(printable(f"Time a move: {words}"), prefix="")
