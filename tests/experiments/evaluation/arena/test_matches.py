import random
import tracemalloc

import numpy as np
import pytest

from spin_env.agents.scripted import ScriptedAgent
from spin_env.core.errors import SpinError
from spin_env.core.stack import Stack
from spin_env.core.stream import derive_many
from spin_env.experiments.evaluation.arena.records import DRAW, LOSS, NOBODY, WIN, results_for
from spin_env.experiments.evaluation.match import match
from spin_env.games import make_game
from spin_env.replays.replay import Replay
from tests.experiments.evaluation.arena import players
from tests.experiments.evaluation.arena.players import spec


def play(a, b, games, game="duel", **settings):
    return match(a, b, games, game=make_game(game), workers=1, **settings)


@pytest.mark.parametrize("name", ["duel", "til_dawn"])
def test_each_deal_is_played_from_every_seat_and_its_replays_bear_out_the_records(name, tmp_path):
    game = make_game(name)
    result = play("heuristic", "random", 2 * game.seats - 1, name, record=tmp_path, seed=9)
    records = result.records
    assert records[["deal", "seat"]].tolist() == [
        (deal, seat) for deal in (0, 1) for seat in range(game.seats)
    ]
    replays = [Replay.load(path) for path in sorted(tmp_path.iterdir())]
    seeds = [replay.seed for replay in replays]
    assert seeds == [seeds[0]] * game.seats + [seeds[-1]] * game.seats
    assert seeds[0] != seeds[-1]
    for record, replay in zip(records, replays, strict=True):
        assert [player == "heuristic-v0" for player in replay.players] == [
            seat == record["seat"] for seat in range(game.seats)
        ]
        stack, own_moves = Stack.deal(game, [replay.seed]), 0
        for move in replay.moves:
            own_moves += stack.to_move[0] == record["seat"]
            stack.step(np.array([game.action_index(move["action"])]))
        assert record["moves"].tolist() == [own_moves, len(replay.moves) - own_moves]
        assert record["scores"].tolist() == game.scores(stack.states)[0].tolist()
        assert record["rewards"].tolist() == stack.states["rewards"][0].tolist()
        assert game.endings[record["ending"]] == stack.ending(0)


def test_the_summary_counts_for_a():
    result = play("random", "heuristic", 60)
    summary, records = result.to_dict(), result.records
    own = records["rewards"][np.arange(60), records["seat"]]
    assert [summary[key] for key in ("wins", "draws", "losses")] == [(own == r).sum() for r in (1, 0, -1)]
    assert summary["score"] == pytest.approx((own.mean() + 1) / 2)
    assert summary["win_rate"] == (own == 1).mean()
    assert summary["mean_reward"] == pytest.approx(-summary["opponent"]["mean_reward"])
    assert summary["score_ci"][0] <= summary["score"] < summary["score_ci"][1] < 0.25
    assert summary["elo_ci"][0] < summary["elo"] < summary["elo_ci"][1] < -200
    assert [seat["losses"] for seat in summary["by_seat"]] == [(own[seat::2] == -1).sum() for seat in (0, 1)]
    assert sum(summary["endings"].values()) == 60


def test_three_seats_report_reward_headlines_and_palaces():
    result = play("heuristic", "heuristic", 30, "til_dawn")
    summary, records = result.to_dict(), result.records
    own = (np.arange(30), records["seat"])
    hope = records["scores"]
    most = hope == hope.max(axis=1, keepdims=True)
    expected = {
        "mean_reward": records["rewards"][own].mean(),
        "headline_share": records["rewards"].clip(min=0)[own].mean(),
        "most_hope": (most / most.sum(axis=1, keepdims=True))[own].mean(),
        "palace_rate": (records["rewards"].max(axis=1) > 0).mean(),
    }
    for key, value in expected.items():
        low, high = summary[f"{key}_ci"]
        assert summary[key] == pytest.approx(value, abs=1e-6)
        assert low <= summary[key] <= high
        assert high - low > 0.1
    assert summary["wins"] + summary["draws"] + summary["losses"] == 30


def test_rewards_paid_along_the_way_are_summed():
    result = match("heuristic", "random", 6, game=make_game("til_dawn", reward="hope"), workers=1)
    paid = result.records["rewards"] / result.records["scores"].clip(1)
    assert paid[result.records["scores"] > 0] == pytest.approx(paid.max())


@pytest.mark.parametrize(
    ("merit", "forfeiter", "result"),
    [
        ([9, 5, 1], NOBODY, WIN),
        ([5, 9, 1], NOBODY, DRAW),
        ([1, 9, 5], NOBODY, LOSS),
        ([9, 9, 1], NOBODY, WIN),
        ([9, 1, 9], NOBODY, DRAW),
        ([1, 1, 9], NOBODY, DRAW),
        ([1, 9, 1], NOBODY, LOSS),
        ([5, 5], NOBODY, DRAW),
        ([5, 5, 5], NOBODY, DRAW),
        ([9, 5, 1], 0, LOSS),
        ([1, 9, 5], 2, WIN),
    ],
)
def test_a_is_compared_with_each_b(merit, forfeiter, result):
    assert results_for(np.array([0]), np.array([merit], np.float32), np.array([forfeiter])) == [result]


@pytest.mark.parametrize("seats", [2, 3])
def test_the_seats_of_any_game_share_exactly_half_the_points(seats):
    for merit in np.ndindex(*[3] * seats):
        results = results_for(
            np.arange(seats), np.tile(np.float32(merit), (seats, 1)), np.full(seats, NOBODY)
        )
        assert (results == WIN).sum() == (results == LOSS).sum(), merit


def test_games_depend_on_the_seed_and_not_on_their_neighbours(monkeypatch):
    def games(**settings):
        return play("heuristic", spec("steady"), 10, **settings).records["moves"].tolist()

    together = games(seed=1)
    assert games(seed=2) != together
    monkeypatch.setattr(ScriptedAgent, "deals_at_once", 2)
    assert games(seed=1) == together


def test_an_agent_does_not_repeat_its_choices_from_the_other_seat():
    lengths = play("random", "random", 40).records["moves"].sum(axis=1)
    assert (lengths[::2] != lengths[1::2]).mean() > 0.7


def test_an_agent_that_uses_global_generators_is_repeatable_and_leaves_them_alone():
    summaries = []
    for seed in (1, 2):
        random.seed(seed)
        np.random.seed(seed)
        summaries.append(play(spec("careless"), "random", 4).to_dict())
        assert random.random() == random.Random(seed).random()
        assert np.random.random() == np.random.RandomState(seed).random()
    assert summaries[0] == summaries[1]


def test_a_users_agent_is_made_afresh_for_each_game_and_seat():
    made = []

    def watcher(game, seed):
        made.append(seen := {"seed": seed, "seats": set()})
        return lambda view: seen["seats"].add(view.seat) or players.legal(view)[0]

    play("random", watcher, 3, "til_dawn")
    assert sorted(seat for seen in made[1:] for seat in seen["seats"]) == [0, 0, 1, 1, 2, 2]
    assert len({seen["seed"] for seen in made[1:]}) == len(made[1:]) == 6


def test_an_agents_seed_is_none_that_the_run_derives_from_its_own():
    given = []
    play(lambda game, seed: given.append(seed) or players.steady(game, seed), "random", 16)
    derived = level = np.zeros(1, np.int64)
    for _ in range(4):  # the run's seed is split by purpose, deal, seat and move
        level = derive_many(level[:, None], np.arange(8)).ravel()
        derived = np.concatenate([derived, level])
    assert len(set(given[1:])) == 16
    assert not set(given[1:]) & {*(derived % 2**32).tolist(), *(derived >> 31).tolist()}


@pytest.mark.parametrize(
    ("factory", "cause"),
    [
        ("raises", "KeyError"),
        ("exits", "SystemExit: 3"),
        ("illegal", "is not legal"),
        ("out_of_range", "there is no action"),
        ("fractional", "whole number"),
        ("silent", "not None"),
        ("fails_to_start", "no more"),
    ],
)
def test_a_bad_move_forfeits_and_the_run_goes_on(factory, cause):
    summary = play(spec(factory), "random", 6).to_dict()
    assert (summary["losses"], summary["endings"]["forfeit"]) == (6, 6)
    assert (summary["forfeits"]["a"], summary["forfeits"]["b"]) == (6, 0)
    assert cause in summary["forfeits"]["first"]["cause"]
    assert -np.inf < summary["elo_ci"][0] < summary["elo"] < summary["elo_ci"][1]


@pytest.mark.parametrize("name", ["duel", "til_dawn"])
def test_a_forfeit_spares_the_other_games_and_is_recorded(name, tmp_path):
    seats = make_game(name).seats
    result = play("random", spec("second_seat_only"), seats, name, record=tmp_path)
    assert result.records["forfeiter"].tolist() == [NOBODY] + [0] * (seats - 1)
    assert result.records["result"][1:].tolist() == [WIN] * (seats - 1)
    assert (result.forfeits["a"], result.forfeits["b"]) == (0, seats - 1)
    assert len([Replay.load(path) for path in tmp_path.iterdir()]) == seats


def test_a_sequential_test_stops_at_the_same_deal_however_the_work_is_cut(monkeypatch):
    def decide():
        return play("heuristic", "random", 10_000, sprt=True, elo1=100).to_dict()

    monkeypatch.setattr(ScriptedAgent, "deals_at_once", 40)
    summary = decide()
    assert summary["sprt"]["accepted"] == "H1"
    assert summary["games"] < 40
    monkeypatch.setattr(ScriptedAgent, "deals_at_once", 3)
    assert decide() == summary


def test_memory_does_not_grow_with_the_number_of_games():
    game = make_game("duel", curfew=10)

    def peak(games):
        tracemalloc.start()
        try:
            match("random", "random", games, game=game, workers=1, keep_records=False)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(2)
    assert peak(8192) < peak(1536) + 100_000  # keeping the records would take four times this margin


@pytest.mark.parametrize("settings", [{"games": 0}, {"games": 2.5}, {"workers": 0}, {"seed": -1}])
def test_bad_settings_are_named(settings):
    with pytest.raises(SpinError, match=next(iter(settings))):
        match("random", "random", game=make_game("duel"), **{"games": 2} | settings)
