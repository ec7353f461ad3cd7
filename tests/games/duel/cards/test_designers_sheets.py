"""Cards in the sheets that designers keep, beside their notes, art and totals."""

import re

import pytest

from spin_env.core.errors import SpinError, SpinWarning
from spin_env.games.duel.cards.card_files import defines_cards
from spin_env.games.duel.cards.card_sets import card_set
from spin_env.games.duel.cards.crates import load_crate
from spin_env.games.duel.cards.saved_files import from_bytes
from spin_env.games.duel.cards.vocabulary import Card
from tests.games.duel.cards.saved_forms import load_cards, saved

CARDS = (Card("Bell", "synth", dice=4), Card("Gong", "sample", dice=3))


def read(folder, text, name="a.csv"):
    with pytest.warns(SpinWarning) as warned:
        cards = load_cards(saved(folder, name, text))
    return cards, "\n".join(str(warning.message) for warning in warned)


@pytest.mark.parametrize(
    "heading",
    [
        *(
            "notes",
            "Flavor Text",
            "Rules text",
            "Art",
            "@image",
            "Artist",
            "Rarity",
            "Set name",
            "Card ID",
            "#",
        ),
        *(
            "Count",
            "Copies",
            "Icons",
            "Frame color",
            "Ability notes",
            "Type line",
            "Done?",
            "Faction",
            "Price",
        ),
    ],
)
def test_a_column_that_is_plainly_not_ours_is_skipped_with_a_note(tmp_path, heading):
    cards, notes = read(tmp_path, f"{heading},Card name,Card type,Dice\n1,Bell,synth,4\n2,Gong,sample,3\n")
    assert cards == CARDS and f"line 1: skipped the column {heading!r}" in notes


@pytest.mark.parametrize(
    ("heading", "meant"),
    [
        ("volumn", "volume"),
        ("Paralel", "parallel"),
        ("colrs", "colors"),
        ("vp_pre", "vp_per"),
        ("Parallel cost", "parallel"),
        ("Life (s)", "life"),
        ("Cost", "dice"),
        ("Victory points", "vp"),
        ("Duration", "life"),
        ("Coin", "coins"),
        ("Abilities", "ability"),
    ],
)
def test_a_near_miss_stays_an_error(tmp_path, heading, meant):
    with pytest.raises(SpinError, match=re.escape(f"unknown field {heading!r}; did you mean {meant!r}?")):
        load_cards(saved(tmp_path, "a.csv", f"name,kind,dice,{heading}\nBell,synth,4,1\n"))


def test_notes_may_run_over_lines_that_look_like_anything(tmp_path):
    sheet = 'name,notes,kind,dice\nBell,"To do:\n\n# less, or\n// ask ""B""",synth,4\nGong,"a\nb",sample,3'
    assert read(tmp_path, sheet)[0] == CARDS


def test_headings_remarks_and_totals_are_no_cards(tmp_path):
    sheet = "name,kind,dice,notes\nSYNTHS,,,\nBell,synth,4,\n,,,more here\nSamples (1)\n"
    sheet += "Gong,sample,3,\nTotal,,7,\n"
    cards, notes = read(tmp_path, sheet)
    assert cards == CARDS
    assert re.findall("skipped the row '(.*)'", notes) == ["SYNTHS", "more here", "Samples (1)", "Total"]


def test_an_unfinished_card_is_not_taken_for_a_heading(tmp_path):
    with pytest.raises(SpinError, match="line 3: kind: is missing"):
        load_cards(saved(tmp_path, "a.csv", "name,kind,dice\nBell,synth,4\nGong,,\n"))


def test_row_numbers_from_a_data_frame_need_no_heading(tmp_path):
    assert load_cards(saved(tmp_path, "a.csv", ",name,kind,dice\n0,Bell,synth,4\n1,Gong,sample,3\n")) == CARDS


def test_toml_and_dicts_may_carry_remarks_but_no_other_unknown_field(tmp_path):
    card = '[[card]]\ntitle = "Bell"\nkind = "synth"\ndice = 4\n'
    cards, notes = read(tmp_path, card + 'flavor = "Ding."\n', "a.toml")
    assert cards == CARDS[:1] and "skipped 'flavor'" in notes
    with pytest.warns(SpinWarning, match="skipped 'notes'"):
        assert load_cards([CARDS[0].to_dict() | {"notes": 1}]) == CARDS[:1]
    with pytest.raises(SpinError, match=r"line 5: unknown field 'haste'$"):
        load_cards(saved(tmp_path, "a.toml", card + "haste = true"))


def test_a_sheet_with_counts_is_its_own_crate(tmp_path):
    path = saved(
        tmp_path, "a.csv", "Name,Count,Type,Dice,Coins,Zone\nBell,3,synth,4,1,\nHall,2,effect,3,,mixer\n"
    )
    with pytest.warns(SpinWarning):
        assert load_crate(path, card_set(path)) == {"bell": 3, "hall": 2}
    assert defines_cards(from_bytes(path.read_bytes(), "a.csv"))
    assert not defines_cards(from_bytes(b"Name,Count,Type,Color\nClap,3,sample,brown", "a.csv"))
