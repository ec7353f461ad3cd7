"""Running totals for one agent against another, in constant memory."""

from collections import Counter
from typing import Any

import numpy as np

from spin_env.core.game import Game
from spin_env.core.records import Ints, Records
from spin_env.experiments.evaluation.arena.records import DRAW, LOSS, NOBODY, WIN
from spin_env.experiments.evaluation.statistics.intervals import Mean, elo_of


def deal_points(records: Records, seats: int) -> Ints:
    """What A took from each deal, at 2 points a win and 1 a draw."""
    return np.asarray(records["result"].reshape(-1, seats).sum(axis=1), np.int64)


class Tally:
    """Everything is counted for A. Pairs of figures are for A and for B."""

    def __init__(self, game: Game, a: str, b: str) -> None:
        self.game = game
        self.names = (a, b)
        self.results = np.zeros((game.seats, 3), np.int64)  # by A's seat, then LOSS, DRAW and WIN
        self.deal_scores = Mean()
        self.deal_wins = Mean()
        self.figures: dict[str, tuple[Mean, Mean]] = {}
        self.endings = np.zeros(len(game.endings), np.int64)
        self.lengths: Counter[int] = Counter()
        self.moves = np.zeros(2, np.int64)
        self.seconds = np.zeros(2)
        self.forfeits = [0, 0]
        self.first_forfeits: dict[int, dict[str, Any]] = {}  # by side, earliest first

    def add(self, records: Records) -> None:
        """Count whole deals."""
        seats = self.game.seats
        np.add.at(self.results, (records["seat"], records["result"]), 1)
        self.deal_scores.add(deal_points(records, seats) / (WIN * seats))
        self.deal_wins.add((records["result"] == WIN).reshape(-1, seats).mean(axis=1))
        self._add_figure("mean_reward", -1.0, records["rewards"])
        for name in records["measures"].dtype.names or ():
            self._add_figure(name.replace(" ", "_"), 0.0, records["measures"][name])
        self.endings += np.bincount(records["ending"], minlength=len(self.endings))
        self.lengths.update(records["moves"].sum(axis=1).tolist())
        self.moves += records["moves"].sum(axis=0)
        self.seconds += records["seconds"].sum(axis=0)
        for record in records[records["forfeiter"] != NOBODY]:
            side = int(record["forfeiter"] != record["seat"])
            self.forfeits[side] += 1
            where = {"agent": self.names[side], "deal": int(record["deal"]), "seat": int(record["forfeiter"])}
            self.first_forfeits.setdefault(side, where | {"cause": record["cause"]})

    def _add_figure(self, name: str, low: float, values: Records) -> None:
        seats = self.game.seats
        by_deal = values.reshape(-1, seats, seats)  # deal, A's seat, seat
        own = np.eye(seats, dtype=bool)
        a, b = self.figures.setdefault(name, (Mean(low), Mean(low)))
        a.add(by_deal[:, own].mean(axis=1, dtype=np.float64))
        b.add(by_deal[:, ~own].mean(axis=1, dtype=np.float64))

    def summary(self) -> dict[str, Any]:
        """The totals, JSON-ready. Times are left out, so that a seed fixes all of it."""
        counts = counts_of(self.results.sum(axis=0))
        games, score, (low, high) = counts["games"], counts["score"], self.deal_scores.interval
        return {
            "a": self.names[0],
            "b": self.names[1],
            "deals": self.deal_scores.count,
            **counts,
            "score_ci": [min(low, score), max(high, score)],
            "win_rate": counts["wins"] / games,
            "win_rate_ci": list(self.deal_wins.interval),
            "elo": finite_elo(score, games),
            "elo_ci": [elo_of(score) for score in self.deal_scores.quantiles()],
            **self._figures_of(0),
            "opponent": self._figures_of(1),
            "by_seat": [{"seat": seat, **counts_of(row)} for seat, row in enumerate(self.results)],
            "endings": dict(zip(self.game.endings, self.endings.tolist(), strict=True)),
            "mean_moves": int(self.moves.sum()) / games,
            "forfeits": {
                "a": self.forfeits[0],
                "b": self.forfeits[1],
                "first": next(iter(self.first_forfeits.values()), None),
            },
        }

    def _figures_of(self, side: int) -> dict[str, Any]:
        figures: dict[str, Any] = {}
        for name, means in self.figures.items():
            figures[name], figures[f"{name}_ci"] = means[side].value, list(means[side].interval)
        return figures


def finite_elo(score: float, games: int) -> float:
    """The lead that a score stands for. A clean sweep counts as if half a draw had been conceded."""
    least = 0.25 / games
    return elo_of(min(max(score, least), 1 - least))


def counts_of(results: Ints) -> dict[str, Any]:
    wins, draws, losses = (int(results[result]) for result in (WIN, DRAW, LOSS))
    games = wins + draws + losses
    return {
        "games": games,
        "wins": wins,
        "draws": draws,
        "losses": losses,
        "score": (wins + draws / 2) / games,
    }
