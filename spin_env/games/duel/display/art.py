"""A card's art, made from its data alone."""

import hashlib
import json

import numpy as np
from PIL import Image

from spin_env.core.errors import whole_number
from spin_env.drawing.canvas import Canvas, text_width
from spin_env.drawing.palette import (
    COLORLESS,
    EDGE,
    HUES,
    INK,
    MUTED,
    NIGHT,
    PANEL,
    RAISED,
    WHITE,
    Color,
    blend,
)
from spin_env.games.duel.cards.vocabulary import BANDS, Card
from spin_env.games.duel.display.symbols import color_mark

_STEPS = 16  # of a clave
_COLUMNS, _ROWS_PER_BAND = 32, 5  # of a spectrogram
_LABELLED_HEIGHT = 72  # below this, band names would be specks


def card_art(card: Card, width: int, height: int, zoom: int = 1) -> Image.Image:
    """A synth is a spectrogram, a sample a MIDI roll, an effect a waveform or knobs, and a loop a record."""
    canvas = Canvas(
        whole_number("width", width, 1, 4096), whole_number("height", height, 1, 4096), NIGHT, zoom
    )
    # Python's hash differs between runs, so the details come from a digest.
    digest = hashlib.sha256(json.dumps(card.to_dict(), sort_keys=True).encode()).digest()
    noise = np.random.default_rng(int.from_bytes(digest[:8]))
    hues = [HUES[color] for color in card.colors] or [COLORLESS]
    if card.kind == "synth":
        _spectrogram(canvas, card, hues, noise)
    elif card.kind == "sample":
        _midi_roll(canvas, card, hues)
    elif card.kind == "loop":
        _record(canvas, card, hues)
    elif card.ability:
        _knobs(canvas, card, hues, noise)
    else:
        _waveform(canvas, card, hues, noise)
    return canvas.image()


def _spectrogram(canvas: Canvas, card: Card, hues: list[Color], noise: np.random.Generator) -> None:
    """Time runs right and pitch up. The card's bands burn, the hotter the louder it is."""
    rows = len(BANDS) * _ROWS_PER_BAND
    time, pitch = np.meshgrid(np.linspace(0, 1, _COLUMNS), np.arange(rows) + 0.5)
    pulse = 1 - 0.4 * (time * noise.integers(2, 6) * 0.999 % 1)
    heat = 0.03 + 0.1 * noise.random(time.shape) ** 3
    for band in card.bands:
        melody = np.sin(2 * np.pi * (time * noise.uniform(0.8, 2.5) + noise.random()))
        middle = (BANDS.index(band) + 0.5) * _ROWS_PER_BAND
        inside = np.abs(pitch - middle) < _ROWS_PER_BAND / 2
        distance = np.abs(pitch - middle - 1.2 * melody)
        note = (0.35 + 0.65 * np.exp(-((distance / 1.4) ** 2))) * (0.72 + 0.12 * min(card.volume, 3))
        heat += (
            pulse * np.where(inside, note, 0.26 * np.exp(-distance / 6)) * noise.uniform(0.8, 1.1, time.shape)
        )

    cell_width, cell_height = canvas.width / _COLUMNS, canvas.height / rows
    gap = 0.1 * min(cell_width, cell_height) if cell_height >= 4 else 0
    for (row, column), level in np.ndenumerate(heat.clip(0, 1)):
        hue = hues[column * len(hues) // _COLUMNS]
        shade = blend(NIGHT, hue, level / 0.68) if level < 0.68 else blend(hue, WHITE, (level - 0.68) * 2.4)
        top = canvas.height - (row + 1) * cell_height
        canvas.rectangle((column * cell_width, top, cell_width - gap, cell_height - gap), shade)

    lane = canvas.height / len(BANDS)
    for number, band in enumerate(reversed(BANDS)):
        if number:
            canvas.line([(0, number * lane), (canvas.width, number * lane)], MUTED, lane / 40)
        if canvas.height >= _LABELLED_HEIGHT:
            size, lit = min(lane * 0.3, canvas.width / 18), band in card.bands
            if lit:
                plate = (0, number * lane, text_width(band, size, lit) + size, size * 1.4)
                canvas.rectangle(plate, NIGHT)
            canvas.text((size / 2, number * lane + size * 0.75), band, size, INK if lit else MUTED, lit)


def _midi_roll(canvas: Canvas, card: Card, hues: list[Color]) -> None:
    """One staff of sixteen steps, with a note for each hit and its velocity below."""
    width, height = canvas.width, canvas.height
    step = width / _STEPS
    for index in range(_STEPS):
        canvas.rectangle((index * step, 0, step, height), PANEL if index // 4 % 2 else NIGHT)
    canvas.rectangle((0, height * 0.24, width, height * 0.38), RAISED)
    for index in range(1, _STEPS):
        beat = index % 4 == 0
        canvas.line([(index * step, 0), (index * step, height)], EDGE if beat else PANEL, step / 14)
    canvas.line([(0, height * 0.43), (width, height * 0.43)], MUTED, height / 90)
    if height >= _LABELLED_HEIGHT:
        for bar_beat in range(4):
            at = ((4 * bar_beat + 0.5) * step, height * 0.12)
            canvas.text(at, str(bar_beat + 1), min(height * 0.11, step), MUTED, anchor="mm")
    hits = [index for index, sign in enumerate(card.clave[:_STEPS]) if sign == "x"]
    for number, index in enumerate(hits):
        hue, left = hues[number % len(hues)], (index + 0.1) * step
        canvas.rectangle((left, height * 0.27, step * 0.8, height * 0.32), hue, radius=step / 6)
        shine = (left + step * 0.12, height * 0.29, step * 0.16, height * 0.28)
        canvas.rectangle(shine, blend(hue, WHITE, 0.65), radius=step / 12)
        velocity = (0.1 + 0.06 * min(card.volume, 3)) * (1 if index % 4 == 0 else 0.7)
        tip = ((index + 0.5) * step, height * (0.98 - velocity))
        canvas.line([(tip[0], height), tip], blend(hue, NIGHT, 0.35), step / 7)
        canvas.circle(tip, min(step / 5, height / 25), hue)


def _waveform(canvas: Canvas, card: Card, hues: list[Color], noise: np.random.Generator) -> None:
    """A riser swells, a limiter clips, a tremolo chops, and whatever has a clock dies away."""
    width, height = canvas.width, canvas.height
    bars = 48
    time = (np.arange(bars) + 0.5) / bars
    level = 0.62 + 0.38 * np.sin(2 * np.pi * (time * noise.integers(2, 6) + noise.random()))
    if card.lose_chosen:
        level = 0.06 + 0.94 * (time if card.lose_songs == "synths" else 1 - time) ** 1.5
    elif card.lose:
        level = np.where(np.arange(bars) // 4 % 2, 0.07, 1.0)
    elif card.caps_volume:
        level = 0.6 + 1.2 * level
    elif card.life:
        level = level * np.exp(-time * 12 / max(card.life, 10))
    level = (level * noise.uniform(0.75, 1, bars)).clip(0.03, 1)
    for share in (0.1, 0.5, 0.9):
        canvas.line([(0, height * share), (width, height * share)], RAISED, height / 100)
    for index, size in enumerate(level.tolist()):
        hue, left = hues[index * len(hues) // bars], (index + 0.16) * width / bars
        for reach, shade in ((0.4, blend(hue, NIGHT, 0.4)), (0.24, hue), (0.08, blend(hue, WHITE, 0.6))):
            box = (left, height * (0.5 - reach * size), 0.68 * width / bars, 2 * height * reach * size)
            canvas.rectangle(box, shade, radius=width / bars / 3)


def _knobs(canvas: Canvas, card: Card, hues: list[Color], noise: np.random.Generator) -> None:
    """Something to turn: one more knob than the ability costs seconds."""
    count = min(1 + card.ability_dice + card.ability_parallel, 5)
    radius = min(canvas.width / count * 0.36, canvas.height * 0.38)
    canvas.rectangle((0, 0, canvas.width, canvas.height), PANEL)
    for index in range(count):
        x, y = (index + 0.5) * canvas.width / count, canvas.height * 0.52
        hue, turn = hues[index % len(hues)], noise.uniform(-0.2, 0.36)
        canvas.arc((x, y), radius, -0.38, 0.38, RAISED, radius / 7)
        canvas.arc((x, y), radius, -0.38, turn, hue, radius / 7)
        canvas.circle((x, y), radius * 0.7, RAISED, EDGE, radius / 16)
        across, up = radius * np.sin(2 * np.pi * turn), radius * np.cos(2 * np.pi * turn)
        canvas.line([(x + across * reach, y - up * reach) for reach in (0.2, 0.62)], INK, radius / 9)


def _record(canvas: Canvas, card: Card, hues: list[Color]) -> None:
    """A record labelled in the loop's color, between the bands and the volume that it adds."""
    width, height = canvas.width, canvas.height
    center, radius = (width / 2, height / 2), min(height * 0.46, width * 0.27)
    canvas.rectangle((0, 0, width, height), blend(PANEL, hues[0], 0.3 if card.colors else 0.06))
    canvas.circle(center, radius, NIGHT, EDGE, radius / 40)
    for groove in (0.52, 0.64, 0.76, 0.88):
        canvas.circle(center, radius * groove, None, RAISED, radius / 50)
        for start in (0.06, 0.56):
            canvas.arc(center, radius * groove, start, start + 0.12, MUTED, radius / 45)
    for index, hue in enumerate(hues):
        canvas.arc(center, radius * 0.4, index / len(hues), (index + 1) / len(hues), hue, radius * 0.33)
    if len(card.colors) == 1:
        color_mark(canvas, center, radius * 0.3, card.colors[0])
    meters = [(0.06, [band in card.bands for band in BANDS]), (0.82, [n < card.volume for n in range(3)])]
    for left, lights in meters:
        pitch = height * 0.72 / len(lights)
        for index, lit in enumerate(lights if any(lights) else ()):
            box = (width * left, height * 0.88 - (index + 1) * pitch, width * 0.12, pitch * 0.78)
            canvas.rectangle(box, hues[0] if lit else EDGE, radius=pitch / 8)
