"""What a tournament's games add up to: ratings, scores head to head, and cycles."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from spin_env.core.records import Records
from spin_env.experiments.arena.matches import provenance
from spin_env.experiments.arena.sessions import WIN
from spin_env.experiments.arena.tally import Tally, deal_points
from spin_env.experiments.arena.tournaments import Plan
from spin_env.experiments.reports.formatting import forfeit_note, printable
from spin_env.experiments.statistics.intervals import Mean, Numbers
from spin_env.experiments.statistics.ratings import Meeting, cycles, fit_ratings


class Standings:
    """Entrants are numbered as in the plan."""

    def __init__(self, plan: Plan, records: Sequence[Records]) -> None:
        self.plan = plan
        self.game = game = plan.lineup.game
        self.names = list(plan.entrants)
        if self.names.count(self.names[0]) > 1:  # a rung that runs the gauntlet meets itself
            self.names[0] += " (entrant)"
        self.tallies: list[Tally] = []
        meetings = []
        points: defaultdict[tuple[int, int], list[Numbers]] = defaultdict(list)
        for (a, b, _), games in zip(plan.pairings, records, strict=True):
            self.tallies.append(Tally(game, self.names[a], self.names[b]))
            self.tallies[-1].add(games)
            taken = deal_points(games, game.seats).astype(np.float64)
            meetings.append(Meeting(a, b, taken / (WIN * game.seats)))
            points[a, b].append(taken)
            points[b, a].append(WIN * game.seats - taken)
        self.ratings = fit_ratings(meetings, plan.pinned, plan.seed)
        self.ranking = sorted(range(len(self.names)), key=lambda entrant: -self.ratings.elo[entrant])
        self.scores: dict[tuple[int, int], float] = {}  # of the first against the second, for pairs that met
        self.score_intervals: dict[tuple[int, int], tuple[float, float]] = {}
        for pair, parts in points.items():
            self.scores[pair] = float(np.mean(parts)) / (
                WIN * game.seats
            )  # from whole points: a tie is exact
            mean = Mean()
            mean.add(np.mean(parts, axis=0) / (WIN * game.seats))
            self.score_intervals[pair] = mean.interval

    def sides_of(self, entrant: int) -> list[tuple[Tally, int]]:
        """The tallies that an entrant is in, and its side in each: 0 for A, and 1 for B."""
        paired = zip(self.plan.pairings, self.tallies, strict=True)
        return [(tally, side) for pairing, tally in paired for side in (0, 1) if pairing[side] == entrant]

    def rows(self) -> list[dict[str, Any]]:
        """One row an entrant, best first."""
        rows = []
        for entrant, below in zip(self.ranking, [*self.ranking[1:], None], strict=True):
            sides = self.sides_of(entrant)
            results = [tally.results.sum(axis=0)[:: -1 if side else 1] for tally, side in sides]
            losses, draws, wins = np.sum(results, axis=0).tolist()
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
                    "forfeits": sum(tally.forfeits[side] for tally, side in sides),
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

    def cycle_notes(self) -> list[str]:
        notes = []
        for triple in self.non_transitive():
            (a, b, c), scores = triple["agents"], triple["scores"]
            strength = "All three intervals are above 0.5" if triple["significant"] else "This may be chance"
            notes.append(
                printable(
                    f"Non-transitive: {a} beat {b} ({scores[0]:.3f}), which beat {c} ({scores[1]:.3f}), "
                    f"which beat {a} ({scores[2]:.3f}). {strength}."
                )
            )
        return notes

    def forfeit_notes(self) -> list[str]:
        notes = []
        for entrant, row in zip(self.ranking, self.rows(), strict=True):
            firsts = [
                tally.first_forfeits[side] for tally, side in self.sides_of(entrant) if tally.forfeits[side]
            ]
            if firsts:
                notes.append(forfeit_note(row["agent"], row["forfeits"], row["games"], firsts[0]))
        return notes

    @property
    def games(self) -> int:
        return sum(tally.games for tally in self.tallies)

    def summary(self) -> dict[str, Any]:
        """JSON-ready, and fixed by the seed."""
        return {
            "ratings": self.rows(),
            "ladder": self.plan.ladder,
            "games": self.games,
            "non_transitive": self.non_transitive(),
            "pairings": [tally.summary() for tally in self.tallies],
            **provenance(self.game, self.plan.seed),
        }
