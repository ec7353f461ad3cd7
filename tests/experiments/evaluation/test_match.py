import json
import os
import random
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import threadpoolctl
import torch

import spin_env
from spin_env import agents
from spin_env.experiments import cli
from spin_env.experiments.evaluation.arena import workers
from spin_env.experiments.evaluation.match import match
from tests.experiments.evaluation.arena import players
from tests.experiments.evaluation.arena.support import run_json

ROOT = Path(__file__).parents[3]


def test_it_gives_the_commands_numbers_and_words(capsys):
    words = ["match", "heuristic", "rookie", "--games", "30", "--seed", "7", "--crates", "printed"]
    result = match("heuristic", agents.load("rookie", seed=99), games=30, seed=7, crates="printed")
    assert capsys.readouterr().out == ""
    assert cli.main(words) == 0
    assert capsys.readouterr().out == f"{result}\n" == f"{result!r}\n"
    printed = run_json(capsys, *words)
    assert result.to_dict() == printed
    assert (result.score, list(result.score_ci), len(result.records)) == (
        printed["score"],
        printed["score_ci"],
        30,
    )


@pytest.mark.parametrize("factory", ["remembers", "careless", "remembers_all"])
def test_a_factory_plays_the_same_games_here_as_in_a_process_of_its_own(factory):
    here, apart = (
        match(agent, "random", 8, curfew=15) for agent in (getattr(players, factory), players.spec(factory))
    )
    assert here.forfeits["a"] == 0
    assert here.to_dict() | {"a": None} == apart.to_dict() | {"a": None}


def test_a_batched_policy_plays_as_it_does_row_by_row_in_far_fewer_calls():
    weights, calls = torch.rand(314, generator=torch.Generator().manual_seed(0)), []

    def best(masks):
        calls.append(1)
        return (torch.as_tensor(masks) * weights).argmax(-1)

    one_by_one = match(lambda view: best(view.action_mask), "random", 100, curfew=15)
    rows = len(calls)
    assert match(agents.batched(lambda views: best(views.masks)), "random", 100, curfew=15) == one_by_one
    assert one_by_one.forfeits["a"] == 0
    assert len(calls) - rows < rows / 10


def test_a_closure_stays_in_this_process_however_long_the_match(monkeypatch):
    monkeypatch.setattr(workers, "usable_cores", lambda: 2)
    seen, lock = [], threading.Lock()

    def policy(view):
        with lock:
            time.sleep(0 if seen else 1)  # at which rate the whole match would repay a pool
            seen.append(view.seat)
        return view.action_mask.argmax()

    assert match(policy, "random", 384, curfew=5).records["moves"][:, 0].sum() == len(seen)
    with pytest.raises(spin_env.SpinError, match=r"cannot be copied.*workers=1"):
        match(policy, "random", workers=2)


def test_the_caller_is_left_as_it_was():
    def state():
        return (
            [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM)],
            signal.pthread_sigmask(signal.SIG_BLOCK, []),
            (torch.get_num_threads(), [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]),
            (random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()),
        )

    def make(game, seed):
        random.random(), np.random.random(), torch.rand(1)
        return players.careless(game, seed)

    threads = torch.get_num_threads()
    torch.set_num_threads(3)
    try:
        before = state()
        match(make, "random", 2, curfew=10)
        assert state() == before
    finally:
        torch.set_num_threads(threads)


def test_a_module_that_exists_only_in_memory_is_played_here(monkeypatch):
    monkeypatch.setattr(sys.modules["__main__"], "make", players.steady, raising=False)
    assert match("py:__main__:make", "random", 2, curfew=10).forfeits["a"] == 0


@pytest.mark.slow
def test_a_script_needs_no_guard_and_its_lambdas_reach_the_workers(tmp_path):
    (tmp_path / "script.py").write_text(
        "import json, spin_env\n"
        "def nth(n):\n"
        "    return lambda view: view.action_mask.nonzero()[0][n]\n"
        "runs = [spin_env.match(nth(-1), 'random', 80, workers=n).to_dict() for n in (1, 2)]\n"
        "print(json.dumps(runs))\n"
    )
    words, environment = [sys.executable, "script.py"], os.environ | {"PYTHONPATH": str(ROOT)}
    run = subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True, check=True)
    here, pooled = json.loads(run.stdout)
    assert here == pooled
    assert (here["games"], here["forfeits"]["a"]) == (80, 0)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"elo1": 5}, "add sprt=True"),
        ({"games": 0}, "games must be"),
        ({"curfw": 5}, "did you mean 'curfew'"),
        ({"a": 5}, "an agent spec is"),
        ({"a": agents.load("random", "til_dawn")}, "was loaded for"),
    ],
)
def test_bad_input_is_named_in_pythons_words(settings, cause):
    with pytest.raises(spin_env.SpinError, match=cause):
        match(**{"a": "random", "b": "random"} | settings)
