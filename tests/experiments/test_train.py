"""`train` and `exploit` as commands."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from sb3_contrib import MaskablePPO
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from spin_env import agents
from spin_env.experiments.cli import main
from spin_env.games import GAME_IDS
from tests.experiments.training import support
from tests.experiments.training.support import state, weights

ROOT = Path(__file__).parents[2]
BRIEF = support.flags(support.BRIEF | {"evaluations": 2})
TINY = [*support.flags(support.SMALL), *BRIEF]


def train(out, *flags):
    return main(["train", "--out", str(out), *flags])


@pytest.mark.parametrize("name", GAME_IDS)
def test_a_run_leaves_an_agent_logs_and_a_curve(tmp_path, name):
    assert train(tmp_path, "--game", name, "--steps=1500", *TINY) == 0
    assert agents.load(tmp_path, name).checkpoint.history["decisions"] >= 1500
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG") and state(tmp_path).snapshots
    logs = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert len(logs.Scalars("evaluation/score")) == 2 and logs.Scalars("train/entropy")


def test_steps_and_a_seed_fix_the_run(tmp_path):
    for folder, seed in (("a", 1), ("b", 1), ("c", 2)):
        assert train(tmp_path / folder, "--steps=1200", f"--seed={seed}", *TINY) == 0
    assert weights(tmp_path / "a") == weights(tmp_path / "b") != weights(tmp_path / "c")


def test_sb3_runs_are_fixed_by_a_seed_and_resume(tmp_path, monkeypatch):
    from spin_env.experiments.training import sb3_trainer

    for name, value in {"ENVS": 16, "SNAPSHOT_EVERY": 1}.items():
        monkeypatch.setattr(sb3_trainer, name, value)
    for folder in "ab":
        assert train(tmp_path / folder, "--algo=sb3", "--steps=1500", "--seed=3") == 0
    first, second = (MaskablePPO.load(tmp_path / folder / "model.zip").policy.state_dict() for folder in "ab")
    assert all(torch.equal(first[key], second[key]) for key in first)
    assert train(tmp_path / "a", "--resume", "--steps=2000") == 0
    assert MaskablePPO.load(tmp_path / "a" / "model.zip").num_timesteps == 2048
    assert EventAccumulator(str(tmp_path / "b" / "tensorboard")).Reload().Scalars("train/value_loss")


def test_the_scripts_run_by_path(tmp_path):
    def script(name, *words):
        command = [sys.executable, "-m", "spin_env", name, *words]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout

    assert "Trained on" in script("train", "--algo=sb3", "--steps=1", f"--out={tmp_path}")
    assert json.loads(script("match", str(tmp_path), "random", "--games=10", "--json"))["games"] == 10


def test_no_run_or_other_folder_is_overwritten_unasked(tmp_path, capsys):
    run, other = tmp_path / "run", tmp_path / "other"
    assert train(run, "--steps=1", *TINY) == 0
    before = weights(run)
    other.mkdir()
    (other / "thesis.tex").touch()
    assert [train(run, "--steps=1"), train(other, "--steps=1", "--overwrite")] == [2, 2]
    assert train(run, "--overwrite", "--start-from=heuristic") == 2
    assert "resume or overwrite" in capsys.readouterr().err and weights(run) == before
    assert train(run, "--steps=1", "--overwrite", "--seed=1", *TINY) == 0 and weights(run) != before


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--resume", "no run to resume"),
        ("--entropy=2", "entropy"),
        ("--learning-rate=nan", "learning_rate"),
        ("--device=tpu", "unknown device"),
        ("--device=cuda:99", "cuda"),
        ("--game=til_dawn --invented=0.5", "no cards to invent"),
        ("--algo=sb3 --workers=2", "for league"),
        ("--envs=65536 --rollout=16 --workers=60", "GB of memory"),
        ("--algo=sb3 --envs=8", "for league"),
        ("--playouts=4", "duel cannot be trained with playouts"),
        ("--config=missing.toml", "cannot read"),
        ("--opponent=rooky", "did you mean 'rookie'"),
        ("--opponent=ismcts:sims=4", "fair test"),
        ("--algo=sb3 --opponent=rookie", "for league"),
        ("--start-from=rookie --first-layer=64", "first_layer = 128, which cannot shrink"),
    ],
)
def test_bad_flags(tmp_path, capsys, flags, cause):
    assert train(tmp_path / "run", *flags.split()) == 2
    assert cause in capsys.readouterr().err and not (tmp_path / "run").exists()


def test_settings_come_from_a_file_and_flags_win(tmp_path, capsys):
    config = tmp_path / "settings.toml"
    config.write_text("entropy = 0.11\r\ngae-lambda = 1\r\nenvs = 99", encoding="utf-8-sig")
    assert train(tmp_path / "run", "--steps=1", f"--config={config}", *TINY) == 0
    stored = json.loads((tmp_path / "run" / "run.json").read_text())["settings"]
    assert (stored["entropy"], stored["gae_lambda"], stored["envs"]) == (0.11, 1, 16)
    config.write_text("entropi = 0.1")
    assert train(tmp_path / "next", f"--config={config}") == 2
    assert "did you mean 'entropy'" in capsys.readouterr().err


def test_added_opponents_are_played_and_kept_on_resuming(tmp_path, capsys):
    flags = ("--opponent=rookie", "--opponent=greedy", "--self-play=0", "--snapshots=0", *TINY)
    assert train(tmp_path, "--steps=2500", *flags) == 0
    assert train(tmp_path, "--resume", "--steps=3000") == 0
    scores = state(tmp_path).scores
    assert len(scores) == 4 and max(scores[2:]) < 0.5  # an untrained network loses to both
    assert train(tmp_path, "--resume", "--opponent=resident") == 2
    assert "cannot change the opponents" in capsys.readouterr().err


@pytest.mark.parametrize("name", GAME_IDS)
def test_a_run_records_the_size_of_the_network_it_starts_from(tmp_path, name):
    assert train(tmp_path, f"--game={name}", "--start-from=champion-v0", "--steps=1", *BRIEF) == 0
    stored = json.loads((tmp_path / "run.json").read_text())["settings"]
    assert (stored["first_layer"], stored["hidden_layer"]) == (256, 128) and stored["weight_decay"] == 0


@pytest.mark.parametrize("repeated", [[], ["--start-from=champion"], ["--start-from=champion-v0"]])
def test_a_first_release_run_from_the_champion_resumes_from_that_one(tmp_path, repeated):
    """It was killed before its first save, so it has only its plan."""
    plan = json.loads((ROOT / "tests" / "samples" / "run-v1" / "run.json").read_text())
    plan["settings"] |= {"first_layer": 256, "hidden_layer": 128, "embedding": 32}
    (tmp_path / "run.json").write_text(json.dumps(plan | {"start_from": "champion", "steps": 1}))
    assert train(tmp_path, "--resume", *repeated) == 0
    assert json.loads((tmp_path / "run.json").read_text())["start_from"] == "champion-v0"


@pytest.mark.parametrize(("sample", "optimizer"), [("run-v1", "adam"), ("run-v2", "soap")])
def test_a_stored_run_resumes_but_not_as_another_run(tmp_path, capsys, sample, optimizer):
    run = Path(shutil.copytree(ROOT / "tests" / "samples" / sample, tmp_path / "run"))
    before = state(run)
    for flag in ("--seed=77", "--crates=printed", "--first-layer=64", "--algo=sb3", "--game=til_dawn"):
        assert train(run, "--resume", flag) == 2 and "cannot change" in capsys.readouterr().err
    assert train(run, "--resume", f"--steps={before.totals.decisions + 1}") == 0
    after = state(run)
    assert after.totals.updates == before.totals.updates + 1
    assert after.totals.curve[:-1] == before.totals.curve
    assert after.moments["step"]["first"] == before.moments["step"]["first"] + 2
    plan = json.loads((run / "run.json").read_text())
    assert (plan["version"], plan["settings"]["optimizer"]) == (3, optimizer)


@pytest.mark.slow
@pytest.mark.parametrize(("stop", "status"), [(signal.SIGTERM, 130), (signal.SIGKILL, -9)])
def test_a_stopped_run_resumes(tmp_path, capsys, stop, status):
    command = [
        sys.executable,
        "-m",
        "spin_env",
        "train",
        f"--out={tmp_path}",
        "--checkpoint-seconds=0.001",
        "--workers=1",
        *TINY,
    ]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            while not (tmp_path / "agent.safetensors").exists():
                assert process.poll() is None
                time.sleep(0.05)
            assert train(tmp_path, "--resume") == 2 and "another process" in capsys.readouterr().err
            process.send_signal(stop)
            assert process.wait(120) == status
        finally:
            process.kill()
    done = state(tmp_path).totals
    assert train(tmp_path, "--resume", f"--steps={done.decisions + 1}") == 0
    assert state(tmp_path).totals.updates == done.updates + 1


@pytest.mark.slow
def test_two_processes_share_one_run(tmp_path):
    port = support.free_port()
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    command += [f"--master-port={port}", "-m", "spin_env", "train", f"--out={tmp_path}", "--self-play=1"]
    loopback = {**os.environ, "GLOO_SOCKET_IFNAME": "lo"}
    done = subprocess.run(
        [*command, "--steps=1024", *TINY], env=loopback, capture_output=True, text=True, timeout=400
    )
    assert done.returncode == 0 and done.stdout.count("Trained on 1,024 decisions") == 1, done.stderr
    assert state(tmp_path).totals.updates == 2  # 256 decisions an update from each process


def test_exploit_reports_the_responses_score(tmp_path, capsys):
    assert main(["exploit", "rookie", "--warm-start", "--steps=200", "--games=20", "--json", *BRIEF]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["score_ci"][0] < report["score"] < report["score_ci"][1]
    assert (report["games"], report["target"], report["warm_start"]) == (20, "rookie-v0", True)
    assert main(["exploit", "heuristic", "--warm-start"]) == 2
    assert "one of our own networks" in capsys.readouterr().err


def test_a_trained_agent_is_never_lost(tmp_path, capsys):
    run = Path(shutil.copytree(ROOT / "tests" / "samples" / "run-v1", tmp_path / "run"))
    agent = (run / "agent.safetensors").read_bytes()
    assert train(run, f"--start-from={run}", "--overwrite") == 2
    assert main(["exploit", f"{run}/agent.safetensors:sims=2", f"--out={run}", "--overwrite"]) == 2
    assert train(run, f"--opponent={run}", "--overwrite") == 2
    assert capsys.readouterr().err.count("would be overwritten") == 3
    assert train(run, "--overwrite", "--envs=65536", "--rollout=4096") == 2
    (run / "trainer.safetensors").unlink()
    assert train(run, "--resume") == 2 and "start from it" in capsys.readouterr().err
    (run / "run.json").write_text("{}")
    assert train(run, "--overwrite") == 2 and "not a training run" in capsys.readouterr().err
    assert (run / "agent.safetensors").read_bytes() == agent
