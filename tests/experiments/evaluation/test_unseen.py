"""Matches, tournaments and ladders on the sets that nothing trains on."""

from functools import partial

import gymnasium
import numpy as np
import pytest

import spin_env
from spin_env import SpinError, agents
from spin_env.agents.users import host
from spin_env.core.stack import Stack
from spin_env.core.view import Views
from spin_env.experiments.evaluation.arena import sessions
from spin_env.experiments.evaluation.ratings.ladder import ladder_for
from spin_env.games import make_game
from spin_env.games.duel.cards.invented import CRATE_NAMES, TEST_SEEDS, VALIDATION_SEEDS
from spin_env.replays.replay import Replay
from tests.experiments.evaluation.arena.support import refusal, run_json, use_small_ladder

HERE = {"workers": 1, "progress": False}
COURSE = ["deal", "seat", "result", "ending", "rewards", "scores", "measures", "moves"]


def game_on(seeds, deal, **options):
    return make_game(cards=spin_env.invent(seeds[deal]), crates=CRATE_NAMES[deal % 6], **options)


def by_the_rules(game, seed):
    """Its moves depend on the rules of each game's own cards."""

    def act(views):
        cards = views.cards
        worths = np.take_along_axis(cards.rules.sum(axis=2), cards.action_cards.clip(0), axis=1)
        return np.where(views.masks, worths + cards.action_effects[..., 0], -np.inf).argmax(axis=1)

    return agents.batched(act)


def one_by_one(game, seed):
    return by_the_rules(game, seed).act


@pytest.mark.parametrize(("unseen", "seeds"), [("test", TEST_SEEDS), ("validation", VALIDATION_SEEDS)])
def test_each_deal_goes_as_that_deal_of_a_match_on_its_set_does(unseen, seeds, monkeypatch):
    monkeypatch.setattr(sessions, "_MOST_SETS", 4)
    result = spin_env.match("rookie", "heuristic", 14, 5, unseen=unseen, curfew=70, **HERE)
    for deal in range(7):
        alone = spin_env.match("rookie", "heuristic", 14, 5, game=game_on(seeds, deal, curfew=70), **HERE)
        rows = result.records["deal"] == deal
        assert (result.records[COURSE][rows] == alone.records[COURSE][rows]).all()
    assert result.to_dict()["options"]["unseen"] == unseen and f"unseen {unseen} sets" in str(result)


def test_a_users_agent_plays_alike_in_this_process_and_in_its_own():
    def games(agent):
        result = spin_env.match(agent, "random", 10, unseen="test", **HERE)
        assert not result.forfeits["a"]
        return result.records[COURSE]

    expected = games(one_by_one)
    for agent in (by_the_rules, f"py:{__name__}:by_the_rules", f"py:{__name__}:one_by_one"):
        assert (games(agent) == expected).all()


def test_a_host_gets_the_right_games_after_it_has_forgotten_some(monkeypatch):
    monkeypatch.setattr(host, "_GAMES_KNOWN", 3)
    games = [game_on(TEST_SEEDS, deal) for deal in range(5)]
    stack, ours, theirs = Stack.deal(games[0], list(range(5))), [], []
    stack.mix(games, np.arange(5))
    stack.restart(stack.rows, stack.rows)
    for rows in ([0, 1], [1], [0, 1, 2, 3, 4], [0, 4], [2], [1, 3, 4]):
        views = Views.of(stack, np.array(rows))
        message = host.pack_question(host.Question(views, np.array(rows)), [], ours)
        np.testing.assert_array_equal(
            host._unpack_question(message, theirs)[0].cards.rules, views.cards.rules
        )


@pytest.mark.slow
def test_workers_play_the_same_games():
    here = spin_env.match("heuristic", "random", 70, unseen="test", **HERE)
    assert spin_env.match("heuristic", "random", 70, unseen="test", workers=2) == here


@pytest.mark.parametrize("full", [False, True])
def test_a_replay_has_the_cards_of_its_deal(tmp_path, full):
    spin_env.match("heuristic", "random", 4, unseen="test", record=tmp_path, record_full=full, **HERE)
    hashes = [Replay.load(path).game.card_hash for path in sorted(tmp_path.iterdir())]
    assert hashes == [game_on(TEST_SEEDS, deal).card_hash for deal in (0, 0, 1, 1)]


def test_a_tournaments_folder_resumes_only_on_the_same_kind_of_sets(tmp_path, capsys):
    words = ["tournament", "heuristic", "--games", 6, "--out", tmp_path, "--workers", 1]
    cup = run_json(capsys, *words, "--unseen", "validation")
    match = run_json(capsys, "match", "heuristic", "random", "--games", 6, "--unseen", "validation")
    assert cup["pairings"][0].items() <= match.items()
    assert run_json(capsys, *words, "--unseen", "validation") == cup
    for other in ([], ["--unseen", "test"]):
        assert "holds games with options" in refusal(capsys, *words, *other)


def test_a_sequential_test_stops_where_the_sets_do():
    assert spin_env.match("heuristic", "random", sprt=True, unseen="test", **HERE).sprt["accepted"] == "H1"


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"unseen": "valid"}, "validation"),
        ({"unseen": True}, "validation"),
        ({"game": "til_dawn"}, "only the duel"),
        ({"crates": "standard"}, "their own cards"),
        ({"game": make_game(crates="printed")}, "their own cards"),
        ({"cards": spin_env.invent(7)}, "their own cards"),
        ({"games": 20_001}, "20,?000"),
    ],
)
def test_bad_settings_are_refused(keywords, cause):
    with pytest.raises(SpinError, match=cause):
        spin_env.match("random", "random", **{"games": 2, "unseen": "test"} | keywords)


def test_nothing_that_trains_takes_the_option(tmp_path):
    gym = partial(gymnasium.make, "spin/duel-v0")
    collect = partial(spin_env.collect, "random", out=tmp_path / "data.npz")
    for make in (spin_env.env, spin_env.Batch, gym, collect):
        with pytest.raises(SpinError, match="unseen"):
            make(unseen="test")


@pytest.fixture
def small_ladder(tmp_path, monkeypatch):
    use_small_ladder(monkeypatch, tmp_path, unseen="small-unseen")
    return "small-unseen"


def test_a_ladder_rates_on_the_test_sets_and_reports_the_built_in_cards_beside_them(small_ladder, tmp_path):
    placed = spin_env.rate("rookie", ladder=small_ladder, out=tmp_path / "out", **HERE)
    assert placed.games == 20
    for rung in placed.rungs:
        for key, unseen in (("score", "test"), ("built_in_score", None)):
            match = spin_env.match("rookie", rung.agent, rung.games, 77, unseen=unseen, **HERE)
            assert [rung[key], *rung[f"{key}_ci"]] == pytest.approx([match.score, *match.score_ci])
    assert "Built-in cards" in str(placed) and "Built-in cards" in placed.files["report"].read_text("utf-8")

    files = {path: path.read_bytes() for path in (tmp_path / "out").glob("*.jsonl")}
    assert spin_env.rate("rookie", ladder=small_ladder, out=tmp_path / "out", **HERE).elo == placed.elo
    assert len(files) == 2 and all(path.read_bytes() == held for path, held in files.items())


def test_forfeits_on_the_built_in_cards_are_told_apart(small_ladder):
    usual = spin_env.Batch("duel", 1).views()[0].cards.rules

    def only_new_cards(view):
        return -1 if (view.cards.rules == usual).all() else view.action_mask.argmax()

    placed = spin_env.rate(only_new_cards, ladder=small_ladder, **HERE)
    assert not placed.forfeits and "On the built-in cards, only_new_cards forfeited 20 of 20" in str(placed)


def test_a_ladder_that_extends_an_unseen_one_is_on_its_sets(small_ladder, tmp_path):
    with (tmp_path / "ladders.toml").open("a") as file:
        file.write(f'[[ladder]]\nname = "taller"\nextends = "{small_ladder}"\nrungs = []\n')
    assert ladder_for(make_game(), "taller").unseen == "test"


def test_the_released_ladder_has_a_few_hundred_test_sets_and_is_not_the_default():
    ladder = ladder_for(make_game(), "duel-unseen-v0")
    assert ladder.unseen == "test" and not ladder_for(make_game()).unseen
    assert all(rung.games >= 600 for rung in ladder.rungs[:4])


def test_a_gauntlet_names_the_ladder_to_those_who_ask_for_unseen_sets(capsys):
    assert "duel-unseen-v0" in refusal(capsys, "tournament", "--gauntlet", "greedy", "--unseen", "test")
    with pytest.raises(SpinError, match="duel-unseen-v0"):
        spin_env.rate("greedy", unseen="test")
