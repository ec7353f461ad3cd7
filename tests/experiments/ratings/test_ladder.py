import json

import pytest

from spin_env.agents import built_in_names
from spin_env.experiments.ratings.ladder import ladder_for
from spin_env.games import GAME_IDS, make_game
from tests.experiments.arena.players import spec
from tests.experiments.arena.support import refusal, run_json, use_small_ladder


@pytest.mark.parametrize("name", GAME_IDS)
def test_every_rung_is_shipped_and_pinned(name):
    ladder = ladder_for(make_game(name))
    assert ladder.agents[:3] == ["random-v0", "heuristic-v0", "ismcts-v0"]
    assert set(ladder.agents) <= set(built_in_names(name))
    assert set(ladder.pinned_elo()) == set(ladder.agents)
    assert ladder.pinned_elo()["random-v0"] == 0
    pinned = json.loads(ladder.pin_file.read_text())
    assert pinned["round_robin"]["card_hash"] == make_game(name).card_hash


def test_every_entrant_is_rated_on_the_pinned_scale(tmp_path, monkeypatch, capsys):
    use_small_ladder(monkeypatch, tmp_path)
    pinned = ladder_for(make_game("duel")).pinned_elo()
    assert pinned["random-v0"] == 0 < pinned["heuristic-v0"]
    placed = []
    for entrant in (spec("silent"), "heuristic"):
        summary = run_json(capsys, "tournament", "--gauntlet", entrant, "--out", tmp_path / "out")
        assert (summary["ladder"], summary["seed"], summary["games"]) == ("small-ladder", 77, 20)
        assert {row["agent"]: row["elo"] for row in summary["ratings"] if row["pinned"]} == pinned
        placed += [row for row in summary["ratings"] if not row["pinned"]]
    assert placed[0]["elo"] < 0
    assert placed[1]["agent"] == "heuristic-v0 (entrant)"
    assert placed[1]["elo_ci"][0] < pinned["heuristic-v0"] < placed[1]["elo_ci"][1]


def test_pins_do_not_outlive_a_change_to_the_ladder(tmp_path, monkeypatch, capsys):
    use_small_ladder(monkeypatch, tmp_path)
    file = tmp_path / "ladders.toml"
    file.write_text(file.read_text().replace("77", "78"))
    assert "no pinned ratings" in refusal(capsys, "tournament", "--gauntlet", "greedy")


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (["--games", "10"], "do not apply"),
        (["--seed", "0"], "do not apply"),
        (["--option", "curfew=90"], "default cards and options"),
        (["random"], "one agent at a time"),
    ],
)
def test_nothing_may_change_the_gauntlets_conditions(capsys, extra, message):
    assert message in refusal(capsys, "tournament", "--gauntlet", "greedy", *extra)
