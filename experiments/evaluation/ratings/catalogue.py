"""The built-in agents and styles of a game, with their ratings."""

import json
from dataclasses import dataclass
from pathlib import Path

from spin_env.agents.built_in import built_ins, shipped_file
from spin_env.agents.loading import find_built_in
from spin_env.agents.opponents.strength import Strengths
from spin_env.agents.opponents.styles import STYLES
from spin_env.core.game import Game
from spin_env.experiments.evaluation.ratings.ladder import Ladder, ladder_for
from spin_env.games import make_game


@dataclass(frozen=True)
class Entry:
    name: str
    spec: str
    description: str
    elo: float | None


@dataclass(frozen=True)
class Catalogue:
    ladder: str
    agents: list[Entry]  # weakest first
    styles: list[Entry]
    elo_range: tuple[int, int]  # of `champion:elo=N`


def catalogue(game: Game) -> Catalogue:
    """Ratings are those of the newest ladder, and so of the default cards and options."""
    ladder, champion = ladder_for(make_game(game.id)), find_built_in("champion", game)
    elo = json.loads(off_ladder_file(ladder).read_bytes())["elo"] | ladder.pinned_elo()
    agents = [Entry(name, name, row.description, elo.get(name)) for name, row in built_ins(game).items()]
    styles = [
        Entry(name, (spec := f"{champion.name}:style={name}"), style.description, elo.get(spec))
        for name, style in STYLES.get(game.id, {}).items()
    ]
    ratings = Strengths.of(shipped_file(game, champion.name)).ratings
    agents.sort(key=lambda entry: entry.elo or 0)
    return Catalogue(ladder.name, agents, styles, (ratings[0], ratings[-1]))


def off_ladder_file(ladder: Ladder) -> Path:
    """The ratings, against its quick rungs, of the built-in agents and styles that are no rung."""
    return ladder.pin_file.with_name(f"{ladder.game}-others.json")
