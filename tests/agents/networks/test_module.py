"""Our networks in torch, against the kernels that play them without it."""

import numpy as np
import pytest
import torch

import spin_env
from spin_env import agents
from spin_env.agents.networks import module
from spin_env.agents.networks.actor_critic import TorchPlayer
from spin_env.agents.networks.forward import GROUP
from spin_env.agents.networks.growth import grow, new_network
from spin_env.agents.networks.network_agent import NetworkAgent
from spin_env.agents.networks.perceptron import Sizes
from spin_env.agents.opponents.searching import GuidedAgent
from spin_env.agents.opponents.styles import NO_STYLE
from spin_env.games import GAME_IDS


def some_views(name="duel", size=24):
    batch = spin_env.Batch(name, size=size, seed=0)
    for _ in range(40):
        batch.step(batch.random_actions())
    return batch.views()


def shaken(game, sizes):
    checkpoint, rng = new_network(game, sizes, 0), np.random.default_rng(0)
    for array in checkpoint.weights.values():
        array += rng.normal(0, 0.05, array.shape).astype(np.float32)
    return checkpoint


def answers(checkpoint, views):
    return NetworkAgent("test", views.game, 0, checkpoint).evaluate(views)


@pytest.mark.parametrize("name", GAME_IDS)
@pytest.mark.parametrize(("sizes", "tile"), [(Sizes(48, 32, 8), 1), (Sizes(32, 48, 8, 2, False), 64)])
def test_a_network_plays_without_torch_as_it_trains_with_it(name, sizes, tile, monkeypatch):
    monkeypatch.setitem(module.TILE, "cpu", tile)
    views = some_views(name)
    checkpoint, seeds = shaken(views.game, sizes), np.arange(len(views))
    choices, logits, values = answers(checkpoint, views)
    player = TorchPlayer(module.Network(checkpoint, views.game), checkpoint.temperature)
    actions, own_logits, own_values = player.evaluate(views)
    assert actions[actions >= 0].tolist() == choices.actions.tolist()
    torch.testing.assert_close(own_logits[actions >= 0], torch.tensor(logits), atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(own_values, torch.tensor(values), atol=1e-4, rtol=1e-4)
    moves = NetworkAgent("test", views.game, 0, checkpoint).act_batch(views, seeds)
    assert player.choose(views, seeds).tolist() == moves.tolist()


def test_no_other_game_changes_an_answer_even_by_rounding():
    views = some_views(size=2 * GROUP + 3)
    checkpoint = shaken(views.game, Sizes(30, 50, 8, 2))
    _, logits, values = answers(checkpoint, views)
    alone = [answers(checkpoint, views.select(np.array([row]))) for row in range(len(views))]
    assert logits.tobytes() == b"".join(one[1].tobytes() for one in alone)
    assert values.tobytes() == b"".join(one[2].tobytes() for one in alone)


def test_too_many_choices_are_cut_to_some_of_the_true_ones(monkeypatch):
    monkeypatch.setattr(module, "MAX_CHOICES", 4)
    views, checkpoint = some_views(), agents.load("rookie").checkpoint
    choices, logits, _ = answers(checkpoint, views)
    actions, own_logits, _ = TorchPlayer(module.Network(checkpoint, views.game), 1).evaluate(views)
    assert choices.counts.max() > 4
    for row, part in enumerate(np.split(np.arange(len(logits)), np.cumsum(choices.counts)[:-1])):
        true = dict(zip(choices.actions[part].tolist(), logits[part], strict=True))
        kept = {
            action: logit
            for action, logit in zip(actions[row].tolist(), own_logits[row].tolist(), strict=True)
            if action >= 0
        }
        assert len(kept) == min(4, len(true)) and kept == pytest.approx(
            {key: true[key] for key in kept}, abs=1e-4
        )


@pytest.mark.parametrize(
    ("small", "large"), [(Sizes(48, 32, 8), Sizes(64, 40, 12, 2)), (Sizes(32, 32, 4, 1), Sizes(40, 32, 4, 3))]
)
def test_a_grown_network_plays_as_before_and_its_new_parts_can_learn(small, large):
    views = some_views()
    start = shaken(views.game, small)
    grown = grow(start, views.game, large, seed=1)
    assert grown.sizes(views.game) == large
    for before, after in zip(answers(start, views)[1:], answers(grown, views)[1:], strict=True):
        np.testing.assert_allclose(after, before, atol=1e-5)
    network = module.Network(grown, views.game)
    seen = network.blank(views.game, len(views), views.device)
    network.look(views.stack, views.seats, seen)
    network(seen, network.fold(network.cards([views.game], views.device)))[1].square().sum().backward()
    assert network.layers["downs"].grad[-1].any() and network.layers["second"].grad[small.first_layer :].any()


@pytest.mark.parametrize(
    ("sizes", "cause"),
    [
        (Sizes(32, 32, 4, 0), "blocks = 1, which cannot shrink"),
        (Sizes(32, 64, 4, 1), "hidden_layer = 32, which cannot change"),
        (Sizes(32, 32, 4, 1, False), "action_features = True"),
    ],
)
def test_growth_that_would_change_the_play_is_refused(sizes, cause):
    game = some_views().game
    with pytest.raises(spin_env.SpinError, match=cause):
        grow(new_network(game, Sizes(32, 32, 4, 1), 0), game, sizes, 0)


def test_a_search_hears_a_residual_networks_blocks():
    views, champion = some_views(), agents.load("champion-v0").checkpoint
    deeper = grow(champion, views.game, champion.sizes(views.game)._replace(blocks=1), 0)

    def visits(checkpoint):
        return (
            GuidedAgent("test", views.game, 0, checkpoint, NO_STYLE, 12, draws=False)
            .visits(views, np.arange(len(views)))
            .tolist()
        )

    assert visits(deeper) == visits(champion)
    deeper.weights["downs"] += 0.1
    assert visits(deeper) != visits(champion)


def test_values_are_by_seat_and_in_the_games_own_units():
    views, agent = some_views("til_dawn"), agents.load("champion", "til_dawn")
    own = agent.values(views)[np.arange(len(views)), views.seats]
    assert len(set(views.seats.tolist())) > 1
    np.testing.assert_allclose(own, agent.evaluate(views)[2][:, 0] * views.game.reward_unit)
