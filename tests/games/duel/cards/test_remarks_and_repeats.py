"""What is plainly no card, or only repeats something, does not stop a list. A misspelt card still does."""

import re

import pytest

from spin_env.core.errors import SpinError, SpinWarning
from spin_env.games.duel.cards.crates import crate_from_bytes, load_crate
from spin_env.games.duel.cards.vocabulary import Card, built_in_cards
from tests.games.duel.cards.saved_forms import load_cards, saved

CRATE = {"trance-kick": 2, "clap": 4}
LIST = "4 Clap\n2 Trance Kick\n"
ABOUT = "About\nname Late Set\npilot A Player\nEvent Round 2 - Town League\n"


def read(text, encoding="utf-8"):
    return crate_from_bytes(text.encode(encoding), "a.txt", built_in_cards())


@pytest.mark.parametrize(
    ("text", "skipped"),
    [
        (f"{ABOUT}\nDeck\n{LIST}\nSideboard\n2 Rewind\n", "Event Round 2 - Town League"),
        (ABOUT + LIST, "pilot A Player"),
        (f"{LIST}\n{ABOUT}", "pilot A Player"),
        (f"About\nName Trance Kick\n\n{LIST}", "Name Trance Kick"),
        (f"[metadata]\nDeck Type=constructed\nTags late\n[Main]\n{LIST}", "Tags late"),
        (f"Late Set\nTown League\n2024-05-01\nDeck\n{LIST}", "2024-05-01"),
        (f"Pilot: A Player\nDate: 1 May 2024\n{LIST}", "Date: 1 May 2024"),
        (f"Clap Happy Hour\n\nby A Player\n{LIST}", "by A Player"),
        (f"About\nRound: 2\n1st place\n\nDeck\n{LIST}", "Round: 2"),
        (f"{LIST}Exported from a deck builder", "Exported from"),
        (f"{LIST}Keep the mix clean and close the night early.", "Keep the mix"),
        (f"{LIST}https://decks.example/12", "https://decks.example/12"),
        (f"{LIST}AAECAZ8FBvoGkbwCucEC68ICAA==", "AAECAZ8F"),
        (f"{LIST}6 cards", "6 cards"),
        (f"Qty Name\n{LIST}", "Qty Name"),
        ("name,count,qty\nClap,4,4\nTrance Kick,2,2.0", "qty"),
        ("Name,Card Name,Count\nClap,clap,4\nTrance Kick,trance-kick,2", "Card Name"),
        ("name,count,count\nClap,4,4\nTrance Kick,2,", "count"),
        ("name,count,name.1\nClap,4,Clap\nTrance Kick,2,Trance Kick", "name.1"),
        ("name,count\nClap,4\nNAME,COUNT\nTrance Kick,2\n,6", "6"),
        ("name,count\n,(pieces)\nClap,4\nTrance Kick,2", "(pieces)"),
        ("name,count\nClap,4\nTrance Kick,2\nExported from a deck builder,", "Exported from"),
    ],
)
def test_a_list_reads_past_it_with_a_note(text, skipped):
    crate, notes = read(text)
    assert crate == CRATE
    assert any(f"'{skipped}" in note for note in notes), notes


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (f"{ABOUT}Trance Kik\n{LIST}", "Trance Kik"),
        (f"About\n2 Rewnd\n\nDeck\n{LIST}", "Rewnd"),
        (f"About\nRewnd\n\n{LIST}", "Rewnd"),
        (f"{ABOUT}2 Acid Line\n{LIST}", "Acid Line"),
        (f"Acid Line x2\nDeck\n{LIST}", "Acid Line"),
        (f"{ABOUT}\nDeck\nAcid Line\n{LIST}", "Acid Line"),
        (f"{LIST}Acid Line: 2", "Acid Line"),
        (f"{LIST}Trance Kik: two", "Trance Kik: two"),
        (f"{LIST}Also: Rewind", "Also: Rewind"),
        (f"{LIST}Rewind and Hot Cue if there is room", "Rewind and Hot Cue"),
        (f"{LIST}Rewind, Hot Cue, String Pad, Kill Switch", "Rewind, Hot Cue"),
        (f"{LIST}2 A Very Long Title Of My Own", "A Very Long Title"),
        ("name,count\nClap,4\nTrance Kik,", "Trance Kik"),
    ],
)
def test_what_may_be_a_card_is_never_dropped(text, name):
    with pytest.raises(SpinError, match=re.escape(f"unknown card '{name}")):
        read(text)


def test_a_count_that_has_lost_its_name_is_not_taken_for_the_sum():
    with pytest.raises(SpinError, match="line 3: the card's name is missing"):
        read("name,count\nClap,4\n,4\nRewind,1")


@pytest.mark.parametrize("text", [LIST + "a: b\n" * 9000, "name,count\n" + "a: b,\n" * 9000], ids=len)
def test_remarks_count_towards_the_limit_of_what_is_left_out(text):
    with pytest.raises(SpinError, match="more than the limit of 1,000 entries"):
        read(text)


@pytest.mark.parametrize(
    "sheet",
    [
        "title,name,kind,dice,parallel\nBell,Bell,synth,4,4\n",
        "name,kind,Cost,dice,parallel\nBell,synth,4,4,4\n",
        "name,kind,type,dice,parallel,dice.1\nBell,synth,Synth,4,4,4.0\n",
        "name,kind,dice,parallel\nBell,synth,4,4\nBell,synth,4,4\n",
        "name,kind,dice,parallel\n,,(s),(s)\nBell,synth,4,4\n,,4,4\n",
        "name,kind,dice,parallel\nBell,synth,4,4\nTo do: more synths\n",
    ],
)
def test_a_sheet_of_cards_reads_past_it_with_a_note(tmp_path, sheet):
    with pytest.warns(SpinWarning, match="skipped"):
        assert load_cards(saved(tmp_path, "a.csv", sheet)) == (Card("Bell", "synth", dice=4, parallel=4),)


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("title,name,kind,dice\nBell,Gong,synth,4\n", "two columns are both title"),
        ("name,kind,dice,Cost\nBell,synth,4,3\n", "unknown field 'Cost'"),
        ("name,kind,dice\nBell,synth,4\nBell,synth,3\n", "has the same id"),
    ],
)
def test_a_repeat_that_differs_is_refused(tmp_path, sheet, message):
    with pytest.raises(SpinError, match=message):
        load_cards(saved(tmp_path, "a.csv", sheet))


def test_a_file_that_is_not_unicode_says_how_it_was_read(tmp_path):
    said = "is not Unicode, so it was read as Windows-1252, giving 'Dvoøák'; save it as UTF-8"
    sheet = "title,kind,bands,volume,dice\r\nDvořák Break,sample,bass,1,3\r\n"
    with pytest.warns(SpinWarning, match=said):
        load_cards(saved(tmp_path, "a.csv", sheet.encode("cp1250")))
    with pytest.warns(SpinWarning, match=said):
        load_crate(saved(tmp_path, "a.txt", f"# Dvořák\n{LIST}".encode("cp1250")), built_in_cards())
    assert read(f"# Dvořák\n{LIST}", "cp1250") == (CRATE, [f"a.txt {said}"])  # as the table's upload has it
    with pytest.raises(SpinError, match=f"unknown card.*\n.*{said}"):
        read("2 Dvořák Break", "cp1250")
