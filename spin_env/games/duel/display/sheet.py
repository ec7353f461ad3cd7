"""Cards to print and cut out: a PDF of nine poker-size cards a page."""

import functools
import io
import os
from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from spin_env.core.errors import SpinError
from spin_env.drawing.canvas import LINE_HEIGHT, Canvas, text_width, wrap
from spin_env.drawing.palette import COLORLESS, HUES, WHITE, Color, blend
from spin_env.files.writing import write_atomically
from spin_env.games.duel.cards.vocabulary import BANDS, Card
from spin_env.games.duel.display.art import card_art
from spin_env.games.duel.display.card_text import rules_text
from spin_env.games.duel.display.symbols import color_mark

# Lengths are in hundredths of an inch. A page is as wide as A4 and as tall as Letter, so it fits both.
PAGE = (826, 1100)
CARD = (250, 350)
DPI = 300
_ZOOM = DPI // 100
_ACROSS = _DOWN = 3
_CORNER = ((PAGE[0] - _ACROSS * CARD[0]) // 2, (PAGE[1] - _DOWN * CARD[1]) // 2)

_LEFT, _WIDTH = 16, 218  # of what a card holds, well inside a crooked cut
_ART_TOP, _TEXT_BOTTOM = 72, 300
_TEXT: Color = (20, 18, 34)
_FAINT: Color = (104, 102, 122)
_RULE: Color = (206, 205, 216)


def write_sheet(cards: Sequence[Card], path: str | os.PathLike[str]) -> None:
    """Write `cards` in order. A card that is listed twice is printed twice."""
    if not cards:
        raise SpinError("there are no cards to print")
    each = _ACROSS * _DOWN
    pages = [cards[first : first + each] for first in range(0, len(cards), each)]
    pdf = io.BytesIO()
    for number, page in enumerate(pages):  # appended one by one, as a page is 25 MB of pixels
        _page(page, f"page {number + 1} of {len(pages)}").save(
            pdf, "PDF", append=number > 0, resolution=DPI, quality=92, subsampling=0, title="spin-env cards"
        )
    write_atomically(Path(path), pdf.getvalue())


def _page(cards: Sequence[Card], label: str) -> Image.Image:
    page = Image.new("RGB", (PAGE[0] * _ZOOM, PAGE[1] * _ZOOM), WHITE)
    (left, top), (width, height) = (n * _ZOOM for n in _CORNER), (n * _ZOOM for n in CARD)
    for index, card in enumerate(cards):
        page.paste(card_face(card), (left + index % _ACROSS * width, top + index // _ACROSS * height))

    margin = Canvas(20, CARD[1], WHITE, _ZOOM)
    note = f"Print at actual size: a card is 2.5 by 3.5 inches  ·  {label}"
    margin.sideways_text((10, CARD[1] / 2), note, 10, _FAINT)
    page.paste(margin.image(), (left - margin.width * _ZOOM, top))
    for x in range(left, left + _ACROSS * width + 1, width):
        page.paste(_FAINT, (x - 1, 0, x + 1, page.height))
    for y in range(top, top + _DOWN * height + 1, height):
        page.paste(_FAINT, (0, y - 1, page.width, y + 1))
    return page


@functools.lru_cache(maxsize=4)
def card_face(card: Card) -> Image.Image:
    """One card at `DPI`, with every rule that it has."""
    canvas = Canvas(*CARD, WHITE, _ZOOM)
    hue = HUES[card.colors[0]] if card.colors else COLORLESS
    canvas.rectangle((8, 8, CARD[0] - 16, CARD[1] - 16), WHITE, _TEXT, 1.5, radius=10)
    canvas.rectangle((11, 11, CARD[0] - 22, 36), blend(hue, WHITE, 0.72), radius=7)
    _title(canvas, card.title)
    _kind_and_colors(canvas, card)

    # Long rules take room from the art before they shrink.
    text = _card_text(card)
    needed = len(wrap(text, _WIDTH, 12.5)) * 12.5 * LINE_HEIGHT + 2
    sound_height = 34 if card.bands or card.volume or card.is_song else 0
    free_height = _TEXT_BOTTOM - _ART_TOP - sound_height - 8
    art_height = int(min(max(free_height - needed, 44), 128))
    art = card_art(card, _WIDTH, art_height, zoom=_ZOOM)
    canvas.paste(art, (_LEFT, _ART_TOP, _WIDTH, art_height))
    if sound_height:
        _sound(canvas, card, _ART_TOP + art_height + 6)
    text_box = (_LEFT, _TEXT_BOTTOM - (free_height - art_height), _WIDTH, free_height - art_height)
    canvas.paragraph(text_box, text, 12.5, _TEXT, smallest=4)
    _prices(canvas, card)
    return canvas.image()


def _card_text(card: Card) -> str:
    barred = f"Barred while a {' or '.join(card.excludes)} card is in play." if card.excludes else ""
    sentences = [barred, rules_text(card).replace(" VP", "\N{NO-BREAK SPACE}VP")]
    if card.kind == "loop":
        gifts = [f"1 {band}" for band in card.bands] + [f"{card.volume} volume"] * bool(card.volume)
        if gifts:
            sentences.append(f"Adds {' and '.join(gifts)} to the mix.")
        if card.colors:
            sentences.append(f"Any {' or '.join(card.colors)} song attaches at either end of a playlist.")
    return "\n".join(sentence for sentence in sentences if sentence)


def _title(canvas: Canvas, title: str) -> None:
    size = min(19, _WIDTH / max(text_width(title, 1, bold=True), 1) - 0.1)
    canvas.paragraph((_LEFT, 12, _WIDTH, 34), title, max(size, 13), _TEXT, True, "mm", smallest=6)


def _kind_and_colors(canvas: Canvas, card: Card) -> None:
    kind = f"{card.zone} effect" if card.kind == "effect" else card.kind
    taken = canvas.text((_LEFT, 59), kind.upper(), 11, _TEXT, bold=True)
    right = _LEFT + _WIDTH + 0.0
    named = sum(text_width(color, 11) + 28 for color in card.colors) < _WIDTH - taken
    for color in reversed(card.colors):
        if named:
            right -= canvas.text((right, 59), color, 11, _TEXT, anchor="rm") + 3
        color_mark(canvas, (right - 10, 59), 8, color)
        right -= 25 if named else 21
    if not card.colors:
        canvas.text((right, 59), "no color", 11, _FAINT, anchor="rm")


def _sound(canvas: Canvas, card: Card, top: float) -> None:
    for index, band in enumerate(BANDS):
        left, lit = _LEFT + index * 43, band in card.bands
        canvas.rectangle((left, top, 41, 26), _TEXT if lit else WHITE, _TEXT if lit else _RULE, radius=4)
        canvas.text((left + 20.5, top + 13), band, 9, WHITE if lit else _FAINT, lit, "mm")
    canvas.text((_LEFT + 176, top + 15), "vol", 11, _FAINT)
    canvas.text((_LEFT + 205, top + 13), str(card.volume), 22, _TEXT, True, "mm")


def _prices(canvas: Canvas, card: Card) -> None:
    """The two costs, which are alternatives, and the inner clock."""
    canvas.line([(_LEFT, 304), (_LEFT + _WIDTH, 304)], _RULE)
    left = _LEFT + 0.0
    for seconds, way in ((card.dice, "dice"), (card.parallel, "parallel")):
        if not seconds:
            continue
        if left > _LEFT:
            left += canvas.text((left, 322), "or", 10, _FAINT) + 5
        solid = way == "dice"
        canvas.rectangle((left, 309, 26, 26), _TEXT if solid else WHITE, _TEXT, 1.5, 5 if solid else 13)
        size = 14 if seconds < 10 else 11
        canvas.text((left + 13, 322), f"{seconds}s", size, WHITE if solid else _TEXT, True, "mm")
        left += 34 + canvas.text((left + 29, 322), way, 11, _TEXT)
    if card.life:
        number = canvas.text((_LEFT + _WIDTH - 2, 322), str(card.life), 16, _TEXT, True, "rm")
        canvas.text((_LEFT + _WIDTH - 5 - number, 323), "life", 11, _TEXT, anchor="rm")
