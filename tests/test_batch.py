import numpy as np
import pytest

import spin_env
from spin_env import Batch
from spin_env.games import GAME_IDS, make_game


def run(batch, steps, rows=slice(None)):
    trace = []
    for _ in range(steps):
        trace += [array[rows].tobytes() for array in batch.observe()]
        trace += [array[rows].tobytes() for array in batch.step(batch.random_actions())]
    return trace


@pytest.mark.parametrize("name", GAME_IDS)
def test_a_game_depends_on_its_seed_and_not_on_its_neighbours(name):
    np.random.seed(1)
    small = run(Batch(name, size=3, seed=5), 700)
    np.random.seed(2)
    assert run(Batch(name, size=11, seed=5), 700, slice(3)) == small != run(Batch(name, size=3, seed=6), 700)


@pytest.mark.parametrize("name", GAME_IDS)
def test_the_first_slot_plays_the_aec_environments_games(name):
    batch, env = Batch(name, size=4, seed=9), spin_env.env(name)
    env.reset(seed=9)
    endings = 0
    while endings < 2:
        observations, masks, to_move = batch.observe()
        seen = env.observe(f"player_{to_move[0]}")
        assert np.array_equal(seen["observation"], observations[0]) and np.array_equal(
            seen["action_mask"], masks[0]
        )
        actions = batch.random_actions()
        result = batch.step(actions)
        env.step(actions[0])
        assert result.rewards[0].tolist() == list(env.rewards.values())
        assert (result.done[0], result.ending[0]) == (env.terminations["player_0"], env.stack.ending(0) or "")
        if result.done[0]:
            assert result.scores[0].tolist() == [info["score"] for info in env.infos.values()]
            endings += 1
            env.reset()


def test_reset_with_a_seed_starts_over():
    batch = Batch(size=4, seed=1)
    first = run(batch, 30)
    batch.reset(seed=1)
    assert run(batch, 30) == first
    batch.reset()
    assert run(batch, 30) != first


def test_arrays_are_fresh_unless_passed_in():
    batch = Batch(size=4, seed=0)
    first = batch.observe()
    kept = [array.copy() for array in first]
    run(batch, 9)
    assert all(map(np.array_equal, first, kept))
    assert all(a is b for a, b in zip(batch.observe(out=first), first, strict=True))
    assert all(map(np.array_equal, first, batch.observe()))


def test_a_buffer_that_does_not_fit_is_refused():
    batch = Batch(size=4, seed=0)
    observations, masks, seats = batch.observe()
    frozen = observations.copy()
    frozen.flags.writeable = False
    for bad in (observations[:3], observations.astype(float), np.asfortranarray(observations), frozen, None):
        with pytest.raises(spin_env.SpinError, match=r"out\[0\] must be"):
            batch.observe(out=(bad, masks, seats))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda actions: [*actions[:3], 0], "game 3: 'tempo 1 1'"),
        (lambda actions: [*actions[:3], actions[3] + 65536], "no action"),
        (lambda actions: actions[:3], "expected 4 actions"),
        (lambda actions: actions[:, None], "expected 4 actions"),
        (lambda actions: actions * 1.0, "whole numbers"),
        (lambda actions: [[1], 2, 3, 4], "whole numbers"),
    ],
)
def test_one_illegal_action_changes_no_game(spoil, cause):
    batch = Batch(size=4, seed=0)
    before = batch.stack.states.tobytes()
    with pytest.raises(spin_env.IllegalAction, match=cause):
        batch.step(spoil(batch.random_actions()))
    assert batch.stack.states.tobytes() == before


def test_forfeit_loses_only_that_game():
    batch = Batch(size=2, seed=0, illegal="forfeit")
    result = batch.step([batch.action_index("done"), 0])
    assert (result.rewards.tolist(), result.ending.tolist()) == ([[0, 0], [-1, 1]], ["", "forfeit"])


def test_random_actions_are_uniform():
    batch = Batch(size=12000, seed=0)
    counts = np.unique(batch.random_actions(), return_counts=True)[1]
    assert len(counts) == 12 and counts.min() > 880 and counts.max() < 1120


def test_the_spectrum_is_each_games():
    batch, env = Batch(size=8, seed=0), spin_env.env()
    run(batch, 60)
    assert batch.spectrum().shape == (8, 5) and batch.spectrum().any()
    for row, spectrum in enumerate(batch.spectrum()):
        env.reset(options={"position": batch.position(row)})
        assert np.array_equal(env.spectrum(), spectrum)


def test_a_training_mix_deals_each_kind_of_crate():
    batch = Batch(size=16, seed=0)
    batch.mix_deals(make_game().training_mix())
    crates = [batch.position(row)["djs"][0]["crate"] for row in range(16)]
    assert [len(set(crate)) for crate in crates[:12]] == [48] * 10 + [20] * 2
    assert len({tuple(crate) for crate in crates[12:]}) == 4
