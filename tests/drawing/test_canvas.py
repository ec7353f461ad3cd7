import numpy as np
import pytest

from spin_env.drawing.canvas import Canvas, fit, font, shorten, text_width, wrap
from spin_env.drawing.palette import BLACK
from spin_env.files.plain_text import plain_line, plain_lines

WORDS = "All songs gain grey and lose brown, while Donaudampfschifffahrtsgesellschaft plays."


@pytest.mark.parametrize("width", [30, 90, 400])
def test_wrapping_keeps_every_letter_within_the_width(width):
    lines = wrap(WORDS, width, 14)
    assert "".join(lines).replace(" ", "") == WORDS.replace(" ", "")
    assert max(text_width(line, 14) for line in lines) <= width + 0.01


def test_text_shrinks_before_it_is_cut():
    lines, size = fit(WORDS, 200, 40, 20, 6)
    assert size < 20
    assert " ".join(lines) == WORDS
    assert fit(WORDS, 200, 40, 20, 20)[0][-1].endswith("…")
    assert shorten("Clap", 100, 14) == "Clap"
    assert text_width(shorten(WORDS, 100, 14), 14) <= 100


@pytest.mark.parametrize("text", [WORDS, WORDS * 200, "W" * 500, "a\n" * 50])
def test_a_paragraph_stays_in_its_box(text):
    canvas = Canvas(200, 100, BLACK)
    canvas.paragraph((40, 20, 120, 60), text, 16, smallest=8)
    rows, columns = np.nonzero(canvas.array().any(axis=2))
    assert 19 <= rows.min() <= rows.max() <= 80
    assert 39 <= columns.min() <= columns.max() <= 161


@pytest.mark.parametrize("bold", [False, True])
def test_the_shipped_font_has_more_than_ascii(bold):
    missing = bytes(font(20, bold).getmask("漢"))
    assert all(bytes(font(20, bold).getmask(letter)) != missing for letter in "éßЖΩ♠♥♦♣·…“")


def test_plain_text_has_no_control_codes():
    assert plain_line("a\x1b[2J\x9b\x07b\r\nc\u202e\ud800") == "a�[2J��b c��"
    assert plain_lines("Déjà\n漢") == ["Déjà", "漢"]
