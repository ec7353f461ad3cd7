"""Crates in the forms that deck builders export, and that people type."""

import re
import warnings
from pathlib import Path

import pytest

from spin_env.core.errors import SpinError, SpinWarning
from spin_env.games.duel.cards.crates import BUILT_IN_CRATES, crate_from_bytes, crate_theme, load_crate
from spin_env.games.duel.cards.saved_files import MAX_FILE_BYTES
from spin_env.games.duel.cards.vocabulary import Card, built_in_cards
from tests.games.duel.cards.saved_forms import saved

CRATE = {"808-cowbell": 3, "e-ride": 4, "tenor-loop": 2}
MAIN = "4 E-Ride\n3 808 Cowbell\n2 Tenor Loop\n"

EXPORTS = sorted(Path(__file__).with_name("exports").iterdir())  # each holds CRATE, and Rewind to leave out


def read(text, cards=()):
    return crate_from_bytes(text.encode(), "a.txt", (*built_in_cards(), *cards))


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: path.name)
def test_an_export_gives_its_main_deck_and_says_what_was_left_out(path):
    crate, notes = crate_from_bytes(path.read_bytes(), path.name, built_in_cards())
    assert crate == CRATE
    assert any("left out the" in note and "Rewind" in note for note in notes), notes


@pytest.mark.parametrize(
    "side",
    [
        *(f"{heading}\n2 Clap\n1 Rewind" for heading in ("Sideboard", "// Sideboard", "#sideboard", "SB:")),
        *(f"{heading}\n2 Clap\n\n1 Rewind" for heading in ("Sideboard (3)", "Side board: 3 cards", "Side")),
        *(f"{heading}\n2 Clap\n# for loops\n1 Rewind" for heading in ("== SIDEBOARD ==", '"Sideboard",,')),
        "SB: 2 Clap\nsb:1 Rewind",
        "Sideboard: 2 Clap\nRewind (SB)",
        "2 Clap # sideboard\n1 Rewind [Sideboard]",
        "Sideboard\nSamples:\n2 Clap\nEffects:\n1 Rewind",
        "Sideboard\n2 Clap\nEffects:\n1 Rewind\n9 Not a Card",
    ],
)
def test_a_sideboard_is_never_merged(side):
    crate, [note] = read(MAIN + side)
    assert crate == CRATE
    assert re.fullmatch(r"a\.txt, line \d: left out the sideboard: '.*2 Clap.*'.* '.*Rewind.*'", note)


@pytest.mark.parametrize(
    "text",
    [
        "Sideboard\n1 Rewind\n\nDeck\n" + MAIN,
        "//Sideboard\n1 Rewind\n//Samples\n" + MAIN,
        "Samples\n4 E-Ride\n3 808 Cowbell\nSideboard\n1 Rewind\nLoops\n2 Tenor Loop",
    ],
)
def test_the_crate_may_go_on_after_a_sideboard(text):
    assert read(text)[0] == CRATE


@pytest.mark.parametrize("comment", ["# no sideboard yet", "# Side 1", "// Side A", "# Extra", "# maybe"])
def test_an_ordinary_comment_sets_nothing_aside(comment):
    assert read(f"{comment}\n{MAIN}") == (CRATE, [])


def test_what_may_be_a_sideboard_is_kept_with_a_note():
    crate, [note] = read(MAIN + "# Sideboard plan against loops\n1 Rewind")
    assert crate == CRATE | {"rewind": 1} and "line 4: this is only a comment" in note
    crate, [note] = read(MAIN + "\n2 Rewind")
    assert crate == CRATE | {"rewind": 2} and "includes the 2 cards below the empty line" in note


def test_after_a_full_crate_an_empty_line_can_only_start_a_sideboard():
    assert read("30 Clap\n30 E-Ride\n\n15 Rewind\n") == (
        {"clap": 30, "e-ride": 30},
        ["a.txt, line 4: left out the sideboard: '15 Rewind'"],
    )


def test_set_codes_and_columns_are_named_in_a_note():
    assert read("Deck\n4 E-Ride (SPN) 12\n3 808 Cowbell\n2 Tenor Loop (DJ2) 7")[1] == [
        "a.txt, line 2: ignored the set codes or tags on 2 lines, such as '(SPN) 12'"
    ]
    assert read("name,count,price,side\nClap,2,3,2") == (
        {"clap": 2},
        ["a.txt, line 1: skipped the columns 'price' and 'side'"],
    )


@pytest.mark.parametrize(
    "title", ["Clap (SPN)", "Clap [VIP]", "Sideboard", "Clap (SB)", "Tokens", "Name: Me"]
)
def test_a_title_wins_over_a_mark_or_a_heading(title):
    card = Card(title, "loop", dice=1)
    assert read(f"{title}\n2 {title}", [card]) == ({card.id: 3}, [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "### Mine\n# 2x (1) Arcane Shot\n#\nAAECAZ8FBvoGkbwCucEC68ICAA==\n",
            "line 4: 'AAECAZ8FBvoGkbwCucEC68IC' is a deck code from another game (Hearthstone)",
        ),
        ("CEBAIAIFB4WDANQIAEAQGDAUDAQSIJZUAIAQCAIE", "deck code from another game (Legends of Runeterra)"),
        ("eyJDYXJkcyI6W3siQ2FyZERlZklkIjoiQSJ9XX0=", "is a deck code from another game;"),
        ("ydke://o6lXBZyFNAI=!!", "deck code from another game (Yu-Gi-Oh!)"),
        ("#created by me\n#main\n12345678\n", "line 3: '12345678' is a card's number from another game"),
        ("https://decks.example/12", "is a link"),
        ('{"main": [{"name": "Clap"}]}', "this is JSON"),
        (
            "4 Grizzly Bears\n4 Shock\n20 Forest (M21) 274",
            "unknown card 'Forest'\nIs this a list for another game",
        ),
        ("2 Clop (SPN) 17", "unknown card 'Clop'; did you mean 'clap'?"),
        ("2 Clap (Remix)", "unknown card"),
        ("2 Clap (v2)", "unknown card"),
        ("Clap [3]", "unknown card"),
        ("Clap (SPN) 3", "is the last number a count?"),
        ("Trance Kik\n\n2 Clap", "did you mean 'trance-kick'?"),
        ("Acid Line\n2 Clap", "unknown card 'Acid Line'"),
        ("2 Acid Line\n\n2 Clap", "unknown card 'Acid Line'"),
        ("Sideboard\n2 Clap", "not 0\na.txt, line 2: left out the sideboard"),
        ("name,count,sidebord\nClap,2,yes", "did you mean 'sideboard'?"),
        ("name,count,sideboard\nClap,2,1", "does a 1 under 'sideboard' mark the row or count another copy?"),
        ("name,set\nClap,SPN", "none here is the count"),
        ('<deck><card number="2" name="Clop"/></deck>', "a.txt, card 1: unknown card 'Clop'"),
        ("Clap\nSideboard\n" + "a\n" * 9000, "line 1003: more than the limit of 1,000 entries"),
        ("<deck><card>", "not valid XML"),
        ('<?xml version="1.0"?><!DOCTYPE d [<!ENTITY a "b">]><deck/>', "DOCTYPE"),
        ("\n" * (MAX_FILE_BYTES + 1), "larger than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_is_called_what_it_is(text, message):
    with pytest.raises(SpinError, match=re.escape(message)):
        read(text)


def test_a_code_in_place_of_a_path_is_called_a_code():
    with pytest.raises(SpinError, match="deck code from another game"):
        load_crate("AAECAZ8FBvoGkbwC/cEC68ICAA==", built_in_cards())


def test_a_file_warns_of_what_an_upload_returns_and_control_codes_stay_text(tmp_path):
    path = saved(tmp_path, "a.txt", MAIN + "Sideboard\n1 \x1b[2J" + "Rewind" * 30)
    with pytest.warns(SpinWarning) as warned:
        assert load_crate(path, built_in_cards()) == CRATE
    notes = crate_from_bytes(path.read_bytes(), str(path), built_in_cards())[1]
    assert [str(warning.message) for warning in warned] == notes and notes[0].isprintable()


def test_built_in_crates_have_a_theme_and_no_notes():
    with warnings.catch_warnings(action="error"):
        assert all(load_crate(name, built_in_cards()) for name in BUILT_IN_CRATES)
    assert crate_theme("warehouse").startswith("Turn every song grey")
    assert len({crate_theme(name) for name in (*BUILT_IN_CRATES, "random")}) == 6
