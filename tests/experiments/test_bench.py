import json

from spin_env.experiments.cli import main


def test_bench_reports_each_contender_as_a_ratio_to_the_peer(capsys):
    assert main(["bench", "--seconds=0.01", "--size=8", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    speeds = report["steps_per_second"]
    assert {"Batch", "AEC loop", "OpenSpiel gin_rummy", "PettingZoo connect_four"} <= set(speeds)
    assert report["times_gin_rummy"]["Batch"] == speeds["Batch"] / speeds["OpenSpiel gin_rummy"]


def test_an_unknown_command_gets_the_nearest(capsys):
    assert main(["bensh"]) == 2
    assert "did you mean 'bench'" in capsys.readouterr().err
