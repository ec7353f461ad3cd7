"""`spin-env play`: its flags, and who sits where."""

import socket
import subprocess
import sys

import pytest

from spin_env.agents import built_in_names
from spin_env.experiments import play
from spin_env.experiments.cli import main
from spin_env.replays.replay import Replay
from spin_env.table import terminal
from spin_env.table.serve import listen


@pytest.mark.parametrize(
    ("flags", "seated"),
    [
        ("--terminal --seat 1", ["heuristic-v0", None]),
        ("--terminal --people 2", [None, None]),
        ("--terminal --watch random greedy", ["random-v0", "greedy-v0"]),
        (
            "--terminal --game til_dawn --seat 1 --opponent random heuristic",
            ["random-v0", None, "heuristic-v0"],
        ),
        ("--terminal --game til_dawn --seat 2 --people 2 --opponent random", [None, "random-v0", None]),
        ("--terminal --game til_dawn --people 3", [None, None, None]),
        ("--terminal --game til_dawn --watch random", ["random-v0"] * 3),
    ],
)
def test_who_sits_where_in_the_terminal(flags, seated, monkeypatch):
    calls = []
    monkeypatch.setattr(terminal, "play", lambda *arguments: calls.append(arguments))
    assert main(["play", *flags.split(), "--seed", "5"]) == 0
    [(_, players, seed, record)] = calls
    assert ([player and player.name for player in players], seed, record) == (seated, 5, None)


def test_the_server_is_local_by_default_and_offers_the_agents_given(monkeypatch):
    calls = []
    monkeypatch.setattr(play, "open_table", lambda *arguments: calls.append(arguments))
    assert main(["play", "--opponent", "ismcts:sims=7", "random"]) == 0
    [(lobby, *server)] = calls
    assert server == ["127.0.0.1", 0, True]
    assert lobby.proposal["agents"] == ["ismcts-v0:sims=7", "random-v0"]
    offered = [entry["spec"] for entry in lobby.describe()["games"]["duel"]["opponents"]]
    assert sorted(offered) == sorted([*built_in_names("duel"), "ismcts-v0:sims=7"])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--opponent heurestic", "did you mean 'heuristic'"),
        ("--seat 2", "--seat must be a whole number from 0 to 1"),
        ("--people 2", "add --terminal"),
        ("--people 3 --terminal", "--people must be a whole number from 1 to 2"),
        ("--watch --seat 0", "--watch seats no person"),
        ("--terminal --opponent random greedy", "too many agents"),
        ("--record .", "is a folder"),
        ("--host=", "the host is empty"),
    ],
)
def test_bad_flags(flags, cause, capsys):
    assert main(["play", "--no-browser", *flags.split()]) == 2
    assert cause in capsys.readouterr().err


def test_a_port_in_use(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["play", "--no-browser", "--port", str(taken.getsockname()[1])]) == 2
    assert "the port is in use" in capsys.readouterr().err


def test_no_answer_on_a_kept_connection_waits_for_nagles_algorithm():
    with (
        listen("127.0.0.1", 0) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as accepted,
    ):
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_the_script_plays_a_game_in_the_terminal_and_keeps_an_earlier_recording(tmp_path):
    (tmp_path / "night.json").write_text("mine")
    command = [sys.executable, "-m", "spin_env", "play"]
    flags = ["--terminal", "--seed", "2", "--option", "curfew=20", "--record", tmp_path / "night.json"]
    subprocess.run([*command, *flags], input=b"1\n" * 2000, check=True, capture_output=True)
    assert (tmp_path / "night.json").read_text() == "mine"
    assert Replay.load(tmp_path / "night-2.json").result is not None
