"""List the built-in agents and styles, with their ratings and how each plays."""

import argparse
import dataclasses
import json

from spin_env.experiments.arguments import add_json_argument
from spin_env.experiments.evaluation.ratings.catalogue import Entry, catalogue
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
    width = max(len(entry.spec) for entry in (*listed.agents, *listed.styles))
    for heading, entries in (("agent", listed.agents), ("style", listed.styles)):
        if entries:
            print(f"{heading:{width}}    Elo", *(_line(entry, width) for entry in entries), "", sep="\n")
    low, high = listed.elo_range
    print(f"Ratings are on {listed.ladder}. For any strength from {low} to {high}, use champion:elo=N.")
    print("Networks also take temperature=T, sims=N and search=NAME, as in champion:sims=100.")


def _line(entry: Entry, width: int) -> str:
    rating = "" if entry.elo is None else f"{entry.elo:.0f}"
    return f"{entry.spec:{width}}  {rating:>5}  {entry.description}"
