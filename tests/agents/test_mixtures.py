import copy
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import spin_env
from spin_env import agents

ROOKIE = Path(agents.__file__).parent / "ladder" / "duel-rookie-v0.safetensors"


def first(view):
    return np.flatnonzero(view.action_mask)[0]


def last(view):
    return np.flatnonzero(view.action_mask)[-1]


def noting(asked, label):
    def policy(views):
        for id_ in views.ids.tolist():
            asked.setdefault(id_, set()).add(label)
        return views.masks.argmax(axis=1)

    return agents.batched(policy)


def assert_one_each(asked, share):
    assert all(len(labels) == 1 for labels in asked.values()) and len(asked) >= 300
    spread = (share * (1 - share) / len(asked)) ** 0.5
    assert np.mean([labels == {"a"} for labels in asked.values()]) == pytest.approx(share, abs=4 * spread)


@pytest.mark.parametrize("game", ["duel", "til_dawn"])
def test_one_agent_plays_each_game_of_a_match_as_often_as_its_weight_says(game):
    asked = {}
    mixed = agents.mixture({noting(asked, "a"): 3, noting(asked, "b"): 1, "no such agent": 0}, game)
    assert spin_env.match("random", mixed, games=300, game=game, progress=False).games == 300
    assert_one_each(asked, 0.75)


def test_an_environment_draws_anew_for_each_game():
    asked = {}
    mixed = agents.mixture({noting(asked, "a"): 0.2, noting(asked, "b"): 0.8})
    envs = gymnasium.make_vec("spin/duel-v0", 100, opponent=mixed, curfew=10)
    _, info = envs.reset(seed=0)
    for _ in range(200):
        info = envs.step(info["action_mask"].argmax(axis=1))[-1]
    assert_one_each(asked, 0.2)


def test_a_copied_environment_keeps_its_opponent():
    env = gymnasium.make("spin/duel-v0", opponent=agents.mixture({first: 1, last: 1}))
    for seed in range(8):
        _, info = env.reset(seed=seed)
        for _ in range(6):
            info = env.step(info["action_mask"].argmax())[-1]
        twin = copy.deepcopy(env)
        for _ in range(6):
            action = info["action_mask"].argmax()
            seen, *_, info = env.step(action)
            assert (seen == twin.step(action)[0]).all()


def test_a_mixture_of_one_plays_that_agents_games():
    plain, mixed = (
        spin_env.match(agent, "random", games=20).records["scores"]
        for agent in ("heuristic", agents.mixture({"heuristic": 2}))
    )
    assert (plain == mixed).all()


def test_workers_play_the_same_games():
    mixed = agents.mixture({"heuristic": 1, lambda view: view.action_mask.argmax(): 1})
    here, there = (spin_env.match(mixed, "random", games=70, workers=count) for count in (1, 2))
    assert (here.records["scores"] == there.records["scores"]).all() and 0.3 < here.score < 0.9


def test_a_failing_agent_forfeits_only_its_own_games():
    result = spin_env.match(agents.mixture({"random": 1, lambda view: 1 / 0: 1}), "random", games=100)
    assert 30 < result.to_dict()["forfeits"]["a"] < 70


def test_it_predicts_for_whoever_plays_and_asking_settles_nothing():
    members = [agents.load("rookie"), agents.load("random")]
    views, mixed = spin_env.Batch("duel", 200, seed=0).views(), agents.mixture(dict.fromkeys(members, 1))
    tried = mixed.predict(views, np.arange(200)).values
    probabilities, values = mixed.predict(views)
    is_random = np.isnan(values[:, 0])
    assert 70 < is_random.sum() < 130 and (np.isnan(tried[:, 0]) != is_random).any()
    own = [member.predict(views).probabilities for member in members]
    np.testing.assert_allclose(probabilities, np.where(is_random[:, None], own[1], own[0]), atol=1e-5)
    mixed.act_batch(views)
    assert (np.isnan(mixed.predict(views, np.arange(200)).values[:, 0]) == is_random).all()
    with pytest.raises(spin_env.SpinError, match="only gives moves"):
        agents.mixture({"random": 1, first: 1}).predict(views)


def test_a_tournament_has_payoffs_in_the_order_given():
    entrants = ["random", "heuristic", agents.mixture({"random": 1, "heuristic": 1})]
    result = spin_env.tournament(entrants, games=200, workers=1, progress=False)
    assert result.agents == ["random-v0", "heuristic-v0", "mixture(0.5 random-v0, 0.5 heuristic-v0)"]
    assert result.payoffs + result.payoffs.T == pytest.approx(np.ones((3, 3)))
    assert result.payoffs[1, 0] > 0.9 and result.payoffs[2, 0] == pytest.approx(0.75, abs=0.1)
    for pairing in result.to_dict()["pairings"]:
        a, b = (result.agents.index(pairing[side]) for side in "ab")
        assert result.payoffs[a, b] == pytest.approx(pairing["score"])


@pytest.mark.parametrize("game", ["duel", "til_dawn"])
def test_payoffs_leave_out_an_anchor_that_was_not_entered(game):
    result = spin_env.tournament({"weak": first, "good": "heuristic"}, games=30, game=game, progress=False)
    assert result.agents == ["weak", "good"] and len(result.ratings) == 3
    assert result.payoffs.shape == (2, 2) and result.payoffs[1, 0] > 0.6
    assert result.payoffs + result.payoffs.T == pytest.approx(np.ones((2, 2)))


def test_it_joins_a_league_and_must_be_given_again_to_resume(tmp_path):
    asked = {}
    mixed = agents.mixture({noting(asked, "a"): 1, noting(asked, "b"): 1}, "til_dawn")
    settings = {"game": "til_dawn", "workers": 1, "progress": False}
    spin_env.train(tmp_path, opponents=[mixed], steps=3000, **settings)
    assert {frozenset(labels) for labels in asked.values()} == {frozenset("a"), frozenset("b")}
    with pytest.raises(spin_env.SpinError, match="must be given again"):
        spin_env.train(tmp_path, resume=True, steps=4000, **settings)
    spin_env.train(tmp_path, opponents=[mixed], resume=True, steps=4000, **settings)
    with pytest.raises(spin_env.SpinError, match="ismcts cannot join"):
        spin_env.train(tmp_path / "other", opponents=[agents.mixture({"ismcts": 1}, "til_dawn")], **settings)


def test_it_is_an_opponent_for_sb3_and_in_a_review():
    asked = {}
    mixed = agents.mixture({noting(asked, "a"): 1, noting(asked, "b"): 1})
    venv = spin_env.sb3.vec_env("duel", 16, mixed, seed=0)
    venv.reset()
    for _ in range(5):
        venv.step(np.argmax(venv.env_method("action_masks"), axis=1))
    assert {frozenset(labels) for labels in asked.values()} == {frozenset("a"), frozenset("b")}
    before = len(asked)
    spin_env.review(agent="rookie", opponent=mixed, games=2, curfew=10, progress=False)
    assert len(asked) == before + 2


def test_its_members_may_be_files_and_run_in_processes_of_their_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("mixed_dj.py").write_text(
        "def make(game, seed):\n    return lambda view: view.action_mask.argmax()\n"
    )
    spec, function = (agents.mixture({own: 1, ROOKIE: 1}) for own in ("py:mixed_dj:make", first))
    apart, here = (spin_env.match(mixed, "random", games=12).records["scores"] for mixed in (spec, function))
    assert (apart == here).all()


def test_it_plays_games_whose_cards_differ_and_forgets_those_that_end():
    batch = spin_env.Batch("duel", 12, seed=0, invented=3, curfew=10)
    mixed = agents.mixture({"heuristic": 1, "random": 1})
    ended = sum(batch.step(mixed.act_batch(batch.views())).done.sum() for _ in range(100))
    assert ended > 60 and len(mixed._drawn) < 60


@pytest.mark.slow
def test_it_can_be_exploited_in_several_processes():
    mixed = agents.mixture({"random": 0.7, first: 0.3}, "til_dawn")
    result = spin_env.exploit(mixed, game="til_dawn", steps=3000, games=6, workers=2, progress=False)
    assert result.target == mixed.name == result.b and not result.to_dict()["forfeits"]["b"]


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        (["random"], "takes a dict"),
        ({"random": 0}, "above 0"),
        ({"random": -1}, "from 0 up"),
        ({"random": float("nan")}, "from 0 up"),
        ({"randon": 1}, "did you mean 'random'"),
    ],
)
def test_bad_weights_are_refused(weights, message):
    with pytest.raises(spin_env.SpinError, match=message):
        agents.mixture(weights)
