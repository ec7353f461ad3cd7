import contextlib
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from spin_env.core.errors import SpinError
from spin_env.experiments.evaluation.arena import workers
from spin_env.experiments.evaluation.match import match
from spin_env.games import make_game
from tests.experiments.evaluation.arena import loopback
from tests.experiments.evaluation.arena.players import spec
from tests.experiments.evaluation.arena.support import deals_in, refusal, run_json

ROOT = Path(__file__).parents[4]


@pytest.mark.slow
def test_a_pool_gives_the_result_of_one_process_even_when_a_worker_dies(tmp_path, monkeypatch, capfd):
    game, fuse = make_game("duel"), tmp_path / "fuse"
    alone = match(spec("mortal"), "random", 130, seed=5, game=game, workers=1)
    fuse.touch()
    monkeypatch.setenv("SPIN_TEST_FUSE", str(fuse))
    pooled = match(spec("mortal"), "random", 130, seed=5, game=game, workers=2)
    assert not fuse.exists()
    assert "a worker process died" in capfd.readouterr().err
    assert pooled.to_dict() == alone.to_dict()
    assert pooled.records["moves"].tolist() == alone.records["moves"].tolist()
    assert multiprocessing.active_children() == []


@pytest.mark.parametrize(("memory", "expected"), [(1e8, 1), (9e8, 2)])
def test_a_machine_with_many_cores_gets_the_workers_that_its_memory_holds(memory, expected, monkeypatch):
    monkeypatch.setattr(workers, "usable_cores", lambda: 64)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=memory))
    assert workers.default_workers() == expected


@pytest.mark.slow
def test_workers_that_keep_dying_end_the_run_with_a_message():
    with pytest.raises(SpinError, match="died 3 times running while playing py:"):
        match(spec("deadly"), "random", 130, game=make_game("duel"), workers=2)


@pytest.mark.slow
def test_a_script_with_no_main_guard_runs_once_and_its_agents_files_are_flushed(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import os\nlog = open(f'{os.getpid()}.log', 'w')\nlog.write('here')\nprint('an agent prints')\n"
        "def make(game, seed):\n    return lambda view: view.action_mask.argmax()\n"
    )
    (tmp_path / "script.py").write_text(
        "import spin_env\nprint('once')\nspin_env.match('py:mine:make', 'random', 260, workers=2, curfew=5)\n"
    )
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "once\n") and "Warning" not in done.stderr, done.stderr
    logs = [path.read_text() for path in tmp_path.glob("*.log")]
    assert len(logs) > 1 and set(logs) == {"here"}


@pytest.mark.slow
@pytest.mark.parametrize(("stop", "delay"), [(signal.SIGINT, 0), (signal.SIGINT, 5), (signal.SIGKILL, 5)])
def test_no_worker_outlives_a_run_that_is_stopped_as_they_start_or_later(stop, delay):
    words = [sys.executable, "-m", "spin_env", "match", "ismcts", "random", "--games=100000", "--workers=2"]
    with psutil.Popen(words, stderr=subprocess.PIPE, text=True, start_new_session=True) as run:
        try:
            while sum("LokyProcess" in " ".join(child.cmdline()) for child in run.children()) < 2:
                assert run.poll() is None
                time.sleep(0.02)
            time.sleep(0.2 + delay)
            children = run.children(recursive=True)
            (os.killpg if stop == signal.SIGINT else os.kill)(run.pid, stop)  # as a terminal sends Ctrl-C
            said = run.communicate(timeout=60)[1]
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                run.kill()
    assert psutil.wait_procs(children, timeout=20)[1] == []
    assert "Traceback" not in said and run.returncode == (130 if stop == signal.SIGINT else -stop), said


@pytest.mark.slow
def test_a_cluster_gives_the_local_result_though_a_worker_is_killed(tmp_path, monkeypatch, capsys):
    strays, fuse, nodes = tmp_path / "strays", tmp_path / "fuse", []
    command = ["tournament", spec("mortal"), "--games", 130, "--out"]
    local = run_json(capsys, *command, tmp_path / "local", "--workers", 1)

    def start(*arguments, **environment):
        words = [sys.executable, "-m", loopback.__name__, strays, *arguments]
        nodes.append(subprocess.Popen(words, cwd=ROOT, env=os.environ | environment, stdout=subprocess.PIPE))
        return nodes[-1].stdout.readline().decode().strip()

    fuse.touch()
    loopback.confine(monkeypatch.setattr, strays)
    try:
        address = start()
        assert address.startswith("tcp://127.0.0.1:")
        start(address, SPIN_TEST_FUSE=str(fuse))
        start(address, SPIN_TEST_FUSE=str(fuse))
        remote = run_json(capsys, *command, tmp_path / "remote", "--scheduler", address)
        assert {node.poll() for node in nodes[1:]} == {None, -signal.SIGKILL}
    finally:
        for node in nodes:
            node.kill()
            node.communicate()
    assert remote | {"files": None} == local | {"files": None}
    assert deals_in(tmp_path / "remote/results.jsonl") == deals_in(tmp_path / "local/results.jsonl")
    assert not strays.exists(), strays.read_text()


@pytest.mark.slow
def test_an_absent_scheduler_is_named(tmp_path, monkeypatch, capsys):
    loopback.confine(monkeypatch.setattr, tmp_path / "strays")
    with socket.socket() as unheard:
        unheard.bind((loopback.HOST, 0))
        address = f"tcp://{loopback.HOST}:{unheard.getsockname()[1]}"
        message = refusal(capsys, "match", "random", "random", "--scheduler", address)
    assert f"cannot reach a Dask scheduler at '{address}'" in message
    assert "takes an address" in refusal(capsys, "match", "random", "random", "--scheduler", "")
