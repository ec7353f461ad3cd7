import io

import numpy as np
import pytest
from PIL import Image, PdfParser

from spin_env.core.errors import SpinError
from spin_env.drawing.canvas import Canvas
from spin_env.games.duel.cards.vocabulary import BANDS, COLORS, TALLIES, Card, built_in_cards
from spin_env.games.duel.display.card_text import rules_text
from spin_env.games.duel.display.sheet import card_face, write_sheet

CARDS = built_in_cards()
WORDIEST = Card(
    "Überlange Straßenmusik für den Ночной Клуб, WWWWWWWWWWWW Mix",
    "effect",
    bands=BANDS,
    ability="cue",
    grant_color="chartreuse",
    vp_color="chartreuse",
    coins_color="chartreuse",
    vp_per=TALLIES,
    coins_per=TALLIES,
    **dict.fromkeys(["colors", "excludes", "discount_colors", "gain", "gain_if", "lose"], COLORS),
    **dict.fromkeys(["vp_if_colors", "coins_if_colors", "ability_needs", "cue_colors"], COLORS),
    **dict.fromkeys(["dice", "parallel", "life", "grant", "discount", "vp", "coins", "ability_dice"], 18),
    **dict.fromkeys(["volume", "vp_if_satb", "coins_if_satb", "cue_discount"], 3),
    **dict.fromkeys(["grant_per_die", "lose_chosen", "extra_die", "caps_volume"], True),
)


def test_pages_fit_a4_and_letter_and_cut_into_poker_cards(tmp_path):
    write_sheet([CARDS[0]] * 9 + [CARDS[8]], tmp_path / "cards.pdf")
    with PdfParser.PdfParser(str(tmp_path / "cards.pdf")) as pdf:
        pages = [pdf.read_indirect(page) for page in pdf.pages]
        last = Image.open(io.BytesIO(pdf.read_indirect(pages[-1].Resources.XObject.image).buf))
    assert len(pages) == 2
    _, _, width, height = pages[-1].MediaBox
    assert width <= 595.28
    assert height <= 792

    ink, pixels_an_inch = np.array(last.convert("L")) < 160, last.width / (width / 72)
    for axis, inches in ((0, 2.5), (1, 3.5)):
        lines = np.flatnonzero(np.diff(ink.all(axis=axis).astype(int)) == 1)
        assert np.diff(lines) / pixels_an_inch == pytest.approx([inches] * 3, abs=0.005)
    first = np.array(last)[80:1120, 119:859].astype(np.int16)
    assert np.abs(first - np.array(card_face(CARDS[8]))[5:-5, 5:-5]).mean() < 2


@pytest.mark.parametrize("card", [*CARDS, WORDIEST], ids=lambda card: card.id[:20])
def test_every_rule_is_printed_whole(card, monkeypatch):
    printed, draw_text = [], Canvas.text

    def note(canvas, at, text, *style, **more):
        printed.append(text)
        return draw_text(canvas, at, text, *style, **more)

    monkeypatch.setattr(Canvas, "text", note)
    face = np.array(card_face.__wrapped__(card))
    words = " ".join(" ".join(printed).split())
    facts = [card.title, rules_text(card), card.kind.upper(), *card.excludes]
    facts += [
        f"{seconds}s {way}" for seconds, way in ((card.dice, "dice"), (card.parallel, "parallel")) if seconds
    ]
    facts += [f"{card.life} life"] * bool(card.life) + [f"vol {card.volume}"] * bool(card.volume)
    assert [fact for fact in facts if fact not in words] == []
    face[22:-22, 22:-22] = 255
    assert face.min() == 255  # nothing strays outside the border


def test_nothing_to_print_or_nowhere_to_write_is_refused(tmp_path):
    with pytest.raises(SpinError, match="no cards"):
        write_sheet([], tmp_path / "cards.pdf")
    with pytest.raises(SpinError, match="cannot write"):
        write_sheet(CARDS[:1], tmp_path)
