"""A run on a machine that has several cores, restarts its processes, or runs out of room."""

import errno
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from spin_env import SpinError
from spin_env.core.devices import CPU
from spin_env.experiments.training import capacity
from spin_env.experiments.training.config import RunConfig
from spin_env.experiments.training.prepare import prepare
from spin_env.experiments.training.ranks import WorkerLost
from spin_env.experiments.training.request import Request
from spin_env.experiments.training.settings import FOR_A_GPU
from spin_env.experiments.training.workers import Leader
from tests.experiments.training.support import BRIEF, SMALL, flags, free_port, state, train, weights


def planned(tmp_path, on_gpu=False, stored=None, **fields):
    return prepare(Request(out=tmp_path, command="", resume=bool(stored), **fields), stored, on_gpu)


def test_every_core_works_as_far_as_the_budget_and_the_memory_go(tmp_path, monkeypatch):
    monkeypatch.setattr(capacity, "usable_cores", lambda: 6)
    monkeypatch.setattr(capacity, "usable_memory", lambda: 64e9)
    budgets = {"minutes": 1}, {"steps": 1000}, {"steps": 3 * 32 * 1024 * 32}
    assert [capacity.worker_count(planned(tmp_path, **budget), CPU, None) for budget in budgets] == [6, 1, 3]
    monkeypatch.setattr(capacity, "usable_memory", lambda: 2.1e9)
    assert capacity.worker_count(planned(tmp_path), CPU, None) == 2
    with pytest.raises(SpinError, match=r"2\.1 GB can be had"):
        capacity.worker_count(planned(tmp_path), CPU, 3)


def test_the_defaults_suit_the_device_and_only_the_batch_follows_it_on_resuming(tmp_path):
    config = planned(tmp_path, on_gpu=True, settings={"minibatches": 7}).config
    settings = config.settings.model_dump()
    assert settings.items() >= (FOR_A_GPU | {"minibatches": 7, "action_features": True}).items()
    assert planned(tmp_path, stored=config).config.settings.model_dump() == settings | {"envs": 1024}


@pytest.mark.parametrize(
    ("start", "chosen", "rate"),
    [("champion-v0", {}, 0.0012), ("champion-v1", {}, 1.92e-5), ("champion-v1", {"learning_rate": 0.1}, 0.1)],
)
def test_a_large_start_lowers_the_default_rate(tmp_path, start, chosen, rate):
    config = planned(tmp_path, start_from=start, settings=chosen).config
    assert config.settings.learning_rate == pytest.approx(rate, rel=0.02)


@pytest.mark.parametrize("tuning", ["", ":temperature=2", ":temperature=2.0", ":temperature=1,style=closer"])
def test_a_run_keeps_the_version_of_its_start_however_that_was_typed(tmp_path, tuning):
    config = planned(tmp_path, start_from=f"champion{tuning}").config
    assert config.start_from.partition(":")[0] == "champion-v2"
    for name in (config.start_from, f"champion-v2{tuning}"):  # the second is how 0.2.0 stored a start
        stored = RunConfig(**config.model_dump() | {"start_from": name})
        assert planned(tmp_path, stored=stored, start_from=f"champion{tuning}").config.start_from == name


@pytest.mark.parametrize(
    ("change", "what"),
    [
        ({"algo": "sb3"}, "the algorithm"),
        ({"game": "til_dawn"}, "the game"),
        ({"options": {"curfew": 50}}, "game options"),
        ({"options": {"crates": "standard"}}, "game options"),
        ({"seed": 0}, "the seed"),
        ({"start_from": "resident"}, "the starting network"),
        ({"target": "greedy"}, "the agent to exploit"),
        ({"opponents": ["greedy"]}, "the opponents"),
        ({"settings": {"blocks": 1}}, "the network's size"),
        ({"settings": {"optimizer": "adam"}}, "the optimizer"),
    ],
)
def test_resuming_may_repeat_what_is_fixed_but_not_change_it(tmp_path, change, what):
    first = {"seed": 4, "opponents": ["greedy", "random"], "game": "duel"}
    config = planned(tmp_path, **first).config
    again = planned(tmp_path, stored=config, steps=9, **first | {"opponents": ["random", "greedy"]}).config
    assert (again.fixed(), again.steps, again.minutes) == (config.fixed(), 9, None)
    with pytest.raises(SpinError, match=f"cannot change {what};"):
        planned(tmp_path, stored=config, **change)


def test_a_worker_that_torchrun_restarts_goes_on_with_its_own_run(tmp_path, monkeypatch):
    def start(launcher, process):
        monkeypatch.setenv("TORCHELASTIC_ERROR_FILE", f"/logs/{launcher}/attempt_0/0/error.json")
        monkeypatch.setattr(os, "getpid", lambda: process)
        train(tmp_path, overwrite=True, steps=2000, on_update=lambda _: True)
        return state(tmp_path).totals.updates

    assert [start("a", 1), start("a", 2), start("a", 2), start("b", 3)] == [1, 2, 1, 1]


@pytest.mark.parametrize("full", ["trainer", "events", "curve"])
def test_a_full_disk_gets_a_message_and_keeps_the_last_checkpoint(tmp_path, monkeypatch, full):
    train(tmp_path, steps=1)
    before, really_open = weights(tmp_path), Path.open

    def open_if_room(path, mode="r", *more, **keywords):
        file = really_open(path, mode, *more, **keywords)
        if full in path.name and mode in ("wb", "ab"):
            file.close()
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return file

    monkeypatch.setattr(Path, "open", open_if_room)
    with pytest.raises(SpinError, match="No space left"):
        train(tmp_path, resume=True, steps=600)
    assert weights(tmp_path) == before and not list(tmp_path.rglob("*.tmp"))


def test_too_little_memory_gets_a_message_and_keeps_the_last_checkpoint(tmp_path):
    train(tmp_path, steps=1)
    (tmp_path / ".trainer.safetensors.123.tmp").touch()  # as a killed run leaves it
    with pytest.raises(SpinError, match="out of memory"):
        train(tmp_path, resume=True, steps=600, on_update=lambda _: torch.empty(2**60, dtype=torch.int8))
    assert state(tmp_path).totals.updates == 2 and not list(tmp_path.rglob("*.tmp"))


def average_then_die(ranks):
    for turn in range(3):
        numbers = torch.arange(5.0) * (ranks.rank + turn)
        ranks.average(numbers)
        assert numbers.tolist() == [number * (1.0 + turn) for number in range(5)]
    if ranks.rank == 2:
        os.kill(os.getpid(), signal.SIGKILL)
    ranks.gather(None)


@pytest.mark.slow
def test_workers_average_their_numbers_and_a_killed_one_is_noticed():
    leader = Leader(3)
    try:
        leader.hand_out(average_then_die)
        with pytest.raises(WorkerLost, match="perhaps for lack of memory"):
            average_then_die(leader)
    finally:
        leader.close()


@pytest.mark.slow
def test_a_real_torchrun_restart_keeps_the_progress(tmp_path):
    (tmp_path / "script.py").write_text(f"""
import os, spin_env
def crash(figures):
    print("update", figures["updates"], flush=True)
    if figures["updates"] == 3 and os.environ["TORCHELASTIC_RESTART_COUNT"] == "0":
        os._exit(1)
spin_env.train("run", overwrite=True, steps=2048, self_play=1.0, on_update=crash, checkpoint_seconds=1e-6, **{BRIEF})
""")  # noqa: E501
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--max-restarts=1"]
    command += ["--master-addr=127.0.0.1", f"--master-port={free_port()}", "script.py"]
    loopback = {**os.environ, "GLOO_SOCKET_IFNAME": "lo"}
    done = subprocess.run(command, cwd=tmp_path, env=loopback, capture_output=True, text=True, timeout=600)
    assert (done.returncode, done.stdout.split()[1::2]) == (0, ["1", "2", "3", "3", "4"]), done.stderr


@pytest.mark.slow
def test_the_gpus_code_path_trains_under_the_simulator_and_the_cpu_resumes(tmp_path):
    words = ["train", f"--out={tmp_path}", "--steps=1", "--device=cuda", "--game=til_dawn", "--self-play=0"]
    words += flags(BRIEF | SMALL | {"envs": 8, "rollout": 8})
    words += ["--opponent=champion", "--opponent=champion:sims=2"]
    simulated = {**os.environ, "NUMBA_ENABLE_CUDASIM": "1"}
    done = subprocess.run(
        [sys.executable, "-m", "spin_env", *words], env=simulated, capture_output=True, text=True
    )
    assert done.returncode == 0 and done.stderr.count("plays on the CPU") == 1, done.stderr
    assert json.loads((tmp_path / "run.json").read_text())["on_gpu"]
    assert train(tmp_path, resume=True, steps=100).checkpoint.architecture == "residual"
