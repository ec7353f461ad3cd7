"""Check the intervals and the sequential test on simulated agents whose strengths are known."""

import argparse
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr

from spin_env.core.global_state import one_thread
from spin_env.core.records import Ints
from spin_env.experiments.arguments import whole
from spin_env.experiments.evaluation.arena.records import WIN
from spin_env.experiments.evaluation.statistics.intervals import Mean, score_of
from spin_env.experiments.evaluation.statistics.ratings import RESAMPLES, Meeting, disagreement, fit_ratings
from spin_env.experiments.evaluation.statistics.sprt import Hypotheses, SequentialTest

TRIALS = 2000
LIKE_THE_DUELS_LADDER = (0, 560, 650, 550, 750, 1000), (500, 500, 100, 500, 500, 500)  # Elo, and deals


class World(NamedTuple):
    """A game decided by a margin: A's edge, plus a deal's gift to A's seat, plus normal noise."""

    seats: int = 2
    seat_luck: float = 1.0  # the spread of the gifts, which sum to 0 over a deal's seats
    style_luck: float = 0.3  # the spread of how well a deal suits A from every seat
    draw_margin: float = 0.25

    def edge(self, elo: float) -> float:
        """The edge that makes A's expected score exactly that of a lead of `elo`."""
        spread = np.sqrt(1 + self.seat_luck**2 * (1 - 1 / self.seats) + self.style_luck**2)
        margins = np.array([-self.draw_margin, self.draw_margin])
        return float(brentq(lambda edge: ndtr((edge + margins) / spread).mean() - score_of(elo), -20, 20))

    def points(self, generator: np.random.Generator, edges: Sequence[float], deals: int) -> Ints:
        """A's points on each deal, for each edge. The pairings share the deals' luck, as in a tournament."""
        gifts = generator.normal(0, self.seat_luck, (deals, self.seats))
        luck = gifts - gifts.mean(axis=1, keepdims=True) + generator.normal(0, self.style_luck, (deals, 1))
        margins = np.reshape(edges, (-1, 1, 1)) + luck + generator.normal(size=(len(edges), *luck.shape))
        return np.asarray(
            (margins > self.draw_margin).sum(axis=2) + (margins > -self.draw_margin).sum(axis=2)
        )


def match_coverage(world: World, elo: float, deals: int, trials: int = TRIALS, seed: int = 0) -> float:
    """How often a match's interval holds the true score."""
    generator, edge, hits = np.random.default_rng(seed), world.edge(elo), 0
    for _ in range(trials):
        low, high = Mean.of(world.points(generator, [edge], deals)[0] / (WIN * world.seats)).interval
        hits += low <= score_of(elo) <= high
    return hits / trials


def rating_coverage(
    elo: Sequence[float],
    deals: int,
    gauntlet: bool = False,
    trials: int = TRIALS,
    seed: int = 0,
    resamples: int = RESAMPLES,
) -> list[float]:
    """How often each fitted rating's interval holds the truth. The first is pinned, or all but the last."""
    world, generator, last = World(), np.random.default_rng(seed), len(elo) - 1
    pairs = [(last, rung) for rung in range(last)] if gauntlet else list(combinations(range(len(elo)), 2))
    pinned = dict(enumerate(elo[: last if gauntlet else 1]))
    free = range(len(pinned), len(elo))
    edges = [world.edge(elo[a] - elo[b]) for a, b in pairs]
    hits = np.zeros(len(free))
    for trial in range(trials):
        scores = world.points(generator, edges, deals) / (WIN * world.seats)
        meetings = [Meeting(a, b, row) for (a, b), row in zip(pairs, scores, strict=True)]
        ratings = fit_ratings(meetings, pinned, seed + 1 + trial, resamples)
        intervals = {agent: ratings.interval(agent) for agent in free}
        hits += [low <= elo[agent] <= high for agent, (low, high) in intervals.items()]
    return [float(share) for share in hits / trials]


def alarm_rate(
    rungs: Sequence[float],
    deals: Sequence[int],
    elo: float,
    blind_spot: float = 0,
    trials: int = TRIALS,
    seed: int = 0,
) -> float:
    """How often a gauntlet warns that its rungs disagree. Each trial pins them by a round robin of its own.

    Against the second rung, the entrant plays `blind_spot` below its `elo`.
    """
    world, generator = World(), np.random.default_rng(seed)
    pairs = list(combinations(range(len(rungs)), 2))
    leads = [rungs[a] - rungs[b] for a, b in pairs]
    leads += [elo - rung - blind_spot * (number == 1) for number, rung in enumerate(rungs)]
    edges, alarms = [world.edge(lead) for lead in leads], 0
    for _ in range(trials):
        scores = world.points(generator, edges, max(deals)) / (WIN * world.seats)
        meetings = [Meeting(a, b, scores[row, : min(deals[a], deals[b])]) for row, (a, b) in enumerate(pairs)]
        pinned = fit_ratings(meetings, {0: rungs[0]}, seed, resamples=1).elo.tolist()
        means = [Mean.of(row[:count]) for row, count in zip(scores[len(pairs) :], deals, strict=True)]
        alarms += disagreement(means, pinned) is not None
    return alarms / trials


def sprt_errors(
    hypotheses: Hypotheses, truth: str, trials: int = TRIALS, seed: int = 0
) -> tuple[float, float]:
    """When `truth` ("H0" or "H1") holds: how often the other is accepted, and the mean number of games."""
    world, generator = World(), np.random.default_rng(seed)
    edge = world.edge(hypotheses.elo0 if truth == "H0" else hypotheses.elo1)
    errors = deals = 0
    for _ in range(trials):
        test = SequentialTest(hypotheses, WIN * world.seats)
        while test.accepted is None:
            deals += test.add(world.points(generator, [edge], 128)[0])
        errors += test.accepted != truth
    return errors / trials, deals * world.seats / trials


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="python -m spin_env.experiments.maintenance.calibration", description=__doc__
    )
    parser.add_argument("--trials", type=whole(1), default=TRIALS)
    parser.add_argument("--seed", type=whole(0), default=0)
    args = parser.parse_args(argv)
    run = {"trials": args.trials, "seed": args.seed}
    for seats, elo, games in (
        (2, 0, 1000),
        (2, 150, 400),
        (2, 500, 1000),
        (2, 50, 40),
        (2, 50, 10),
        (3, 100, 600),
    ):
        covered = match_coverage(World(seats), elo, games // seats, **run)
        print(f"match, {seats} seats, lead {elo}, {games} games: covered {covered:.1%}")
    for kind, field in (
        ("round robin", (0, 100, 200, 350)),
        ("round robin", (0, 600, 750, 900)),
        ("gauntlet", (0, 600, 750, 900, 700)),
    ):
        shares = ", ".join(f"{share:.1%}" for share in rating_coverage(field, 200, kind == "gauntlet", **run))
        print(f"{kind} of {field}, 400 games a pairing: covered {shares}")
    for elo, blind_spot in ((200, 0), (700, 0), (1200, 0), (700, 50), (700, 100)):
        rate = alarm_rate(*LIKE_THE_DUELS_LADDER, elo, blind_spot, **run)
        print(f"gauntlet at {elo}, {blind_spot} weaker against one rung: warned {rate:.1%}")
    for hypotheses in (Hypotheses(), Hypotheses(0, 50, alpha=0.01, beta=0.1)):
        for truth in ("H0", "H1"):
            wrong, length = sprt_errors(hypotheses, truth, **run)
            print(f"{hypotheses}, {truth} true: wrong {wrong:.1%}, {length:.0f} games on average")


if __name__ == "__main__":
    with one_thread():
        main()
