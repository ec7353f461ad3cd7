"""The trainer's arithmetic, and that it learns."""

import numpy as np
import pytest
import torch

import spin_env
from spin_env import agents
from spin_env.agents.networks.checkpoint import Checkpoint
from spin_env.agents.networks.network_agent import NetworkAgent
from spin_env.agents.networks.perceptron import Sizes
from spin_env.core.view import Views
from spin_env.experiments.arena.matches import play_match
from spin_env.experiments.cli import main
from spin_env.experiments.training.league import SELF, League
from spin_env.experiments.training.model import Model, initial_weights
from spin_env.experiments.training.rollout import lambda_returns
from spin_env.experiments.training.sparse import Sparse
from spin_env.games import GAME_IDS, make_game


def test_the_sparse_product_and_its_gradient_match_the_dense_ones():
    rng = np.random.default_rng(0)
    dense = (rng.normal(size=(9, 30)) * (rng.random((9, 30)) < 0.2)).astype(np.float32)
    dense[4] = dense[:, -1] = 0
    rows, matrix = np.array([7, 4, 0, 2]), torch.randn(30, 5, requires_grad=True)
    products = Sparse.of_rows(dense, rows).times(matrix), torch.tensor(dense[rows]) @ matrix
    torch.testing.assert_close(*products)
    torch.testing.assert_close(*(torch.autograd.grad(product.sin().sum(), matrix)[0] for product in products))


@pytest.mark.parametrize("name", GAME_IDS)
def test_the_network_plays_without_torch_as_it_trains_with_it(name):
    batch, rng = spin_env.Batch(name, size=16, seed=0), np.random.default_rng(0)
    for _ in range(40):
        batch.step(batch.random_actions())
    weights = initial_weights(batch.game, Sizes(48, 32, 8), 0)
    weights = {
        key: array + rng.normal(0, 0.05, array.shape).astype(np.float32) for key, array in weights.items()
    }
    views, model = Views(batch.game, batch.stack.states), Model(batch.game, weights, torch.device("cpu"))
    choices, logits, values = NetworkAgent("test", batch.game, 0, Checkpoint(weights)).evaluate(views)
    output = model.forward(model.fold(), Sparse.of_rows(views.observations, np.arange(16)), choices)
    expected = [part.log_softmax(0) for part in torch.tensor(logits).split(choices.counts.tolist())]
    torch.testing.assert_close(output.log_probabilities, torch.cat(expected), atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(output.values, torch.tensor(values), atol=1e-4, rtol=1e-4)


def test_returns_reach_each_seat_through_the_opponents_moves():
    """The learner moves twice, loses on the opponent's move, and starts a game that does not end."""
    column = np.array([[0, 0], [0, 0], [-1, 1], [0, 0], [0, 0]], np.float32)[:, None]
    values = np.array([[0.2, -0.2], [0.6, -0.6], [9, 9], [0.1, -0.1], [0.3, -0.3]], np.float32)[:, None]
    decided, ended = np.array([[1], [1], [0], [1], [1]], bool), np.array([[0], [0], [1], [0], [0]], bool)
    returns = lambda_returns(column, values, decided, ended, 0.5)[:, 0]
    np.testing.assert_allclose(returns, [[-0.2, 0.2], [-1, 1], [-1, 1], [0.3, -0.3], [np.nan] * 2], atol=1e-6)


def test_the_league_favours_opponents_that_still_win_and_drops_the_weakest_snapshot():
    game = make_game()
    league = League(game, [agents.load("random"), agents.load("heuristic")], self_play=0.75, snapshot_limit=2)
    for _ in range(300):
        league.record(0, 1.0)
        league.record(1, 0.3)
    drawn = league.draw(np.random.default_rng(0), 4000)
    assert 0.72 < (drawn == SELF).mean() < 0.78 and (drawn == 1).sum() > 10 * (drawn == 0).sum() > 0
    for tag in range(3):
        league.add_snapshot({"tag": tag})
        league.record(len(league.opponents) - 1, float(tag == 1))
    assert league.snapshots == [{"tag": 0}, {"tag": 2}]


def test_a_short_run_learns_to_beat_greedy(tmp_path):
    flags = (
        "--steps 120000 --first-layer 64 --hidden-layer 32 --rollout 32 --evaluations 1 --evaluation-games 6"
    )
    assert main(["train", "--out", str(tmp_path), *flags.split()]) == 0
    assert play_match(make_game(), str(tmp_path), "greedy", 200, workers=1).score_ci[0] > 0.6
