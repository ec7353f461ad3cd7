import json

import pytest

from spin_env.experiments.cli import main
from spin_env.games.duel.game import Duel
from tests.games.duel.cards.saved_forms import SAMPLES, load_cards, saved

CARDS = SAMPLES / "cards-v1.csv"


@pytest.fixture
def cards(capsys):
    def run(*words):
        assert main(["cards", *map(str, words)]) == 0
        out = capsys.readouterr().out
        return json.loads(out) if "--json" in words else out

    return run


def test_lists_every_card_as_rules_text(cards):
    out = cards()
    assert "Trance Kick: sample, bass, volume 2, cyan and grey, costs 3s from dice or 3s parallel\n" in out
    assert out.endswith("48 cards: 10 synths, 11 samples, 15 effects, 12 loops.\n")
    assert "51 cards" in cards("--cards", CARDS)


@pytest.mark.parametrize("sample", ["cards-v1.csv", "cards-v1.toml"])
def test_checks_a_file_of_cards(cards, sample):
    summary = cards(SAMPLES / sample, "--json")
    assert [card["id"] for card in summary["cards"]] == ["acid-line", "café-shaker", "dig-deeper"]
    assert load_cards([card["fields"] for card in summary["cards"]]) == load_cards(CARDS)
    assert summary["card_hash"] == Duel(cards=CARDS).card_hash
    assert "crate" not in summary


def test_checks_a_crate(cards, tmp_path):
    crate = saved(tmp_path, "mine.csv", "Title,Count\nAcid Line,3\nclap,1")
    assert cards(crate, "--cards", CARDS, "--json")["crate"] == {"clap": 1, "acid-line": 3}
    out = cards(crate, "--cards", CARDS)
    assert "3x Acid Line" in out and "bass 3, tenor 3, alto 1, soprano 0" in out
    assert sum(cards("printed", "--json")["crate"].values()) == 32


def test_a_crates_sheet_has_every_copy(tmp_path, capsys):
    crate, sheet = saved(tmp_path, "mine.txt", "2 Clap\nRewind"), tmp_path / "mine.pdf"
    assert main(["cards", str(crate), "--sheet", str(sheet)]) == 0
    assert "Wrote 3 cards" in capsys.readouterr().err
    assert sheet.read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["bad.csv"], "bad.csv, line 2: kind: unknown kind 'lop'; did you mean 'loop'?"),
        (["bad.txt"], "bad.txt, line 1: unknown card 'Clop'; did you mean 'clap'?"),
        (["missing.toml"], "missing.toml: no such file"),
        (["warehose"], "did you mean 'warehouse'?"),
        ([str(CARDS), "--cards", str(CARDS)], "is a file of cards itself"),
        (["--sheet", "bad.txt"], "must end in .pdf"),
    ],
)
def test_bad_input_exits_with_2_and_its_cause(tmp_path, monkeypatch, capsys, words, message):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path, "bad.csv", "title,kind,dice\nOne,lop,3")
    saved(tmp_path, "bad.txt", "2 Clop")
    assert main(["cards", *words]) == 2
    out, err = capsys.readouterr()
    assert message in err and not out


@pytest.mark.parametrize(
    ("content", "status", "said"),
    [
        ("2 Clap  # cheap, amount\n", 0, "Clap"),
        ("title,kind,dice\nBell,synth,3\n#Hashtag,synth,3\n", 2, "line 3: is this a card or a comment?"),
        ("title,kind,dice\nBell,synth,3\n# Gong,synth,3\n", 0, "Bell"),
        ("titel,kind\nBell,synth\n", 2, "did you mean 'title'"),
    ],
)
def test_comments_and_headers_are_told_apart(tmp_path, capsys, content, status, said):
    (tmp_path / "mine.txt").write_text(content)
    assert main(["cards", str(tmp_path / "mine.txt")]) == status
    assert said in "".join(capsys.readouterr())


def test_what_was_left_out_is_said_once_and_apart_from_the_json(tmp_path, capsys):
    crate = saved(tmp_path, "mine.txt", "4 E-Ride\n//Sideboard\n2 Clap")
    assert main(["cards", str(crate), "--json"]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["crate"] == {"e-ride": 4}
    assert err == f"spin-env: note: {crate}, line 3: left out the sideboard: '2 Clap'\n"


def test_edits_of_built_in_cards_are_listed(cards):
    edits = SAMPLES / "cards-edits-v1.toml"
    assert cards(edits).endswith(
        "Built-in cards changed: Clap and Rewind.\nBuilt-in cards removed: Hot Cue.\n"
    )
    summary = cards(edits, "--json")
    assert ([card["id"] for card in summary["cards"]], summary["removed"]) == (
        ["clap", "rewind", "shaker"],
        ["hot-cue"],
    )


@pytest.mark.parametrize("way", [[], ["--in-place"]])
def test_an_invented_set_is_written_to_files_that_read_back(cards, tmp_path, way):
    invented = cards("--invent", 7, "--out", tmp_path, "--json", *way)
    assert cards(tmp_path / "cards.toml", "--json") == invented and len(invented["cards"]) == 48
    assert (
        Duel(cards=tmp_path / "cards.toml", crates=tmp_path / "cyan.txt").card_hash == invented["card_hash"]
    )


def test_inventing_overwrites_nothing(tmp_path, capsys):
    mine = saved(tmp_path, "scarlet.txt", "2 Clap")
    assert main(["cards", "--invent", "7", "--out", str(tmp_path)]) == 2
    assert "scarlet.txt exists and differs" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [mine] and mine.read_text() == "2 Clap"
