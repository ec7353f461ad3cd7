"""Cards at table size: as tiles with art where there is room, and as one-line chips where there is not."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image

from spin_env.drawing.canvas import Box, Canvas, text_width
from spin_env.drawing.palette import BLACK, EDGE, GOLD, INK, MUTED, NIGHT, PANEL, RAISED, SEAT_COLORS, blend
from spin_env.games.duel.cards.vocabulary import Card, Names
from spin_env.games.duel.display.art import card_art
from spin_env.games.duel.display.board import Played
from spin_env.games.duel.display.symbols import color_mark

TILE_HEIGHT = 112
_WIDEST, _NARROWEST, _GAP = 100, 62, 5
_CHIP_PITCH, _CHIP_WIDTH = 28, 122


@dataclass(frozen=True)
class Tile:
    """A card as it lies on the table, or (with no card) a count of cards that are not shown."""

    card: Card | None
    colors: Names = ()
    clock: int = 0
    chosen: str = ""
    owner: int | None = None
    tag: str = ""  # a few letters in the corner: its owner, where the zone is shared
    count: int = 0
    label: str = ""

    @classmethod
    def of(cls, played: Played, tag: str = "") -> "Tile":
        return cls(played.card, played.colors, played.clock, played.chosen, played.owner, tag)


def draw_line(canvas: Canvas, box: Box, tiles: Sequence[Tile]) -> list[Box]:
    """Tiles in a row, and where each lies. A long row keeps both ends, and folds its middle into one tile."""
    left, top, width, _ = box
    most = _most_tiles(width)
    shown, folded = list(tiles), range(0)
    if len(tiles) > most:
        folded = range(most // 2, len(tiles) - (most - most // 2 - 1))
        shown[folded.start : folded.stop] = [Tile(None, count=len(folded), label="more")]
    pitch = min(_WIDEST + _GAP, int((width + _GAP) / max(len(shown), 1)))
    places: list[Box] = [(left + i * pitch, top, pitch - _GAP, TILE_HEIGHT) for i in range(len(shown))]
    for tile, place in zip(shown, places, strict=True):
        _tile(canvas, place, tile)
    if folded:
        places[folded.start : folded.start + 1] = [places[folded.start]] * len(folded)
    return places


def draw_zone(canvas: Canvas, box: Box, tiles: Sequence[Tile]) -> None:
    """Cards in no particular order: a row of tiles if they fit, and otherwise columns of chips."""
    left, top, width, height = box
    if len(tiles) <= _most_tiles(width):
        draw_line(canvas, box, tiles)
        return
    rows = int(height // _CHIP_PITCH)
    columns = min(math.ceil(len(tiles) / rows), int(width // _CHIP_WIDTH))
    shown = list(tiles)
    if len(tiles) > rows * columns:
        rest = sum(tile.count or 1 for tile in tiles[rows * columns - 1 :])
        shown[rows * columns - 1 :] = [Tile(None, count=rest, label="more")]
    pitch = (width + _GAP) / columns
    for index, tile in enumerate(shown):
        place = (
            left + index // rows * pitch,
            top + index % rows * _CHIP_PITCH,
            pitch - _GAP,
            _CHIP_PITCH - 3,
        )
        _chip(canvas, place, tile)


def _most_tiles(width: float) -> int:
    return int((width + _GAP) // (_NARROWEST + _GAP))


@functools.lru_cache(maxsize=512)
def _art(card: Card, width: int, height: int, zoom: int) -> Image.Image:
    return card_art(card, width, height, zoom)


def _plate(canvas: Canvas, box: Box, tile: Tile) -> None:
    rim = EDGE if tile.owner is None else blend(SEAT_COLORS[tile.owner], PANEL, 0.25)
    canvas.rectangle(box, RAISED, rim, 1.5, radius=6)


def _tile(canvas: Canvas, box: Box, tile: Tile) -> None:
    left, top, width, _ = box
    card, middle = tile.card, left + width / 2
    _plate(canvas, box, tile)
    if card is None:
        canvas.circle((middle, top + 44), 27, NIGHT, EDGE)
        canvas.circle((middle, top + 44), 21, None, RAISED)
        canvas.circle((middle, top + 44), 15, EDGE)
        canvas.text((middle, top + 44), str(tile.count), 17, bold=True, anchor="mm")
        canvas.text((middle, top + 92), tile.label, 12, MUTED, anchor="mm")
        return
    canvas.paste(_art(card, int(width) - 8, 42, canvas.pixels(1)), (left + 4, top + 4, int(width) - 8, 42))
    longest = max(text_width(word, 1, bold=True) for word in card.title.split())
    size = max(8, min(12, int(2 * (width - 8) / longest) / 2))
    canvas.paragraph((left + 4, top + 47, width - 8, 31), card.title, size, INK, True, "mm", smallest=8)
    canvas.paragraph((left + 2, top + 77, width - 4, 14), _facts(card), 11, MUTED, anchor="mm", smallest=8)

    clock = f"{tile.clock}s" if tile.clock else ""
    taken = canvas.text((left + width - 5, top + 101), clock, 12, GOLD, True, "rm")
    step = min(19, (width - 8 - taken) / max(len(tile.colors), 1))
    for index, color in enumerate(tile.colors):
        first = left + 4 if clock else middle - step * len(tile.colors) / 2
        color_mark(canvas, (first + (index + 0.5) * step, top + 101), 7.5, color)
    if tile.chosen:
        canvas.rectangle((left + 4, top + 26, 38, 20), BLACK)
        canvas.text((left + 7, top + 36), "no", 11)
        color_mark(canvas, (left + 31, top + 36), 7, tile.chosen)
    if tile.tag:
        _tag(canvas, left + 3, top + (101 if card.kind == "loop" else 11), tile)
    if worth := _worth(card):
        taken = text_width(worth, 10, bold=True) + 6
        corner = (left + width - 3 - taken, top + (31 if "soprano" in card.bands else 3))  # clear of the art
        canvas.rectangle((*corner, taken, 16), INK if card.vp else GOLD, radius=4)
        canvas.text((corner[0] + 3, corner[1] + 8), worth, 10, BLACK, bold=True)


def _worth(card: Card) -> str:
    """What the card scores, with a number only if that is fixed."""
    if card.vp:
        return "VP" if card.vp_per or card.vp_if_satb or card.vp_if_colors else f"{card.vp} VP"
    return "coins" if card.coins else ""


def _tag(canvas: Canvas, left: float, middle: float, tile: Tile) -> float:
    width = text_width(tile.tag, 10, bold=True) + 6
    canvas.rectangle((left, middle - 8, width, 16), SEAT_COLORS[tile.owner or 0], radius=4)
    canvas.text((left + 3, middle), tile.tag, 10, BLACK, bold=True)
    return width


def _facts(card: Card) -> str:
    bands = "+".join(band if len(card.bands) == 1 else band[:3] for band in card.bands)
    volume = f"vol {card.volume}" if card.volume or card.is_song else ""
    return " · ".join(fact for fact in (bands, volume) if fact) or card.kind


def _chip(canvas: Canvas, box: Box, tile: Tile) -> None:
    left, top, width, height = box
    right, middle = left + width - 5, top + height / 2
    _plate(canvas, box, tile)
    if tile.card is None:
        canvas.text((left + 6, middle), f"{tile.count} {tile.label}", 11.5, MUTED)
        return
    if tile.clock:
        right -= canvas.text((right, middle), f"{tile.clock}s", 11, GOLD, True, "rm") + 2
    if tile.chosen:
        color_mark(canvas, (right - 7, middle), 6.5, tile.chosen)
        right -= canvas.text((right - 16, middle), "no", 10, MUTED, anchor="rm") + 18
    for color in reversed(tile.colors):
        color_mark(canvas, (right - 7, middle), 6.5, color)
        right -= 15
    if tile.tag:
        left += _tag(canvas, left + 4, middle, tile) + 2
    canvas.text((left + 6, middle), tile.card.title, 11.5, max_width=right - left - 7)
