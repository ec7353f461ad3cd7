"""A `py:` agent in a run cannot stall it, end it, or change any game but the one that it fails in."""

import gc
import importlib.util
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import cloudpickle
import numpy as np
import psutil
import pytest

from spin_env.agents.entrants import enter
from spin_env.agents.users import isolated, processes
from spin_env.agents.users.forfeits import Fault, Forfeit
from spin_env.agents.users.referee import ask
from spin_env.core.errors import SpinError
from spin_env.core.stack import Stack
from spin_env.core.view import Views
from spin_env.experiments.evaluation.match import match
from spin_env.games import make_game
from tests.experiments.evaluation.arena.players import spec
from tests.experiments.evaluation.arena.support import refusal

GAME = make_game("duel", curfew=15)
ROOT = Path(__file__).parents[3]
FIRST = "def make(game, seed):\n    return lambda view: view.action_mask.argmax()\n"


def games(agent, count=12, workers=1, **settings):
    return match(agent, "random", count, game=GAME, workers=workers, **settings)


def same_games(one, other):
    return all(
        np.array_equal(one.records[key], other.records[key]) for key in ("forfeiter", "moves", "scores")
    )


def hosts():
    """On Linux: this process starts the launcher, that forks keepers, and each of those forks a host."""
    return [host for launcher in psutil.Process().children() for host in launcher.children(recursive=True)]


def first_move(agent):
    stack = Stack.deal(GAME, [0], history=True)
    return ask(agent, stack, stack.rows, np.zeros(1, np.int64))


@pytest.fixture(scope="module")
def without_mishap():
    """The same games are lost, by an answer of None."""
    result = games(spec("accident_prone"))
    assert 1 < result.forfeits["a"] < 6
    return result


@pytest.fixture
def module(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "mine.py"


@pytest.mark.filterwarnings("ignore:.*gave no move within")
@pytest.mark.parametrize(
    ("mishap", "cause"),
    [
        ("exit", "its process exited with status 0"),
        ("segfault", "its process was killed by SIGSEGV"),
        ("cancel", "CancelledError"),
        ("interrupt", "KeyboardInterrupt"),
        ("input", "EOFError"),
        ("hang", "no move within 0.7 seconds"),
    ],
)
def test_a_mishap_costs_its_own_game_and_the_others_keep_their_memory(
    mishap, cause, without_mishap, monkeypatch
):
    monkeypatch.setenv("SPIN_TEST_MISHAP", mishap)
    result = games(spec("accident_prone"), move_seconds=0.7 if mishap == "hang" else 60)
    assert same_games(result, without_mishap)
    assert all(text.startswith(cause) for text in result.records["cause"] if text)
    assert hosts() == []


@pytest.mark.slow
@pytest.mark.parametrize("place", ["in a pool", "without forks"])
def test_crashes_give_the_same_games_elsewhere(place, monkeypatch):
    count, workers = (66, 2) if place == "in a pool" else (12, 1)
    expected = games(spec("accident_prone"), count)
    monkeypatch.setenv("SPIN_TEST_MISHAP", "exit")
    monkeypatch.setattr(processes, "FORKS", False)
    result = games(spec("accident_prone"), count, workers)
    assert same_games(result, expected)
    assert result.forfeits["first"]["cause"] == "its process exited with status 0"


@pytest.mark.parametrize("factory", ["remembers", "remembers_all"])
def test_an_agent_that_was_closed_goes_on_with_its_games(factory):
    agent, stack = enter(spec(factory), GAME), Stack.deal(GAME, [0, 1, 2], history=True)
    for move in range(8):
        actions, forfeits = ask(agent, stack, stack.rows, stack.rows + move)
        assert forfeits == {}
        stack.step(actions, stack.rows)
        if move % 3 == 2:
            agent.close()
    agent.close()


def test_a_batched_policy_that_crashes_loses_the_games_that_it_was_asked_about(module):
    module.write_text(
        "import os, spin_env\n"
        "def make(game, seed):\n"
        "    return spin_env.agents.batched(lambda v: v.masks.argmax(1) if len(v) == 1 else os._exit(7))\n"
    )
    agent, stack = enter("py:mine:make", GAME), Stack.deal(GAME, [0, 1, 2])
    assert ask(agent, stack, stack.rows[1:], stack.rows[1:]).forfeits == dict.fromkeys(
        (1, 2), Forfeit(Fault.CRASH, "its process exited with status 7")
    )
    assert ask(agent, stack, stack.rows[:1], stack.rows[:1]).forfeits == {}
    agent.close()


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import os; os._exit(0)", "exited with status 0"),
        ("import sys; sys.exit(0)", "cannot import mine: SystemExit: 0"),
        ("import os; os.kill(os.getpid(), 9)", "killed by SIGKILL"),
        ("import time; time.sleep(1000)", "not ready within 1 seconds"),
        ("import os\ndef make(game, seed): os._exit(0)", "exited with status 0"),
    ],
)
def test_a_failure_on_import_is_an_error(code, cause, module, capsys, monkeypatch):
    module.write_text(code)
    monkeypatch.setattr(isolated, "IMPORT_SECONDS", 0.5 if "sleep" in code else 30)
    assert cause in refusal(capsys, "match", "py:mine:make", "random", "--move-seconds", 0.5)


def test_a_copy_runs_the_code_that_entered_though_its_files_change_or_go(module):
    helper = module.with_name("kit") / "helper.py"
    helper.parent.mkdir()
    helper.write_text(FIRST)
    module.write_text("from kit.helper import make\n")
    agent = enter("py:mine:make", GAME)
    expected = first_move(agent).actions.tolist()
    helper.write_text(FIRST.replace("argmax", "argmin"))
    edited = enter("py:mine:make", GAME)
    assert first_move(edited).forfeits
    helper.unlink()
    helper.parent.rmdir()
    module.write_text("raise SystemExit")
    twin = cloudpickle.loads(cloudpickle.dumps(agent))
    assert first_move(twin).actions.tolist() == expected
    assert twin.identity == agent.identity
    for each in (agent, edited, twin):
        each.close()


def test_a_data_file_that_changes_under_an_agent_is_named(module, capfd):
    module.write_text(FIRST.replace("\n", "\n    open('weights').close()\n", 1))
    Path("weights").write_text("1")
    agent = enter("py:mine:make", GAME)
    first_move(agent)
    assert "changed" not in capfd.readouterr().err
    Path("weights").write_text("22")
    first_move(agent.fresh(0))
    assert "weights', which has changed since the run began" in capfd.readouterr().err
    agent.close()


def test_a_module_that_was_loaded_by_its_path_is_found(tmp_path, monkeypatch):
    (tmp_path / "far.py").write_text(FIRST)
    found = importlib.util.spec_from_file_location("far.away", tmp_path / "far.py")
    monkeypatch.setitem(sys.modules, "far.away", importlib.util.module_from_spec(found))
    assert games("py:far.away:make", 2).forfeits["first"] is None


def test_an_agent_that_cannot_start_again_forfeits_but_one_that_never_started_here_is_an_error(module):
    module.write_text(
        "import os\nassert not os.path.exists('broken')\n"
        "def make(game, seed):\n    return lambda view: open('broken', 'w') and os._exit(1)\n"
    )
    agent = enter("py:mine:make", GAME)
    assert "status 1" in first_move(agent).forfeits[0].cause
    assert "did not start again" in first_move(agent).forfeits[0].cause
    with pytest.raises(SpinError, match="cannot import mine"):
        first_move(agent.fresh(0))


def test_what_an_agent_has_written_is_flushed_and_what_it_has_started_is_ended(module):
    module.write_text(
        "import subprocess\nlog = open('log', 'w')\n"
        "log.write(str(subprocess.Popen(['sleep', '100']).pid))\n" + FIRST
    )
    games("py:mine:make", 2)
    pid = int(Path("log").read_text())
    time.sleep(0.1)
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_ctrl_c_ends_the_wait_for_an_agent_and_its_process(module):
    module.write_text("import time\ndef make(game, seed):\n    return lambda view: time.sleep(1000)\n")
    agent = enter("py:mine:make", GAME)
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        first_move(agent)
    assert hosts() == []


def test_nothing_is_kept_for_games_that_are_over():
    def views_in_memory():
        gc.collect()
        return sum(type(item) is Views for item in gc.get_objects())

    agent, before = enter(spec("steady"), GAME), views_in_memory()
    for _ in range(30):
        first_move(agent)
    assert views_in_memory() < before + 4
    agent.close()


@pytest.mark.slow
def test_a_hung_agent_does_not_outlive_a_run_that_is_killed(module):
    module.write_text(
        "import os, sys\ndef make(game, seed):\n    return lambda view: print(os.getpid()) or 10 ** 10 ** 9\n"
    )
    words = [sys.executable, "-m", "spin_env", "match", "py:mine:make", "random"]
    with subprocess.Popen(words, env=os.environ | {"PYTHONPATH": str(ROOT)}, stderr=subprocess.PIPE) as run:
        host = psutil.Process(int(next(line for line in run.stderr if line.strip().isdigit())))
        run.kill()
    assert psutil.wait_procs([host], timeout=20)[1] == []


def test_a_batched_policy_is_told_which_games_have_ended():
    assert not games(spec("forgets_the_ended"), 1200).forfeits["a"]
