"""What a tournament's games add up to: ratings, scores head to head, and cycles."""

import functools
import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from tqdm import tqdm

from spin_env.core.game import Game
from spin_env.core.records import Records
from spin_env.experiments.evaluation.arena.deals import provenance
from spin_env.experiments.evaluation.arena.records import WIN
from spin_env.experiments.evaluation.arena.tally import Tally, counts_of, deal_points, finite_elo
from spin_env.experiments.evaluation.ratings.schedule import Schedule
from spin_env.experiments.evaluation.statistics.intervals import Mean, Numbers, elo_of
from spin_env.experiments.evaluation.statistics.ratings import Meeting, cycles, disagreement, fit_ratings

MOST_CYCLES = 10_000  # listed; 300 even agents make a million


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
    """Entrants are numbered as in the schedule. It keeps a byte of each deal, and no games."""

    built_in: "Standings | None" = (
        None  # a gauntlet on unseen sets has the same pairings on the built-in cards
    )

    def __init__(self, schedule: Schedule, records: Iterable[Records], progress: bool = False) -> None:
        self.game = game = schedule.lineup.game
        self.seed, self.pinned, self.ladder = schedule.seed, schedule.pinned, schedule.ladder
        self.names = list(schedule.entrants)
        if self.names.count(self.names[0]) > 1:  # a rung that runs the gauntlet meets itself
            self.names[0] += " (entrant)"
        self.totals = [Totals(game) for _ in self.names]
        self.games = game.seats * sum(pairing.deals for pairing in schedule.pairings)
        self._pairings = []  # as compressed JSON, since 300 agents make up to 90,000 of them
        self._most = WIN * game.seats
        self._meetings: dict[tuple[int, int], Meeting] = {}
        counted = tqdm(
            schedule.pairings, "Counting", leave=False, disable=not progress, delay=2, unit="pairing"
        )
        for (a, b, _), games in zip(counted, records, strict=True):
            tally = Tally(game, self.names[a], self.names[b])
            tally.add(games)
            self.totals[a].add(tally, 0)
            self.totals[b].add(tally, 1)
            self._pairings.append(zlib.compress(json.dumps(tally.summary(), allow_nan=False).encode()))
            self._meetings[a, b] = Meeting(a, b, deal_points(games, game.seats).astype(np.uint8))
        self.figures = list(tally.figures)
        meetings = list(self._meetings.values())
        self.ratings = fit_ratings(
            meetings, schedule.pinned, schedule.seed, out_of=self._most, progress=progress
        )
        self.ranking = sorted(range(len(self.names)), key=lambda entrant: -self.ratings.elo[entrant])
        # Of the row against the column, or NaN if they never met.
        self.scores = np.full((len(self.names), len(self.names)), np.nan)
        for a, b in self._meetings:
            for pair in ((a, b), (b, a)):  # from whole points, so that a tie is exact
                self.scores[pair] = self._points(*pair).mean() / self._most
        self._cycles = cycles(self.scores)

    def _points(self, a: int, b: int) -> Numbers:
        """What `a` took from each deal against `b`. With three seats, a row for each sitting alone."""
        rows = [self._meetings[a, b].points] if (a, b) in self._meetings else []
        rows += [self._most - self._meetings[b, a].points] if (b, a) in self._meetings else []
        return np.array(rows, np.float64)

    def head_to_head(self, a: int, b: int) -> Mean:
        return Mean.of(self._points(a, b).mean(axis=0) / self._most)

    def pairings(self) -> Iterator[str]:
        """The summary of each pairing, as JSON."""
        return (zlib.decompress(pairing).decode() for pairing in self._pairings)

    def rows(self) -> list[dict[str, Any]]:
        """One row an entrant, best first."""
        elo = self.ratings.elo
        return [
            {
                "agent": self.names[entrant],
                "elo": float(elo[entrant]),
                "elo_ci": self.ratings.interval(entrant),
                "pinned": entrant in self.pinned,
                "lead": None if below is None else float(elo[entrant] - elo[below]),
                "lead_ci": None if below is None else self.ratings.lead_interval(entrant, below),
                **counts_of(self.totals[entrant].results),
                "forfeits": self.totals[entrant].forfeits,
            }
            for entrant, below in zip(self.ranking, [*self.ranking[1:], None], strict=True)
        ]

    def rungs(self) -> list[dict[str, Any]]:
        """In a gauntlet, the entrant's rating by each rung alone, from the top rung down."""
        rows = []
        for rung in filter(None, self.ranking) if self.ladder else ():
            mean, games = self.head_to_head(0, rung), int(self.totals[rung].results.sum())
            score, elo = float(self.scores[0, rung]), self.pinned[rung]
            rows.append(
                {
                    "agent": self.names[rung],
                    "elo": float(elo),
                    "games": games,
                    "score": score,
                    "score_ci": list(mean.interval),
                    "implied_elo": elo + finite_elo(score, games),
                    "implied_elo_ci": [elo + elo_of(end) for end in mean.quantiles()],
                }
            )
            if self.built_in:
                rows[-1]["built_in_score"] = float(self.built_in.scores[0, rung])
                rows[-1]["built_in_score_ci"] = list(self.built_in.head_to_head(0, rung).interval)
        return rows

    def disagreement(self) -> dict[str, str] | None:
        """In a gauntlet, the two rungs whose implied ratings lie furthest apart, if that is beyond chance."""
        rungs = list(self.pinned)
        means = [self.head_to_head(0, rung) for rung in rungs if self.ladder]
        if not means or not (apart := disagreement(means, list(self.pinned.values()))):
            return None
        return {"lowest": self.names[rungs[apart[0]]], "highest": self.names[rungs[apart[1]]]}

    @property
    def cycle_count(self) -> int:
        return len(self._cycles)

    def non_transitive(self, most: int = MOST_CYCLES) -> list[dict[str, Any]]:
        """Triples in which each agent beat the next: at most those whose narrowest wins are the widest."""
        scores = self.scores[self._cycles, np.roll(self._cycles, -1, axis=1)]
        widest = np.sort(np.argsort(-scores.min(axis=1), kind="stable")[:most])
        is_clear = functools.cache(lambda a, b: self.head_to_head(a, b).interval[0] > 0.5)
        return [
            {
                "agents": [self.names[entrant] for entrant in (a, b, c)],
                "scores": margins,
                "significant": is_clear(a, b) and is_clear(b, c) and is_clear(c, a),
            }
            for (a, b, c), margins in zip(self._cycles[widest].tolist(), scores[widest].tolist(), strict=True)
        ]

    def summary(self) -> dict[str, Any]:
        """JSON-ready, and fixed by the seed."""
        summary: dict[str, Any] = json.loads("".join(self.json_parts()))
        return summary

    def json_parts(self, **more: Any) -> Iterator[str]:
        """The summary and `more`, as JSON text in pieces that are each small."""
        head = {
            "ratings": self.rows(),
            "ladder": self.ladder,
            **({"rungs": self.rungs(), "disagreement": self.disagreement()} if self.ladder else {}),
            "games": self.games,
            "non_transitive": self.non_transitive(),
            "non_transitive_count": self.cycle_count,
        }
        yield json.dumps(head, allow_nan=False).removesuffix("}") + ', "pairings": ['
        yield from (", " * (number > 0) + pairing for number, pairing in enumerate(self.pairings()))
        yield "], " + json.dumps(provenance(self.game, self.seed) | more).removeprefix("{")
