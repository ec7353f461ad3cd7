"""`exploit` reports the best response that is known, beside the one that it trained."""

import json

import pytest

import spin_env
from spin_env.agents import batched, load
from spin_env.experiments.evaluation.best_response import best_response
from spin_env.games import make_game


def respond(target, trained, game="duel", games=64):
    training = {"target": target.name, "warm_start": False, "decisions": 1, "minutes": 0.1}
    return best_response(make_game(game), target, trained, training, games, 3, None, False)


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
