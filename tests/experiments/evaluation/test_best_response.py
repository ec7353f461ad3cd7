"""`exploit` reports the best response that is known, beside the one that it trained."""

import json

import pytest

import spin_env
from spin_env.agents import batched, load
from spin_env.agents.opponents.response import SearchingResponse
from spin_env.experiments.cli import main
from spin_env.experiments.evaluation import best_response as module
from spin_env.experiments.evaluation.arena.resuming import Runner
from spin_env.experiments.evaluation.best_response import best_response
from spin_env.games import make_game
from tests.experiments.training.support import BRIEF, SMALL, flags


def respond(target, trained, game="duel", games=64, search=False):
    training = {"target": target.name, "warm_start": False, "decisions": 1, "minutes": 0.1}
    return best_response(make_game(game), target, trained, training, games, 3, Runner(workers=1), search)


@pytest.mark.parametrize(("game", "target", "least"), [("duel", "rookie", 0.8), ("til_dawn", "random", 0.6)])
def test_a_built_in_agent_is_reported_when_it_beats_the_trained_response(game, target, least):
    trained = load("random", game)
    result = respond(load(target, game), trained, game)
    assert result.score > least > result.trained.score and result.agent is trained
    for match, response in [(result, result.best), (result.trained, trained)]:
        assert match.score == spin_env.match(response, target, 64, 3, game=game, workers=1).score
    assert f"at least {result.score:.3f}" in str(result) and f"known is {result.best}," in str(result)
    assert f"trained response scores {result.trained.score:.3f}" in str(result)
    keys = json.loads(json.dumps(result.to_dict()))
    assert (keys["a"], keys["best"], keys["score"]) == (result.best, result.best, result.score)
    assert keys["trained"]["score"] == result.trained.score


def test_the_trained_response_is_reported_when_nothing_beats_it():
    forfeiting = spin_env.agents.as_agent(lambda view: 1 / 0, make_game("duel"))
    result = respond(forfeiting, load("rookie"), games=8)
    assert (result.best, result.score, result.trained.score) == ("trained", 1, 1)
    assert str(result).count("ZeroDivisionError") == 1


def test_the_choice_is_made_on_other_deals_than_those_reported():
    seen = []

    def watch(views):
        seen.extend((view.history, view.observation.tobytes()) for view in views if len(view.history) > 15)
        return views.masks.argmax(1)

    target = spin_env.agents.as_agent(batched(watch), make_game("duel"))
    spin_env.match("rookie", target, 8, 3, workers=1)
    reported = list(seen)
    seen.clear()
    respond(target, load("rookie"), games=8)
    assert reported and [view for view in seen if view in reported] == reported  # met once, and in no tryout


@pytest.fixture
def search_as(monkeypatch):
    """Leaves `rookie` as the one built-in, and lets another agent move for the search. Gives its guides."""

    def replace(choose):
        guides = []

        def stand_in(self, views, seeds):
            guides.append(self.guide.name)
            return choose(views, seeds)

        monkeypatch.setattr(SearchingResponse, "choose", stand_in)
        monkeypatch.setattr(module, "built_in_names", lambda game: ["rookie-v0"])
        return guides

    return replace


def test_a_search_that_does_better_is_reported_on_the_fresh_deals(search_as):
    guides = search_as(load("allrounder").choose)
    result = respond(load("resident"), load("random"), games=120, search=True)
    assert (result.best, set(guides)) == ("itself+search", {"resident-v0"})
    assert result.score == spin_env.match("allrounder", "resident", 120, 3, workers=1).score
    assert "its own copy with a search" in str(result) and result.to_dict()["a"] == result.best


def test_a_search_that_does_worse_is_not(search_as):
    guides = search_as(load("random").choose)
    assert respond(load("resident"), load("random"), games=120, search=True).best == "itself" and guides


def test_there_is_no_search_against_a_slow_target_or_a_beaten_one(search_as):
    guides, game, resident = search_as(load("random").choose), make_game(), load("resident")
    respond(spin_env.agents.as_agent(resident.act, game), load("random"), games=8, search=True)
    respond(spin_env.agents.as_agent(batched(lambda views: 1 / 0), game), resident, games=8, search=True)
    assert not guides


def test_ctrl_c_in_the_search_reports_the_rest(search_as, capsys):
    def interrupt(views, seeds):
        raise KeyboardInterrupt

    search_as(interrupt)
    words = ["exploit", "resident", "--steps=1", "--games=20", "--workers=1", "--json", *flags(BRIEF | SMALL)]
    assert main(words) == 130
    interrupted = json.loads(capsys.readouterr().out)
    assert main([*words, "--no-search"]) == 0
    plain = json.loads(capsys.readouterr().out)
    assert (interrupted["best"], interrupted["score"]) == (plain["best"], plain["score"])
