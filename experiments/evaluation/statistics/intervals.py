"""95% intervals for a mean over deals, and the Elo scale."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, expit, logit

Numbers = NDArray[np.float64]

TAILS = (0.025, 0.975)
BOX_PERCENTILES = (5, 25, 50, 75, 95)
ELO_PER_LOGIT = 400 / math.log(10)
PRIOR_DEALS = 0.5  # imagined at each end of the range, as in Jeffreys' interval for a proportion


def elo_of(score: float) -> float:
    return float(logit(score) * ELO_PER_LOGIT)


def score_of(elo: float) -> float:
    return float(expit(elo / ELO_PER_LOGIT))


@dataclass
class Mean:
    """A running mean of one value a deal. The games of a deal share its luck, so they count as one."""

    low: float = 0.0  # the range that values are expected in
    high: float = 1.0
    count: int = 0
    total: float = 0.0
    squares: float = 0.0
    least: float = math.inf
    most: float = -math.inf

    @classmethod
    def of(cls, values: NDArray[Any]) -> "Mean":
        mean = cls()
        mean.add(values)
        return mean

    def add(self, values: NDArray[Any]) -> None:
        values = values.astype(np.float64)
        self.count += len(values)
        self.total += float(values.sum())
        self.squares += float(np.square(values).sum())
        self.least = min(self.least, float(values.min()))
        self.most = max(self.most, float(values.max()))

    @property
    def value(self) -> float:
        return self.total / self.count

    @property
    def interval(self) -> tuple[float, float]:
        """`quantiles`, stretched to hold the mean when that is at an end of the range."""
        low, high = self.quantiles()
        return min(low, self.value), max(high, self.value)

    def quantiles(self, tails: tuple[float, float] = TAILS) -> tuple[float, float]:
        """The middle 95% of the beta distribution with the Bayesian bootstrap's mean and variance.

        For values of 0 or 1 this is Jeffreys' interval. It narrows as far as pairing removes luck,
        and the imagined deals keep it open when every deal came out alike.
        """
        low, high = self._range()
        span, weight = high - low, self.count + 2 * PRIOR_DEALS
        mean = ((self.total - self.count * low) / span + PRIOR_DEALS) / weight
        squares = (self.squares - 2 * low * self.total + self.count * low**2) / span**2
        variance = ((squares + PRIOR_DEALS) / weight - mean**2) / (weight + 1)
        size = mean * (1 - mean) / variance - 1
        bottom, top = low + span * betaincinv(mean * size, (1 - mean) * size, tails)
        return float(bottom), float(top)

    def _range(self) -> tuple[float, float]:
        """The expected range, or for values outside it, one a little wider than all that were seen."""
        if self.low <= self.least and self.most <= self.high:
            return self.low, self.high
        margin = (self.most - self.least) / math.sqrt(self.count) or max(abs(self.most), 1.0)
        return self.least - margin, self.most + margin
