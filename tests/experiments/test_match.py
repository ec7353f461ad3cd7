import json
import subprocess
import sys
from pathlib import Path

import pytest

from spin_env.agents.scripted import ScriptedAgent
from spin_env.experiments import cli
from spin_env.experiments.evaluation.arena import sessions, workers
from tests.experiments.evaluation.arena.players import spec
from tests.experiments.evaluation.arena.support import refusal, run_json

ROOT = Path(__file__).parents[2]


def test_the_script_prints_only_json_whatever_an_agent_prints():
    words = [sys.executable, "-m", "spin_env", "match", "heuristic", spec("noisy"), "--games", "20", "--json"]
    run = subprocess.run(words, cwd=ROOT, capture_output=True, text=True, check=True)
    summary = json.loads(run.stdout)
    counts = [summary[key] for key in ("games", "wins", "draws", "losses", "win_rate", "score")]
    assert counts == [20, 20, 0, 0, 1, 1]
    assert 0.5 < summary["score_ci"][0] < 0.9
    assert 0 < summary["elo"] < 2000
    assert (summary["a"], summary["game"], summary["seed"]) == ("heuristic-v0", "spin/duel-v0", 0)
    assert {"starting", "thinking", "thinking in C"} <= set(run.stderr.splitlines())


def test_the_text_reports_forfeits_and_the_verdict_without_control_characters(capsys):
    assert cli.main(["match", spec("shouts"), "random", "--sprt", "--elo1", "100", "--workers", "1"]) == 0
    text = capsys.readouterr().out
    assert "forfeited 18 of 18 games. First cause (deal 0, seat 0): RuntimeError: <script>\\x1b[31m" in text
    assert "accepted H0" in text


def test_the_text_for_three_seats_has_the_games_measures(capsys):
    assert cli.main(["match", "heuristic", "random", "--game", "til_dawn", "--games", "4"]) == 0
    text = capsys.readouterr().out
    for expected in (
        "against 2 of random-v0: 6 games",
        "seat 2",
        "mean reward",
        "headline share",
        "palace rate",
    ):
        assert expected in text


def test_a_sequential_test_may_run_out_of_games(capsys):
    summary = run_json(capsys, "match", "random", "random", "--sprt", "--games", 10)
    assert (summary["games"], summary["sprt"]["accepted"]) == (10, None)


def test_an_interrupted_match_reports_its_finished_deals(capsys, monkeypatch):
    def play(session):
        if session.deals[0] == 6:
            raise KeyboardInterrupt
        return sessions.play_session(session)

    monkeypatch.setattr(ScriptedAgent, "deals_at_once", 3)
    monkeypatch.setattr(workers, "play_session", play)
    assert cli.main(["match", "random", "random", "--workers", "1", "--json"]) == 130
    summary = json.loads(capsys.readouterr().out)
    assert (summary["games"], summary["interrupted"]) == (12, True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["heurstic"], "did you mean 'heuristic'"),
        (["random", "--elo1", "5"], "add --sprt"),
        (["random", "--sprt", "--elo0", "30"], "elo0 must be below elo1"),
        (["random", "--sprt", "--elo1", "nan"], "elo0 must be below elo1"),
        (["random", "--sprt", "--alpha", "5"], "alpha must be above 0 and below 0.5"),
        (["random", "--games", "2", "--record", __file__], "cannot write"),
    ],
)
def test_bad_input_is_named(capsys, words, message):
    assert message in refusal(capsys, "match", "random", *words)
