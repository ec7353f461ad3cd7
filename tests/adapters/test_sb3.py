"""The SB3 form, held to what SB3's own `DummyVecEnv` and `Monitor` do with single environments."""

import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import EvalCallback
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecNormalize

import spin_env
from spin_env.adapters.illegal import ForfeitWarning
from spin_env.games import GAME_IDS
from tests.adapters.support import Diarist, assert_same, pick
from tests.playing import first_legal

DUEL = GAME_IDS["duel"]
TINY = {"n_steps": 32, "batch_size": 32, "n_epochs": 1, "policy_kwargs": {"net_arch": [8]}, "seed": 0}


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


@pytest.mark.parametrize("method", ["fork", pytest.param("spawn", marks=pytest.mark.slow)])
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


@pytest.mark.parametrize(
    ("name", "options", "steps"), [("duel", {"curfew": 20}, 60), ("til_dawn", {"reward": "hope"}, 150)]
)
def test_it_agrees_with_monitored_environments_of_the_seeds_that_it_names(name, options, steps):
    ours = spin_env.sb3.vec_env(name, 2, **options)
    theirs = DummyVecEnv([lambda: Monitor(gymnasium.make(GAME_IDS[name], **options))] * 2)
    theirs._seeds = ours.seed(4)
    assert_same(ours.reset(), theirs.reset())
    rng, episodes = np.random.default_rng(0), []
    for _ in range(steps):
        assert_same(ours.reset_infos, theirs.reset_infos)
        actions = pick(ours.action_masks(), rng)
        got, wanted = ours.step(actions), theirs.step(actions)
        episodes += [info["episode"] for info in got[3] if "episode" in info]
        for info in (*got[3], *wanted[3]):
            assert info.get("episode", {"t": 0}).pop("t") >= 0
        assert_same(got, wanted)
    assert len(episodes) >= 2 and any(episode["r"] for episode in episodes)


def test_training_logs_episode_rewards_and_evaluation_ignores_a_wrappers_scaling():
    venv = VecNormalize(spin_env.sb3.vec_env(num_envs=4, curfew=20), norm_obs=False)
    model = MaskablePPO("MlpPolicy", venv, **TINY).learn(128, log_interval=None)
    logged = {}
    model.logger.record = lambda key, value, **_: logged.update({key: value})
    model.dump_logs(1)
    assert -1 <= logged["rollout/ep_rew_mean"] <= 1 < logged["rollout/ep_len_mean"]
    assert {-1} <= set(evaluate_policy(model, venv, 40, return_episode_rewards=True)[0]) <= {-1, 0, 1}


def queued(venv):
    venv.reset()
    return [len(position["djs"][0]["queue"]) > 0 for position in venv.env_method("position")]


def test_an_opponent_can_be_set_for_some_games_or_all_in_each_usual_way():
    venv = spin_env.sb3.vec_env(num_envs=3, seat=1, seed=0)
    assert queued(venv) == [True, True, True]
    VecNormalize(venv).set_attr("opponent", first_legal, indices=[0, 2])
    assert queued(venv) == [False, True, False]
    assert venv.get_attr("opponent") == [first_legal, "heuristic-v0", first_legal]
    venv.env_method("set_wrapper_attr", "opponent", "heuristic", indices=0)
    assert queued(venv) == [True, True, False]
    venv.opponent = first_legal
    assert queued(venv) == [False, False, False]


def test_a_model_can_be_its_own_opponent():
    venv = spin_env.sb3.vec_env(num_envs=4, curfew=6)
    model, asked = MaskablePPO("MlpPolicy", venv, **TINY), []
    predict = model.policy.predict
    model.policy.predict = lambda seen, *args, **more: asked.append(len(seen)) or predict(seen, *args, **more)
    venv.set_attr("opponent", model)
    model.learn(128)
    assert max(asked) > 1
    with pytest.raises(spin_env.SpinError, match="PPO takes no action mask"):
        venv.set_attr("opponent", PPO("MlpPolicy", venv, **TINY))


def test_other_attributes_are_never_ignored_in_silence():
    venv = spin_env.sb3.vec_env(num_envs=2)
    with pytest.raises(spin_env.SpinError, match="curfew is fixed"):
        venv.set_attr("curfew", 10)
    with pytest.warns(UserWarning, match="only opponent"):
        venv.set_attr("oponent", "random", indices=1)
    assert venv.get_attr("oponent", 1) == ["random"] and not venv.has_attr("oponent")
    with pytest.raises(AttributeError):
        venv.env_method("juggle")


def test_each_game_takes_its_own_options_and_can_be_reset_alone():
    venv = spin_env.sb3.vec_env(num_envs=3, seed=0)
    venv.set_options([{}, {"position": {"night_clock": 70}}, {"position": {"night_clock": 90}}])
    venv.reset()
    venv.env_method("reset", indices=[2])
    assert [position["night_clock"] for position in venv.env_method("position")] == [0, 70, 0]
    with pytest.raises(spin_env.SpinError, match="a list of 3"):
        venv.set_options([{}])


def test_it_renders_its_games_side_by_side():
    venv = spin_env.sb3.vec_env(num_envs=2, seed=0, render_mode="rgb_array")
    venv.reset()
    assert_same(venv.render(), np.concatenate(venv.env_method("render")))


def test_the_plain_eval_callback_is_told_the_cure_once():
    model = MaskablePPO("MlpPolicy", spin_env.sb3.vec_env(num_envs=1), **TINY)
    callback = EvalCallback(Monitor(gymnasium.make(DUEL)), eval_freq=16, verbose=0)
    with pytest.warns(ForfeitWarning, match="MaskableEvalCallback") as warned:
        model.learn(32, callback)
    assert callback.last_mean_reward == -1 and [w.category for w in warned].count(ForfeitWarning) == 1


def test_a_factory_makes_an_opponent_for_each_game():
    venv = spin_env.sb3.vec_env(num_envs=4, opponent="py:tests.adapters.support:Diarist", seed=0, curfew=6)
    rng, Diarist.made = np.random.default_rng(0), 0
    venv.reset()
    games = sum(venv.step(pick(venv.action_masks(), rng))[2].sum() for _ in range(40))
    assert 4 < games <= Diarist.made <= games + 4


def test_a_model_as_its_own_opponent_sees_what_it_was_trained_on():
    venv = VecNormalize(spin_env.sb3.vec_env(num_envs=4, seed=0, seat=1))
    model, shown = MaskablePPO("MlpPolicy", venv, **TINY), []
    model.learn(128)
    predict = model.policy.predict
    model.policy.predict = lambda seen, *args, **more: shown.append(seen) or predict(seen, *args, **more)
    venv.set_attr("opponent", model)
    venv.reset()
    assert shown[0].min() < -1 <= venv.unnormalize_obs(shown[0]).round(3).min()
