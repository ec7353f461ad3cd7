"""Temperatures, strengths and styles. How strong each is, is measured outside the tests."""

import functools
import pickle

import numpy as np
import pytest

import spin_env
from spin_env import agents, review
from spin_env.agents.built_in import shipped_file
from spin_env.agents.opponents.strength import Strengths
from spin_env.experiments.evaluation.ratings.ladder import ladder_for
from spin_env.games import GAME_IDS, make_game

DUEL = make_game()


@pytest.fixture(scope="module")
def views():
    batch, agent = spin_env.Batch("duel", size=400, seed=3), agents.load("resident")
    for _ in range(30):
        batch.step(agent.act_batch(batch.views()))
    return batch.views()


def moves(spec, views, seed=0):
    return agents.load(spec, seed=seed).act_batch(views)


def test_a_warmer_network_strays_more_from_its_best_move(views):
    best = moves("champion:temperature=0", views)
    liked = agents.load("champion").predict(views).probabilities[:50]
    assert liked[np.arange(50), best[:50]] == pytest.approx(liked.max(axis=1), rel=1e-4)
    strays = [np.mean(moves(f"champion:temperature={t}", views) != best) for t in (0.3, 1.5, 20)]
    assert 0 < strays[0] < strays[1] - 0.1 < strays[2] - 0.2


def test_a_checkpoints_own_temperature_changes_nothing(views):
    path = shipped_file(DUEL, "rookie-v0")
    assert np.array_equal(moves(f"{path}:temperature=0.3", views), moves("rookie", views))


def test_a_search_with_a_temperature_draws_among_the_moves_that_it_visited(views):
    few = views.select(np.arange(40))
    best, loose = (agents.load(f"champion:sims=12{more}") for more in ("", ",temperature=5"))
    seeds = np.arange(40)
    drawn = loose.act_batch(few, seeds)
    assert (best.visits(few, seeds)[seeds, drawn] > 0).all() and (drawn != best.act_batch(few, seeds)).any()


@pytest.mark.parametrize("game", GAME_IDS)
def test_strengths_rise_to_the_champions_own_moves(game):
    champion = agents.load("champion", game)
    strengths = Strengths.of(shipped_file(champion.game, champion.name))
    assert (np.diff(strengths.skills) > 0).all() and (np.diff(strengths.ratings) > 0).all()
    low, high = strengths.ratings[0], strengths.ratings[-1]
    views = spin_env.Batch(game, size=100, seed=1).views()
    own = agents.load(f"champion:elo={ladder_for(champion.game).pinned_elo()[champion.name]}", game)
    assert np.array_equal(own.act_batch(views), champion.act_batch(views))
    old = Strengths.of(shipped_file(champion.game, "champion-v1" if game == "duel" else "champion-v0"))
    assert low <= old.ratings[0] and old.ratings[-1] <= high  # what 0.2.0 offered
    for elo in (low - 1, high + 1):
        with pytest.raises(spin_env.SpinError, match=f"elo must be from {low} to {high}"):
            agents.load(f"champion:elo={elo}", game)


def test_a_higher_rating_beats_a_lower_one():
    result = spin_env.match("champion:elo=750", "champion:elo=450", games=200, workers=1, progress=False)
    assert result.score_ci[0] > 0.65


def test_a_weaker_setting_makes_no_blunder_that_a_learner_would_not(views):
    """Perfect moves mixed with random ones would now and then be moves that every network rules out."""
    learners = [
        agents.load(name) for name in agents.built_in_names() if name.startswith(("roo", "res", "cha"))
    ]
    rows = range(len(views))
    kindest = np.max([agent.predict(views, temperature=1).probabilities for agent in learners], axis=0)
    absurd = {
        spec: np.mean(kindest[rows, moves(spec, views)] < 1e-3) for spec in ("champion:elo=650", "random")
    }
    assert absurd["champion:elo=650"] == 0 and absurd["random"] > 0.2


@functools.cache
def style_of(spec):
    return review(agent=spec, opponent="champion-v0", games=400, seed=5, judge=False).style


@pytest.mark.parametrize(
    ("style", "habit", "sign"),
    [("closer", "nights closed", 1), ("builder", "nights closed", -1), ("saboteur", "moves as culprit", 1),
     ("trickster", "effects used", 1)],
)  # fmt: skip
def test_a_style_shows_in_its_games(style, habit, sign):
    plain, styled = (style_of(spec)[habit] for spec in ("champion", f"champion:style={style}"))
    assert sign * (styled - plain) > 0.1 * plain


def test_a_style_leans_a_search_too(views):
    few, seeds = views.select(np.arange(60)), np.arange(60)
    plain, styled = (agents.load(f"champion:{more}sims=12") for more in ("", "style=trickster,"))
    effects = styled.leanings_for(DUEL).actions > 0
    assert styled.visits(few, seeds)[:, effects].sum() > 1.2 * plain.visits(few, seeds)[:, effects].sum()


@pytest.mark.parametrize(
    "spec", ["champion:elo=600", "champion:style=closer", "champion:style=closer,sims=4"]
)
def test_a_worker_gets_the_same_agent(spec, views):
    agent, few = agents.load(spec), views.select(np.arange(20))
    assert np.array_equal(pickle.loads(pickle.dumps(agent)).act_batch(few, 1), agent.act_batch(few, 1))
