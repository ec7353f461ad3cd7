import shutil
import tracemalloc

import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecEnvWrapper, VecFrameStack, VecNormalize

import spin_env
from spin_env import agents
from spin_env.core.stack import Stack
from spin_env.core.view import Views
from spin_env.games import make_game


def midgame():
    stack, agent = Stack.deal(make_game("til_dawn"), range(200)), agents.load("random", "til_dawn")
    for _ in range(30):
        stack.step(agent.act_batch(Views.of(stack)))
    return Views.of(stack)


VIEWS = midgame()


def trained(path, wrap=lambda venv: venv):
    venv = wrap(spin_env.sb3.vec_env("til_dawn", num_envs=4, opponent="random", seed=0))
    model = MaskablePPO("MlpPolicy", venv, n_steps=8, batch_size=32, n_epochs=1, seed=0).learn(32)
    model.save(path)
    return model, venv


def moves(path):
    return agents.load(path, "til_dawn").act_batch(VIEWS).tolist()


def predicted(model, observations):
    return model.predict(observations, action_masks=VIEWS.masks, deterministic=True)[0].tolist()


@pytest.fixture(scope="module")
def normalized(tmp_path_factory):
    path = tmp_path_factory.mktemp("sb3") / "model.zip"
    model, venv = trained(path, VecNormalize)
    expected = predicted(model, venv.normalize_obs(VIEWS.observations))
    assert expected != predicted(model, VIEWS.observations)
    return path, venv, expected


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    ("name", "statistics"),
    [
        ("dj.zip", "dj_vecnormalize.pkl"),
        ("dj.zip", "vec_normalize.pkl"),
        ("dj.zip", "dj/vecnormalize.pkl"),
        ("dj_32_steps.zip", "dj_vecnormalize_32_steps.pkl"),
    ],
)
def test_a_model_trained_under_vec_normalize_plays_with_its_statistics(
    normalized, name, statistics, tmp_path
):
    path, venv, expected = normalized
    shutil.copy(path, tmp_path / name)
    with pytest.raises(spin_env.SpinError, match=r"under VecNormalize.*venv\.save"):
        moves(tmp_path / name)
    (tmp_path / statistics).parent.mkdir(exist_ok=True)
    venv.save(tmp_path / statistics)
    assert moves(tmp_path / name) == expected


def test_statistics_that_may_be_another_models_are_named_and_change_the_fingerprint(tmp_path):
    path = tmp_path / "dj.zip"
    model, venv = trained(path, VecNormalize)
    venv.save(tmp_path / "vecnormalize.pkl")
    before = agents.load(path, "til_dawn").identity
    model.learn(32)
    venv.save(tmp_path / "vecnormalize.pkl")
    with pytest.warns(UserWarning, match="not saved at the same step"):
        assert agents.load(path, "til_dawn").identity != before


def test_normalized_rewards_need_no_statistics(tmp_path):
    model, _ = trained(tmp_path / "dj.zip", lambda venv: VecNormalize(venv, norm_obs=False))
    assert moves(tmp_path / "dj.zip") == predicted(model, VIEWS.observations)


class Centered(VecEnvWrapper):
    def reset(self):
        return self.venv.reset() - 0.5

    def step_wait(self):
        observations, *rest = self.venv.step_wait()
        return observations - 0.5, *rest


@pytest.mark.parametrize(
    ("wrap", "sign"),
    [(lambda venv: VecFrameStack(venv, 2), "frame stacking"), (Centered, "outside the game's")],
)
def test_another_wrapper_is_refused_as_one(wrap, sign, tmp_path):
    trained(tmp_path / "dj.zip", wrap)
    with pytest.raises(spin_env.SpinError, match=f"under a wrapper.*{sign}"):
        moves(tmp_path / "dj.zip")


def test_another_game_and_a_diverged_model_are_refused(tmp_path):
    model, _ = trained(tmp_path / "dj.zip")
    with pytest.raises(spin_env.SpinError, match="another game"):
        agents.load(tmp_path / "dj.zip", "duel")
    model.policy.action_net.bias.data[3] = np.nan
    model.save(tmp_path / "dj.zip")
    with pytest.raises(spin_env.SpinError, match="not finite"):
        moves(tmp_path / "dj.zip")


def test_loading_makes_no_rollout_buffer(tmp_path):
    model, _ = trained(tmp_path / "dj.zip")
    model.n_envs, model.n_steps = 64, 2048
    model.save(tmp_path / "dj.zip")
    tracemalloc.start()
    try:
        agents.load(tmp_path / "dj.zip", "til_dawn")
        assert tracemalloc.get_traced_memory()[1] < 10 * 2**20  # the buffer would take over 130 MB
    finally:
        tracemalloc.stop()


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("normalized", [[], ["table", "zones"]])
def test_a_model_that_reads_cards_plays_each_games_own(normalized, tmp_path):
    venv = spin_env.sb3.vec_env("duel", 2, "random", seed=0, invented=True, inputs="cards")
    venv = VecNormalize(venv, norm_obs_keys=normalized) if normalized else venv
    model = MaskablePPO("MultiInputPolicy", venv, n_steps=4, batch_size=8, policy_kwargs={"net_arch": [8]})
    model.learn(8).save(tmp_path / "dj.zip")
    views = spin_env.Batch("duel", 24, 0, invented=6).views()
    seen = views.cards.as_dict()
    if normalized:
        venv.save(tmp_path / "vecnormalize.pkl")
        seen = venv.normalize_obs(seen)
    expected = model.predict(seen, action_masks=views.masks, deterministic=True)[0]
    assert agents.load(tmp_path / "dj.zip").act_batch(views).tolist() == expected.tolist()
    with pytest.raises(spin_env.SpinError, match="fixed number of cards"):
        agents.load(tmp_path / "dj.zip", make_game(cards=spin_env.invent(0, in_place=False)))


def test_it_predicts_its_one_move_and_its_own_seats_value_in_the_games_rewards(normalized, tmp_path):
    path, venv, expected = normalized
    shutil.copy(path, tmp_path / "dj.zip")
    venv.save(tmp_path / "dj_vecnormalize.pkl")
    probabilities, values = agents.load(tmp_path / "dj.zip", "til_dawn").predict(VIEWS)
    rows, policy = np.arange(len(VIEWS)), MaskablePPO.load(path).policy
    assert (probabilities[rows, expected] == 1).all() and (np.isnan(values).sum(axis=1) == 2).all()
    scaled = policy.predict_values(policy.obs_to_tensor(venv.normalize_obs(VIEWS.observations))[0])
    own = venv.unnormalize_reward(scaled.detach().numpy()[:, 0])
    np.testing.assert_allclose(values[rows, VIEWS.seats], own, atol=1e-4)


@pytest.mark.parametrize("invented", [False, True])
def test_a_plain_model_plays_only_the_cards_that_it_trained_with(invented, tmp_path):
    venv = spin_env.sb3.vec_env("duel", 2, "random", seed=0, invented=invented)
    MaskablePPO("MlpPolicy", venv, policy_kwargs={"net_arch": [8]}).save(tmp_path / "dj.zip")
    agent, other = agents.load(tmp_path / "dj.zip"), make_game(cards=spin_env.invent(0))
    views = spin_env.Batch("duel", 6, 0, invented=2).views()
    if invented:  # it has never known what a place holds
        assert len(agents.load(tmp_path / "dj.zip", other).act_batch(views)) == 6
        return
    for attempt in (lambda: agents.load(tmp_path / "dj.zip", other), lambda: agent.act_batch(views)):
        with pytest.raises(spin_env.SpinError, match="knows cards by their places"):
            attempt()
