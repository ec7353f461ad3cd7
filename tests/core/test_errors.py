import logging
import warnings

import pytest

from spin_env.core.errors import note, notes_on_stderr, say, unknown
from spin_env.games.duel.cards.vocabulary import COLORS, built_in_cards

CARDS = [card.id for card in built_in_cards()]


@pytest.mark.parametrize(
    ("name", "valid", "advice"),
    [
        ("TRANCE KIK", CARDS, "; did you mean 'trance-kick'?"),
        ("headliner", CARDS, "; did you mean 'headliner-break'?"),
        ("Lightning Bolt", CARDS, ""),
        ("Island", CARDS, ""),
        ("chart", COLORS, "; did you mean 'chartreuse'?"),
        ("orange", COLORS, "; choose from grey, brown, cyan, chartreuse, scarlet"),
        ("green", COLORS, "; choose from grey, brown, cyan, chartreuse, scarlet"),
        ("x", [], "; none is accepted here"),
    ],
)
def test_a_name_is_suggested_only_when_it_is_close(name, valid, advice):
    assert unknown("thing", name, valid) == f"unknown thing {name!r}{advice}"


def test_commands_print_each_note_once_and_leave_other_warnings_alone(capsys):
    with pytest.warns(FutureWarning) as others, notes_on_stderr():
        note("left out"), note("left out"), warnings.warn("other", FutureWarning, stacklevel=1)
    assert capsys.readouterr().err == "spin-env: note: left out\n" and len(others) == 1


def test_news_goes_to_standard_error_until_the_logger_is_silenced(capsys, caplog):
    say("100% done")
    say("Wrote it", prefix="")
    assert capsys.readouterr() == ("", "spin-env: 100% done\nWrote it\n")
    with caplog.at_level(logging.WARNING, "spin_env"):
        say("more")
    assert capsys.readouterr() == ("", "")
