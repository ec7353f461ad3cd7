"""The search by rollouts. What it adds in strength is measured outside the tests."""

import json

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import spin_env
from spin_env import agents
from spin_env.agents.built_in import shipped_file
from spin_env.agents.search.rollouts import CLEAR_LEAD, MOST_TRIED
from spin_env.games import GAME_IDS, make_game


def copy_that_searches_by(search, folder):
    source, path = shipped_file(make_game(), "champion-v0"), folder / "copy.safetensors"
    with safe_open(source, "numpy") as file:
        note = json.loads(file.metadata()["spin-env"]) | {"search": search}
    save_file(load_file(source), path, {"spin-env": json.dumps(note)})
    return path


def some_views(game="duel", size=60):
    batch, agent = spin_env.Batch(game, size=size, seed=4), agents.load("heuristic", game)
    for _ in range(25):
        batch.step(agent.act_batch(batch.views()))
    return batch.views()


@pytest.mark.parametrize("game", GAME_IDS)
@pytest.mark.parametrize("sims", [1, 2, 7, 40])
def test_any_budget_gives_a_winner_among_a_few_legal_moves(game, sims):
    agent = agents.load(f"champion-v0:sims={sims},search=rollouts", game)
    views = some_views(game, 20)
    weights = agent.visits(views, np.arange(20))
    assert (weights.max(axis=1) == 1).all() and weights.min() == 0 and not weights[views.masks == 0].any()
    assert np.count_nonzero(weights, axis=1).max() <= min(sims, MOST_TRIED)


def test_without_trials_it_plays_the_networks_favourite_and_with_them_it_may_differ(tmp_path):
    path, views = copy_that_searches_by("rollouts", tmp_path), some_views()
    favourites = agents.load("champion-v0").predict(views).probabilities.argmax(axis=1).tolist()
    assert agents.load(f"{path}:sims=1").act_batch(views).tolist() == favourites
    assert 0.3 < np.mean(agents.load(f"{path}:sims=40").act_batch(views) == favourites) < 1


@pytest.mark.parametrize("search", ["rollouts", "race"])
def test_with_a_clear_lead_it_keeps_to_the_networks_own_move(search):
    """Trials would expect a weak opponent to play well, and so pass up the moves that punish it."""
    batch, bare = spin_env.Batch("duel", size=80, seed=4), agents.load("champion-v1:temperature=0")
    weak = agents.load("rookie-v0")
    for _ in range(20):
        views = batch.views()
        batch.step(np.where(views.seats == 0, bare.act_batch(views), weak.act_batch(views)))
    views = batch.views()
    values = bare.evaluate(views)[2]
    leading = values[:, 0] - values[:, 1] > CLEAR_LEAD
    same = agents.load(f"champion-v1:sims=16,search={search}").act_batch(views) == bare.act_batch(views)
    assert leading.sum() > 10 and same[leading].all() and not same[~leading].all()


def test_a_spec_chooses_the_search_over_the_checkpoint(tmp_path):
    path, views = copy_that_searches_by("rollouts", tmp_path), some_views(size=20)
    specs = f"{path}:sims=20,search=tree", "champion-v0:sims=20", f"{path}:sims=20"
    chosen, tree, named = (agents.load(spec).visits(views, np.arange(20)).tolist() for spec in specs)
    assert chosen == tree != named
    for spec, cause in (
        ("champion:search=tree", "needs sims"),
        ("champion:sims=2,search=rolouts", "'rollouts'"),
    ):
        with pytest.raises(spin_env.SpinError, match=cause):
            agents.load(spec)


def test_a_search_of_a_later_release_is_refused(tmp_path):
    with pytest.raises(spin_env.SpinError, match="searches by 'oracle'; it needs a newer spin-env"):
        agents.load(str(copy_that_searches_by("oracle", tmp_path)))


@pytest.mark.parametrize(("game", "search"), [("duel", "race"), ("til_dawn", "tree")])
def test_a_new_network_names_its_games_search(game, search, tmp_path):
    brief = {"steps": 100, "envs": 16, "evaluations": 1, "evaluation_games": 6, "workers": 1}
    assert spin_env.train(tmp_path / "run", game=game, progress=False, **brief).checkpoint.search == search
