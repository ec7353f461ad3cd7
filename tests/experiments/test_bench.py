import json
import re
from types import SimpleNamespace

import pytest

from spin_env.experiments import bench
from spin_env.experiments.cli import main


@pytest.fixture
def paced(monkeypatch):
    """Contenders whose speed is known, because only they move the clock."""
    now = {"wall": 0.0, "cpu": 0.0}
    monkeypatch.setattr(
        bench, "time", SimpleNamespace(perf_counter=lambda: now["wall"], process_time=lambda: now["cpu"])
    )
    monkeypatch.setattr(bench, "first_step_seconds", lambda _: 1.0)

    def contender(steps, seconds, threads=1):
        def burst():
            now["cpu"] += seconds
            now["wall"] += 2 * seconds / threads  # as on a machine that is busy with as much again
            return steps

        return bench.Contender(burst, 11, 7)

    monkeypatch.setattr(
        bench, "batch_contender", lambda batch, reuse: contender(3000, 0.25, batch.device.threads)
    )
    monkeypatch.setattr(bench, "aec_contender", lambda *_: contender(100, 0.5))
    monkeypatch.setattr(bench, "peers", lambda *_: {bench.PEER: contender(50, 0.125)})


def report_of(capsys, *flags):
    assert main(["bench", "--json", "--size=8", *flags]) == 0
    return json.loads(capsys.readouterr().out)


def test_bench_reports_each_contender_as_a_ratio_to_the_peer(paced, capsys):
    report = report_of(capsys)
    assert report["steps_per_second"]["Batch"] == 12000
    assert report["times_gin_rummy"] == {"Batch": 30, "Batch with out=": 30, "AEC loop": 0.5, bench.PEER: 1}


def test_threads_are_timed_by_the_wall(paced, capsys):
    report = report_of(capsys, "--threads=4")
    assert (report["steps_per_second"]["Batch"], report["times_one_thread"]) == (6000, 4)
    assert main(["bench", "--threads=4", "--size=8"]) == 0
    assert re.search(r"Batch, 4 threads +11 +7 +24,000 +120.0\n.*4.00 times", capsys.readouterr().out, re.S)


def test_every_real_contender_runs_and_gives_its_sizes(capsys, monkeypatch):
    monkeypatch.setattr(bench, "PGX_GAMES", ())
    report = report_of(capsys, "--seconds=0.01")
    assert min(report["steps_per_second"].values()) > 0
    assert {name: tuple(sizes.values()) for name, sizes in report["sizes"].items()} == {
        **dict.fromkeys(["Batch", "Batch with out=", "AEC loop"], (922, 314)),
        "OpenSpiel gin_rummy": (644, 241),
        "PettingZoo connect_four": (84, 7),
    }


@pytest.mark.slow
def test_pgx_plays_where_it_is_installed():
    pytest.importorskip("pgx")
    leduc = bench.pgx_contender("leduc_holdem", pytest.importorskip("jax").devices("cpu")[0], size=4, seed=0)
    assert (leduc.burst(), leduc.observation_size, leduc.actions) == (4 * bench.STEPS, 34, 3)


def test_an_unknown_command_gets_the_nearest(capsys):
    assert main(["bensh"]) == 2
    assert "did you mean 'bench'" in capsys.readouterr().err
