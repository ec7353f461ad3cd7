"""The gauntlet: one agent against fixed rungs on fixed deals, rated on a scale that never moves."""

import json
import tomllib
from itertools import combinations
from pathlib import Path

from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.experiments.arena.loaded_agents import Lineup
from spin_env.experiments.ratings.plans import ANCHOR, Plan, pairings_of
from spin_env.files.schema import Schema, parse
from spin_env.games import make_game

LADDERS = Path(__file__).with_name("ladders.toml")


class Rung(Schema):
    agent: str
    games: int


class Ladder(Schema):
    name: str
    game: str
    seed: int
    rungs: list[Rung]

    @property
    def agents(self) -> list[str]:
        return [rung.agent for rung in self.rungs]

    @property
    def pin_file(self) -> Path:
        return LADDERS.parent / "pinned" / f"{self.name}.json"

    def pinned_elo(self) -> dict[str, float]:
        """The rungs' ratings, from the stored round robin of exactly this ladder."""
        stored = json.loads(self.pin_file.read_bytes()) if self.pin_file.exists() else {}
        if stored.get("ladder") != self.model_dump():
            raise SpinError(
                f"the rungs of {self.name} have no pinned ratings; "
                f"make them with: python -m spin_env.experiments.arena.pin --game {self.game}"
            )
        return dict(stored["elo"])


def ladder_for(game: Game) -> Ladder:
    entries = tomllib.loads(LADDERS.read_text(encoding="utf-8"))["ladder"]
    ladders = [parse(Ladder, entry, LADDERS.name) for entry in entries]
    ladders = [ladder for ladder in ladders if ladder.game == game.id.rpartition("/")[2]]
    if not ladders:
        raise SpinError(f"{game.id} has no ladder")
    standard = make_game(game.id)
    if (game.options, game.card_hash) != (standard.options, standard.card_hash):
        raise SpinError(
            "the gauntlet is played with the default cards and options, so that its ratings compare"
        )
    return ladders[-1]


def gauntlet(lineup: Lineup, spec: str) -> Plan:
    """The entrant always comes first in a pairing, so that its name has no bearing on its games."""
    ladder = ladder_for(lineup.game)
    elo = ladder.pinned_elo()
    entrants = [lineup.agent(agent).name for agent in (spec, *ladder.agents)]
    rungs = list(enumerate(ladder.rungs, 1))
    pairings = [pairing for i, rung in rungs for pairing in pairings_of(lineup.game, 0, i, rung.games)]
    return Plan(
        lineup, entrants, pairings, ladder.seed, {i: elo[rung.agent] for i, rung in rungs}, ladder.name
    )


def rungs_round_robin(lineup: Lineup, ladder: Ladder) -> Plan:
    """The rungs against each other on the ladder's deals, which is where their ratings come from."""
    entrants = [lineup.agent(agent).name for agent in ladder.agents]
    pairings = [
        pairing
        for (i, one), (j, other) in combinations(enumerate(ladder.rungs), 2)
        for pairing in pairings_of(lineup.game, i, j, min(one.games, other.games))
    ]
    return Plan(lineup, entrants, pairings, ladder.seed, {entrants.index(ANCHOR): 0.0})
