"""Runs what docs/cards.md and docs/balance.md tell a reader to save and type."""

import json
import re
import shlex
from pathlib import Path

import pytest

from spin_env.experiments.cli import main
from spin_env.games.duel.cards.crates import BUILT_IN_CRATES, load_crate
from spin_env.games.duel.cards.spellings import FIELDS
from spin_env.games.duel.cards.vocabulary import built_in_cards
from tests.games.duel.cards.saved_forms import load_cards, saved

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "cards.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def save_files(page, folder):
    for name, content in re.findall(r"as\s`([\w.]+)`:\n\n```\w+\n(.*?)```", page, re.DOTALL):
        saved(folder, name, content)


def test_a_reader_adds_a_card_builds_a_crate_trains_and_reads_its_balance(tmp_path, monkeypatch, capsys):
    pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    save_files(PAGE, tmp_path)
    printed = []
    for line in blocks("sh")[0].splitlines():
        program, *words = shlex.split(line)
        assert (program, main(words)) == ("spin-env", 0), capsys.readouterr().err
        printed.append(capsys.readouterr().out)
    assert printed[0].startswith(blocks("text")[1])

    scripted, trained = (
        json.loads(Path(f"runs/acid-{agent}/balance.json").read_text()) for agent in ("heuristic", "network")
    )
    assert scripted["cards"][0]["id"] == "acid-line" and scripted["cards"][0]["worth_ci"][0] > 0
    low, high = scripted["pairings"][1]["score_ci"]
    assert low < 0.5 < high
    assert (trained["agent"], trained["forfeits"]["games"]) == ("runs/acid", 0)
    assert trained["cards"][0]["played"] > 0
    assert "Acid Line" in Path("runs/acid-heuristic/report.html").read_text()


def test_the_other_examples_are_true(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path, "acid.toml", blocks("toml")[0].replace('"cyan"', '"cian"'))
    assert main(["cards", "acid.toml"]) == 2
    assert capsys.readouterr().err == blocks("text")[2]
    assert [card.grant for card in load_cards(saved(tmp_path, "a.csv", blocks("csv")[0]))] == [2, 0]
    assert sum(load_crate(saved(tmp_path, "a.txt", blocks("text")[3]), built_in_cards()).values()) == 8
    assert [card.dice for card in load_cards(saved(tmp_path, "b.toml", blocks("toml")[1]))] == [4]
    exec(blocks("python")[0], {})
    for line in blocks("sh")[1].splitlines():
        assert main(shlex.split(line)[1:] + ["--games", "2", "--workers", "1"] * ("match" in line)) == 0
    save_files((DOCS / "balance.md").read_text(encoding="utf-8"), tmp_path)
    assert "highpass-riser" in load_crate("risers.txt", built_in_cards())


def test_every_field_and_crate_is_documented():
    names = [field.replace("coins_", "vp_") for field in FIELDS]
    assert [name for name in (*names, *BUILT_IN_CRATES) if f"`{name}`" not in PAGE] == []
