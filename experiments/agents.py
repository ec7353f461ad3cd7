"""List the built-in agents and styles, with their ratings and how each plays."""

import argparse
import dataclasses
import json

from spin_env.experiments.arguments import add_json_argument
from spin_env.experiments.evaluation.ratings.catalogue import catalogue
from spin_env.experiments.evaluation.reports.formatting import columns
from spin_env.games import GAME_IDS, make_game


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--game", default="duel", help=f"{' or '.join(GAME_IDS)} (default: duel)")
    add_json_argument(parser)


def run(args: argparse.Namespace) -> None:
    game = make_game(args.game)
    listed = catalogue(game)
    if args.json:
        print(json.dumps({"game": game.id, **dataclasses.asdict(listed)}, indent=2))
        return
    for heading, entries in (("agent", listed.agents), ("style", listed.styles)):
        rows = [[one.spec, "" if one.elo is None else f"{one.elo:.0f}", one.description] for one in entries]
        if rows:
            print(columns([[heading, "Elo", ""], *rows], left=(0, 2)), end="\n\n")
    low, high = listed.elo_range
    print(f"Ratings are on {listed.ladder}. For any strength from {low} to {high}, use champion:elo=N.")
    print("Networks also take temperature=T, sims=N, search=NAME and careful=yes, as in champion:sims=100.")
