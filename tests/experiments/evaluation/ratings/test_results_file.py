import shutil
import sys
from pathlib import Path

import pytest

from spin_env.core.errors import SpinError
from spin_env.experiments.evaluation.arena import workers
from spin_env.experiments.evaluation.arena.resuming import Runner
from spin_env.experiments.evaluation.ratings.results_file import ResultsFile
from spin_env.experiments.evaluation.ratings.schedule import round_robin
from spin_env.experiments.evaluation.ratings.standings import Standings
from spin_env.games import make_game
from tests.experiments.evaluation.arena.support import deals_in, lines_of

SAMPLES = Path(__file__).parents[3] / "samples"


def tournament(folder, agents=("heuristic", "greedy"), games=8, seed=0, game="duel", **options):
    runner = Runner(workers=1)
    with runner.lineup(make_game(game, **options)) as lineup:
        schedule = round_robin(lineup, [lineup.enter(agent) for agent in agents], games, seed)
        return Standings(schedule, schedule.play(folder, runner)).summary()


@pytest.fixture
def results(tmp_path):
    return tmp_path / "results.jsonl"


@pytest.mark.parametrize("sample", ["results-v1.jsonl", "results-v2.jsonl"])
def test_every_released_format_still_opens(results, sample):
    shutil.copy(SAMPLES / sample, results)
    file = ResultsFile(results, make_game("duel"), 0, {})
    file.open()
    assert file.missing("heuristic-v0", "random-v0", 3) == [2]
    records = file.records("heuristic-v0", "random-v0", 2)
    assert records["moves"].tolist() == [g["moves"] for line in lines_of(results)[-2:] for g in line["games"]]
    assert "KeyError" in file.records("heuristic-v0", "py:dj:make", 1)["cause"][0]


@pytest.mark.parametrize(("game", "agents"), [("duel", ["heuristic", "greedy"]), ("til_dawn", ["heuristic"])])
def test_a_file_cut_anywhere_resumes_with_no_game_lost_or_counted_twice(results, game, agents):
    whole = tournament(results.parent, agents, game=game)
    content, deals = results.read_bytes(), deals_in(results)
    line_end = content.index(b"\n", len(content) // 2)
    for cut in (0, content.index(b"\n") + 9, line_end - 1, line_end, line_end + 1, len(content)):
        results.write_bytes(content[:cut])
        assert tournament(results.parent, agents, game=game) == whole
        assert deals_in(results) == deals


def test_only_missing_games_are_played(tmp_path, monkeypatch):
    larger, smaller = tournament(tmp_path / "a", games=12), tournament(tmp_path, ["heuristic"])
    played, play = [], workers.play_session
    monkeypatch.setattr(
        workers, "play_session", lambda session: played.append(session.deals) or play(session)
    )
    assert tournament(tmp_path, ["random", "greedy", "heuristic"], games=12) == larger
    assert sorted(map(len, played)) == [2, 6, 6]
    assert tournament(tmp_path, ["heuristic"]) == smaller
    assert len(played) == 3


def test_repeated_lines_blank_lines_and_an_editors_marks_change_nothing(results):
    whole = tournament(results.parent)
    lines = results.read_bytes().splitlines()
    results.write_bytes(b"\xef\xbb\xbf" + b"\r\n".join([*lines, b"", *lines[3:]]))
    assert tournament(results.parent) == whole


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 2', '"version": 3', "version 3 needs a newer"),
        ("spin-env-results", "shopping", "not a spin-env-results file"),
        ('"deal":1,', '"deal":1', "line 3 is not JSON"),
        ('"seat":1', '"seat":0', "line 2: a deal holds one game for each"),
        ('"result":"', '"result":"x', r"line 2: games\[0\].result"),
        ('"ending":"', '"ending":"x', "unknown ending"),
        ('"scores":[', '"scores":[1,', "one number a seat"),
        ('"measures":{', '"measures":{"x":[1,1],', "measures should be"),
    ],
)
def test_a_damaged_file_is_refused_and_left_alone(results, old, new, message):
    tournament(results.parent, ["heuristic"], games=6)
    damaged = results.read_text().replace(old, new, 1)
    results.write_text(damaged)
    with pytest.raises(SpinError, match=message):
        tournament(results.parent, ["heuristic"], games=6)
    assert results.read_text() == damaged


@pytest.mark.parametrize("content", ["my notes", "\nmy notes"])
def test_someone_elses_file_is_left_alone(results, content):
    results.write_text(content)
    with pytest.raises(SpinError, match="choose another folder"):
        tournament(results.parent)
    assert results.read_text() == content


@pytest.mark.parametrize(
    ("change", "message"), [({"seed": 1}, "seed 0, not 1"), ({"curfew": 90}, "'curfew': 90")]
)
def test_games_under_other_settings_are_never_mixed_in(tmp_path, change, message):
    tournament(tmp_path)
    with pytest.raises(SpinError, match=message):
        tournament(tmp_path, **change)


def test_an_edited_agent_does_not_inherit_old_games(tmp_path, monkeypatch):
    source = tmp_path / "edited_dj.py"
    source.write_text("def make(game, seed):\n    return lambda view: None\n")
    monkeypatch.syspath_prepend(tmp_path)
    tournament(tmp_path, ["py:edited_dj:make"])
    tournament(tmp_path, ["heuristic"])
    source.write_text(source.read_text().replace("None", "0"))
    with pytest.raises(SpinError, match="py:edited_dj:make has changed"):
        tournament(tmp_path, ["py:edited_dj:make"])
    sys.modules.pop("edited_dj", None)


def test_lines_in_any_order_and_with_gaps_resume_to_the_same_games(results):
    whole = tournament(results.parent, games=12)
    header, *lines = results.read_text().splitlines(keepends=True)
    results.write_text("".join([header, *lines[9:], *lines[:2], *lines[1:4], *lines[:6:-2]]))
    assert tournament(results.parent, games=12) == whole


def test_two_runs_cannot_share_a_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(ResultsFile, "append", lambda *_: tournament(tmp_path))
    with pytest.raises(SpinError, match="another run is writing"):
        tournament(tmp_path)
