"""The Gymnasium and SB3 forms."""

import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_checker import check_env as sb3_check_env
from stable_baselines3.common.vec_env import SubprocVecEnv

import spin_env
from spin_env.games import GAME_IDS
from tests.playing import first_legal

DUEL = GAME_IDS["duel"]
TINY = {"n_steps": 32, "batch_size": 32, "n_epochs": 1, "policy_kwargs": {"net_arch": [8]}, "seed": 0}


def pick(masks, rng):
    return (masks * (1 + rng.random(masks.shape))).argmax(axis=-1)


@pytest.mark.parametrize("game_id", GAME_IDS.values())
def test_both_checkers_pass(game_id):
    check_env(gymnasium.make(game_id).unwrapped)
    sb3_check_env(gymnasium.make(game_id))


def test_the_learner_gets_its_losses_in_either_seat_also_on_the_opponents_move():
    env, rng, seen = gymnasium.make(DUEL), np.random.default_rng(0), set()
    for seed in range(40):
        seat, done = env.reset(seed=seed)[1]["seat"], False
        while not done:
            assert env.position()["to_move"] == seat
            _, reward, done, _, _ = env.step(pick(env.action_masks(), rng))
        assert reward == env.position()["rewards"][seat]
        seen.add((seat, reward, env.position()["to_move"] == seat))
    assert {(0, -1, False), (1, -1, False)} <= seen


def test_an_illegal_action_forfeits_unless_told_to_raise():
    env = gymnasium.make(DUEL)
    env.reset(seed=0)
    assert env.step(0)[1:3] == (-1, True)
    env = gymnasium.make(DUEL, illegal="raise", seat=1)
    assert env.reset(seed=0)[1]["seat"] == 1
    with pytest.raises(spin_env.IllegalAction):
        env.step(0)


def test_a_position_seats_the_learner_at_the_move():
    env = gymnasium.make(DUEL)
    assert env.reset(options={"position": {"to_move": 1, "night_clock": 7}})[1]["seat"] == 1
    assert env.position()["night_clock"] == 7


def test_an_opponent_may_be_a_function_but_must_play_legally():
    env = gymnasium.make(DUEL, seat=1, opponent=lambda view: view.action_index("done"))
    env.reset(seed=0)
    assert env.position()["djs"][0]["queue"] == []
    with pytest.raises(spin_env.SpinError, match="the opponent played an illegal action"):
        gymnasium.make(DUEL, seat=1, opponent=lambda view: 0).reset()


@pytest.mark.parametrize("game_id", GAME_IDS.values())
def test_the_vector_form_plays_the_single_forms_games_and_resets_on_the_next_step(game_id):
    single, vector, rng = (
        gymnasium.make(game_id),
        gymnasium.make_vec(game_id, num_envs=3),
        np.random.default_rng(0),
    )
    assert type(vector).__name__ == "SoloVectorEnv"
    assert np.array_equal(single.reset(seed=3)[0], vector.reset(seed=3)[0][0])
    done, endings = False, 0
    while endings < 2:
        actions = pick(vector.action_masks(), rng)
        observations, rewards, terminated, truncated, _ = vector.step(actions)
        seen, reward, done = (single.reset()[0], 0, False) if done else single.step(actions[0])[:3]
        assert np.array_equal(seen, observations[0]) and (reward, done) == (rewards[0], terminated[0])
        assert not truncated.any()
        endings += done


def test_the_sb3_form_resets_in_the_same_step():
    single, venv, rng = (
        gymnasium.make(DUEL),
        spin_env.sb3.vec_env(num_envs=3, seed=3),
        np.random.default_rng(0),
    )
    earlier = venv.reset()
    assert np.array_equal(single.reset(seed=3)[0], earlier[0])
    for _ in range(120):
        actions = pick(np.stack(venv.env_method("action_masks")), rng)
        observations, rewards, dones, infos = venv.step(actions)
        seen, reward, done = single.step(actions[0])[:3]
        assert (reward, done) == (rewards[0], dones[0]) and not np.shares_memory(observations, earlier)
        if done:
            assert np.array_equal(seen, infos[0]["terminal_observation"])
            seen = single.reset()[0]
        assert np.array_equal(seen, observations[0])
        earlier = observations


@pytest.mark.parametrize("name", GAME_IDS)
def test_maskable_ppo_trains_on_the_native_form(name):
    assert (
        MaskablePPO("MlpPolicy", spin_env.sb3.vec_env(name, num_envs=4), **TINY).learn(128).num_timesteps
        == 128
    )


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_maskable_ppo_trains_in_subprocesses(method):
    def make():
        import gymnasium

        return gymnasium.make("spin_env:spin/duel-v0", illegal="raise")

    make().reset()  # the kernels are in use before the fork
    venv = SubprocVecEnv([make, make], start_method=method)
    try:
        assert MaskablePPO("MlpPolicy", venv, **TINY).learn(128).num_timesteps == 128
    finally:
        venv.close()


def test_after_the_opponent_fails_the_learner_cannot_take_its_seat():
    env = gymnasium.make(DUEL, seat=0, opponent=lambda view: 0)
    env.reset(seed=0)
    for _ in range(2):
        with pytest.raises(spin_env.SpinError, match="reset"):
            env.step(env.action_index("done"))
    with pytest.raises(spin_env.SpinError, match="reset"):
        env.view()


def test_a_seed_reaches_a_users_opponent_and_the_environment_pickles():
    def queue(env, seed):
        env.reset(seed=seed)
        return env.position()["djs"][0]["queue"]

    env = gymnasium.make(DUEL, seat=1, opponent="py:tests.playing:random_player")
    assert queue(env, 0) == queue(env, 0) == queue(pickle.loads(pickle.dumps(env)), 0) != queue(env, 1)
    assert queue(pickle.loads(pickle.dumps(gymnasium.make(DUEL, seat=1, opponent=first_legal))), 0) == []
