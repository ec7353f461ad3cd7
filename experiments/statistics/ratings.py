"""Bradley-Terry ratings on the Elo scale, with a Bayesian bootstrap over deals."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from spin_env.experiments.statistics.intervals import ELO_PER_LOGIT, PRIOR_DEALS, TAILS, Numbers

RESAMPLES = 2000
_DEALS_AT_ONCE = 512  # bounds the memory that the weights take
_TOLERANCE = 1e-4  # in logits, on a Newton step; the error left is near its square


class Meeting(NamedTuple):
    """Two agents, by number, and the first one's score on deals 0, 1, 2..."""

    first: int
    second: int
    scores: Numbers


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
    meetings: Sequence[Meeting], pinned: Mapping[int, float], seed: int, resamples: int = RESAMPLES
) -> Ratings:
    """Rate the agents that `pinned` gives no Elo for.

    Meetings share their deals, so a resample gives each deal one random weight in all of them. Each agent
    also has half a won and half a lost deal, spread over its meetings and resampled like the rest:
    a clean sweep then has a finite rating and an open interval.
    """
    appearances = Counter(agent for meeting in meetings for agent in meeting[:2])
    prior = PRIOR_DEALS / max(appearances.values())
    sides = np.zeros((len(meetings), len(appearances)))
    shares = np.zeros((max(len(meeting.scores) for meeting in meetings), 2, len(meetings)))
    for column, (first, second, scores) in enumerate(meetings):
        sides[column, [first, second]] = 1, -1
        shares[: len(scores), :, column] = np.stack([scores, 1 - scores], axis=1)

    start = np.array([pinned.get(agent, 0.0) for agent in range(len(appearances))]) / ELO_PER_LOGIT
    free = [agent for agent in range(len(appearances)) if agent not in pinned]
    best = _most_likely(prior + shares.sum(axis=0)[None], sides, start, free)[0]

    generator = np.random.default_rng(seed)
    totals = generator.standard_gamma(prior, (resamples, *shares.shape[1:]))
    for block in np.split(shares, range(_DEALS_AT_ONCE, len(shares), _DEALS_AT_ONCE)):
        totals += np.tensordot(generator.standard_exponential((resamples, len(block))), block, axes=1)
    ratings = Ratings(best * ELO_PER_LOGIT, _most_likely(totals, sides, best, free) * ELO_PER_LOGIT)
    for agent, elo in pinned.items():  # exactly, whatever the rounding
        ratings.elo[agent] = ratings.resampled[:, agent] = elo
    return ratings


def _most_likely(totals: Numbers, sides: Numbers, start: Numbers, free: list[int]) -> Numbers:
    """Newton's method on all of `totals` (fits, won or lost, meetings) at once. scipy fits one at a time."""
    won, played = totals[:, 0], totals.sum(axis=1)
    logits = np.tile(start, (len(totals), 1))
    design = sides[:, free]
    products = (design[:, :, None] * design[:, None, :]).reshape(len(design), -1)
    for _ in range(500):
        expected = expit(logits @ sides.T)
        slope = (won - played * expected) @ design
        curvature = ((played * expected * (1 - expected)) @ products).reshape(-1, len(free), len(free))
        step = np.linalg.solve(curvature + 1e-12 * np.eye(len(free)), slope[:, :, None])[:, :, 0]
        longest = np.abs(step).max(axis=1, keepdims=True)
        logits[:, free] += step / np.maximum(longest, 1)  # full steps overshoot where the curve is flat
        if longest.max() < _TOLERANCE:
            return logits
    raise ArithmeticError("the ratings did not converge")


def cycles(scores: Mapping[tuple[int, int], float]) -> list[tuple[int, int, int]]:
    """Each triple in which the first beat the second, the second the third, and the third the first."""
    agents = sorted({agent for pair in scores for agent in pair})
    loops = (loop for a, b, c in combinations(agents, 3) for loop in ((a, b, c), (a, c, b)))
    return [
        (a, b, c) for a, b, c in loops if all(scores.get(pair, 0) > 0.5 for pair in ((a, b), (b, c), (c, a)))
    ]
