"""A resumed run meets the agents that it began with."""

import json
import shutil
from pathlib import Path

import pytest

from spin_env import SpinError
from tests.experiments.training.support import state, train

OPPONENT = """
from helper import CHOICE
WEIGHT = int(open("weights.txt").read())
def make(game, seed):
    return lambda view: view.action_mask.nonzero()[0][CHOICE + WEIGHT]
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in {"sparring.py": OPPONENT, "helper.py": "CHOICE = 0", "weights.txt": "0"}.items():
        Path(name).write_bytes(content.encode())
    return tmp_path / "run"


def resume(run, **keywords):
    before = state(run).totals
    train(run, resume=True, steps=before.decisions + 1, **keywords)
    assert state(run).totals.updates == before.updates + 1


@pytest.mark.parametrize(("file", "text"), [("helper.py", "CHOICE = -1"), ("weights.txt", "-1")])
def test_a_run_does_not_resume_against_other_weights_or_helpers(run, file, text):
    train(run, opponents="py:sparring:make", steps=1)
    original = Path(file).read_text()
    Path(file).write_text(text)
    with pytest.raises(SpinError, match="has changed since this run began"):
        resume(run)
    Path(file).write_text(original)
    resume(run)

    stored = json.loads((run / "run.json").read_text())
    del stored["dependencies"]  # as version 2 wrote it
    (run / "run.json").write_text(json.dumps(stored | {"version": 2}))
    resume(run)


def test_a_stored_run_of_version_3_knows_its_opponent(run):
    """It was killed before its first save, so it has only its configuration."""
    shutil.copytree(Path(__file__).parents[2] / "samples" / "run-v3", run)
    Path("weights.txt").write_text("-1")
    with pytest.raises(SpinError, match="has changed since this run began"):
        train(run, resume=True)
    Path("weights.txt").write_text("0")
    train(run, resume=True)
    assert state(run).totals.updates


def test_no_built_in_agent_stands_in_for_a_function_of_its_name(run):
    def greedy(view):
        return view.action_mask.argmax()

    train(run, opponents=[greedy], steps=1)
    with pytest.raises(SpinError, match="greedy must be given again"):
        resume(run)
    resume(run, opponents=[greedy])
