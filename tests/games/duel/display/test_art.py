import dataclasses
import itertools

import numpy as np
import pytest

from spin_env.core.errors import SpinError
from spin_env.drawing.canvas import Canvas
from spin_env.drawing.palette import WHITE
from spin_env.games.duel.cards.vocabulary import BANDS, COLORS, Card, built_in_cards
from spin_env.games.duel.display.art import card_art
from spin_env.games.duel.display.symbols import LETTERS, color_mark

CARDS = built_in_cards()


@pytest.mark.parametrize("card", [c for c in CARDS if c.kind == "synth"], ids=lambda card: card.id)
def test_a_synth_burns_in_its_own_bands(card):
    heat = np.array(card_art(card, 128, 64)).max(axis=2)[::-1].reshape(4, -1).mean(axis=1)
    assert {band for band, level in zip(BANDS, heat, strict=True) if level > 100} == set(card.bands)


@pytest.mark.parametrize("card", [c for c in CARDS if c.kind == "sample"], ids=lambda card: card.id)
def test_a_samples_clave_can_be_read_off_its_staff(card):
    staff = np.array(card_art(card, 320, 100))[33, 13::20].max(axis=1)
    assert "".join("x" if level > 150 else "." for level in staff) == card.clave


def test_a_synth_is_drawn_in_its_colors():
    card = Card("Two Tone", "synth", bands=("alto",), volume=2, colors=("scarlet", "cyan"), dice=3)
    left, right = (half.mean(axis=(0, 1)) for half in np.hsplit(np.array(card_art(card, 128, 64)), 2))
    assert left[0] > 1.5 * left[2]
    assert right[2] > 1.5 * right[0]


def test_art_depends_on_a_cards_data_alone():
    pictures = [card_art(card, 96, 48).tobytes() for card in CARDS]
    assert len(set(pictures)) == len(CARDS)
    assert [card_art(dataclasses.replace(card), 96, 48).tobytes() for card in CARDS] == pictures


@pytest.mark.parametrize("size", [(1, 1), (7, 300), (301, 9)])
@pytest.mark.parametrize("kind", ["synth", "sample", "effect", "loop"])
def test_any_card_has_art_of_any_size(kind, size):
    for card in (
        Card("Bare", kind),
        Card("Full", kind, bands=BANDS, colors=COLORS, ability="draw", volume=9),
    ):
        assert card_art(card, *size).size == size
    with pytest.raises(SpinError, match="width"):
        card_art(card, 0, 5)


def test_each_color_has_a_letter_and_an_outline_of_its_own():
    shapes = []
    for color in COLORS:
        canvas = Canvas(48, 48, WHITE)
        color_mark(canvas, (24, 24), 14, color)
        shapes.append(canvas.array().min(axis=2) < 230)
    assert len({LETTERS[color] for color in COLORS}) == len(COLORS)
    assert all((a ^ b).sum() > 0.1 * (a | b).sum() for a, b in itertools.combinations(shapes, 2))
