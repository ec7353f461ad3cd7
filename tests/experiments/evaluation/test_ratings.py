"""`spin_env.tournament` and `spin_env.rate`."""

import dataclasses
import pickle
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import spin_env
from spin_env.agents import built_in
from spin_env.core.errors import SpinError
from spin_env.experiments.evaluation.ratings.results_file import ResultsFile
from spin_env.games import make_game
from tests.experiments.evaluation.arena.support import deals_in, run_json, use_small_ladder

NETWORKS = Path(spin_env.agents.__file__).with_name("ladder")


@pytest.fixture(autouse=True)
def in_scratch_folder_without_plots(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "jinja2", None)


def first_legal(view):
    return np.flatnonzero(view.action_mask)[0]


def row_of(result, agent):
    return next(row for row in result.ratings if row.agent == agent)


def test_a_tournament_gives_what_the_command_gives_and_leaves_nothing_behind(capsys):
    agents = ["greedy", spin_env.agents.load("heuristic")]
    result = spin_env.tournament(agents, games=8, seed=3, curfew=90, progress=False)
    assert capsys.readouterr() == ("", "") and not list(Path().iterdir())
    words = ["heuristic", "greedy", "--games", 8, "--seed", 3, "--option", "curfew=90"]
    printed = run_json(capsys, "tournament", *words)
    assert result.to_dict() == printed | {"files": {}}
    assert [dict(row) for row in result.ratings] == printed["ratings"]
    assert repr(result).startswith(f"{result.ratings[0].agent} comes first with {result.ratings[0].elo:.0f}")
    assert pickle.loads(pickle.dumps(result)).ratings == result.ratings


def test_a_function_is_rated_on_the_ladder(tmp_path, monkeypatch):
    use_small_ladder(monkeypatch, tmp_path)
    heuristic = spin_env.agents.load("heuristic")
    result = spin_env.rate(lambda view: heuristic.act(view))
    assert (result.ladder, result.games, result.forfeits) == ("small-ladder", 20, 0)
    assert result.elo_ci[0] < result.rungs[0].elo < result.elo_ci[1] and result.elo > 0
    assert "<td>&lt;lambda&gt;</td>" in result._repr_html_()


def test_a_function_never_inherits_games_but_the_other_pairings_resume():
    answer = {"with": first_legal}
    agents = {"mine": lambda view: answer["with"](view), "rival": "heuristic"}
    assert row_of(spin_env.tournament(agents, games=4, out="cup"), "mine").forfeits == 0
    answer["with"] = lambda view: None  # as training changes the model behind a function
    assert row_of(spin_env.tournament(agents, games=4, out="cup"), "mine").forfeits == 8
    deals = deals_in(Path("cup/results.jsonl"))
    assert (len(deals), sum("mine" not in a + b for a, b, _ in deals)) == (10, 2)


@pytest.mark.parametrize(("before", "after"), [("heuristic", "greedy"), ("rookie", "rookie:sims=2")])
def test_a_name_given_to_another_agent_inherits_no_games(before, after):
    spin_env.tournament({"mine": before}, games=2, out="cup")
    with pytest.raises(SpinError, match="mine has changed"):
        spin_env.tournament({"mine": after}, games=2, out="cup")


def test_a_checkpoint_replaced_during_a_run_changes_nothing_and_cannot_resume_it(monkeypatch):
    shutil.copy(NETWORKS / "duel-rookie-v0.safetensors", "live.safetensors")
    agents, append = ["./live.safetensors", "heuristic"], ResultsFile.append
    expected = spin_env.tournament(agents, games=8, workers=1)

    def replace_and_append(file, played):
        shutil.copy(NETWORKS / "duel-champion-v0.safetensors", "live.safetensors")
        append(file, played)

    monkeypatch.setattr(ResultsFile, "append", replace_and_append)
    assert spin_env.tournament(agents, games=8, workers=1, out="cup").ratings == expected.ratings
    with pytest.raises(SpinError, match=r"live\.safetensors has changed"):
        spin_env.tournament(agents, games=8, out="cup")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: spin_env.tournament("heuristic"), "a list or a dict"),
        (lambda: spin_env.tournament(first_legal), "a list or a dict"),
        (lambda: spin_env.tournament([]), "an agent besides random-v0"),
        (lambda: spin_env.tournament({1: "greedy"}), "names must be strings"),
        (lambda: spin_env.tournament(["greedy"], games=0.5), "games must be a whole number"),
        (lambda: spin_env.tournament(["greedy"], curfw=90), "did you mean 'curfew'"),
        (lambda: spin_env.tournament(["greedy"], workers=0, out="cup"), "workers must be"),
        (lambda: spin_env.rate("greedy", games=10), "do not apply"),
        (lambda: spin_env.rate("greedy", crates="printed"), "default cards and options"),
        (lambda: spin_env.rate("greedy", ladder="til_dawn-ladder-v0"), "of the game til_dawn-v0"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(SpinError, match=message):
        call()


def test_forfeits_on_time_are_played_again_under_a_longer_limit(monkeypatch):
    Path("slow_start.py").write_text(
        "import time\n"
        "def make(game, seed):\n"
        "    return lambda view: time.sleep(0.2 * (len(view.history) < 1)) or view.action_mask.argmax()\n"
    )
    monkeypatch.syspath_prepend(".")

    def forfeits(seconds):
        cup = spin_env.tournament(["py:slow_start:make"], games=2, out="cup", workers=1, move_seconds=seconds)
        return sum(row.forfeits for row in cup.ratings), len(
            Path("cup/results.jsonl").read_text().split("\n")
        )

    hurried = forfeits(0.1)
    assert hurried[0] > 0 and forfeits(0.1) == hurried
    assert forfeits(None) == forfeits(60) == (0, hurried[1] + 1)


def test_a_folder_with_an_older_version_of_an_entrant_says_so(monkeypatch):
    spin_env.tournament(["greedy"], games=2, out="cup", workers=1)
    newer = dataclasses.replace(built_in.built_ins(make_game())["greedy-v0"], name="greedy-v9")
    monkeypatch.setattr(built_in, "BUILT_INS", (*built_in.BUILT_INS, newer))
    with pytest.warns(match="holds games of greedy-v0, not greedy-v9"):
        spin_env.tournament(["greedy"], games=2, out="cup", workers=1)
