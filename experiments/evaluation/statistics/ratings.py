"""Bradley-Terry ratings on the Elo scale, with a Bayesian bootstrap over deals."""

import copy
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit
from tqdm import tqdm

from spin_env.experiments.evaluation.statistics.intervals import (
    ELO_PER_LOGIT,
    PRIOR_DEALS,
    TAILS,
    Mean,
    Numbers,
    elo_of,
)

RESAMPLES = 2000
_DEALS_AT_ONCE = 512  # a resample's weights are drawn in blocks of this many, so it is part of every result
_NUMBERS_AT_ONCE = 2**20  # in any one array, which bounds the memory that a fit takes
_TOLERANCE = 1e-4  # in logits, on a Newton step; the error left is near its square
_WIDE_TAILS = (0.005, 0.995)


class Meeting(NamedTuple):
    """Two agents, by number, and what the first one took from deals 0, 1, 2..."""

    first: int
    second: int
    points: NDArray[Any]


class Ratings(NamedTuple):
    elo: Numbers  # (agents,)
    resampled: Numbers  # (resamples, agents)

    def interval(self, agent: int) -> list[float]:
        return _middle(self.resampled[:, agent], self.elo[agent])

    def lead_interval(self, agent: int, other: int) -> list[float]:
        """Often far narrower than the two intervals suggest: both carry the doubt about the anchor."""
        return _middle(self.resampled[:, agent] - self.resampled[:, other], self.elo[agent] - self.elo[other])


def _middle(resampled: Numbers, estimate: float) -> list[float]:
    low, high = np.quantile(resampled, TAILS)
    return [float(min(low, estimate)), float(max(high, estimate))]


def fit_ratings(
    meetings: Sequence[Meeting],
    pinned: Mapping[int, float],
    seed: int,
    resamples: int = RESAMPLES,
    *,
    out_of: int = 1,
    progress: bool = False,
) -> Ratings:
    """Rate the agents that `pinned` gives no Elo for. A deal is worth `out_of` points.

    Meetings share their deals, so a resample gives each deal one random weight in all of them. Each agent
    also has half a won and half a lost deal, spread over its meetings and resampled like the rest:
    a clean sweep then has a finite rating and an open interval.
    """
    appearances = Counter(agent for meeting in meetings for agent in meeting[:2])
    prior = PRIOR_DEALS / max(appearances.values())
    deals, likelihood = _Deals(meetings, out_of), _Likelihood(meetings, len(appearances), pinned)
    start = np.array([pinned.get(agent, 0.0) for agent in range(len(appearances))]) / ELO_PER_LOGIT
    best = likelihood.peaks(prior + deals.totals()[None], start)[0]
    at_once = max(1, _NUMBERS_AT_ONCE // max(2 * len(meetings), len(appearances) ** 2))
    batches = [slice(first, min(first + at_once, resamples)) for first in range(0, resamples, at_once)]
    resampled = tqdm(
        deals.resampled(prior, seed, batches),
        "Rating",
        len(batches),
        leave=False,
        disable=not progress,
        delay=2,
    )
    fits = np.concatenate([likelihood.peaks(totals, best) for totals in resampled])
    ratings = Ratings(best * ELO_PER_LOGIT, fits * ELO_PER_LOGIT)
    for agent, elo in pinned.items():  # exactly, whatever the rounding
        ratings.elo[agent] = ratings.resampled[:, agent] = elo
    return ratings


class _Deals:
    """The shares of each deal that were won and lost. Totals of them are shaped (won or lost, meetings)."""

    def __init__(self, meetings: Sequence[Meeting], out_of: int) -> None:
        self.out_of = out_of
        self.counts = np.array([len(meeting.points) for meeting in meetings])
        kind = np.result_type(*{meeting.points.dtype for meeting in meetings})
        self.points = np.zeros((self.counts.max(), len(meetings)), kind)
        for column, meeting in enumerate(meetings):
            self.points[: len(meeting.points), column] = meeting.points

    def _shares(self, deals: range) -> Iterator[tuple[slice, Numbers]]:
        """A few of `deals` at a time: their places in it, and their shares."""
        step = max(1, _NUMBERS_AT_ONCE // (2 * len(self.counts)))
        for first in range(0, len(deals), step):
            some = np.array(deals[first : first + step])
            won = self.points[some] / self.out_of
            yield slice(first, first + step), np.stack([won, (some[:, None] < self.counts) - won], axis=1)

    def totals(self) -> Numbers:
        return np.asarray(sum(shares.sum(axis=0) for _, shares in self._shares(range(len(self.points)))))

    def resampled(self, prior: float, seed: int, batches: Sequence[slice]) -> Iterator[Numbers]:
        """Totals for each batch of resamples. How they are cut into batches has no bearing on any of them."""
        shapes = [(batch.stop - batch.start, 2, len(self.counts)) for batch in batches]
        priors, after_priors = np.random.default_rng(seed), np.random.default_rng(seed)
        for shape in shapes:
            after_priors.standard_gamma(prior, shape)
        deals = range(len(self.points))
        for batch, shape in zip(batches, shapes, strict=True):
            totals, generator = priors.standard_gamma(prior, shape), copy.deepcopy(after_priors)
            for block in (deals[first : first + _DEALS_AT_ONCE] for first in deals[::_DEALS_AT_ONCE]):
                weights = generator.standard_exponential((batches[-1].stop, len(block)))[batch]
                for places, shares in self._shares(block):
                    totals += np.tensordot(weights[:, places], shares, axes=1)
            yield totals


class _Likelihood:
    """Bradley and Terry's, as a function of the agents' logits."""

    def __init__(self, meetings: Sequence[Meeting], agents: int, pinned: Mapping[int, float]) -> None:
        self.free = free = np.array([agent for agent in range(agents) if agent not in pinned])
        ends = np.array([meeting[:2] for meeting in meetings])
        sides = _rows_of([1.0, -1.0], ends, agents)
        crossed = (agents * ends[:, :, None] + ends[:, None, :]).reshape(len(ends), 4)
        products = _rows_of([1.0, -1.0, -1.0, 1.0], crossed, agents**2)  # of each row of `sides` with itself
        self.sides, self.products = sides, products[:, (agents * free[:, None] + free).ravel()]
        if len(ends) * agents**2 <= _NUMBERS_AT_ONCE:  # dense is then faster; "F" rounds as ever
            self.sides, self.products = sides.toarray(), self.products.toarray("F")
        self.design = self.sides[:, free]

    def peaks(self, totals: Numbers, start: Numbers) -> Numbers:
        """Newton's method on all `totals` (fits, won or lost, meetings) at once. scipy fits them singly."""
        won, played, free = totals[:, 0], totals.sum(axis=1), len(self.free)
        logits = np.tile(start, (len(totals), 1))
        for _ in range(500):
            expected = expit(logits @ self.sides.T)
            slope = (won - played * expected) @ self.design
            curvature = ((played * expected * (1 - expected)) @ self.products).reshape(-1, free, free)
            curvature += 1e-12 * np.eye(free)
            step = np.linalg.solve(curvature, slope[:, :, None])[:, :, 0]
            longest = np.abs(step).max(axis=1, keepdims=True)
            logits[:, self.free] += step / np.maximum(
                longest, 1
            )  # full steps overshoot where the curve is flat
            if longest.max() < _TOLERANCE:
                return logits
        raise ArithmeticError("the ratings did not converge")


def _rows_of(values: Sequence[float], columns: NDArray[Any], width: int) -> Any:
    """A sparse matrix in which each row holds `values`, at that row's `columns`."""
    starts = np.arange(len(columns) + 1) * len(values)
    return sparse.csr_array((np.tile(values, len(columns)), columns.ravel(), starts), (len(columns), width))


def disagreement(scores: Sequence[Mean], rivals: Sequence[float]) -> tuple[int, int] | None:
    """Whether no one rating explains an agent's scores against rivals of known Elo.

    Each score implies a 99% interval for the rating. If two of them lie apart, this gives the numbers of
    the rivals behind the lowest and the highest.
    """
    leads = np.array([[elo_of(score) for score in mean.quantiles(_WIDE_TAILS)] for mean in scores])
    low, high = leads.T + rivals
    return (int(high.argmin()), int(low.argmax())) if high.min() < low.max() else None


def cycles(scores: Numbers) -> NDArray[np.int64]:
    """Each triple in which the first beat the second, the second the third, and the third the first.

    `scores` has each agent's score against each other, and NaN where two never met.
    """
    found = []
    for first in range(len(scores)):
        beats = scores[first:, first:] > 0.5
        others = first + np.argwhere(beats[0, :, None] & beats & beats[:, 0])
        others = others[np.lexsort((others.max(axis=1), others.min(axis=1)))]
        found.append(np.insert(others, 0, first, axis=1))
    return np.concatenate(found)
