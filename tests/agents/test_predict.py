"""`predict` gives the probabilities with which each kind of agent really moves."""

import functools
from pathlib import Path

import numpy as np
import pytest

import spin_env
from spin_env import agents

DRAWS = 2000
SAMPLES = Path(__file__).parents[1] / "samples"
PLAIN = ["random", "heuristic", "champion-v0", "champion-v0:temperature=2", "champion-v0:temperature=0"]
OF_THE_DUEL = ["greedy", "rookie", "allrounder", "champion-v0:elo=600", "champion-v0:style=closer"]
SPECS = [("til_dawn", spec) for spec in PLAIN] + [("duel", spec) for spec in [*PLAIN, *OF_THE_DUEL]]


@functools.cache
def positions(game):
    """Late ones and early ones, since games restart."""
    batch, agent = spin_env.Batch(game, size=300, seed=5), agents.load("heuristic", game)
    for _ in range(150):
        batch.step(agent.act_batch(batch.views()))
    return batch.views()


def surprise(agent, views, probabilities, draws=DRAWS):
    rows = np.repeat(np.arange(len(views)), draws)
    actions = agent.act_batch(views.select(rows), np.arange(len(rows)))
    assert probabilities[rows, actions].all()
    return gap(actions, probabilities)


def gap(actions, probabilities):
    """The largest between how often a move is played and its probability, in standard errors."""
    draws, counts = len(actions) // len(probabilities), np.zeros(probabilities.shape)
    np.add.at(counts, (np.repeat(np.arange(len(probabilities)), draws), actions), 1)
    expected = draws * probabilities.astype(float)
    return (np.abs(counts - expected) / np.sqrt(expected * (1 - probabilities) + 1)).max()


def varied(agent, views):
    """Four positions where the agent is unsure, from most to least, and two where it may be sure."""
    favourite = agent.predict(views).probabilities.max(axis=1)
    unsure = np.argsort(favourite)[: max(np.count_nonzero(favourite < 0.95), 1)]
    return views.select(np.array([*unsure[np.linspace(0, len(unsure) - 1, 4).astype(int)], 0, 1]))


@pytest.mark.parametrize(("game", "spec"), SPECS)
def test_moves_are_played_as_often_as_predicted(game, spec):
    agent = agents.load(spec, game)
    views = varied(agent, positions(game))
    probabilities = agent.predict(views).probabilities
    assert probabilities.shape == views.masks.shape and probabilities.sum(axis=1) == pytest.approx(1)
    assert surprise(agent, views, probabilities) < 4.5
    assert "temperature=0" in spec or probabilities[0].max() < 0.9


@pytest.mark.parametrize(("game", "spec"), [spec for spec in SPECS if spec[1] in ("heuristic", "greedy")])
def test_a_scripts_odds_hold_in_every_position(game, spec):
    agent, views = agents.load(spec, game), positions(game)
    assert surprise(agent, views, agent.predict(views).probabilities, draws=200) < 5


def test_the_test_notices_a_forgotten_temperature():
    agent = agents.load("champion-v0")
    views = varied(agent, positions("duel"))
    assert surprise(agent, views, agent.predict(views, temperature=1).probabilities) > 12


def test_a_residual_network_plays_as_predicted():
    agent = agents.load("champion-v1")
    views = varied(agent, positions("duel"))
    assert surprise(agent, views, agent.predict(views).probabilities, draws=500) < 4.5


@pytest.mark.parametrize("game", ["duel", "til_dawn"])
def test_a_mixture_plays_as_predicted_within_a_game_and_by_its_weights_over_games(game):
    weights = {"champion-v0": 0.5, "heuristic": 0.3, "random": 0.2}
    agent = agents.mixture(weights, game)
    views = varied(agents.load("champion-v0", game), positions(game))
    probabilities = agent.predict(views).probabilities
    agent.act_batch(views)  # which settles who plays these games
    assert surprise(agent, views, probabilities) < 4.5

    average = sum(
        share * agents.load(spec, game).predict(views).probabilities for spec, share in weights.items()
    )
    games = views.fork(DRAWS, seed=0).views()
    actions = agent.act_batch(games)
    assert gap(actions, average) < 4.5 and gap(actions, probabilities) > 12


def test_a_users_network_plays_as_predicted():
    from tests.experiments.training.test_train import Tiny

    agent = agents.load(f"{SAMPLES}/user-network-v2.safetensors:temperature=0.05", "til_dawn", network=Tiny)
    views = varied(agent, positions("til_dawn"))
    probabilities, values = agent.predict(views)
    assert surprise(agent, views, probabilities) < 4.5 and values.shape == (6, 3)
    assert surprise(agent, views, agent.predict(views, temperature=1).probabilities) > 12


def test_a_network_that_reads_cards_plays_as_predicted():
    from tests.experiments.training.test_card_networks import Reader

    agent = agents.load(f"{SAMPLES}/run-v3-cards:temperature=0.2", network=Reader)
    views = varied(agent, positions("duel"))
    assert surprise(agent, views, agent.predict(views).probabilities, draws=300) < 4.5


@pytest.mark.parametrize("spec", ["ismcts:sims=8", "champion-v0:sims=8", "champion-v1:sims=4"])
def test_a_search_predicts_the_move_of_its_next_call(spec):
    agent, views = agents.load(spec), positions("duel").select(np.arange(20))
    for _ in range(2):
        probabilities, values = agent.predict(views)
        assert (probabilities[np.arange(20), agent.act_batch(views)] == 1).all()
    assert (values is None) == spec.startswith("ismcts")
    assert agent.predict(views, temperature=1).probabilities.max(axis=1).min() < 1


def test_a_search_with_a_temperature_draws_as_predicted():
    agent = agents.load("champion-v0:sims=6,temperature=0.5")
    views = varied(agent, positions("duel").select(np.arange(40))).select(np.arange(3))
    many = views.select(np.repeat(np.arange(3), 600))
    probabilities = agent.predict(many, np.arange(len(many))).probabilities.reshape(3, 600, -1).mean(axis=1)
    assert surprise(agent, views, probabilities, draws=600) < 4.5 and probabilities.max(axis=1).min() < 0.8


@pytest.mark.parametrize("spec", ["heuristic", "allrounder"])
def test_views_of_mixed_card_sets_are_answered_each_by_its_own(spec):
    agent, views = agents.load(spec), spin_env.Batch("duel", size=6, invented=3, seed=1).views()
    assert len(views.by_card_set()) == 3
    alone = np.vstack([agent.predict(view.views).probabilities for view in views])
    np.testing.assert_allclose(agent.predict(views).probabilities, alone, atol=1e-4)


def test_values_are_by_seat_and_foretell_the_rewards():
    batch, agent = spin_env.Batch("duel", size=100, seed=2), agents.load("champion-v0")
    told, earned = [], []
    for _ in range(100):
        views = batch.views()
        values = agent.predict(views).values
        rewards, done = batch.step(agent.act_batch(views))[:2]
        told += values[done].tolist()
        earned += rewards[done].tolist()
    sure = np.abs(told) > 0.6
    assert sure.sum() > 30 and np.mean((np.sign(told) == earned)[sure]) > 0.9
    assert agents.load("heuristic").predict(views).values is None


def test_an_agent_without_an_answer_says_so_and_so_does_bad_input():
    views, agent = positions("duel"), agents.load("rookie")
    function = agents.as_agent(lambda view: view.action_mask.argmax(), views.game)
    assert agent.can_predict and not function.can_predict
    for call, message in [
        (lambda: function.predict(views), "only gives moves"),
        (lambda: agent.predict(views[0]), "pass view.views"),
        (lambda: agent.predict(positions("til_dawn")), "was loaded for"),
        (lambda: agent.predict(views, temperature=-1), "from 0 up"),
        (lambda: agent.predict(views, [1, 2]), "seeds must be"),
    ]:
        with pytest.raises(spin_env.SpinError, match=message):
            call()
    assert agent.predict(views.select(np.arange(0))).values.shape == (0, 2)
