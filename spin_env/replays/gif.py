"""A replay as an animated GIF: the game's own picture, over a caption that tells each move."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image
from tqdm import tqdm

from spin_env.drawing.canvas import Canvas
from spin_env.drawing.palette import EDGE, GOLD, MUTED, PANEL, SEAT_COLORS
from spin_env.replays.players import short_name
from spin_env.replays.replay import Frame, Replay

Pixels = NDArray[np.uint8]
CAPTION_HEIGHT = 84
_UNCHANGED = 255  # the palette entry through which the last frame shows
_EXACT_COLORS = 96


def replay_gif(replay: Replay, seat: int) -> bytes:
    """A frame for the deal and one for each move, as `seat` saw them, each held long enough to read."""
    frames = tqdm(replay.frames(seat), "drawing", len(replay.moves) + 1, unit="move", disable=None)
    return b"".join(_encode((_picture(replay, frame, seat), _hold(replay, frame)) for frame in frames))


def _hold(replay: Replay, frame: Frame) -> int:
    if frame.number == len(replay.moves):
        return 6000
    return min(700 + 20 * len(frame.told + frame.narration), 5000)


def _picture(replay: Replay, frame: Frame, seat: int) -> Pixels:
    table = replay.game.picture(frame.state, seat)
    width = table.shape[1]
    canvas = Canvas(width, CAPTION_HEIGHT, PANEL)
    canvas.rectangle((0, 0, width, 3), EDGE)
    if frame.seat is None:
        words = " · ".join(replay.seat_label(number) for number in range(replay.game.seats))
        words += f"\n{replay.notes.get('setting', '')}"
        canvas.text((16, 42), "The deal", 17, bold=True)
    else:
        words, color = frame.told, SEAT_COLORS[frame.seat % len(SEAT_COLORS)]
        canvas.rectangle((0, 0, width * frame.number / len(replay.moves), 3), GOLD)
        canvas.text((16, 30), f"Move {frame.number} of {len(replay.moves)}", 14, MUTED)
        player = short_name(replay.players_at(frame.number)[frame.seat])
        canvas.text((16, 54), player, 17, color, bold=True, max_width=150)
    if frame.narration:
        words += f" “{frame.narration}”"
    canvas.paragraph((180, 8, width - 196, CAPTION_HEIGHT - 12), words, 17, anchor="lm", smallest=10)
    return np.concatenate([table, canvas.array()])


def _encode(pictures: Iterable[tuple[Pixels, int]]) -> Iterator[bytes]:
    """Frame by frame, each with only its changed pixels. Pillow's `save_all` would keep all in memory."""
    last = None
    for pixels, milliseconds in pictures:
        changed = np.ones(pixels.shape[:2], np.bool_) if last is None else (pixels != last).any(axis=2)
        changed[0, 0] = True  # a palette needs a pixel
        indexes = np.full(changed.shape, _UNCHANGED, np.uint8)
        indexes[changed], palette = _choose_colors(pixels[changed])
        image = Image.fromarray(indexes)
        image.putpalette(palette.ljust(768, b"\0"))
        if last is None:
            yield from GifImagePlugin.getheader(image.copy(), info={"loop": 0})[0]
        yield from GifImagePlugin.getdata(
            image, duration=milliseconds, disposal=1, transparency=_UNCHANGED, include_color_table=True
        )
        last = pixels
    yield b";"


def _choose_colors(pixels: Pixels) -> tuple[Pixels, bytes]:
    """An index for each pixel, and the palette. Common colors stay exact, or erased text leaves a ghost."""
    codes = pixels @ np.array([1 << 16, 1 << 8, 1])
    _, firsts, which, counts = np.unique(codes, return_index=True, return_inverse=True, return_counts=True)
    common, rare = np.split(np.argsort(-counts, kind="stable"), [_EXACT_COLORS])
    entries = np.zeros(len(counts), np.uint8)
    entries[common] = np.arange(len(common))
    palette = pixels[firsts[common]].tobytes()
    if len(rare):
        rough = Image.fromarray(pixels[firsts[rare]][None]).quantize(
            _UNCHANGED - _EXACT_COLORS, Image.Quantize.MAXCOVERAGE
        )
        entries[rare] = np.asarray(rough)[0] + _EXACT_COLORS
        palette += bytes(rough.getpalette() or ())
    return entries[which], palette[:768]
