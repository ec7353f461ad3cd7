"""Smooth shapes and fitted text on Pillow, for every game's pictures. Import this lazily."""

import functools
import math
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from spin_env.drawing.palette import INK, NIGHT, Color
from spin_env.files.plain_text import plain_line, plain_lines

Point = tuple[float, float]
Box = tuple[float, float, float, float]  # left, top, width, height

LINE_HEIGHT = 1.25
_OVERSAMPLE = 2  # Pillow does not smooth shapes, so they are drawn large and then reduced
_MEASURE_SIZE = 100


@functools.lru_cache(maxsize=256)
def font(size: float, bold: bool = False) -> ImageFont.FreeTypeFont:
    """The font that ships with the package, laid out the same on every system."""
    path = Path(__file__).with_name("fonts") / ("bold.ttf" if bold else "regular.ttf")
    return ImageFont.truetype(path, max(size, 1), layout_engine=ImageFont.Layout.BASIC)


@functools.lru_cache(maxsize=4096)
def _character_width(character: str, bold: bool) -> float:
    return font(_MEASURE_SIZE, bold).getlength(character) / _MEASURE_SIZE


def text_width(text: str, size: float, bold: bool = False) -> float:
    return size * sum(_character_width(character, bold) for character in text)


def _fitting_length(text: str, width: float, size: float, bold: bool) -> int:
    for count, character in enumerate(text):
        width -= size * _character_width(character, bold)
        if width < -1e-6:
            return count
    return len(text)


def shorten(text: str, width: float, size: float, bold: bool = False) -> str:
    """`text`, cut with an ellipsis if it is wider than `width`."""
    if _fitting_length(text, width, size, bold) == len(text):
        return text
    return text[: _fitting_length(text, width - text_width("…", size, bold), size, bold)].rstrip() + "…"


def wrap(text: str, width: float, size: float, bold: bool = False) -> list[str]:
    """`text` in lines no wider than `width`. A word too long for a line is broken."""
    lines = []
    for rest in plain_lines(text):
        while (count := max(1, _fitting_length(rest, width, size, bold))) < len(rest):
            space = rest.rfind(" ", 0, count + 1)
            count = space if space > 0 else count
            lines.append(rest[:count])
            rest = rest[count:].lstrip()
        lines.append(rest)
    return lines


def fit(
    text: str, width: float, height: float, size: float, smallest: float, bold: bool = False
) -> tuple[list[str], float]:
    """Lines and the largest size at which `text` fits an area. At `smallest`, the rest is cut."""
    while True:
        lines = wrap(text, width, size, bold)
        most_lines = max(1, int(height / (size * LINE_HEIGHT)))
        if len(lines) <= most_lines:
            return lines, size
        if size <= smallest:
            return [*lines[: most_lines - 1], shorten(lines[most_lines - 1] + "…", width, size, bold)], size
        size = max(smallest, size - 0.5)


def regular_polygon(center: Point, radius: float, corners: int, inner: float = 0) -> list[Point]:
    """The corners of a polygon that points up, or of a star if `inner` gives its second radius."""
    radii = [radius, inner] * corners if inner else [radius] * corners
    step = 2 * math.pi / len(radii)
    x, y = center
    return [(x + r * math.sin(i * step), y - r * math.cos(i * step)) for i, r in enumerate(radii)]


@functools.lru_cache(maxsize=1024)
def _lettering(text: str, size: float, bold: bool, anchor: str) -> tuple[Image.Image, int, int]:
    """A line of text as a mask, and its offset. Kept, since most labels recur in every frame."""
    face = font(size, bold)
    left, top, right, bottom = (int(edge) for edge in face.getbbox(text, anchor=anchor))
    mask = Image.new("L", (right - left + 1, bottom - top + 1))
    ImageDraw.Draw(mask).text((-left, -top), text, 255, face, anchor)
    return mask, left, top


@functools.lru_cache(maxsize=16)
def _spotlight(width: int, height: int, strength: float) -> Image.Image:
    across, down = np.meshgrid(np.linspace(-1, 1, width), np.linspace(-1, 1, height), sparse=True)
    return Image.fromarray((255 * strength * (1 - across**2 - down**2).clip(0) ** 2).astype(np.uint8))


class Canvas:
    """A picture of `width` by `height` units, each of which ends as `zoom` pixels."""

    def __init__(self, width: int, height: int, background: Color = NIGHT, zoom: int = 1) -> None:
        self.width, self.height = width, height
        self._scale = zoom * _OVERSAMPLE
        self._image = Image.new("RGB", (width * self._scale, height * self._scale), background)
        self._draw = ImageDraw.Draw(self._image)

    def image(self) -> Image.Image:
        return self._image.reduce(_OVERSAMPLE)

    def array(self) -> NDArray[np.uint8]:
        return np.array(self.image(), dtype=np.uint8)

    def pixels(self, length: float) -> int:
        """The pixels that a pasted picture needs to fill `length` units without being resized."""
        return round(length * self._scale)

    def rectangle(
        self,
        box: Box,
        fill: Color | None = None,
        outline: Color | None = None,
        width: float = 1,
        radius: float = 0,
    ) -> None:
        corners = self._corners(box)
        rounding = min(self.pixels(radius), (min(corners[2] - corners[0], corners[3] - corners[1]) - 2) // 2)
        self._draw.rounded_rectangle(corners, max(rounding, 0), fill, outline, self._stroke(width))

    def circle(
        self,
        center: Point,
        radius: float,
        fill: Color | None = None,
        outline: Color | None = None,
        width: float = 1,
    ) -> None:
        self._draw.ellipse(self._around(center, radius), fill, outline, self._stroke(width))

    def arc(self, center: Point, radius: float, start: float, end: float, color: Color, width: float) -> None:
        """Part of a ring. `start` and `end` are turns, clockwise from the top."""
        angles = 360 * start - 90, 360 * end - 90
        self._draw.arc(self._around(center, radius), *angles, color, self._stroke(width))

    def polygon(self, points: Sequence[Point], fill: Color) -> None:
        self._draw.polygon(self._points(points), fill)

    def line(self, points: Sequence[Point], color: Color, width: float = 1) -> None:
        self._draw.line(self._points(points), color, self._stroke(width), "curve")

    def paste(self, picture: Image.Image, box: Box) -> None:
        size = self.pixels(box[2]), self.pixels(box[3])
        if picture.size != size:
            picture = picture.resize(size, Image.Resampling.BICUBIC)
        self._image.paste(picture, (self.pixels(box[0]), self.pixels(box[1])))

    def text(
        self,
        at: Point,
        text: str,
        size: float = 14,
        color: Color = INK,
        bold: bool = False,
        anchor: str = "lm",
        max_width: float | None = None,
    ) -> float:
        """One line, placed by a Pillow `anchor` (by default its left middle). Returns its width."""
        text = unicodedata.normalize("NFC", plain_line(text))
        if max_width is not None:
            text = shorten(text, max_width, size, bold)
        mask, left, top = _lettering(text, size * self._scale, bold, anchor)
        self._image.paste(color, (self.pixels(at[0]) + left, self.pixels(at[1]) + top), mask)
        return text_width(text, size, bold)

    def sideways_text(self, center: Point, text: str, size: float, color: Color, bold: bool = False) -> None:
        """One line that reads upwards."""
        mask = _lettering(plain_line(text), size * self._scale, bold, "mm")[0].rotate(90, expand=True)
        corner = self.pixels(center[0]) - mask.width // 2, self.pixels(center[1]) - mask.height // 2
        self._image.paste(color, corner, mask)

    def glow(self, box: Box, color: Color, strength: float) -> None:
        """Light that is strongest in the middle of `box`, and gone at its edge."""
        mask = _spotlight(self.pixels(box[2]), self.pixels(box[3]), strength)
        self._image.paste(color, (self.pixels(box[0]), self.pixels(box[1])), mask)

    def paragraph(
        self,
        box: Box,
        text: str,
        size: float = 14,
        color: Color = INK,
        bold: bool = False,
        anchor: str = "lt",
        smallest: float | None = None,
    ) -> None:
        """Text wrapped into `box`, shrunk as far as `smallest` to fit. `anchor` is l/m/r, then t/m."""
        left, top, width, height = box
        lines, size = fit(text, width, height, size, smallest or size, bold)
        step = size * LINE_HEIGHT
        x = left + width * "lmr".index(anchor[0]) / 2
        y = top + (height - step * len(lines)) * "tm".index(anchor[1]) / 2
        for number, line in enumerate(lines):
            self.text((x, y + (number + 0.5) * step), line, size, color, bold, f"{anchor[0]}m")

    def _stroke(self, width: float) -> int:
        return max(1, self.pixels(width))

    def _points(self, points: Sequence[Point]) -> list[Point]:
        return [(x * self._scale, y * self._scale) for x, y in points]

    def _corners(self, box: Box) -> tuple[int, int, int, int]:
        left, top = self.pixels(box[0]), self.pixels(box[1])
        right, bottom = self.pixels(box[0] + box[2]) - 1, self.pixels(box[1] + box[3]) - 1
        return left, top, max(left, right), max(top, bottom)

    def _around(self, center: Point, radius: float) -> tuple[int, int, int, int]:
        return self._corners((center[0] - radius, center[1] - radius, 2 * radius, 2 * radius))
