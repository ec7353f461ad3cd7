import re

import pytest

from spin_env.core.errors import SpinError
from spin_env.games.duel.cards.saved_files import MAX_FILE_BYTES
from spin_env.games.duel.cards.vocabulary import MAX_CARDS, Card, built_in_cards, card_set_hash
from tests.games.duel.cards.saved_forms import ANY_TABLE, ANY_TEXT, SAMPLES, load_cards, resaved, saved

EXPECTED = (
    Card("Acid Line", "synth", bands=("bass", "tenor"), volume=2, colors=("grey", "cyan"), dice=4,
         vp=1, vp_per=("playlist-song", "queue-song"), vp_color="scarlet"),
    Card("Café Shaker", "sample", bands=("soprano",), volume=1, colors=("scarlet",), dice=3, parallel=2,
         clave="x.x.x.x.x.x.x.xx", grant=1, grant_per_die=True),
    Card("Dig, Deeper", "effect", zone="mixer", parallel=2, life=30,
         ability="draw", ability_dice=2, ability_cards=3),
)  # fmt: skip
CARD = '[[card]]\ntitle = "One"\nkind = "synth"\ndice = 3\n'
HEADER = "title,kind,dice\n"


def loops(*titles):
    return [{"title": title, "kind": "loop", "dice": 1} for title in titles]


@pytest.mark.parametrize("sample", ["cards-v1.toml", "cards-v1.csv"])
def test_samples_hold_the_expected_cards(sample):
    assert load_cards(SAMPLES / sample) == load_cards(str(SAMPLES / sample)) == EXPECTED


def test_dicts_give_the_same_cards_again():
    assert load_cards([card.to_dict() for card in EXPECTED]) == EXPECTED
    assert load_cards([]) == ()


@pytest.mark.parametrize(
    ("sample", "form"),
    [("cards-v1.toml", form) for form in ANY_TEXT]
    + [("cards-v1.csv", form) for form in ANY_TEXT | ANY_TABLE],
)
@pytest.mark.filterwarnings("ignore:.*is not Unicode")
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, sample, form):
    cards = load_cards(resaved(tmp_path, sample, form))
    assert card_set_hash(cards) == card_set_hash(EXPECTED)
    assert cards[1].clave == EXPECTED[1].clave


def test_headings_and_cells_may_be_spelled_loosely(tmp_path):
    text = "Name;Type;Colour;Dice;Gain Songs;gain;VP;VP per\n"
    text += "One;Synth.;Blue and \uff32ed;3,0;synth;black/brown;1;Bin songs + bass"
    assert load_cards(saved(tmp_path, "cards.txt", text)) == (
        Card("One", "synth", colors=("cyan", "scarlet"), dice=3, gain=("grey", "brown"), gain_songs="synths",
             vp=1, vp_per=("bin-song", "bass")),
    )  # fmt: skip


def test_toml_is_known_by_its_content_and_may_be_inline(tmp_path):
    inline = 'card = [{title = "One", kind = "synth", dice = 3}]'
    expected = (Card("One", "synth", dice=3),)
    assert load_cards(saved(tmp_path, "cards.toml.txt", CARD)) == expected
    assert load_cards(saved(tmp_path, "cards.toml", inline)) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.toml", CARD + "volumn = 2", "line 5: unknown field 'volumn'; did you mean 'volume'?"),
        (
            "a.toml",
            CARD + '\ncolors = ["cian"]',
            "line 6: colors: unknown color 'cian'; did you mean 'cyan'?",
        ),
        (
            "a.toml",
            CARD + CARD.replace("One", "Two") + "volume = 4",
            "line 9: volume: must be a whole number from 0 to 3, not 4",
        ),
        ("a.toml", CARD + "Dice = 4", "line 5: dice: is given twice"),
        ("a.toml", CARD + CARD, "line 6: title: 'One' has the same id, one, as One ("),
        (
            "a.toml",
            CARD + "colors = cyan",
            "line 5: not valid TOML: Invalid value; text goes in straight quotes",
        ),
        ("a.toml", '\n[[card]]\ntitle = "One"', "line 2: kind: is missing"),
        ("a.toml", CARD.replace("[[card]]", "[card]"), "line 1: each card starts with a line [[card]]"),
        ("a.toml", CARD.replace("[[card]]", ""), "line 2: 'title' belongs to no card"),
        ("a.toml", CARD + "[[crad]]", "line 5: unknown field 'crad'; did you mean 'card'?"),
        ("a.toml", "theme = 1\nversion = 2\n" + CARD, "line 2: version 2 needs a newer"),
        ("a.toml", "version = true\n" + CARD, "line 1: version must be a whole number"),
        ("a.toml", "card = " + "[\n" * 5000, "nested too deeply"),
        ("a.toml", "# nothing yet", "holds no cards"),
        ("a.csv", "version = 2\n" + HEADER, "line 1: version 2 needs a newer"),
        ("a.csv", "Set\ntitle,kind,dise\nOne,synth,", "line 2: unknown field 'dise'; did you mean 'dice'?"),
        ("a.csv", "title,kind,name\n", "line 1: two columns are both title"),
        ("a.csv", HEADER + "\n,,\nOne,sinth,3", "line 4: kind: unknown kind 'sinth'; did you mean 'synth'?"),
        ("a.csv", HEADER + '"One\nMore",synth,3\nTwo,synth,2.5', "line 4: dice: must be a whole number"),
        ("a.csv", HEADER + 'One,synth,"1,000"', "line 2: dice: must be a whole number"),
        ("a.csv", HEADER + "One,synth,3,cyan", "line 2: 'cyan' is in column 4, which has no heading"),
        ("a.csv", HEADER + '"One,synth,3\nTwo,synth,3', "line 2: a quotation mark is misplaced"),
        ("a.csv", HEADER + "#1 Hit,synth,3", "line 2: title: '#1 Hit' would be read as a comment"),
        ("a.csv", "One,synth,3\n" + HEADER + "Two,synth,3", "line 1: a card stands above the header"),
        ("a.csv", "One,synth,3", "line 1: found no cards"),
        ("a.csv", HEADER, "holds no cards"),
        ("a.xlsx", b"PK\x03\x04rest", "save it as CSV"),
        ("a.csv", bytes(range(256)), "not a text file"),
        ("a.csv", "x" * 2001, "line 1: longer than the limit of 2,000 characters"),
        ("a.csv", "\n" * (MAX_FILE_BYTES + 1), "larger than the limit of 256 KiB"),
        (
            "a.csv",
            HEADER + "".join(f"L{n},loop,3\n" for n in range(9000)),
            "line 81: more than the limit of 79 extra cards",
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_gets_its_file_line_and_cause(tmp_path, name, content, message):
    path = saved(tmp_path, name, content)
    with pytest.raises(SpinError, match=re.escape(message)) as raised:
        load_cards(path)
    assert str(raised.value).startswith(str(path))


def test_one_run_shows_several_faults_but_not_without_end(tmp_path):
    with pytest.raises(SpinError) as raised:
        load_cards(saved(tmp_path, "a.csv", HEADER + "".join(f"No{n},synth,99\n" for n in range(30))))
    assert re.findall(r"line (\d+)", str(raised.value)) == [str(line) for line in range(2, 12)]
    assert str(raised.value).endswith("and more")


def test_the_limit_on_cards_is_exact():
    room = MAX_CARDS - len(built_in_cards())
    assert len(load_cards(loops(*(f"L{n}" for n in range(room))))) == room
    with pytest.raises(SpinError, match="limit of 79"):
        load_cards(loops(*(f"L{n}" for n in range(room + 1))))


@pytest.mark.parametrize(
    ("titles", "message"),
    [
        (["TRANCE  kick!"], "same id, trance-kick, as the built-in Trance Kick"),
        (["DJ's Cut", "DJ\u2019s Cut"], "same id, djs-cut"),
        (["Parallel"], "is a word of the actions"),
        (["Clap Head"], "'play clap head' could mean this card or the built-in Clap"),
        (["Big Tail Parallel", "Big"], "'play big tail parallel' could mean"),
    ],
)
def test_titles_that_would_be_confused_are_refused(titles, message):
    with pytest.raises(SpinError, match=re.escape(message)):
        load_cards(loops(*titles))


def test_a_title_may_end_in_an_action_word_if_nothing_is_confused():
    assert load_cards(loops("Talking Head"))[0].id == "talking-head"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (7, "must be the path"),
        ({"title": "One"}, "must be the path"),
        (["One"], r"cards\[0\]: a card is a table"),
        (
            [*loops("One"), {"title": "Two", "kind": "loop", "dice": 200}],
            r"cards\[1\]: dice: must be a whole number from 0 to 18",
        ),
        ([Card("One", "synth", dice=1, volume=99)], "volume: must be a whole number from 0 to 3"),
        ("missing.toml", "missing.toml: no such file"),
        (".", "not a file"),
    ],
)
def test_other_sources_are_checked_as_strictly(source, message):
    with pytest.raises(SpinError, match=message):
        load_cards(source)
