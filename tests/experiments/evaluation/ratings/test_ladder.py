import json
import sys

import pytest

from spin_env.agents import built_in_names
from spin_env.agents.specs import parse_spec
from spin_env.core.errors import SpinError
from spin_env.experiments.evaluation.ratings.ladder import all_ladders, ladder_for
from spin_env.experiments.maintenance import pin_ladder
from spin_env.games import make_game
from tests.experiments.evaluation.arena.players import spec
from tests.experiments.evaluation.arena.support import deals_in, refusal, run_json, use_small_ladder

WHOLE = {name: ladder for name, ladder in all_ladders().items() if not ladder.shortens}


@pytest.mark.parametrize("ladder", WHOLE.values(), ids=WHOLE)
def test_every_rung_is_shipped_and_pinned(ladder):
    game = make_game(f"spin/{ladder.game}")
    assert ladder.agents[:2] == ["random-v0", "heuristic-v0"]
    assert {parse_spec(agent).base for agent in ladder.agents} <= set(built_in_names(game))
    assert set(ladder.pinned_elo()) == set(ladder.agents)
    assert ladder.pinned_elo()["random-v0"] == 0
    assert json.loads(ladder.pin_file.read_text())["round_robin"]["card_hash"] == game.card_hash


def test_the_quick_ladder_is_not_the_default_and_has_nothing_to_pin():
    assert ladder_for(make_game("duel")).name in WHOLE
    with pytest.raises(SpinError, match="has the ratings of duel-ladder-v1"):
        pin_ladder.main(["--ladder", "duel-quick-v0"])


def extend(folder, *rungs):
    listed = ", ".join(f'{{ agent = "{rung}", games = 4 }}' for rung in rungs)
    with (folder / "ladders.toml").open("a") as file:
        file.write(f'[[ladder]]\nname = "taller"\nextends = "small-ladder"\nrungs = [{listed}]\n')
    pin_ladder.main(["--out", str(folder / "taller"), "--workers", "1"])


def test_a_ladder_that_extends_another_keeps_its_ratings_and_its_games(tmp_path, monkeypatch, capsys):
    use_small_ladder(monkeypatch, tmp_path)
    monkeypatch.setitem(sys.modules, "jinja2", None)
    words = ["tournament", "--gauntlet", "greedy", "--out", tmp_path / "out", "--workers", 1]
    before = run_json(capsys, *words)
    new = ["rookie-v0", "rookie-v0:sims=2"]
    extend(tmp_path, *new)
    older, newer = (ladder_for(make_game("duel"), name).pinned_elo() for name in ("small-ladder", None))
    assert older.items() < newer.items() and newer.keys() - older.keys() == set(new)
    pairs = {(a, b) for a, b, _ in deals_in(tmp_path / "taller" / "results.jsonl")}
    assert len(pairs) == 5 and {b for _, b in pairs} == set(new)

    after = run_json(capsys, *words)
    assert (after["ladder"], after["games"]) == ("taller", 28)
    assert after["pairings"][:2] == before["pairings"]
    assert len(deals_in(tmp_path / "out" / "results.jsonl")) == 14
    assert run_json(capsys, *words, "--ladder", "small-ladder") == before


@pytest.mark.parametrize(("rung", "message"), [("rookie", "with its version"), ("random-v0", "twice")])
def test_a_rung_is_one_agent_for_ever(tmp_path, monkeypatch, rung, message):
    use_small_ladder(monkeypatch, tmp_path)
    with pytest.raises(SpinError, match=message):
        extend(tmp_path, rung)


def test_pinned_ratings_are_never_replaced(tmp_path, monkeypatch):
    use_small_ladder(monkeypatch, tmp_path)
    file = ladder_for(make_game("duel")).pin_file
    released = json.dumps(json.loads(file.read_text()) | {"elo": {"random-v0": 0, "heuristic-v0": 1}})
    file.write_text(released)
    with pytest.raises(SpinError, match="stays as it is pinned"):
        pin_ladder.main(["--out", str(tmp_path / "rungs")])
    assert file.read_text() == released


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
        (["--ladder", "duel-ladder-0"], "did you mean 'duel-ladder-v0'"),
        (["random"], "one agent at a time"),
    ],
)
def test_nothing_may_change_the_gauntlets_conditions(capsys, extra, message):
    assert message in refusal(capsys, "tournament", "--gauntlet", "greedy", *extra)
