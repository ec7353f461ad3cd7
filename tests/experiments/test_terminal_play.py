"""`play --terminal` as a command."""

import json
import signal
import subprocess
import sys

import pytest

from spin_env.experiments.cli import main
from spin_env.replays.replay import Replay


def test_a_closed_terminal_keeps_the_story_and_overwrites_nothing(tmp_path):
    command = [
        sys.executable,
        "-m",
        "spin_env",
        "play",
        "--terminal",
        "--game=til_dawn",
        "--people=3",
        "--record=night.json",
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as process:
        try:
            process.stdin.write("A flooded pier.\n")
            process.stdin.flush()
            shown = ""
            while "Who is the DJ" not in shown:
                letter = process.stdout.read(1)
                assert letter
                shown += letter
            (tmp_path / "night.json").write_text("another game")
            process.send_signal(signal.SIGTERM if signal.getsignal(signal.SIGHUP) else signal.SIGHUP)
            process.wait(60)
        finally:
            process.kill()
    assert (tmp_path / "night.json").read_text() == "another game"
    assert json.loads((tmp_path / "night-2.json").read_text())["notes"]["setting"] == "A flooded pier."


def test_an_agent_that_raises_forfeits(capsys):
    assert main(["play", "--terminal", "--watch", "py:tests.playing:raising_player", "random"]) == 0
    shown = capsys.readouterr()
    assert "player_0 forfeits" in shown.out and "ZeroDivisionError" in shown.err


def test_rewards_are_the_whole_games(tmp_path, capsys):
    flags = ["--game=til_dawn", "--option=reward=hope", "--watch=heuristic", f"--record={tmp_path}/h.json"]
    assert main(["play", "--terminal", *flags]) == 0
    result = Replay.load(tmp_path / "h.json").result
    assert result["rewards"] == pytest.approx(result["scores"])
    assert f"score {result['scores'][0]}, reward {result['scores'][0]}" in capsys.readouterr().out


def test_game_is_no_option(capsys):
    assert main(["play", "--terminal", "--option=game=duel"]) == 2
    assert "unknown duel option 'game'" in capsys.readouterr().err
