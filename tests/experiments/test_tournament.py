import sys
from pathlib import Path

import pytest

from spin_env.core.version import VERSION
from spin_env.experiments import cli
from spin_env.experiments.evaluation.arena import sessions, workers
from spin_env.replays.replay import Replay
from tests.experiments.evaluation.arena.players import spec
from tests.experiments.evaluation.arena.support import deals_in, lines_of, refusal, run_json


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setitem(sys.modules, "jinja2", None)


def test_a_round_robin_is_anchored_at_random_and_writes_its_files(capfd):
    words = ["heuristic", spec("noisy"), "--games", 6, "--seed", 4, "--out", "out", "--record", "games"]
    summary = run_json(capfd, "tournament", *words)
    ratings = summary["ratings"]
    assert [row["agent"] for row in ratings] == ["heuristic-v0", "random-v0", spec("noisy")]
    assert (ratings[1]["elo"], ratings[1]["elo_ci"]) == (0, [0, 0])
    assert [(row["games"], row["forfeits"]) for row in ratings] == [(12, 0), (12, 0), (12, 12)]
    assert ratings[2]["losses"] == 12
    header = lines_of(Path(summary["files"]["results"]))[0]
    assert (header["game"], header["seed"], header["package_version"]) == ("spin/duel-v0", 4, VERSION)
    assert header["options"]["curfew"] == 180
    assert "RuntimeError: enough" in Path("out/report.html").read_text()
    assert len(Path("out/ratings.csv").read_text().splitlines()) == 4
    assert len([Replay.load(path) for path in Path("games").iterdir()]) == 18
    match = run_json(capfd, "match", "heuristic", "random", "--games", 6, "--seed", 4)
    assert summary["pairings"][1].items() <= match.items()


def test_with_three_seats_each_agent_is_the_lone_one_in_half_the_games(capsys):
    summary = run_json(capsys, "tournament", "heuristic", "--game", "til_dawn", "--games", 12)
    assert [(pairing["a"], pairing["b"], pairing["games"]) for pairing in summary["pairings"]] == [
        ("heuristic-v0", "random-v0", 6),
        ("random-v0", "heuristic-v0", 6),
    ]
    assert summary["ratings"][0]["agent"] == "heuristic-v0"
    assert summary["ratings"][0]["wins"] == summary["pairings"][0]["wins"] + summary["pairings"][1]["losses"]
    assert "Palace rate" in Path(summary["files"]["report"]).read_text()


def test_the_same_command_resumes_an_interrupted_run_but_not_a_finished_one(capsys, monkeypatch, no_plots):
    words, played = ["tournament", "heuristic", "greedy", "--games", "8", "--workers", "1"], []

    def play(session):
        played.append(session)
        if len(played) == 3:
            raise KeyboardInterrupt
        return sessions.play_session(session)

    monkeypatch.setattr(workers, "play_session", play)
    assert cli.main(words) == 130
    assert "the same command resumes" in capsys.readouterr().err
    resumed = run_json(capsys, *words)
    assert len(played) == 4
    fresh = run_json(capsys, *words)
    assert len(played) == 7
    assert resumed["ratings"] == fresh["ratings"]
    assert deals_in(Path(resumed["files"]["results"])) == deals_in(Path(fresh["files"]["results"]))


def test_without_the_report_extra_there_are_still_ratings(capsys, no_plots):
    assert cli.main(["tournament", "heuristic", "--games", "4", "--out", "out"]) == 0
    printed = capsys.readouterr()
    assert "'report' extra" in printed.err
    assert "heuristic-v0 comes first" in printed.out
    assert Path("out/ratings.csv").exists()
    assert not Path("out/report.html").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["random"], "an agent besides random-v0"),
        (["heuristic", "heuristic-v0"], "entered twice"),
        (["heuristic", "nobody.zip"], "no checkpoint"),
        (["heuristic", "--out", __file__], "cannot use"),
    ],
)
def test_bad_input_is_named_before_anything_is_written(capsys, words, message):
    assert message in refusal(capsys, "tournament", *words)
    assert list(Path().iterdir()) == []
