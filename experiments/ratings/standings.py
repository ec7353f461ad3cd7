"""What a tournament's games add up to: ratings, scores head to head, and cycles."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from spin_env.core.game import Game
from spin_env.core.records import Records
from spin_env.experiments.arena.matches import provenance
from spin_env.experiments.arena.records import WIN
from spin_env.experiments.arena.tally import Tally, deal_points
from spin_env.experiments.ratings.plans import Plan
from spin_env.experiments.statistics.intervals import Mean, Numbers
from spin_env.experiments.statistics.ratings import Meeting, cycles, fit_ratings


class Totals:
    """One entrant's games. Results are counts of losses, draws and wins."""

    def __init__(self, game: Game) -> None:
        self.results = np.zeros(3, np.int64)
        self.by_seat = np.zeros((game.seats, 3), np.int64)  # of the games where it sat alone
        self.endings = np.zeros(len(game.endings), np.int64)
        self.lengths: Counter[int] = Counter()
        self.moves, self.seconds, self.forfeits = 0, 0.0, 0
        self.first_forfeit: dict[str, Any] | None = None

    def add(self, tally: Tally, side: int) -> None:
        """Count a pairing in which it was A (side 0) or B."""
        results = tally.results[::-1, ::-1] if side else tally.results
        self.results += results.sum(axis=0)
        if side == 0 or tally.game.seats == 2:
            self.by_seat += results
        self.endings += tally.endings
        self.lengths.update(tally.lengths)
        self.moves += tally.moves[side]
        self.seconds += tally.seconds[side]
        self.forfeits += tally.forfeits[side]
        self.first_forfeit = self.first_forfeit or tally.first_forfeits.get(side)


class Standings:
    """Entrants are numbered as in the plan."""

    def __init__(self, plan: Plan, records: Iterable[Records]) -> None:
        self.plan = plan
        self.game = game = plan.lineup.game
        self.names = list(plan.entrants)
        if self.names.count(self.names[0]) > 1:  # a rung that runs the gauntlet meets itself
            self.names[0] += " (entrant)"
        self.totals = [Totals(game) for _ in self.names]
        self.games = game.seats * sum(pairing.deals for pairing in plan.pairings)
        self.pairings = []
        meetings, most = [], WIN * game.seats
        points: defaultdict[tuple[int, int], list[Numbers]] = defaultdict(list)
        for (a, b, _), games in zip(plan.pairings, records, strict=True):
            tally = Tally(game, self.names[a], self.names[b])
            tally.add(games)
            self.totals[a].add(tally, 0)
            self.totals[b].add(tally, 1)
            self.pairings.append(tally.summary())
            taken = deal_points(games, game.seats).astype(np.float64)
            meetings.append(Meeting(a, b, taken / most))
            points[a, b].append(taken)
            points[b, a].append(most - taken)
        self.figures = list(tally.figures)
        self.ratings = fit_ratings(meetings, plan.pinned, plan.seed)
        self.ranking = sorted(range(len(self.names)), key=lambda entrant: -self.ratings.elo[entrant])
        self.scores: dict[tuple[int, int], float] = {}  # of the first against the second, for pairs that met
        self.score_intervals: dict[tuple[int, int], tuple[float, float]] = {}
        for pair, parts in points.items():
            self.scores[pair] = float(np.mean(parts)) / most  # from whole points, so that a tie is exact
            mean = Mean()
            mean.add(np.mean(parts, axis=0) / most)
            self.score_intervals[pair] = mean.interval

    def rows(self) -> list[dict[str, Any]]:
        """One row an entrant, best first."""
        rows = []
        for entrant, below in zip(self.ranking, [*self.ranking[1:], None], strict=True):
            losses, draws, wins = self.totals[entrant].results.tolist()
            elo, games = self.ratings.elo, wins + draws + losses
            rows.append(
                {
                    "agent": self.names[entrant],
                    "elo": float(elo[entrant]),
                    "elo_ci": self.ratings.interval(entrant),
                    "pinned": entrant in self.plan.pinned,
                    "lead": None if below is None else float(elo[entrant] - elo[below]),
                    "lead_ci": None if below is None else self.ratings.lead_interval(entrant, below),
                    "games": games,
                    "wins": wins,
                    "draws": draws,
                    "losses": losses,
                    "score": (wins + draws / 2) / games,
                    "forfeits": self.totals[entrant].forfeits,
                }
            )
        return rows

    def non_transitive(self) -> list[dict[str, Any]]:
        """Triples in which each agent beat the next. One is `significant` if no interval reaches 0.5."""
        triples = []
        for a, b, c in cycles(self.scores):
            pairs = ((a, b), (b, c), (c, a))
            triples.append(
                {
                    "agents": [self.names[entrant] for entrant in (a, b, c)],
                    "scores": [self.scores[pair] for pair in pairs],
                    "significant": all(self.score_intervals[pair][0] > 0.5 for pair in pairs),
                }
            )
        return triples

    def summary(self) -> dict[str, Any]:
        """JSON-ready, and fixed by the seed."""
        return {
            "ratings": self.rows(),
            "ladder": self.plan.ladder,
            "games": self.games,
            "non_transitive": self.non_transitive(),
            "pairings": self.pairings,
            **provenance(self.game, self.plan.seed),
        }
