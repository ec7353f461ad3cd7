"""The table as a picture. Only a `Board` is read, so nothing is drawn that the viewer could not see."""

import numpy as np
from numpy.typing import NDArray

from spin_env.core.records import Records
from spin_env.drawing.canvas import Box, Canvas
from spin_env.drawing.palette import (
    BAD,
    EDGE,
    GOLD,
    GOOD,
    INK,
    MUTED,
    NIGHT,
    PANEL,
    RAISED,
    SEAT_COLORS,
    Color,
    blend,
)
from spin_env.games.duel.cards.vocabulary import BANDS, COLORS
from spin_env.games.duel.display.board import Board, Booth, CardSet, board
from spin_env.games.duel.display.symbols import color_mark, die_face
from spin_env.games.duel.display.tell import tell_ending
from spin_env.games.duel.display.text import prompt
from spin_env.games.duel.display.tiles import TILE_HEIGHT, Tile, draw_line, draw_zone
from spin_env.games.duel.engine.state import BAND_LIMIT, CLOSING_TURNS, FULL_VOLUME, QUEUE_LIMIT

WIDTH, HEIGHT = 1280, 720

# The mixer is a column on the left. The booths mirror each other beside it, so that the playlists meet.
_MIXER_LEFT, _MIXER_WIDTH = 26, 288
_LEFT, _RIGHT = 354, 1254
_PLAYLIST_WIDTH, _QUEUE_WIDTH = 604, 374
_BOOTH_TOPS = (12, 356)  # far, then near, as in all such pairs
_BOOTH_HEIGHT = 310
_PLATE_ROWS, _HAND_ROWS, _PLAYLIST_ROWS = (40, 638), (72, 494), (197, 369)
_METER_BOTTOM, _METER_HEIGHT = 290, 196
_WELL = blend(PANEL, NIGHT, 0.7)


def draw(game: CardSet, state: Records, seat: int) -> NDArray[np.uint8]:
    """The table as `seat` may see it, from that seat's side. A spectator sits with `player_0`."""
    table = board(game, state, seat)
    canvas = Canvas(WIDTH, HEIGHT)
    _mixer(canvas, table)
    places = {booth.seat: _booth(canvas, table, booth) for booth in table.djs}
    _links(canvas, table, places)
    _status(canvas, table)
    return canvas.array()


def _heading(canvas: Canvas, left: float, middle: float, text: str) -> float:
    return canvas.text((left, middle), text.upper(), 11, MUTED, bold=True)


def _mixer(canvas: Canvas, table: Board) -> None:
    left, right = _MIXER_LEFT, _MIXER_LEFT + _MIXER_WIDTH
    spoiled = table.culprit is not None
    canvas.rectangle((12, 12, _MIXER_WIDTH + 28, HEIGHT - 24), PANEL, BAD if spoiled else EDGE, 1.5, 12)
    light = BAD if spoiled else GOOD
    canvas.glow((14, 14, _MIXER_WIDTH + 24, 380), light, 0.04 + 0.02 * min(table.volume, FULL_VOLUME))
    canvas.text((left, 38), "MIXER", 20, bold=True)
    verdict = ", ".join(table.faults) or ("full" if table.full else "not full yet")
    canvas.text((right, 39), verdict, 15, BAD if spoiled else GOOD if table.full else MUTED, True, "rm")

    for index, (band, count) in enumerate(zip(BANDS, table.bands, strict=True)):
        _meter(canvas, left + 3 + index * 52, 42, band, count, BAND_LIMIT, 5, count > BAND_LIMIT)
    _limit(canvas, left, 204, BAND_LIMIT, 5)
    _meter(canvas, right - 62, 48, "volume", table.volume, FULL_VOLUME, 14, table.distorted)
    _limit(canvas, right - 65, 54, FULL_VOLUME, 14)
    if table.level != table.volume:
        canvas.text((right - 38, 318), f"counts as {table.level}", 11, GOLD, anchor="mm")

    taken = _heading(canvas, left, 352, "countdown")
    if table.wobbling:
        canvas.text((left + taken + 8, 352), "wobbling", 12, GOLD, bold=True)
    for turn in range(CLOSING_TURNS):
        center, lit = (right - 17 - 40 * (CLOSING_TURNS - 1 - turn), 352), turn < table.countdown
        glow = GOLD if table.wobbling else GOOD
        canvas.circle(center, 16, glow if lit else NIGHT, glow if lit else EDGE, 2)
        canvas.text(center, str(turn + 1), 17, NIGHT if lit else MUTED, lit, "mm")

    _night_clock(canvas, table, 392)
    _crowd(canvas, table, 462)
    _heading(canvas, left, 518, "mixer zone")
    canvas.rectangle((left - 4, 529, _MIXER_WIDTH + 8, 171), _WELL, radius=8)
    shared = [Tile.of(played, f"P{played.owner}") for played in table.mixer]
    draw_zone(canvas, (left, 533, _MIXER_WIDTH, 168), shared)


def _meter(
    canvas: Canvas, left: float, width: float, name: str, count: int, limit: int, lights: int, faulty: bool
) -> None:
    pitch, middle = _METER_HEIGHT / lights, left + width / 2
    for light in range(lights):
        color = GOOD if light < limit else BAD if faulty or light >= count else GOLD
        box = (left, _METER_BOTTOM - (light + 1) * pitch + 2, width, pitch - 4)
        canvas.rectangle(box, color if light < count else blend(color, PANEL, 0.88), radius=3)
    reading = f"{count}!" if faulty else str(count)
    canvas.text((middle, 75), reading, 22, BAD if faulty else INK if count else MUTED, True, "mm")
    canvas.text((middle, _METER_BOTTOM + 12), name, 12.5, MUTED, anchor="mm")


def _limit(canvas: Canvas, left: float, width: float, limit: int, lights: int) -> None:
    level = _METER_BOTTOM - limit * _METER_HEIGHT / lights
    canvas.line([(left, level), (left + width, level)], INK, 2)
    canvas.text((left + width + 2, level), str(limit), 12, bold=True)


def _night_clock(canvas: Canvas, table: Board, top: float) -> None:
    """The bar runs to the certain end, which is at twice the curfew."""
    left, width = _MIXER_LEFT, _MIXER_WIDTH
    late = table.night_clock >= table.curfew
    _heading(canvas, left, top, "night clock")
    canvas.text((left + width, top), f"{table.night_clock}s", 17, GOLD if late else INK, True, "rm")
    canvas.rectangle((left, top + 14, width, 10), NIGHT, radius=5)
    if table.night_clock:
        spent = width * min(table.night_clock / (2 * table.curfew), 1)
        canvas.rectangle((left, top + 14, spent, 10), GOLD if late else MUTED, radius=5)
    canvas.line([(left + width / 2, top + 10), (left + width / 2, top + 28)], INK, 2)
    canvas.text((left + width / 2, top + 38), f"curfew {table.curfew}", 12, MUTED, anchor="mm")
    canvas.text((left + width, top + 38), str(2 * table.curfew), 12, MUTED, anchor="rm")


def _crowd(canvas: Canvas, table: Board, top: float) -> None:
    """One dancer for each turn of patience. Those who have left are faint."""
    left, right = _MIXER_LEFT, _MIXER_LEFT + _MIXER_WIDTH
    _heading(canvas, left, top, "crowd")
    remaining = max(table.patience - table.spoiled, 0)
    dancers = min(table.patience, 10)
    for index in range(dancers):
        x = right - 9 - 22 * (dancers - 1 - index)
        color = RAISED if index >= remaining else GOOD if table.culprit is None else BAD
        canvas.circle((x, top - 7), 4.5, color)
        canvas.rectangle((x - 7, top - 1, 14, 12), color, radius=5)
    if table.culprit is None:
        canvas.text((left, top + 26), "The mix is clean.", 13, MUTED)
    else:
        patience = f"  Patience: {remaining} of {table.patience}." if table.patience else ""
        words = f"Culprit: player_{table.culprit}.{patience}"
        canvas.text((left, top + 26), words, 13, BAD, bold=True, max_width=_MIXER_WIDTH)


def _well(canvas: Canvas, left: float, right: float, top: float, name: str) -> Box:
    """A named hollow for one zone. Returns the room for its cards."""
    canvas.rectangle((left, top - 4, right - left, TILE_HEIGHT + 8), _WELL, radius=8)
    canvas.sideways_text((left + 11, top + TILE_HEIGHT / 2), name.upper(), 11, MUTED, bold=True)
    return left + 22, top, right - left - 26, TILE_HEIGHT


def _is_near(table: Board, seat: int) -> bool:
    return seat == max(table.seat, 0)


def _booth(canvas: Canvas, table: Board, booth: Booth) -> list[Box]:
    """One DJ's side. Returns where each song of the playlist lies."""
    near, color = _is_near(table, booth.seat), SEAT_COLORS[booth.seat]
    active = table.rewards[booth.seat] > 0 if table.ending else table.to_move == booth.seat
    panel = (_LEFT - 14, _BOOTH_TOPS[near], _RIGHT - _LEFT + 28, _BOOTH_HEIGHT)
    canvas.rectangle(panel, blend(PANEL, color, 0.05 * active), color if active else EDGE, 1.5, 12)
    if active:
        canvas.glow((_LEFT - 12, _BOOTH_TOPS[near] + 2, _RIGHT - _LEFT, _BOOTH_HEIGHT - 4), color, 0.4)
    _plate(canvas, table, booth, _PLATE_ROWS[near], color)

    left, right, top = _LEFT - 6, _RIGHT + 6, _HAND_ROWS[near]
    queue = [Tile(*song) for song in zip(booth.queue, booth.queue_colors, strict=True)]
    name = f"queue {len(queue)}/{QUEUE_LIMIT}"
    draw_zone(canvas, _well(canvas, left, left + _QUEUE_WIDTH, top, name), queue)
    hand = [Tile(card, card.colors) for card in booth.hand]
    if booth.hand_size > len(hand):
        hand.append(Tile(None, count=booth.hand_size - len(hand), label="hidden"))
    draw_zone(canvas, _well(canvas, left + _QUEUE_WIDTH + 5, right, top, f"hand {booth.hand_size}"), hand)

    top, split = _PLAYLIST_ROWS[near], left + _PLAYLIST_WIDTH + 22
    effects = [Tile.of(played) for played in booth.effects]
    draw_zone(canvas, _well(canvas, split + 5, right, top, "effects"), effects)
    songs = [Tile.of(played) for played in booth.playlist]
    box = _well(canvas, left, split, top, "playlist head" if songs else "playlist")
    places = draw_line(canvas, (*box[:2], box[2] - 16, box[3]), songs)
    if places:
        canvas.sideways_text(
            (places[-1][0] + places[-1][2] + 10, top + TILE_HEIGHT / 2), "TAIL", 11, MUTED, True
        )
    return places


def _plate(canvas: Canvas, table: Board, booth: Booth, middle: float, color: Color) -> None:
    """A DJ's name, seconds, piles and points on one line."""
    canvas.text((_LEFT, middle - 6), f"player_{booth.seat}", 21, color, bold=True)
    roles = ["you"] * (table.seat == booth.seat)
    if table.ending:
        roles.append(("lost", "drew", "won")[table.rewards[booth.seat] + 1])
    elif table.to_move == booth.seat:
        roles.append("to move")
    canvas.text((_LEFT, middle + 15), ", ".join(roles), 12, MUTED)
    for index, pips in enumerate(booth.dice):
        die_face(canvas, (_LEFT + 132 + 43 * index, middle), 37, pips, INK if pips else EDGE)
        if not pips:
            canvas.text((_LEFT + 132 + 43 * index, middle), "0", 17, MUTED, anchor="mm")

    moving = table.to_move == booth.seat and not table.ending
    left = _LEFT + 256.0
    _heading(canvas, left, middle - 13, "parallel seconds" if moving else "parallel next turn")
    seconds = booth.parallel if moving else booth.grants
    left += canvas.text((left, middle + 8), str(seconds["any"]), 19, bold=True) + 10
    for tied in (name for name in COLORS if name in seconds):
        left += canvas.text((left, middle + 8), f"+{seconds[tied]}", 14, bold=True) + 10
        color_mark(canvas, (left, middle + 8), 7, tied)
        left += 13

    _heading(canvas, _RIGHT - 370, middle - 13, "crate")
    canvas.text((_RIGHT - 370, middle + 8), str(booth.crate_size), 19, bold=True)
    _heading(canvas, _RIGHT - 316, middle - 13, "bin")
    taken = canvas.text((_RIGHT - 316, middle + 8), str(len(booth.bin)), 19, bold=True)
    if booth.bin:
        canvas.text((_RIGHT - 310 + taken, middle + 9), booth.bin[-1].title, 12, MUTED, max_width=135)
    for left, name, points, shade in (
        (_RIGHT - 138, "VP", booth.vp, INK),
        (_RIGHT - 66, "COINS", booth.coins, GOLD),
    ):
        canvas.rectangle((left, middle - 22, 66, 44), NIGHT, EDGE, radius=8)
        canvas.text((left + 33, middle - 6), str(points), 23, shade, True, "mm")
        canvas.text((left + 33, middle + 13), name, 10, MUTED, True, "mm")


def _links(canvas: Canvas, table: Board, places: dict[int, list[Box]]) -> None:
    """A patch cable from each song that attached to the opponent's end, to the song that was there."""
    for booth, other in (table.djs, table.djs[::-1]):
        near = _is_near(table, booth.seat)
        for song, place in zip(booth.playlist, places[booth.seat], strict=True):
            if song.link != "opponent":
                continue
            start = np.array([place[0] + place[2] * 0.6, place[1] + (-3 if near else TILE_HEIGHT + 3)])
            older = [index for index, played in enumerate(other.playlist) if played.order < song.order]
            if older:
                target = places[other.seat][older[0 if song.end == "head" else -1]]
                end = np.array([target[0] + target[2] * 0.4, target[1] + (TILE_HEIGHT + 3 if near else -3)])
            else:  # that song has been faded out, so the cable hangs loose
                end = start + np.array([0, -22 if near else 22])
            along = np.linspace(0, 1, 25)
            xs = start[0] + (end[0] - start[0]) * along**2 * (3 - 2 * along)
            ys = start[1] + (end[1] - start[1]) * (along + np.sin(2 * np.pi * along) / 7)
            canvas.line(list(zip(xs.tolist(), ys.tolist(), strict=True)), GOLD, 2.5)
            canvas.circle((xs[0], ys[0]), 5.5, GOLD, NIGHT)
            canvas.circle((xs[-1], ys[-1]), 5.5, NIGHT, GOLD, 2)


def _status(canvas: Canvas, table: Board) -> None:
    """Whose choice it is, or how the night ended."""
    box = (_LEFT - 14, HEIGHT - 46, _RIGHT - _LEFT + 28, 34)
    center = ((_LEFT + _RIGHT) / 2, HEIGHT - 29)
    if table.ending:
        canvas.rectangle(box, GOLD, radius=8)
        canvas.text(center, tell_ending(table), 17, NIGHT, True, "mm")
        return
    notes = prompt(table)
    known = ", ".join(card.title for booth in table.djs for card in booth.crate_top)
    if known:
        canvas.text((center[0], HEIGHT - 17), f"top of your crate: {known}", 12, MUTED, False, "mm", box[2])
        center = (center[0], HEIGHT - 37)
    canvas.text(center, "  ·  ".join(notes), 15, SEAT_COLORS[table.to_move], anchor="mm", max_width=box[2])
