import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from scipy import optimize, special, stats

from spin_env.experiments.evaluation.statistics.intervals import ELO_PER_LOGIT, Mean, score_of
from spin_env.experiments.evaluation.statistics.ratings import Meeting, cycles, fit_ratings
from spin_env.experiments.evaluation.statistics.sprt import Hypotheses, SequentialTest, misfit
from spin_env.experiments.maintenance.calibration import (
    LIKE_THE_DUELS_LADDER,
    World,
    alarm_rate,
    match_coverage,
    rating_coverage,
    sprt_errors,
)


def mean_of(values, low=0.0):
    mean = Mean(low)
    mean.add(np.array(values))
    return mean


def test_for_wins_and_losses_alone_the_interval_is_jeffreys():
    assert mean_of([1] * 7 + [0] * 3).interval == pytest.approx(stats.beta(7.5, 3.5).interval(0.95))


@pytest.mark.parametrize("low", [0.0, -1.0])
@pytest.mark.parametrize("spread", [1, 90])
def test_with_many_deals_the_interval_is_students(low, spread):
    values = np.random.default_rng(0).beta(4, 3, 5000) * spread
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    margin = 0.03 * (expected.high - expected.low)
    assert mean_of(values, low).interval == pytest.approx(tuple(expected), abs=margin)


@pytest.mark.parametrize("deals", [1, 2, 10, 1000])
@pytest.mark.parametrize("value", [0.0, 0.5, 1.0, 60.0])
def test_identical_deals_leave_the_interval_open(deals, value):
    low, high = mean_of([value] * deals).interval
    assert low <= value <= high
    assert high - low > 1 / (deals + 1)


def test_the_simulated_agents_have_the_strength_they_are_given():
    for world in (World(2), World(3)):
        points = world.points(np.random.default_rng(0), [world.edge(150)], 100_000)
        assert points.mean() / (2 * world.seats) == pytest.approx(score_of(150), abs=0.002)


@pytest.mark.parametrize(("seats", "elo", "deals"), [(2, 0, 500), (2, 500, 500), (2, 50, 20), (3, 100, 200)])
def test_match_intervals_cover_the_truth(seats, elo, deals):
    assert 0.93 <= match_coverage(World(seats), elo, deals) <= 0.97


def test_rating_intervals_cover_the_truth():
    for share in rating_coverage((0, 100, 300), deals=60, resamples=300):
        assert 0.93 <= share <= 0.97


@pytest.mark.parametrize(("truth", "rate"), [("H0", 0.02), ("H1", 0.1)])
def test_the_sequential_test_keeps_its_error_rates(truth, rate):
    wrong, _ = sprt_errors(Hypotheses(0, 80, alpha=0.02, beta=0.1), truth)
    assert rate / 3 < wrong <= stats.binom(2000, rate).ppf(0.975) / 2000


@pytest.mark.parametrize("counts", [[3, 10, 30, 14, 6], [0, 0, 9, 4, 0], [0, 0, 0, 0, 12], [0, 0, 20, 0, 0]])
def test_misfit_agrees_with_a_general_optimiser(counts):
    counts, outcomes = np.array(counts, float), np.linspace(0, 1, 5)
    best = optimize.minimize(
        lambda p: -counts @ np.log(p),
        np.full(5, 0.2),
        bounds=[(1e-9, 1)] * 5,
        constraints=optimize.LinearConstraint([np.ones(5), outcomes], [1, 0.55], [1, 0.55]),
        tol=1e-10,
    )
    expected = best.fun + special.xlogy(counts, counts / counts.sum()).sum()
    assert misfit(counts[None], 0.55) == pytest.approx([expected], abs=1e-4)


@pytest.mark.parametrize(("points", "accepted", "deals"), [(4, "H1", 53), (0, "H0", 50), (2, "H0", 50)])
def test_a_run_of_identical_deals_takes_as_long_as_the_likelihoods_say(points, accepted, deals):
    test = SequentialTest(Hypotheses(), 4)
    assert (test.add(np.full(200, points)), test.accepted) == (deals, accepted)


def test_ratings_maximise_the_bradley_terry_likelihood():
    generator = np.random.default_rng(1)
    pairs = {(0, 1): 0.3, (0, 2): 0.1, (2, 1): 0.55}
    meetings = [Meeting(*pair, generator.binomial(4, p, 600) / 4) for pair, p in pairs.items()]

    def loss(free):
        logits = np.array([0, *free]) / ELO_PER_LOGIT
        return -sum(
            (scores.sum() + 0.25) * special.log_expit(logits[a] - logits[b])
            + ((1 - scores).sum() + 0.25) * special.log_expit(logits[b] - logits[a])
            for a, b, scores in meetings
        )

    expected = optimize.minimize(loss, [0, 0], method="Nelder-Mead").x
    assert fit_ratings(meetings, {0: 0.0}, seed=0).elo == pytest.approx([0, *expected], abs=0.01)


@pytest.mark.parametrize(("agents", "deals"), [(2, 1), (2, 5000), (7, 1), (7, 500)])
def test_clean_sweeps_give_finite_ordered_ratings_with_open_intervals(agents, deals):
    meetings = [Meeting(a, b, np.ones(deals)) for a in range(agents) for b in range(a)]
    ratings = fit_ratings(meetings, {0: 0.0}, seed=0)
    assert ratings.interval(0) == [0, 0]
    assert (np.diff(ratings.elo) > 0).all()
    for agent in range(1, agents):
        low, high = ratings.interval(agent)
        assert -np.inf < low < ratings.elo[agent] - 50 < ratings.elo[agent] + 50 < high < np.inf


def test_pinned_ratings_stay_put_and_place_the_entrant():
    pinned = {1: 0.0, 2: 613.0, 3: 1400.0}
    meetings = [Meeting(0, rung, np.full(2000, score_of(800 - elo))) for rung, elo in pinned.items()]
    ratings = fit_ratings(meetings, pinned, seed=0, resamples=50)
    assert ratings.elo[0] == pytest.approx(800, abs=1)
    assert ratings.elo[1:].tolist() == [0, 613, 1400]


@pytest.mark.parametrize(
    ("agents", "resamples", "released"),
    [
        (5, 200, [117.533033, 104.928222, 132.580494, 45.497395, 68.279208]),
        (50, 450, [15.57905, 12.333042, 19.145622, -46.428187, -38.06741]),  # too large to fit in one piece
    ],
)
def test_ratings_are_those_of_earlier_releases(agents, resamples, released):
    meetings = [
        Meeting(a, b, (np.arange(600 - 50 * (b % 5)) ** 2 * (a + 2) // (b + 3) % 5).clip(0, 4 - (b - a > 1)))
        for a, b in combinations(range(agents), 2)
    ]
    ratings = fit_ratings(meetings, {0: 0.0}, 3, resamples, out_of=4)
    assert [ratings.elo[4], *ratings.interval(4), *ratings.lead_interval(3, 1)] == pytest.approx(released)


@pytest.mark.slow
def test_three_hundred_agents_are_fitted_in_little_memory():
    generator, truth = np.random.default_rng(0), np.linspace(0, 900, 300)
    meetings = [
        Meeting(a, b, generator.binomial(4, score_of(truth[a] - truth[b]), 200).astype(np.uint8))
        for a, b in combinations(range(300), 2)
    ]
    tracemalloc.start()
    ratings = fit_ratings(meetings, {0: 0.0}, 0, resamples=60, out_of=4)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 150e6
    assert ratings.elo == pytest.approx(truth, abs=6)


def test_rungs_seldom_disagree_by_chance_and_always_over_a_blind_spot():
    assert alarm_rate(*LIKE_THE_DUELS_LADDER, 700, trials=150) <= 0.04
    assert alarm_rate(*LIKE_THE_DUELS_LADDER, 700, blind_spot=100, trials=20) == 1


def test_cycles_are_found_in_either_direction():
    def found(*wins, tied=()):
        scores = np.full((4, 4), np.nan)
        for a, b in (*wins, *tied):
            scores[a, b], scores[b, a] = (0.5, 0.5) if (a, b) in tied else (0.6, 0.4)
        return cycles(scores).tolist()

    assert found((0, 1), (1, 2), (2, 0), (3, 0), (3, 1), (3, 2)) == [[0, 1, 2]]
    assert found((2, 1), (3, 2), (1, 3)) == [[1, 3, 2]]
    assert found((0, 1), (1, 2), (0, 2)) == []
    assert found((0, 1), (1, 2), tied=[(0, 2)]) == found((0, 1), (1, 2)) == []
