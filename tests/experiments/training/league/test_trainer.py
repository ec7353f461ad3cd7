"""The trainer's arithmetic, and that it learns."""

import numpy as np
import pytest
import torch

import spin_env
from spin_env import agents
from spin_env.agents.networks.module import Network
from spin_env.core.devices import CPU
from spin_env.experiments.training.league import invented, optimizer
from spin_env.experiments.training.league.opponents import League
from spin_env.experiments.training.league.rollout import Table, lambda_returns
from spin_env.experiments.training.settings import Settings
from spin_env.games import make_game
from spin_env.games.duel.cards.invented import TEST_SEEDS
from tests.experiments.training.support import train

NAN = float("nan")


def returns_of(rewards):
    """The learner moves twice, the opponent ends the game, and the learner starts one that does not end."""
    values = torch.tensor([[0.2, -0.2], [0.6, -0.6], [9, 9], [0.1, -0.1], [0.3, -0.3]])[:, None]
    decided, ended = (
        torch.tensor([[1], [1], [0], [1], [1]]).bool(),
        torch.tensor([[0], [0], [1], [0], [0]]).bool(),
    )
    column = torch.tensor([[0.0, 0], [0, 0], rewards, [0, 0], [0, 0]])[:, None]
    return lambda_returns(column, values, decided, ended, 0.5)[:, 0]


def test_returns_reach_each_seat_through_the_opponents_moves():
    expected = [[-0.2, 0.2], [-1, 1], [-1, 1], [0.3, -0.3], [NAN] * 2]
    np.testing.assert_allclose(returns_of([-1, 1]), expected, atol=1e-6)


def test_an_opponents_forfeit_cuts_a_game_short_without_a_reward():
    np.testing.assert_allclose(returns_of([NAN, NAN])[:2], [[0.6, -0.6], [NAN] * 2], atol=1e-6)


def rookie():
    return Network(agents.load("rookie").checkpoint, make_game())


def test_the_league_favours_opponents_that_still_win_and_drops_the_weakest_snapshot():
    league = League([agents.load("random"), agents.load("heuristic")], snapshot_limit=2)
    for _ in range(10):
        league.record(np.repeat([0, 1], 100), np.repeat([1.0, 0.3], 100))
    drawn = league.draw(np.random.default_rng(0), 4000)
    assert (drawn == 1).sum() > 10 * (drawn == 0).sum() > 0
    snapshots = [rookie() for _ in range(3)]
    for tag, snapshot in enumerate(snapshots):
        league.add_snapshot(snapshot)
        league.record(np.array([len(league.opponents) - 1]), np.array([float(tag == 1)]))
    assert league.snapshots == [snapshots[0], snapshots[2]]
    assert 0.45 < (league.draw(np.random.default_rng(0), 4000) >= 2).mean() < 0.55


def test_asking_opponents_about_every_game_as_a_gpu_does_plays_the_same_games():
    def rollouts(blindly):
        policy, league = rookie(), League([agents.load("heuristic"), agents.load("resident")], 1)
        league.add_snapshot(rookie())
        settings, rng = Settings(self_play=0.25, rollout=24), np.random.default_rng(0)
        table = Table([(make_game(), 1.0)], 16, policy, league, settings, CPU, rng)
        table.asks_blindly = blindly
        return [table.play(policy) for _ in range(3)], table.experience.observations, table.experience.usable

    (counts, *ours), (same_counts, *theirs) = rollouts(False), rollouts(True)
    assert counts == same_counts and all(map(torch.equal, ours, theirs)) and 0.3 < ours[1].mean() < 0.8


def descend(soap, steps, stored=None, start=None):
    """Least squares on inputs that are nearly all alike."""
    luck = torch.Generator().manual_seed(0)
    inputs = 1 + 0.1 * torch.randn(64, 12, generator=luck)
    targets = inputs @ (0.1 * torch.randn(2, 12, 3, generator=luck))
    weight = (torch.zeros(2, 12, 3) if start is None else start.detach().clone()).requires_grad_()
    stepper = optimizer.Optimizer({"stack": weight}, soap, 0.0, stored or {})
    for _ in range(steps):
        stepper.prepare(1e-3 if soap else 1e-3 * optimizer.SOAP_GAIN)
        stepper.gradients.zero_()
        loss = (inputs @ weight - targets).square().mean()
        loss.backward()
        stepper.step()
    return loss.item(), stepper.moments(), weight


def test_soap_beats_adam_on_correlated_inputs_and_goes_on_from_its_moments():
    assert descend(True, 600)[0] < descend(False, 600)[0] / 3
    _, moments, weight = descend(True, 20)
    torch.testing.assert_close(descend(True, 1, moments, weight)[2], descend(True, 21)[2])


def test_invented_sets_are_redrawn_and_never_those_kept_for_testing(tmp_path, monkeypatch):
    seeds, invent = [], invented.invent
    monkeypatch.setattr(invented, "invent", lambda seed, **more: seeds.append(seed) or invent(seed, **more))
    monkeypatch.setattr(invented, "LIFE", 32)
    before = agents.load("rookie").checkpoint.weights["encoder"]
    agent = train(tmp_path, start_from="rookie", invented=0.5, blocks=1, opponents=["resident"], steps=400)
    assert len(set(seeds)) == len(seeds) > invented.TABLES and min(seeds) >= TEST_SEEDS.stop
    # The weights of a feature that no built-in card has can only move on invented cards.
    unused = ~agents.networks.encoding.encoding_for(make_game()).features.any(axis=0)
    assert (agent.checkpoint.weights["encoder"] != before)[unused].any()
    assert agent.checkpoint.architecture == "residual"


def test_a_short_run_learns_to_beat_greedy(tmp_path):
    sizes = {"first_layer": 64, "hidden_layer": 32, "envs": 256, "minibatches": 8}
    agent = spin_env.train(
        tmp_path, steps=100_000, evaluations=1, evaluation_games=6, progress=False, **sizes
    )
    assert spin_env.match(agent, "greedy", 200, workers=1).score_ci[0] > 0.6


@pytest.mark.gpu
def test_a_gpu_learns_with_its_own_defaults_and_the_cpu_goes_on(tmp_path):
    agent = spin_env.train(
        tmp_path, device="cuda", steps=30_000_000, opponents=["rookie", "greedy"], invented=0.25
    )
    assert agent.checkpoint.architecture == "residual" and spin_env.match(agent, "random", 200).score > 0.9
    steps = agent.checkpoint.history["decisions"] + 1
    assert (
        spin_env.train(tmp_path, device="cpu", resume=True, steps=steps).checkpoint.history["decisions"]
        < steps + 10**5
    )


@pytest.mark.gpu
def test_a_gpu_trains_til_dawn_on_playouts_and_exploits_a_network(tmp_path):
    spin_env.train(tmp_path, device="cuda", game="til_dawn", playouts=2, steps=1_000_000)
    assert spin_env.exploit("rookie", device="cuda", warm_start=True, steps=20_000_000).score > 0.6
