"""The trainer's arithmetic, and that it learns."""

import numpy as np
import pytest
import torch

import spin_env
from spin_env import agents
from spin_env.agents.networks.actor_critic import Seen
from spin_env.agents.networks.module import Network
from spin_env.core.devices import CPU
from spin_env.experiments.training.league import invented, optimizer
from spin_env.experiments.training.league.opponents import League
from spin_env.experiments.training.league.ppo import Ppo
from spin_env.experiments.training.league.rollout import Rollout, lambda_returns
from spin_env.experiments.training.ranks import Ranks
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


def rollouts(sets, games_each, opponents, in_bulk, snapshots=0):
    policy, league = rookie(), League([agents.load(spec) for spec in opponents], snapshots)
    for _ in range(snapshots):
        league.add_snapshot(Network(agents.load("resident").checkpoint, make_game()))
    settings, rng = Settings(self_play=0.25, rollout=24), np.random.default_rng(0)
    table, counts = Rollout(sets, games_each, policy, league, settings, CPU, rng, in_bulk), []
    for _ in range(3):
        table.prepare(), table.play(), counts.append(table.tally())
    return table, counts, [opponent.score for opponent in league.opponents]


def invented_sets(count):
    rng = np.random.default_rng(0)
    return [invented.invented_mix(make_game(), rng) for _ in range(count)]


@pytest.mark.parametrize("count", [1, 3])
def test_asking_opponents_about_every_game_as_a_gpu_does_plays_the_same_games(count):
    opponents = ["resident:temperature=0", "rookie:style=closer"]
    ours, theirs = (rollouts(invented_sets(count), 20, opponents, in_bulk, 1) for in_bulk in (False, True))
    assert ours[1:] == theirs[1:] and any(score != 0.5 for score in ours[2])
    assert all(map(torch.equal, ours[0].experience, theirs[0].experience))
    assert 0.3 < ours[0].experience.usable.mean() < 0.8


@pytest.mark.parametrize("script", ["random", "heuristic"])
def test_a_script_plays_in_place_by_each_games_own_cards_and_only_where_it_is_due(script):
    games, agent = [variants[0][0] for variants in invented_sets(2)], agents.load(script)
    batch = spin_env.Batch(games[0], 40, seed=0)
    batch.mix_deals([(game, 0.5) for game in games])
    for _ in range(20):
        batch.step(batch.random_actions())
    stack, views = batch.stack, [batch.views(group) for group in batch.groups]
    expected = np.concatenate([agent.act_batch(each, 5) for each in views])
    for group, each in zip(batch.groups, views, strict=True):  # a view sorts a hand, which settles ties
        stack.replace(stack.rows[group], each.stack)
    due, actions = stack.rows % 4 > 0, np.full(40, -7)
    agent.choose_in_place(stack, due, np.full(40, 5), actions)
    np.testing.assert_array_equal(actions, np.where(due, expected, -7))


def test_other_crates_give_the_duel_that_those_options_would():
    themed = invented_sets(1)[0][2][0]
    before = themed.rules.tobytes()
    for crates in ("random", "standard", ["printed", "random"]):
        ours, theirs = themed.with_crates(crates), make_game(**themed.options | {"crates": crates})
        assert (ours.options, ours.rules.tobytes()) == (theirs.options, theirs.rules.tobytes())
    assert themed.rules.tobytes() == before


def test_only_an_agent_that_needs_views_keeps_a_rollout_out_of_a_graph():
    for spec, waits in {
        "greedy": False,
        "champion-v0:temperature=2": False,
        "rookie:style=closer": True,
    }.items():
        assert rollouts([[(make_game(), 1.0)]], 8, [spec], True)[0].rivals.waits == waits


def test_each_row_of_a_minibatch_is_read_with_the_cards_that_it_was_played_with():
    sets = invented_sets(4)
    table = rollouts(sets[:3], 10, ["heuristic"], True)[0]
    table.replace_set(1, sets[3])
    table.prepare(), table.play()
    policy, settings = rookie(), Settings(self_play=0.25, rollout=24, minibatches=4)
    stepper = optimizer.Optimizer(dict(policy.stored.named_parameters()), False, 0.0, {})
    ppo = Ppo(policy, stepper, [table], settings, CPU, 0, capture=False)
    assert abs(ppo.update(0.0, 0.0, Ranks())["approx_kl"]) < 1e-6

    seen = Seen(*table.experience[:3]).at(slice(10, 20))
    alone = policy(seen, policy.fold(policy.cards([sets[3][0][0]], CPU)))[0].log_softmax(1)
    picks, logs = table.experience.picks[10:20], table.experience.log_probabilities[10:20]
    torch.testing.assert_close(alone.gather(1, picks), logs, atol=1e-4, rtol=0)
    table.cards[0].copy_(table.cards[0].roll(1, 0))
    assert ppo.update(0.0, 0.0, Ranks())["approx_kl"] > 1e-3


def descend(soap, steps, stored=None, start=None):
    """Least squares on inputs that are nearly all alike."""
    luck = torch.Generator().manual_seed(0)
    inputs = 1 + 0.1 * torch.randn(64, 12, generator=luck)
    targets = inputs @ (0.1 * torch.randn(2, 12, 3, generator=luck))
    weight = (torch.zeros(2, 12, 3) if start is None else start.detach().clone()).requires_grad_()
    stepper = optimizer.Optimizer({"stack": weight}, soap, 0.0, stored or {})
    for _ in range(steps):
        stepper.prepare(1e-3 if soap else 1e-3 * optimizer.SOAP_GAIN)
        loss = (inputs @ weight - targets).square().mean()
        stepper.find_gradients(loss)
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
    assert len(set(seeds)) == len(seeds) > invented.FEWEST_SETS and min(seeds) >= TEST_SEEDS.stop
    # The weights of a feature that no built-in card has can only move on invented cards.
    unused = ~agents.networks.encoding.encoding_for(make_game(), "v0").features.any(axis=0)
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


@pytest.mark.parametrize("name", ["duel", "til_dawn"])
def test_a_softened_start_keeps_its_values_and_divides_its_logits(tmp_path, name):
    views, sharp = spin_env.Batch(name, 20, seed=0).views(), agents.load("champion-v0", name)
    soft = train(tmp_path, start_from=sharp, soften=4, learning_rate=1e-12, steps=1)
    (_, logits, values), (_, soft_logits, soft_values) = sharp.evaluate(views), soft.evaluate(views)
    np.testing.assert_allclose(soft_logits, logits / 4, atol=1e-4)
    np.testing.assert_allclose(soft_values, values, atol=1e-5)
    with pytest.raises(spin_env.SpinError, match="cannot change how far the start was softened"):
        train(tmp_path, resume=True, soften=2)
    with pytest.raises(spin_env.SpinError, match="soften is for a run that starts from"):
        train(tmp_path / "new", soften=2)
