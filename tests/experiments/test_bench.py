import json
from types import SimpleNamespace

import pytest

from spin_env.experiments import bench
from spin_env.experiments.cli import main


@pytest.fixture
def paced(monkeypatch):
    """Makes contenders whose speed is known, because only they move the clock."""
    clock = SimpleNamespace(now=0.0)
    clock.process_time = clock.perf_counter = lambda: clock.now
    monkeypatch.setattr(bench, "time", clock)

    def contender(steps, seconds):
        def burst():
            clock.now += seconds
            return steps

        return burst

    return contender


def test_bench_reports_each_contender_as_a_ratio_to_the_peer(paced, monkeypatch, capsys):
    monkeypatch.setattr(bench, "batch_burst", lambda *_, **__: paced(3000, 0.25))
    monkeypatch.setattr(bench, "aec_burst", lambda *_: paced(100, 0.5))
    monkeypatch.setattr(bench, "gin_rummy_burst", lambda *_: paced(50, 0.125))
    monkeypatch.setattr(bench, "first_step_seconds", lambda _: 1.0)
    assert main(["bench", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["steps_per_second"]["Batch"] == 12000
    ratios = report["times_gin_rummy"]
    assert (ratios["Batch"], ratios["AEC loop"], ratios["OpenSpiel gin_rummy"]) == (30, 0.5, 1)


def test_every_real_contender_runs(capsys):
    assert main(["bench", "--seconds=0.01", "--size=8", "--json"]) == 0
    speeds = json.loads(capsys.readouterr().out)["steps_per_second"]
    assert {"Batch", "AEC loop", "OpenSpiel gin_rummy", "PettingZoo connect_four"} <= set(speeds)


def test_an_unknown_command_gets_the_nearest(capsys):
    assert main(["bensh"]) == 2
    assert "did you mean 'bench'" in capsys.readouterr().err
