"""Forks: games that a seat imagines."""

import pickle

import numpy as np
import pytest

import spin_env
from spin_env import Batch, IllegalAction, SpinError
from spin_env.core.history import UNSEEN
from spin_env.core.stack import Stack
from spin_env.core.view import Views

KINDS = [("duel", {}), ("duel", {"invented": 3}), ("til_dawn", {"reward": "hope"})]


def under_way(name="duel", size=6, steps=30, **options):
    batch = Batch(name, size, seed=1, history=True, **options)
    for _ in range(steps):
        batch.step(batch.random_actions())
    return batch


def any_legal(masks, chance):
    return (masks * (1 + chance.random(masks.shape))).argmax(axis=1)


def play_out(games, seed=0):
    """Everything that was observed on the way, and the returns."""
    chance, seen = np.random.default_rng(seed), []
    while games.running.any():
        observations, masks, _ = games.observe()
        seen.append(observations.tobytes())
        games.step(any_legal(masks, chance))
    return seen, games.returns.tolist()


@pytest.mark.parametrize(("name", "options"), KINDS)
def test_each_copy_looks_like_its_view_and_has_luck_of_its_own(name, options):
    views = under_way(name, **options).views()
    games = views.fork(4, seed=0)
    for forked, own in zip(games.observe(), (views.observations, views.masks, views.seats), strict=True):
        assert np.array_equal(forked, np.repeat(own, 4, axis=0))
    assert games.views()[5].history == views[1].history and not games.returns.any()
    assert games.views()[23].views.game.card_hash == views[5].views.game.card_hash
    assert not set(games.views().ids) & set(views.ids)
    for likings in np.random.default_rng(0).random((40, views.masks.shape[1])):  # the same in every game
        games.step((games.observe()[1] * (1 + likings)).argmax(axis=1))
    assert len(np.unique(games.observe()[0], axis=0)) > 18
    assert (
        play_out(views.fork(2, seed=5)) == play_out(views.fork(2, seed=5)) != play_out(views.fork(2, seed=6))
    )


@pytest.mark.parametrize(("name", "options"), KINDS)
def test_a_fork_holds_nothing_that_the_seat_may_not_know(name, options):
    """Another truth that looks the same from the seat gives the same forks, to the last byte."""
    true = under_way(name, **options).stack
    other = true.copy()
    other.states = Views.of(true).resample(np.arange(len(true)) + 99)
    assert other.states.tobytes() != true.states.tobytes()
    ours, theirs = (Views.of(stack).fork(3, seed=0) for stack in (true, other))
    assert pickle.dumps(ours) == pickle.dumps(theirs)
    assert play_out(ours) == play_out(theirs)


def test_the_other_seats_secret_moves_stay_unseen():
    batch = under_way(size=64, steps=60)
    views = batch.views()
    row = next(row for row, view in enumerate(views) if UNSEEN in [action for _, action in view.history])
    games = views.select([row]).fork(seed=0)
    while games.seats[0] == views.seats[row]:
        games.step(any_legal(games.observe()[1], np.random.default_rng(0)))
    before, after = views[row].history, games.views()[0].history
    assert len(after) > len(before)
    assert all(after[place][1] == UNSEEN for place, (_, action) in enumerate(before) if action == UNSEEN)


@pytest.mark.parametrize(("name", "options"), KINDS)
def test_forks_play_by_the_rules_and_never_restart(name, options):
    games, chance = under_way(name, size=3, **options).views().fork(seed=0), np.random.default_rng(0)
    inner = games._stack
    alone = [Stack(inner.game_at(row), inner.state(row)) for row in range(3)]
    paid = np.zeros_like(games.returns)
    while games.running.any():
        rows = np.flatnonzero(games.running & (chance.random(3) < 0.7))
        actions = any_legal(games.observe(rows)[1], chance)
        games.step(actions, rows)
        for row, action in zip(rows, actions, strict=True):
            alone[row].step(np.array([action]))
            paid[row] += alone[row].states["rewards"][0]
        assert games.running.tolist() == [stack.running[0] for stack in alone]
    games.step([0, 0, 0])
    assert np.array_equal(games.returns, paid) and paid.any()
    assert not games.running.any() and not games.observe()[1].any()
    assert set(games.views().ids) < set(games.views([]).ended_ids)


def test_a_copy_has_the_same_luck_and_goes_its_own_way():
    games = under_way("til_dawn", steps=100, reward="hope").views().fork(seed=0)
    while not games.returns[2].any():
        games.step(games.observe()[1].argmax(axis=1))
    before, twins = games.observe()[0], games.copy([2, 2])
    assert np.array_equal(twins.returns, games.returns[[2, 2]])
    assert play_out(twins.copy([0])) == play_out(twins.copy([1])) == play_out(games.copy(slice(2, 3)))
    play_out(twins)
    assert np.array_equal(games.observe()[0], before)


def test_an_agent_plays_out_forks_of_mixed_cards():
    games, agent = under_way(invented=3).views().fork(2, seed=0), spin_env.agents.load("heuristic")
    while games.running.any():
        games.step(agent.act_batch(games.views(games.running)), games.running)
    assert not games.returns.sum(axis=1).any() and games.returns.any()


def test_bad_input_is_refused_and_changes_nothing():
    views = under_way().views()
    games = views.fork(seed=0)
    observations, masks, _ = games.observe()
    legal = masks.argmax(axis=1)
    with pytest.raises(IllegalAction, match=r"game 4: .* is not legal"):
        games.step([legal[1], masks[4].argmin()], [1, 4])
    with pytest.raises(IllegalAction, match="expected 2 actions"):
        games.step(legal, [0, 1])
    with pytest.raises(SpinError, match="names a game twice"):
        games.step(legal[[1, 1]], [1, 1])
    for method in (games.views, games.observe, games.copy):
        with pytest.raises(SpinError, match="rows must be"):
            method([6])
    assert np.array_equal(games.observe()[0], observations)
    for arguments, cause in [((0,), "copies"), ((1.5,), "copies"), ((1, -1), "seed"), ((10**6,), "at most")]:
        with pytest.raises(SpinError, match=cause):
            views.fork(*arguments)
    assert len(views.select([]).fork(3).copy()) == 0
