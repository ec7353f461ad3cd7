"""The gauntlet: one agent against fixed rungs on fixed deals, rated on a scale that never moves."""

import json
import tomllib
from collections.abc import Mapping
from itertools import combinations
from pathlib import Path
from typing import Any

from spin_env.agents.identity import Origin
from spin_env.core.errors import SpinError, one_of
from spin_env.core.game import Game
from spin_env.experiments.evaluation.arena.deals import game_to_play
from spin_env.experiments.evaluation.arena.lineup import Lineup
from spin_env.experiments.evaluation.ratings.schedule import ANCHOR, Schedule, pairings_of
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
    rungs: list[Rung]  # those of the ladder that it extends come first
    extends: str | None = None
    shortens: str | None = None  # the ladder whose deals and ratings it uses, with fewer rungs and games
    unseen: str | None = None  # the kind of unseen sets on which it is played, if not on the built-in cards

    @property
    def agents(self) -> list[str]:
        return [rung.agent for rung in self.rungs]

    @property
    def pin_file(self) -> Path:
        return LADDERS.parent / "pinned" / f"{self.name}.json"

    def played_as(self, game: Game) -> Game:
        return game_to_play(game, {}, self.unseen)

    def definition(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)

    def conditions(self) -> dict[str, Any]:
        """What fixes its deals."""
        return {"game": self.game, "seed": self.seed, "unseen": self.unseen}

    def stored_elo(self) -> dict[str, float] | None:
        """The rungs' ratings, if they were pinned for exactly this ladder."""
        stored = json.loads(self.pin_file.read_bytes()) if self.pin_file.exists() else {}
        return dict(stored["elo"]) if stored.get("ladder") == self.definition() else None

    def pinned_elo(self) -> dict[str, float]:
        if self.shortens:
            whole = all_ladders()[self.shortens].pinned_elo()
            return {agent: whole[one_of("rung", agent, whole)] for agent in self.agents}
        if (elo := self.stored_elo()) is None:
            raise SpinError(
                f"the rungs of {self.name} have no pinned ratings; make them with: "
                "python -m spin_env.experiments.maintenance.pin_ladder "
                f"--game spin/{self.game} --ladder {self.name}"
            )
        return elo


def all_ladders() -> dict[str, Ladder]:
    """By name, oldest first."""
    ladders: dict[str, Ladder] = {}
    for entry in tomllib.loads(LADDERS.read_text(encoding="utf-8"))["ladder"]:
        if "extends" in entry:
            older = ladders[one_of("ladder to extend", entry["extends"], ladders)]
            entry |= older.conditions() | {"rungs": [*older.definition()["rungs"], *entry["rungs"]]}
        if "shortens" in entry:
            entry |= ladders[one_of("ladder to shorten", entry["shortens"], ladders)].conditions()
        ladders[entry["name"]] = parse(Ladder, entry, LADDERS.name)
    return ladders


def ladder_for(game: Game, name: str | None = None) -> Ladder:
    """The ladder of that name, or else the game's newest whole one on the built-in cards."""
    ladders = all_ladders()
    own = [ladder for ladder in ladders.values() if ladder.game == game.id.rpartition("/")[2]]
    if name is None and not own:
        raise SpinError(f"{game.id} has no ladder")
    if name is None:
        name = next(ladder.name for ladder in reversed(own) if not (ladder.shortens or ladder.unseen))
    ladder = ladders[one_of("ladder", name, ladders)]
    if ladder not in own:
        raise SpinError(f"{ladder.name} is a ladder of the game {ladder.game}, not of {game.id}")
    standard = make_game(game.id)
    if (game.options, game.card_hash) != (standard.options, standard.card_hash):
        raise SpinError(
            "the gauntlet is played with the default cards and options, so that its ratings compare"
        )
    return ladder


def gauntlet(lineup: Lineup, entrant: str, ladder: Ladder, elo: Mapping[str, float]) -> Schedule:
    """The entrant always comes first in a pairing, so that its name has no bearing on its games."""
    rungs = list(enumerate(ladder.rungs, 1))
    pairings = [pairing for i, rung in rungs for pairing in pairings_of(lineup.game, 0, i, rung.games)]
    pinned = {i: elo[rung.agent] for i, rung in rungs}
    return Schedule(lineup, [entrant, *_entered(lineup, ladder)], pairings, ladder.seed, pinned, ladder.name)


def rungs_round_robin(lineup: Lineup, ladder: Ladder) -> Schedule:
    """Where the rungs' ratings come from. Those of an older ladder keep theirs, and meet only new rungs."""
    if ladder.shortens:
        raise SpinError(f"{ladder.name} has the ratings of {ladder.shortens}, so there is nothing to pin")
    kept = all_ladders()[ladder.extends].pinned_elo() if ladder.extends else {ANCHOR: 0.0}
    pairings = [
        pairing
        for (i, one), (j, other) in combinations(enumerate(ladder.rungs), 2)
        if one.agent not in kept or other.agent not in kept
        for pairing in pairings_of(lineup.game, i, j, min(one.games, other.games))
    ]
    pinned = {ladder.agents.index(agent): elo for agent, elo in kept.items()}
    return Schedule(lineup, _entered(lineup, ladder), pairings, ladder.seed, pinned)


def _entered(lineup: Lineup, ladder: Ladder) -> list[str]:
    """A rung named `champion` would become another agent, and keep its rating."""
    for rung in ladder.agents:
        if lineup.enter(rung) != rung or lineup.contestants[rung].identity.origin is not Origin.BUILT_IN:
            raise SpinError(
                f"{ladder.name}: a rung is a built-in agent with its version, which {rung} is not"
            )
        if ladder.agents.count(rung) > 1:
            raise SpinError(f"{ladder.name} has the rung {rung} twice")
    return ladder.agents
