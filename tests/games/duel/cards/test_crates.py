import re
import subprocess
import sys
from collections import Counter
from itertools import combinations

import pytest

from spin_env.core.errors import SpinError
from spin_env.games.duel.cards.crates import BUILT_IN_CRATES, THEMED_CRATES, load_crate
from spin_env.games.duel.cards.vocabulary import Card, built_in_cards
from tests.games.duel.cards.saved_forms import ANY_TABLE, ANY_TEXT, SAMPLES, resaved, saved

CARDS = built_in_cards()
EXPECTED = {"trance-kick": 2, "808-cowbell": 1, "e-ride": 3, "clap": 4, "grey-loop": 2}
AWKWARD = (
    *CARDS,
    *(Card(title, "loop", dice=1) for title in ("Step", "2 Step", "Track #1", "Cowbell", "Loops")),
)


def test_standard_and_printed():
    assert load_crate("standard", AWKWARD) == {card.id: 1 for card in CARDS}
    printed = load_crate("Printed", CARDS)
    assert sorted(printed.values()) == [1] * 8 + [2] * 12
    assert (printed["digibrass"], printed["extra-hands"]) == (2, 1)


def test_built_in_crates_load_without_pydantic():
    code = (
        "import sys; from spin_env.games.duel.cards import card_sets, crates, vocabulary\n"
        "assert card_sets.card_set([]) == vocabulary.built_in_cards()\n"
        "for name in crates.BUILT_IN_CRATES: crates.load_crate(name, vocabulary.built_in_cards())\n"
        "assert 'pydantic' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_each_themed_crate_differs_from_every_other_crate_in_half_its_cards():
    assert len(THEMED_CRATES) == 3
    crates = {name: Counter(load_crate(name, CARDS)) for name in BUILT_IN_CRATES}
    for pair in combinations(crates, 2):
        shared = (crates[pair[0]] & crates[pair[1]]).total()
        for name in set(pair) & set(THEMED_CRATES):
            assert shared <= crates[name].total() / 2, pair


@pytest.mark.parametrize("sample", ["crate-v1.txt", "crate-v1.csv"])
def test_samples_hold_the_expected_crate_in_card_order(sample):
    assert list(load_crate(SAMPLES / sample, CARDS).items()) == list(EXPECTED.items())


@pytest.mark.parametrize(
    ("sample", "form"),
    [("crate-v1.txt", form) for form in ANY_TEXT] + [("crate-v1.csv", form) for form in ANY_TEXT | ANY_TABLE],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, sample, form):
    assert load_crate(resaved(tmp_path, sample, form), CARDS) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        "2 Trance Kick",
        "2x trance-kick",
        "2 X Trance  Kick",
        "2\u00d7 Trance Kick",
        "x2 Trance Kick",
        "Trance Kick x2",
        "Trance Kick (2)",
        "Trance Kick 2x",
        "2\tTrance Kick",
        '"Trance Kick",2',
        "Trance Kick;2;;",
        "Trance Kick\ntrance_kick",
        "2 Trance Kick // x3",
        "Trance Kick # x3\nTrance Kick\n#2 Clap",
        "Samples (2):\n2 Trance Kick\n0 Clap",
        "Qty;Card\n2x;Trance Kick\n0;Clap",
    ],
)
def test_ways_to_write_two_copies(tmp_path, text):
    assert load_crate(saved(tmp_path, "crate.txt", text), CARDS) == {"trance-kick": 2}


@pytest.mark.parametrize(
    ("text", "crate"),
    [
        ("808 Cowbell", {"808-cowbell": 1}),
        ("2 808 Cowbell", {"808-cowbell": 2}),
        ("808 Cowbell x2", {"808-cowbell": 2}),
        ("1x 2-step", {"2-step": 1}),
        ("2x step", {"step": 2}),
        ("3 Track #1 # a favourite", {"track-1": 3}),
        ("Loops", {"loops": 1}),
    ],
)
def test_titles_that_look_like_counts_comments_or_headings(tmp_path, text, crate):
    assert load_crate(saved(tmp_path, "crate.txt", text), AWKWARD) == crate


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Clap\n\n2 Trance Kik", "line 3: unknown card 'Trance Kik'; did you mean 'trance-kick'?"),
        ("808 Cowbel", "line 1: unknown card '808 Cowbel'; did you mean '808-cowbell'?"),
        ("2 Step", "line 1: '2 Step' can be read in more than one way; write '1x 2-step' or '2x step'"),
        ("2 Clap x3", "line 1: unknown card"),
        ("-2 Clap", "line 1: a count must be a whole number from 0 to 60, not '-2'"),
        ("1.5 Clap", "line 1: a count must be"),
        ("2. Clap", "line 1: a count must be"),
        ("61 Clap", "line 1: a count must be"),
        ("Clap\n" * 9000, "line 61: this takes the crate past the limit of 60 cards"),
        ("Clap\nCuts:\nRewind", "line 2: unknown card 'Cuts:'; if it is a heading, put # before it"),
        ("# nothing", "a crate holds 1 to 60 cards, not 0"),
        ("version = 2\nClap", "line 1: version 2 needs a newer"),
        ("name,cuont\nClap,2", "line 1: unknown column 'cuont'; did you mean 'count'?"),
        ("name,count,quantty\nClap,2,3", "line 1: unknown column 'quantty'; did you mean 'quantity'?"),
        ("name,count,qty\nClap,2,3", "line 1: a crate has one name column and one count column"),
        ("name,count\nClap,", "line 2: the count of Clap is missing"),
        ("name,count\n,2", "line 2: the card's name is missing"),
        ("name,count\nClap,two", "line 2: a count must be"),
        ("name,count\nClap,2,3", "line 2: '3' is in column 3"),
        ("Rewind,2\nname,count\nClap,2", "line 1: a card stands above the header"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_gets_its_file_line_and_cause(tmp_path, text, message):
    path = saved(tmp_path, "crate.txt", text)
    with pytest.raises(SpinError, match=re.escape(message)) as raised:
        load_crate(path, AWKWARD)
    assert str(raised.value).startswith(str(path))


def test_counts_and_lists_from_python():
    assert load_crate({"Clap": 2, "rewind": 0, "e-ride": 58}, CARDS) == {"e-ride": 58, "clap": 2}
    assert load_crate(["Clap", "rewind", "clap"], CARDS) == {"clap": 2, "rewind": 1}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("standrad", "unknown crate 'standrad'; did you mean 'standard'"),
        ("random", "a new crate for every deal"),
        ("missing.txt", "missing.txt: no such file"),
        ({"clop": 1}, "did you mean 'clap'"),
        ({"clap": 1.0}, "must be a whole number"),
        ({"clap": -1, "rewind": 5}, "must be a whole number"),
        ({"clap": 60, "rewind": 1}, "1 to 60 cards, not 61"),
        ([], "1 to 60 cards, not 0"),
        ([3], "unknown card"),
        (None, "a crate is a name"),
    ],
)
def test_other_sources_are_checked_as_strictly(source, message):
    with pytest.raises(SpinError, match=message):
        load_crate(source, CARDS)
