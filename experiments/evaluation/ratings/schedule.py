"""Who plays whom in a tournament, and on how many deals."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.core.records import Records
from spin_env.experiments.evaluation.arena.deals import deals_for
from spin_env.experiments.evaluation.arena.jobs import Job
from spin_env.experiments.evaluation.arena.lineup import Contestant, Lineup
from spin_env.experiments.evaluation.arena.resuming import Runner
from spin_env.experiments.evaluation.ratings.results_file import ResultsFile
from spin_env.games import make_game

ANCHOR = "random-v0"
RESULTS_FILE = "results.jsonl"
BUILT_IN_RESULTS_FILE = "results-built-in.jsonl"


class Pairing(NamedTuple):
    """Entrants by number: `a` takes each seat in turn, and `b` the others."""

    a: int
    b: int
    deals: int


@dataclass(frozen=True)
class Schedule:
    lineup: Lineup
    entrants: Sequence[str]  # their names in the lineup
    pairings: Sequence[Pairing]
    seed: int
    pinned: Mapping[int, float]  # the Elo of entrants that set the scale
    ladder: str | None = None  # its name, in a gauntlet; entrant 0 is then the one being placed
    file_name: str = RESULTS_FILE

    @property
    def contestants(self) -> dict[str, Contestant]:
        return {name: self.lineup.contestants[name] for name in self.entrants}

    def on_built_in_cards(self) -> "Schedule | None":
        """The games that a gauntlet on unseen sets is compared with."""
        if not (self.ladder and self.lineup.game.unseen_sets):
            return None
        lineup = self.lineup.for_game(make_game(self.lineup.game.id))
        return replace(self, lineup=lineup, file_name=BUILT_IN_RESULTS_FILE)

    def play(self, folder: Path, runner: Runner) -> Iterator[Records]:
        """The games of each pairing: those already in the folder's results file, and the rest, played now."""
        file = ResultsFile(folder / self.file_name, self.lineup.game, self.seed, self.contestants)
        named = [(self.entrants[a], self.entrants[b], deals) for a, b, deals in self.pairings]
        runner.complete((Job(file, self.lineup, *pairing) for pairing in named), folder)
        return (file.records(*pairing) for pairing in named)


def pairings_of(game: Game, first: int, second: int, games: int) -> list[Pairing]:
    """At least `games` games between two entrants. With over two seats, each is the lone one in half."""
    if game.seats == 2:
        return [Pairing(first, second, deals_for(game, games))]
    deals = -(-deals_for(game, games) // 2)
    return [Pairing(first, second, deals), Pairing(second, first, deals)]


def round_robin(lineup: Lineup, names: Sequence[str], games: int, seed: int) -> Schedule:
    """Everyone against everyone, the anchor included. The order of `names` makes no difference."""
    for name in names:
        if names.count(name) > 1:
            raise SpinError(f"{name} is entered twice; to play it against itself, use a match")
    entrants = sorted({*names, lineup.enter(ANCHOR)})
    if len(entrants) < 2:
        raise SpinError(f"a tournament needs an agent besides {ANCHOR}")
    pairs = combinations(range(len(entrants)), 2)
    pairings = [pairing for pair in pairs for pairing in pairings_of(lineup.game, *pair, games)]
    return Schedule(lineup, entrants, pairings, seed, {entrants.index(ANCHOR): 0.0})
