"""`--record` never replaces a replay of another game."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import spin_env
from spin_env.agents.built_in import shipped_file
from spin_env.experiments.evaluation.reports import balance as report
from spin_env.games import make_game
from spin_env.replays.replay import Replay
from tests.experiments.evaluation.arena.support import run_json

LIVE = "./live.safetensors"
COMMANDS = {
    "match": ["match", LIVE, "random"],
    "tournament": ["tournament", LIVE],
    "balance": ["balance", "--agent", LIVE, "--crates", "printed", "--worth-games", 0],
}


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(report, "to_html", lambda _: "")


def replays():
    return {path: path.read_bytes() for path in Path("games").iterdir()}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_checkpoint_that_changed_under_its_name_gets_replays_of_its_own(command, capsys):
    def record(network):
        shutil.copy(shipped_file(make_game(), network), LIVE)
        run_json(capsys, *COMMANDS[command], "--games", 2, "--record", "games")
        return replays()

    before, after = record("rookie-v0"), record("resident-v0")
    assert before.items() < after.items() and len(after) == 4
    assert record("rookie-v0") == after


def test_functions_of_one_name_keep_their_games_and_the_same_game_is_kept_once():
    def pick(place):
        return lambda view: np.flatnonzero(view.action_mask)[place]

    for place, files in ((0, 2), (-1, 4), (0, 4), (-1, 4)):
        spin_env.match(pick(place), "random", 2, record="games", curfew=15)
        assert len([Replay.load(path) for path in replays()]) == files


def test_a_full_replay_and_an_edited_one_outlast_a_brief_one():
    spin_env.match("random", "random", 2, record="games", record_full=True, curfew=15)
    min(replays()).write_text("my notes")
    before = replays()
    spin_env.match("random", "random", 2, record="games", curfew=15)
    assert before.items() < replays().items()
