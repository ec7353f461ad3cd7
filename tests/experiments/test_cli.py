"""Output into a pipe whose code page lacks a letter of a title, as is usual on Windows."""

import contextlib
import io

import pytest

import spin_env
from spin_env.experiments.cli import main

CARDS = "title,kind,bands,volume,dice\nDvořák Break,sample,bass,1,3\n"
SPELT_OUT = r"Dvo\u0159ák Break"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").write_text(CARDS, encoding="utf-8")
    (tmp_path / "crate.txt").write_text("9 Dvořák Break", encoding="utf-8")


def piped(run):
    with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)) as pipe:
        assert not run()
    return pipe.buffer.getvalue().decode("cp1252")


@pytest.mark.parametrize(
    "line", ["cards mine.csv", "play --terminal --watch random --cards mine.csv --crates crate.txt --seed 1"]
)
def test_a_command_spells_out_what_the_pipe_cannot_hold(line):
    assert SPELT_OUT in piped(lambda: main(line.split()))


def test_so_does_an_environment_that_prints_its_table():
    def play():
        env = spin_env.env(cards="mine.csv", crates="crate.txt", render_mode="human")
        env.reset(seed=0)
        env.step(env.view().action_mask.nonzero()[0][-1])

    assert SPELT_OUT in piped(play)
