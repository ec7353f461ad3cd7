"""The race among moves, and the search that runs it. Its strength is measured outside the tests."""

import numpy as np
import pytest

from spin_env import agents
from spin_env.agents.search.race import horizon_for, race
from spin_env.games import GAME_IDS
from tests.agents.search.test_rollouts import some_views


def raced(worths, sims, noise=0.0, luck=0.0, logits=None):
    """The weights, and each move's trials. All moves share a deal's `luck`, but not its `noise`."""
    worths, rng = np.array(worths, np.float32), np.random.default_rng(0)
    trials = np.zeros(worths.shape, int)

    def try_moves(games, moves, deals):
        trials[games, moves] += len(deals)
        shared, own = rng.normal(0, luck, len(deals)), rng.normal(0, noise, (len(moves), len(deals)))
        return worths[games, moves, None] + shared + own

    liked = np.zeros_like(worths) if logits is None else np.array(logits, np.float32)
    return race(liked, sims, try_moves), trials


def test_a_better_move_wins_at_once_however_much_luck_the_deals_share():
    weights, trials = raced([[0, 0.1, 0]], 256, luck=1.0, logits=[[0, -3, -1]])
    assert weights.argmax() == 1 and weights.max() == 1 and trials.tolist() == [[4, 4, 4]]


def test_the_network_settles_a_tie_and_long_shots_and_lone_moves_are_not_tried():
    weights, trials = raced([[0, 0, 1], [0, 1, 1]], 256, logits=[[-1, 0, -11], [0, -np.inf, -np.inf]])
    assert weights.argmax(axis=1).tolist() == [1, 0] and weights[1].tolist() == [1, 0, 0]
    assert trials.tolist() == [[4, 4, 0], [0, 0, 0]]


def test_a_larger_budget_finds_finer_gaps_among_more_moves_and_is_never_exceeded():
    worths, regrets = np.random.default_rng(1).normal(0, 0.06, (400, 16)), []
    for sims in (1, 16, 256, 4096):
        weights, trials = raced(worths, sims, noise=0.15)
        assert trials.sum(axis=1).max() <= sims and (weights.max(axis=1) == 1).all()
        regrets.append((worths.max(axis=1) - worths[np.arange(400), weights.argmax(axis=1)]).mean())
    assert regrets == sorted(regrets, reverse=True) and regrets[-1] < 0.1 * regrets[0]
    assert horizon_for(16) < horizon_for(256) < horizon_for(4096)


@pytest.mark.parametrize("game", GAME_IDS)
def test_a_network_races_legal_moves_and_a_game_is_fixed_by_its_view_and_seed(game):
    views, seeds = some_views(game, 20), np.arange(20)
    favourites = agents.load("champion-v0", game).predict(views).probabilities.argmax(axis=1)
    hasty, agent = (agents.load(f"champion-v0:sims={sims},search=race", game) for sims in (1, 40))
    assert hasty.act_batch(views, seeds).tolist() == favourites.tolist()
    weights = agent.visits(views, seeds)
    assert (weights.max(axis=1) == 1).all() and not weights[views.masks == 0].any()
    assert (weights != hasty.visits(views, seeds)).any()
    assert np.array_equal(agent.visits(views.select([7, 2]), seeds[[7, 2]]), weights[[7, 2]])
