"""Two crates, each with its player, and the games between them."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from spin_env.experiments.evaluation.arena.jobs import Job
from spin_env.experiments.evaluation.arena.lineup import Lineup
from spin_env.experiments.evaluation.arena.records import WIN
from spin_env.experiments.evaluation.arena.resuming import Runner
from spin_env.experiments.evaluation.balance.games_file import GamesFile, KeptGame
from spin_env.experiments.evaluation.statistics.intervals import Numbers
from spin_env.games.duel.cards.crates import RANDOM
from spin_env.games.duel.game import Duel

Contents = tuple[tuple[str, int], ...]  # card ids and their counts; empty for a random crate


class Side(NamedTuple):
    contents: Contents
    player: str


Seating = tuple[Side, Side]
Files = Mapping[Seating, GamesFile]


class Contest(NamedTuple):
    """Two sides on the same deals, each from both seats. A deal is played twice in each seating."""

    first: Side
    second: Side
    deals: int

    @classmethod
    def of_games(cls, first: Side, second: Side, games: int) -> "Contest":
        games_a_deal = Duel.seats * len({first, second})
        return cls(first, second, -(-games // games_a_deal))

    @property
    def seatings(self) -> list[Seating]:
        """`first` in seat 0 and then, unless the sides are alike, in seat 1."""
        return list(dict.fromkeys([(self.first, self.second), (self.second, self.first)]))

    def games(self, files: Files) -> list[list[KeptGame]]:
        """For each seating."""
        return [files[seating].outcomes(self.deals) for seating in self.seatings]

    def scores_by_deal(self, files: Files) -> Numbers:
        """Of the first side. Against itself that is exactly half, as it takes both seats."""
        results = np.array([[game.result for game in games] for games in self.games(files)]) / WIN
        scores: Numbers = (results[0] + 1 - results[-1]).reshape(-1, Duel.seats).mean(axis=1) / 2
        return scores


def deals_by_seating(contests: Iterable[Contest]) -> dict[Seating, int]:
    deals: dict[Seating, int] = {}
    for contest in contests:
        for seating in contest.seatings:
            deals[seating] = max(contest.deals, deals.get(seating, 0))
    return deals


def play(contests: Sequence[Contest], seed: int, lineup: Lineup, folder: Path, runner: Runner) -> Files:
    """The games of each seating: those already in the folder, and the rest, played now."""
    files, jobs = {}, []
    for seating, deals in deals_by_seating(contests).items():
        game = Duel(**{**lineup.game.options, "crates": [dict(side.contents) or RANDOM for side in seating]})
        a, b = (side.player for side in seating)
        players = {name: lineup.contestants[name] for name in (a, b)}
        files[seating] = GamesFile(folder / "games", game, seed, players)
        jobs.append(Job(files[seating], lineup.for_game(game), a, b, deals))
    runner.complete(jobs, folder)
    return files
