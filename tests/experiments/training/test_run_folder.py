"""A run removes and replaces only its own files, and outlasts a reader that holds one."""

import os
import shutil
import zipfile
from pathlib import Path

import pytest
from PIL import Image
from torch.utils.tensorboard import SummaryWriter

import spin_env
from spin_env import SpinError, agents
from spin_env.core.errors import SpinWarning
from spin_env.files import writing
from tests.experiments.training.support import state, train

SAMPLES = Path(__file__).parents[2] / "samples"
OTHER_AGENT = SAMPLES / "run-v2" / "agent.safetensors"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}


def add_users_files(run):
    before = contents(run)
    for name in (
        "snapshots/notes.txt",
        "snapshots/7/a.txt",
        "opponents/0123456789abcdef.txt",
        ".notes.1.tmp",
    ):
        (run / name).parent.mkdir(parents=True, exist_ok=True)
        (run / name).write_text("mine")
    for name in ("snapshots/best.safetensors", "opponents/rival.safetensors"):
        shutil.copy(run / "agent.safetensors", run / name)
    with zipfile.ZipFile(run / "model.zip", "w") as archive:
        archive.writestr("data", "{}")
    with SummaryWriter(run / "tensorboard") as writer:
        writer.add_scalar("speed/decisions_per_second", 1)  # as `on_update` may pass it on
    return {path: content for path, content in contents(run).items() if path not in before}


@pytest.mark.parametrize("sample", [None, "run-v1", "run-v2"])
def test_overwriting_removes_all_of_the_run_and_nothing_else(tmp_path, sample):
    run = tmp_path / "run"
    if sample:
        shutil.copytree(SAMPLES / sample, run)
        train(run, resume=True, steps=2000)
    else:
        train(run, opponents=[OTHER_AGENT], steps=800)
    ours = contents(run)
    assert {path.parent.name for path in ours} >= {"snapshots", "tensorboard"}
    theirs = add_users_files(run)
    train(run, overwrite=True, steps=1, seed=9, opponents=[run / "opponents" / "rival.safetensors"])
    assert contents(run).items() >= theirs.items()
    assert not contents(run).items() & ours.items()


def draw(path):
    Image.new("RGB", (770, 440)).save(path)


@pytest.mark.parametrize(
    ("name", "put", "asked"),
    [
        ("agent.safetensors", lambda path: shutil.copy(OTHER_AGENT, path), {"overwrite": True}),
        ("agent.safetensors", lambda path: shutil.copy(OTHER_AGENT, path), {"resume": True}),
        ("snapshots/000000000001.safetensors", lambda path: shutil.copy(OTHER_AGENT, path), {"resume": True}),
        ("trainer.safetensors", lambda path: path.write_text("mine"), {"overwrite": True}),
        ("curve.png", draw, {"overwrite": True}),
        ("model.zip", lambda path: zipfile.ZipFile(path, "w").close(), {"overwrite": True, "algo": "sb3"}),
    ],
)
def test_a_users_file_at_a_name_that_the_run_needs_stops_it_with_nothing_lost(tmp_path, name, put, asked):
    run = Path(shutil.copytree(SAMPLES / "run-v1", tmp_path / "run"))
    (run / "snapshots").mkdir()
    put(run / name)
    before = contents(run)
    with pytest.raises(SpinError, match=f"{Path(name).name} was not written by the run"):
        spin_env.train(run, steps=1, **asked)
    assert contents(run) == before


@pytest.mark.slow
def test_an_sb3_run_is_resumed_and_overwritten_beside_a_users_zip(tmp_path):
    spin_env.train(tmp_path, algo="sb3", steps=1, progress=False)
    (tmp_path / "snapshots" / "photos.zip").write_text("mine")
    spin_env.train(tmp_path, resume=True, progress=False)
    train(tmp_path, overwrite=True)
    assert [path.name for path in tmp_path.rglob("*.zip")] == ["photos.zip"]


@pytest.fixture
def held(monkeypatch):
    """As on Windows: how many more times each file refuses to be replaced."""
    refusals, replace = {}, os.replace

    def replace_unless_open(source, target):
        if refusals.get(Path(target).name):
            refusals[Path(target).name] -= 1
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_unless_open)
    monkeypatch.setattr(writing.time, "sleep", lambda _: None)
    return refusals


def test_a_write_waits_for_a_brief_reader_and_names_a_lasting_one(tmp_path, held):
    held["a.txt"] = 3
    writing.write_atomically(tmp_path / "a.txt", "new")
    held["a.txt"] = 1000
    with pytest.raises(SpinError, match="open in another program"):
        writing.write_atomically(tmp_path / "a.txt", "newer")
    assert contents(tmp_path) == {tmp_path / "a.txt": b"new"}


def test_a_reader_that_never_lets_go_costs_the_run_nothing(tmp_path, held):
    train(tmp_path, steps=1)
    held |= dict.fromkeys(("run.json", "agent.safetensors", "trainer.safetensors", "curve.png"), 1000)
    with pytest.warns(SpinWarning, match="open in another program"):
        agent = train(tmp_path, resume=True, steps=800)
    assert agents.load(tmp_path).checkpoint.history == agent.checkpoint.history
    assert agent.checkpoint.history["decisions"] >= 800
    held.clear()
    train(tmp_path, resume=True, steps=agent.checkpoint.history["decisions"] + 1)
    assert state(tmp_path).totals.updates == 5 and not list(tmp_path.glob("*newer*"))
