"""The review of recorded games."""

import json

import numpy as np
import pytest

from spin_env import SpinError, SpinWarning, agents, review
from spin_env.core.stack import Stack
from spin_env.core.view import Views
from spin_env.experiments.cli import main
from spin_env.experiments.evaluation.review.decisions import MOST_PER_SEAT
from spin_env.games import make_game
from spin_env.games.duel.teaching.lesson import SCRIPT, lesson_game
from spin_env.replays.replay import Replay
from tests.agents.search.endgames import GAME, SURE_WINS
from tests.experiments.evaluation.review.figures import play, shifts
from tests.recorded import record
from tests.table.blunder import game_with_a_blunder


def replay_of(seed, names):
    return Replay.record(GAME, seed, [GAME.action_index(name) for name in names], ["a", "b"])


@pytest.mark.parametrize("skip", [0, *(pytest.param(skip, marks=pytest.mark.slow) for skip in (1, 2))])
def test_a_planted_blunder_is_named_first(skip):
    replay, number = game_with_a_blunder(skip)
    judged = review(replay)
    worst, move = judged.mistakes[0], replay.moves[number - 1]
    assert (worst.move, worst.seat, worst.played) == (number, move["seat"], move["action"])
    assert worst.missed_sure_win and worst.reward_best == 1 and worst.cost > 0.25
    assert judged.chances[number - 1, worst.seat] == 1
    assert judged.chances[number, worst.seat] == pytest.approx(1 - worst.cost, abs=0.15)
    assert judged.chances[-1].tolist() == [(reward + 1) / 2 for reward in replay.result["rewards"]]
    assert f"{number} {worst.player} ({worst.seat}) {worst.played}" in " ".join(str(judged).split())
    assert "missed a sure win" in str(judged)


def test_the_chances_do_not_show_whose_turn_it_is():
    """The network's own estimate drops by a quarter as the champion ends a turn against this opponent."""
    moved = []
    for seed in range(2):
        replay = play(["champion", "heuristic"], seed)[0]
        chances = review(replay).chances
        assert np.allclose(chances.sum(axis=1), 1, atol=0.05) and np.ptp(chances[:-1, 0]) > 0.2
        moved.extend(shifts(replay, chances, 0))
    assert abs(np.mean(moved)) < 0.02 and np.abs(moved).mean() < 0.03


@pytest.mark.parametrize("case", SURE_WINS)
def test_no_move_of_a_sure_win_is_a_mistake(case):
    judged = review(replay_of(case["seed"], case["before"] + case["line"]))
    for row in judged.rows[len(case["before"]) :]:
        assert (row["chance"], row["cost"], row["best"], row["grade"]) == (1, 0, row["played"], "")


def test_a_sure_loss_is_named_only_if_another_move_held():
    replays = [play(["heuristic", "rookie"], seed)[0] for seed in range(3)]
    rows = review(replays, progress=False).rows
    chosen = [row for row in rows if row["chose_sure_loss"]]
    assert chosen and all(row["reward_played"] == -1 < row["reward_best"] for row in chosen)
    assert all(row["cost"] == 0 and not row["chose_sure_loss"] for row in rows if row["chance"] == 0)


def test_a_move_is_judged_on_what_its_player_knew():
    """The other DJ draws other cards in each game, and nothing else that the first can see differs."""
    names, costs = ["done", "done", "tempo 1 1", "draw 3", "tempo 2 1"], set()
    for seed in range(3):
        rows = review(replay_of(seed, names)).rows
        costs.add(tuple((row["cost"], row["best"]) for row in rows if row["seat"] == 0))
    assert len(costs) == 1 and costs.pop()[-1][0] != 0


def test_the_champions_own_favourites_are_mistakes_only_by_proof():
    game = make_game("duel", curfew=30)
    champion, stack, actions = agents.load("champion", game), Stack.deal(game, [1]), []
    while stack.running[0]:
        actions.append(int(champion.predict(Views.of(stack)).probabilities.argmax()))
        stack.step(np.array(actions[-1:]))
    rows = review(Replay.record(game, 1, actions, ["a", "b"])).rows
    assert not [row for row in rows if row["cost"] and not (row["missed_sure_win"] or row["chose_sure_loss"])]


@pytest.mark.parametrize(
    ("name", "options", "extras"),
    [
        ("duel", {"crates": ["random", "warehouse"], "curfew": 30}, {}),
        ("duel", {}, {"limit": 0}),
        ("duel", {}, {"limit": 0, "forfeit": True}),
        ("duel", {}, {"limit": 15, "forfeit": True}),
        ("til_dawn", {"reward": "hope"}, {"limit": 60}),
        ("til_dawn", {}, {"limit": 9, "forfeit": True}),
    ],
)
def test_any_replay_has_a_review(name, options, extras):
    replay = record(make_game(name, **options), **extras)
    judged = review(replay)
    assert judged.chances.shape == (len(replay.moves) + 1, replay.game.seats)
    assert judged.chances.min() >= 0 and judged.chances.sum(axis=1).max() < 1.1
    costs = [mistake.cost for mistake in judged.mistakes]
    assert costs == sorted(costs, reverse=True) and len(costs) <= MOST_PER_SEAT * replay.game.seats
    made = [(move["seat"], move["action"]) for move in replay.moves if move["action"] != "forfeit"]
    assert [(row["seat"], row["played"]) for row in json.loads(json.dumps(judged.rows))] == made
    assert replay.players[0] in str(judged)


def test_the_graph_follows_a_game_to_its_winner():
    game = lesson_game()
    actions = [game.action_index(action) for action, _ in SCRIPT]
    chances = review(Replay.record(game, 0, actions, ["a", "b"])).chances
    assert chances[-3:, 0].min() > 0.75 > 0.25 > chances[-3:, 1].max()


def test_a_folder_is_reviewed_without_its_other_files(tmp_path, capsys):
    for seed in range(2):
        record(GAME, seed, limit=10).save(tmp_path / f"{seed}.json")
    (tmp_path / "run.json").write_text("{}")
    with pytest.warns(SpinWarning, match="left out .*run.json"):
        judged = review(tmp_path)
    assert judged.rows == review([tmp_path / "0.json", str(tmp_path / "1.json")]).rows
    assert len(judged.rows) == 20 and judged.rows[0]["stage"] == "setup"
    with pytest.raises(SpinError, match="2 games"):
        judged.chances  # noqa: B018

    assert main(["review", str(tmp_path)]) == 0
    assert capsys.readouterr().out == f"{judged}\n"
    assert main(["review", "--json", str(tmp_path)]) == 0
    assert json.loads(capsys.readouterr().out)["rows"] == judged.rows


@pytest.mark.parametrize(
    ("given", "cause"), [([], "no replay"), (3, "takes a replay"), ("no.json", "cannot read")]
)
def test_what_is_no_replay_is_refused(given, cause):
    with pytest.raises(SpinError, match=cause):
        review(given)


def test_a_players_name_cannot_steer_the_terminal():
    assert "\x1b" not in str(review(Replay.record(GAME, 0, [], ["\x1b[2J", "b"])))
