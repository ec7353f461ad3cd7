"""Judge recorded games: each seat's chance to win after every move, and the moves that cost the most."""

import argparse
import json

from spin_env.experiments.evaluation.review.reviews import Review, judge_each


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("replays", nargs="+", metavar="PATH", help="a replay, or a folder of them")
    parser.add_argument("--json", action="store_true", help="print the chances and every decision as JSON")


def run(args: argparse.Namespace) -> None:
    review = Review([])
    try:
        for game in judge_each(args.replays, progress=True):
            review.games.append(game)
    finally:  # after Ctrl-C, the games so far are still worth reading
        if review.games:
            print(_as_json(review) if args.json else review, flush=True)


def _as_json(review: Review) -> str:
    chances = {game.name: game.chances.astype(float).round(4).tolist() for game in review.games}
    return json.dumps({"chances": chances, "rows": review.rows}, allow_nan=False)
