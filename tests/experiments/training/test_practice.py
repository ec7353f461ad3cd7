"""`balance` with a player that practises first."""

import dataclasses
import json

import pytest

from spin_env import balance
from spin_env.experiments.cli import main
from spin_env.experiments.evaluation.reports.balance import BalanceResult
from spin_env.experiments.training import balance_study, practice
from spin_env.experiments.training.league.rollout import Rollout
from spin_env.experiments.training.train import run_training
from tests.experiments.training.support import BRIEF, state

CARDS = [{"title": "Anthem", "kind": "sample", "dice": 1, "vp": 2}]
CRATES = {"claps": {"clap": 9}, "kicks": {"trance-kick": 9}}
STUDY = {"games": 4, "worth_games": 0, "cards": CARDS, "curfew": 8, "workers": 1, "progress": False}
MOMENT = 1e-6  # minutes, for one update


@pytest.fixture
def hook(monkeypatch):
    """Small updates, a small tryout and no drawing. Gives the settings to lay over each request."""
    changes = {"settings": BRIEF}
    monkeypatch.setattr(
        practice, "run_training", lambda asked: run_training(dataclasses.replace(asked, **changes))
    )
    monkeypatch.setattr(balance_study, "built_in_names", lambda game: ["random"])
    monkeypatch.setattr(BalanceResult, "to_html", lambda _: "")
    return changes


def test_it_practises_with_the_studys_cards_crates_and_options(hook, monkeypatch):
    dealt, prepare = [], Rollout.prepare

    def watch(rollout):
        dealt.extend(game.options for game in rollout._batch.stack.games)
        prepare(rollout)

    monkeypatch.setattr(Rollout, "prepare", watch)
    result = balance(CRATES, practice=MOMENT, **STUDY)
    pairs, claps, kicks = [options["crates"] for options in dealt], *CRATES.values()
    for pair in ([claps, claps], [claps, kicks], [kicks, claps], [kicks, claps | {"anthem": 1}]):
        assert pair in pairs
    assert all(claps in pair or kicks in pair for pair in pairs)
    assert {(options["curfew"], options["cards"][0]["title"]) for options in dealt} == {(8, "Anthem")}
    assert {row["crate"] for row in result.tryout if row["agent"] == "practised"} == set(CRATES)
    assert result.practice["decisions"] > 0 and f"practised is {result.practice['start_from']}" in str(result)


def test_practice_resumes_and_is_then_reused_until_the_study_changes(hook, tmp_path):
    def interrupt(figures):
        raise KeyboardInterrupt

    def kept():
        return {
            path: path.read_bytes()
            for path in tmp_path.rglob("*")
            if path.suffix in (".jsonl", ".safetensors")
        }

    hook["on_update"] = interrupt
    with pytest.raises(KeyboardInterrupt):
        balance(CRATES, practice=10, out=tmp_path, **STUDY)
    (run,) = (tmp_path / "practice").iterdir()
    begun, hook["on_update"] = state(run).totals, None
    minutes = begun.seconds / 60 + MOMENT
    result = balance(CRATES, practice=minutes, out=tmp_path, **STUDY)
    assert (begun.updates, state(run).totals.updates) == (1, 2)

    before = kept()
    closer = balance(CRATES, practice=minutes, out=tmp_path, only="clap", **STUDY)
    assert (closer.practice, closer.pairings) == (result.practice, result.pairings) and kept() == before

    balance(CRATES | {"kicks": {"trance-kick": 8}}, practice=MOMENT, out=tmp_path, **STUDY)
    assert len(list((tmp_path / "practice").iterdir())) == 2


def test_the_command_names_the_player_in_its_page_and_its_json(tmp_path, capsys):
    flags = "--crates random --games 2 --worth-games 0 --option curfew=8 --workers 1 --json"
    assert main(["balance", "--practice", str(MOMENT), "--out", str(tmp_path), *flags.split()]) == 0
    findings = json.loads(capsys.readouterr().out)
    assert findings["practice"]["agent"] in {row["agent"] for row in findings["tryout"]}
    assert "minutes of practice" in (tmp_path / "report.html").read_text("utf-8")
