"""A sequential test between two Elo differences: the generalised SPRT, with a deal as one observation."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from spin_env.core.errors import SpinError, need
from spin_env.core.records import Ints
from spin_env.experiments.evaluation.statistics.intervals import Numbers, score_of

_MAX_ELO = 1000
_BISECTIONS = 26


@dataclass(frozen=True)
class Hypotheses:
    """H0: A leads by `elo0`. H1: it leads by `elo1`."""

    elo0: float = 0.0
    elo1: float = 20.0
    alpha: float = 0.05  # the chance of accepting H1 when H0 holds
    beta: float = 0.05  # and the reverse

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            need(isinstance(value, Real), f"{name} must be a number, not {value!r:.60}")
        if not -_MAX_ELO <= self.elo0 < self.elo1 <= _MAX_ELO:
            raise SpinError(
                f"elo0 must be below elo1, and both within {_MAX_ELO} of 0, "
                f"not {self.elo0:g} and {self.elo1:g}"
            )
        for name, rate in (("alpha", self.alpha), ("beta", self.beta)):
            if not 0 < rate < 0.5:
                raise SpinError(f"{name} must be above 0 and below 0.5, not {rate:g}")

    @property
    def bounds(self) -> tuple[float, float]:
        """Wald's limits on the log-likelihood ratio."""
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)


class SequentialTest:
    """Looks after every deal, so where it stops does not depend on how the deals were shared out."""

    def __init__(self, hypotheses: Hypotheses, most_points: int) -> None:
        self.hypotheses = hypotheses
        self.counts = np.zeros(most_points + 1)  # of deals, by the points that A took from them
        self.llr = 0.0
        self.accepted: str | None = None

    def add(self, points: Ints) -> int:
        """Take deals in order until one decides the test, and return how many were taken."""
        counts = self.counts + np.cumsum(np.eye(len(self.counts))[points], axis=0)
        null, alternative = (score_of(elo) for elo in (self.hypotheses.elo0, self.hypotheses.elo1))
        llr = misfit(counts, null) - misfit(counts, alternative)
        lower, upper = self.hypotheses.bounds
        decided = np.flatnonzero((llr <= lower) | (llr >= upper))
        last = int(decided[0]) if len(decided) else len(points) - 1
        self.counts, self.llr = counts[last], float(llr[last])
        if len(decided):
            self.accepted = "H1" if self.llr >= upper else "H0"
        return last + 1

    def summary(self) -> dict[str, Any]:
        bounds = list(self.hypotheses.bounds)
        return {**vars(self.hypotheses), "llr": self.llr, "bounds": bounds, "accepted": self.accepted}


def misfit(counts: Numbers, score: float) -> Numbers:
    """For each row of counts, the log-likelihood lost by the best distribution whose mean is `score`.

    That is the maximum over t of sum(count * log(1 + t * (outcome - score))), which is concave in t.
    """
    gaps = np.linspace(0, 1, counts.shape[1])[:, None] - score
    pulls = np.ascontiguousarray(counts.T * gaps)
    low, high = -1 / (1 - score), 1 / score
    best, step = np.full(len(counts), (low + high) / 2), (high - low) / 4
    for _ in range(_BISECTIONS):
        best += np.copysign(step, (pulls / (1 + best * gaps)).sum(axis=0))
        step /= 2
    return np.asarray((counts.T * np.log1p(best * gaps)).sum(axis=0))
