"""Play agent A against agent B. Each deal is played once with A in every seat, and B in the others."""

import argparse
import json
import sys
from dataclasses import fields

from spin_env.core.errors import SpinError
from spin_env.experiments.arena.matches import MAX_GAMES, MatchInterrupted, MatchResult, play_match
from spin_env.experiments.arguments import add_arena_arguments, add_game_arguments, game_from, whole
from spin_env.experiments.cli import run_script
from spin_env.experiments.reports.formatting import columns, forfeit_note, printable, span
from spin_env.experiments.statistics.sprt import Hypotheses

GAMES = 1000
SPRT_GAMES = 100_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help="an agent spec; results are counted for this agent")
    parser.add_argument("b", metavar="B", help="its opponent")
    parser.add_argument(
        "--games",
        type=whole(1, MAX_GAMES),
        metavar="N",
        help=f"rounded up to whole deals (default: {GAMES:,}; with --sprt, at most {SPRT_GAMES:,})",
    )
    add_arena_arguments(parser)
    test = parser.add_argument_group("the sequential test")
    test.add_argument("--sprt", action="store_true", help="stop as soon as the games decide for H0 or H1")
    for name, meaning in (
        ("elo0", "H0: A leads by this many Elo"),
        ("elo1", "H1: A leads by this many"),
        ("alpha", "the chance of accepting H1 when H0 holds"),
        ("beta", "the chance of accepting H0 when H1 holds"),
    ):
        test.add_argument(f"--{name}", type=float, help=f"{meaning} (default: {getattr(Hypotheses, name):g})")
    add_game_arguments(parser)


def run(args: argparse.Namespace) -> None:
    hypotheses = _hypotheses(args)
    try:
        result = play_match(
            game_from(args),
            args.a,
            args.b,
            args.games or (SPRT_GAMES if args.sprt else GAMES),
            args.seed,
            args.workers,
            progress=True,
            scheduler=args.scheduler,
            sprt=hypotheses,
            record=args.record,
            keep_records=False,
        )
    except MatchInterrupted as interruption:
        _show(interruption.result, args.json)
        raise
    _show(result, args.json)


def _hypotheses(args: argparse.Namespace) -> Hypotheses | None:
    settings = {field.name: getattr(args, field.name) for field in fields(Hypotheses)}
    given = {name: value for name, value in settings.items() if value is not None}
    if given and not args.sprt:
        raise SpinError(f"--{next(iter(given))} is a setting of the sequential test; add --sprt")
    return Hypotheses(**given) if args.sprt else None


def _show(result: MatchResult, as_json: bool) -> None:
    print(json.dumps(result.summary(), allow_nan=False) if as_json else describe(result), flush=True)
    times = zip(result.names, 1000 * result.seconds / result.moves.clip(1), strict=True)
    print(
        printable("Time a move: " + ", ".join(f"{name} {ms:.3g} ms" for name, ms in times)), file=sys.stderr
    )


def describe(result: MatchResult) -> str:
    """A match's result, for the terminal."""
    summary = result.summary()
    rivals = summary["b"] if result.game.seats == 2 else f"{result.game.seats - 1} of {summary['b']}"
    heading = (
        f"{summary['a']} against {rivals}: {summary['games']:,} games of {summary['game']} "
        f"on {summary['deals']:,} deal{'s' * (summary['deals'] > 1)}, seed {summary['seed']}"
    )
    counts = [["", "wins", "draws", "losses", "score"]]
    for label, row in [("all seats", summary), *((f"seat {row['seat']}", row) for row in summary["by_seat"])]:
        counts.append([label, *(f"{row[key]:,}" for key in counts[0][1:4]), f"{row['score']:.3f}"])
    figures = [["", "", "95% interval"]]
    for key in ("score", "win_rate", "elo", *result.figures):
        label, style = ("Elo", "+z.0f") if key == "elo" else (key.replace("_", " "), "z.3f")
        figures.append([label, format(summary[key], style), span(summary[f"{key}_ci"], style)])
    endings = ", ".join(f"{name} {count:,}" for name, count in summary["endings"].items() if count)
    notes = [f"Endings: {endings}. A game took {summary['mean_moves']:.0f} moves on average."]
    for side, first in result.first_forfeits.items():
        notes.append(forfeit_note(result.names[side], result.forfeits[side], result.games, first))
    notes.append(_verdict(result))
    return "\n\n".join(
        [printable(heading), columns(counts), columns(figures), "\n".join(filter(None, notes))]
    )


def _verdict(result: MatchResult) -> str:
    if result.test is None:
        return ""
    hypotheses = result.test.hypotheses
    elo0, elo1 = f"{hypotheses.elo0:+g}", f"{hypotheses.elo1:+g}"
    verdict = {
        "H1": f"accepted H1: a lead of {elo1} Elo fits the games better than {elo0}",
        "H0": f"accepted H0: a lead of {elo0} Elo fits the games better than {elo1}",
        None: f"is still undecided between {elo0} and {elo1} Elo",
    }[result.test.accepted]
    bounds = span(hypotheses.bounds, "+.2f")
    return f"The sequential test {verdict} (LLR {result.test.llr:+.2f}, bounds {bounds})."


if __name__ == "__main__":
    run_script("match")
