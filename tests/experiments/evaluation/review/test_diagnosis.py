"""Why an agent loses."""

import json
from dataclasses import asdict

import numpy as np
import pytest

import spin_env
from spin_env import SpinError, review
from spin_env.experiments.cli import main
from spin_env.experiments.evaluation.review import diagnosis
from tests.experiments.evaluation.review.planted import PLANTED, with_habit


@pytest.mark.parametrize(
    ("kind", "fault"), [PLANTED[0], *(pytest.param(*one, marks=pytest.mark.slow) for one in PLANTED[1:])]
)
def test_a_planted_habit_is_named_first(kind, fault):
    found = review(agent=with_habit("champion", kind, fault), opponent="resident", games=6)
    first = found.habits[0]
    assert (first.kind, first.fault) == (kind, fault)
    assert 0 < first.cost_ci[0] < first.cost < first.cost_ci[1]
    assert f"commonest case {kind} {fault}" in " ".join(str(found).split())


def test_the_worst_positions_open_with_the_same_verdict(tmp_path, capsys):
    flags = f"review --agent greedy --opponent resident --games 2 --seed 3 --json --out {tmp_path / 'worst'}"
    assert main(flags.split()) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["match"] == json.loads(json.dumps(spin_env.match("greedy", "resident", 2, 3).to_dict()))
    assert {(row["player"], row["game"], row["seat"]) for row in found["rows"]} == {
        ("greedy-v0", "game 0", 0),
        ("greedy-v0", "game 1", 1),
    }
    graded = sorted((row for row in found["rows"] if row["grade"]), key=lambda row: -row["cost"])
    assert sorted(found["saved"]) == sorted(map(str, (tmp_path / "worst").iterdir()))
    assert len(found["saved"]) == len(graded) and f"_move{graded[0]['move']}_" in found["saved"][0]
    again = next(one for one in review(found["saved"][0]).mistakes if one.move == graded[0]["move"])
    assert asdict(again) | {"game": graded[0]["game"]} == pytest.approx(graded[0], abs=1e-4)


def test_a_card_that_is_never_played_is_named():
    base = spin_env.agents.load("random")
    song = next(card for card in base.game.cards if card.title == "Trance Kick")
    shunned = [action.card >= 0 and base.game.cards[action.card] is song for action in base.game.actions]

    def shunning(views):
        return (views.masks * (2 - np.array(shunned) + np.random.random(views.masks.shape))).argmax(axis=1)

    found = review(agent=spin_env.agents.batched(shunning), opponent="random", games=100, judge=False)
    assert song.title in found.unplayed and song.title in " ".join(str(found).split())
    assert song.title not in review(agent="random", opponent="random", games=100, judge=False).unplayed
    assert found.rows == found.habits == [] and found.style["songs played"] > 0
    assert found.style["nights closed"] == found.match.endings["closed"] / 100


@pytest.mark.parametrize("game", ["duel", "til_dawn"])
def test_an_agent_that_fails_is_told_so(game):
    def failing(view):
        return view.action_mask.argmax() if len(view.history) < 6 else 1 / 0

    found = review(agent=failing, games=1, game=game)
    assert "forfeited" in str(found) and "ZeroDivisionError" in str(found)
    assert found.rows and "The cost by the move" in str(found)


def test_ctrl_c_keeps_the_games_that_were_judged(monkeypatch, capsys):
    judge_game = diagnosis.judge_game

    def one_game_only(replay, name, only_seat):
        if name != "game 0":
            raise KeyboardInterrupt
        return judge_game(replay, name, only_seat)

    monkeypatch.setattr(diagnosis, "judge_game", one_game_only)
    assert main(["review", "--agent", "random", "--games", "4", "--option", "curfew=5"]) == 130
    assert "moves in 1 game," in capsys.readouterr().out


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "either replays"),
        ({"replays": "a.json", "agent": "random"}, "either replays"),
        ({"replays": "a.json", "games": 3}, "games is for the review of an agent"),
        ({"agent": "random", "games": 0}, "games must be"),
        ({"agent": "random", "oponent": "rookie"}, "oponent"),
        ({"agent": "random", "judge": "rookie"}, "True or False"),
        ({"agent": "random", "out": __file__}, "as a folder"),
        ({"agent": "random", "out": "worst", "judge": False}, "needs it"),
    ],
)
def test_bad_settings_are_refused(settings, cause):
    with pytest.raises(SpinError, match=cause):
        review(**settings)


@pytest.mark.parametrize(
    ("flags", "cause"), [("", "either replays"), ("a.json --games 3", "--games goes with")]
)
def test_bad_flags_are_refused(flags, cause, capsys):
    assert main(["review", *flags.split()]) != 0
    assert cause in capsys.readouterr().err
