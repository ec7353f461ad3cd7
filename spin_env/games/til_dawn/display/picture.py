"""The table as a picture. Import this lazily."""

import math

import numpy as np
from numpy.typing import NDArray

from spin_env.core.game import RUNNING
from spin_env.drawing.canvas import Box, Canvas, Point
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
from spin_env.files.phrases import counted
from spin_env.games.til_dawn.display import story, text
from spin_env.games.til_dawn.display.board import THEMES, Board
from spin_env.games.til_dawn.engine import state as the
from spin_env.games.til_dawn.engine.cards import (
    NO_CARD,
    RANKS,
    SCENE_NAMES,
    STRENGTH,
    SUIT,
    VIRTUES,
    WILD,
    cards_in,
)
from spin_env.games.til_dawn.engine.schedule import PAY, left_of

WIDTH, HEIGHT = 1280, 720
_TOP, _ROW, _GAP = 128, 172, 8  # the three DJs' rows
_STAGE, _STAGE_WIDTH = 246, 776
_PALACE = 1030
_FATES_OF_INERTIA = {the.EMPTY: "unmet", the.KEPT: "beaten", the.LOST: "wins", the.SAVED: "dodged"}
_PAPER: Color = (246, 243, 235)
_SUIT_COLORS: tuple[Color, ...] = ((28, 26, 44), (204, 44, 62), (204, 44, 62), (28, 26, 44))


def draw(s: Board, threshold: int, seat: int) -> NDArray[np.uint8]:
    canvas = Canvas(WIDTH, HEIGHT)
    _header(canvas, s)
    for dj in range(3):
        top = _TOP + dj * (_ROW + _GAP)
        _nameplate(canvas, s, dj, seat, top)
        if s.phase >= the.SPINNING:
            _booth(canvas, s, dj, seat, top)
    if s.phase < the.SPINNING:
        canvas.rectangle((_STAGE, _TOP, _STAGE_WIDTH, 3 * _ROW + 2 * _GAP), PANEL, radius=10)
        (_meeting if s.phase >= the.MEETING else _part)(canvas, s)
    _palace(canvas, s, threshold)
    canvas.text((WIDTH / 2, 690), text.status(s, threshold), 19, GOLD, anchor="mm", max_width=WIDTH - 40)
    return canvas.array()


def _header(canvas: Canvas, s: Board) -> None:
    width = canvas.text((20, 36), story.title(s), 26, bold=True)
    canvas.text((36 + width, 38), text.progress(s), 16, MUTED)
    for scene, name in enumerate(SCENE_NAMES):
        left, now = 822 + 34 * scene, scene == s.scene
        fill = GOLD if now else RAISED if scene < s.scene else PANEL
        canvas.rectangle((left, 16, 30, 40), fill, EDGE if PAY[scene] else None, 1.5, radius=5)
        canvas.text((left + 15, 36), name, 15, NIGHT if now else MUTED, bold=True, anchor="mm")
    canvas.paragraph((20, 66, WIDTH - 110, 52), story.opening(s), 17, blend(INK, MUTED, 0.4), anchor="lm")


def _nameplate(canvas: Canvas, s: Board, dj: int, seat: int, top: float) -> None:
    color, moving = SEAT_COLORS[dj], s.ending == RUNNING and s.to_move == dj
    canvas.rectangle((20, top, _STAGE - 28, _ROW), PANEL, color if moving else None, 2, radius=10)
    _pip(canvas, (48, top + 32), 13, dj, color)
    canvas.text((72, top + 32), the.DJ_NAMES[dj], 24, color, bold=True)
    notes = [VIRTUES[dj], *text.roles(s, dj, seat)]
    canvas.text((36, top + 62), " · ".join(notes), 13, MUTED, max_width=196)
    width = canvas.text((36, top + 104), str(s.hope[dj]), 40, bold=True)
    canvas.text((44 + width, top + 112), "hope", 15, MUTED)
    _chips(canvas, (46, top + 148), s.chips[dj], color)


def _chips(canvas: Canvas, at: Point, count: int, color: Color) -> None:
    x, y = at
    for i in range(count):
        canvas.circle((x + 9 * i, y), 10, color, NIGHT, 1.5)
        canvas.circle((x + 9 * i, y), 5.5, None, _PAPER, 1.5)
    canvas.text((x + 9 * int(count) + 8 if count else x - 10, y), counted(count, "chip"), 13, MUTED)


def _booth(canvas: Canvas, s: Board, dj: int, seat: int, top: float) -> None:
    canvas.rectangle((_STAGE, top, _STAGE_WIDTH, _ROW), PANEL, radius=10)
    if dj not in s.order:
        canvas.text((_STAGE + _STAGE_WIDTH / 2, top + _ROW / 2), "in the crowd", 16, MUTED, anchor="mm")
        return
    booth, challenge = s.booths[dj], s.challenge
    faced = text.shows_challenge(s) and challenge.dj == dj
    for slot, card in enumerate(booth.slots):
        left = _STAGE + 30 + 88 * slot + (0, 16, 16, 16, 32)[slot]
        if slot in (0, 4):
            canvas.circle((left + 33, top + 104), 54, NIGHT, EDGE)
            canvas.circle((left + 33, top + 104), 46, None, RAISED)
        trump = faced and s.phase >= the.ANSWERING and challenge.trump == slot - 1 != the.NONE
        _card(canvas, s, card, (left, top + 62, 66, 84), "trump" if trump else "")
        canvas.text((left + 33, top + 164), str(slot + 1), 12, MUTED, anchor="mm")
        if faced and 0 < slot < 4:
            _inertia(canvas, s, slot - 1, left, top)
    if faced:
        label = "inertia" if s.phase >= the.ANSWERING else "last inertia"
        canvas.text((_STAGE + 124, top + 24), label, 13, MUTED, anchor="rm")

    left = _STAGE + 520
    canvas.text((left, top + 58), "library, top first" if booth.library_size else "no library", 13, MUTED)
    for i in range(booth.library_size):
        box = (left + 49 * i, top + 74, 45, 62)
        if dj == seat:
            _card(canvas, s, booth.library[i], box)
        else:
            _back(canvas, box, SEAT_COLORS[dj])
    if spent := text.spent_powers(booth):
        canvas.text((left, top + 154), f"spent: {', '.join(spent)}", 13, MUTED)


def _inertia(canvas: Canvas, s: Board, lane: int, left: float, top: float) -> None:
    outcome = s.challenge.outcomes[lane]
    _small_card(canvas, s, s.challenge.inertia[lane], (left, top + 9, 66, 30))
    if outcome != the.PENDING:
        color = GOOD if outcome == the.KEPT else BAD if outcome == the.LOST else MUTED
        word = "trumped" if lane == s.challenge.trump else _FATES_OF_INERTIA[outcome]
        canvas.text((left + 33, top + 50), word, 13, color, bold=True, anchor="mm")


def _part(canvas: Canvas, s: Board) -> None:
    flip, dj, shown = s.flip, int(s.order[s.turn]), text.shows_flip(s)
    settled = shown and text.is_settled(s)
    flipped = settled or (shown and s.phase >= the.BONUS)
    act = f"acts with {VIRTUES[flip.act]}" if shown and flip.act != the.NONE else ""
    theme = f"theme: {THEMES[flip.theme]}" if shown else ""
    dj_bet = flip.dj_bet if settled or s.phase >= the.MATCHING else None
    mark = "trump" if flip.trumped else "wild" if flipped and flip.act == flip.theme else ""
    sides = (
        (the.DJ_NAMES[dj], SEAT_COLORS[dj], act, flip.dj_card, mark, dj_bet, flip.dj_won),
        (
            f"The World ({the.DJ_NAMES[left_of(dj)]})",
            SEAT_COLORS[left_of(dj)],
            theme,
            flip.world_card,
            "",
            flip.world_bet if flipped else None,
            not flip.dj_won,
        ),
    )
    for side, (name, color, said, card, mark, bet, won) in enumerate(sides):
        middle = _STAGE + _STAGE_WIDTH * (1 + 2 * side) / 4
        canvas.text((middle, _TOP + 48), name, 24, color, bold=True, anchor="mm")
        canvas.text((middle, _TOP + 84), said, 18, anchor="mm")
        box = (middle - 80, _TOP + 120, 160, 220)
        if shown and card != NO_CARD:
            _card(canvas, s, card, box, mark)
        else:
            _back(canvas, box, color)
        if bet is not None:
            canvas.text((middle - 80, _TOP + 374), "bet", 16, MUTED)
            _chips(canvas, (middle - 20, _TOP + 374), bet, color)
        if settled and won:
            canvas.text((middle, _TOP + 476), "wins the flip", 20, GOOD, bold=True, anchor="mm")
        canvas.text((middle - 80, _TOP + 410), "holds", 16, MUTED)
        _chips(canvas, (middle - 20, _TOP + 410), s.world_chips if side else s.chips[dj], color)
    canvas.text((_STAGE + _STAGE_WIDTH / 2, _TOP + 230), "against", 18, MUTED, anchor="mm")


def _meeting(canvas: Canvas, s: Board) -> None:
    for turn, act in enumerate(s.meeting):
        dj, middle = s.order[turn], _STAGE + _STAGE_WIDTH * (1 + 2 * turn) / 4
        canvas.text((middle, _TOP + 120), the.DJ_NAMES[dj], 28, SEAT_COLORS[dj], bold=True, anchor="mm")
        canvas.circle((middle, _TOP + 240), 72, RAISED)
        if act != the.NONE:
            _pip(canvas, (middle, _TOP + 240), 40, act, SEAT_COLORS[dj])
            canvas.text((middle, _TOP + 346), f"acts with {VIRTUES[act]}", 18, anchor="mm")
    _chips(canvas, (_STAGE + _STAGE_WIDTH / 2 - 34, _TOP + 240), 3, GOLD)


def _palace(canvas: Canvas, s: Board, threshold: int) -> None:
    """A chrysanthemum, whose petals light up as hope grows."""
    width, total = WIDTH - 20 - _PALACE, sum(map(int, s.hope))
    x, y = _PALACE + width / 2, _TOP + 140
    canvas.rectangle((_PALACE, _TOP, width, 3 * _ROW + 2 * _GAP), PANEL, radius=10)
    canvas.text((x, _TOP + 22), "Chrysanthemum Palace", 15, MUTED, bold=True, anchor="mm")
    lit = 48 if total >= threshold else 48 * total // threshold
    for ring, length in ((2, 96), (1, 72), (0, 46)):
        for i in range(16):
            color = blend(GOLD, BAD, ring * 0.2) if 16 * ring + i < lit else blend(EDGE, PANEL, ring * 0.25)
            angle = math.tau * (i + ring / 2) / 16
            _petal(canvas, (x, y), angle, length + 2, 0.15, PANEL)
            _petal(canvas, (x, y), angle, length, 0.13, color)
    canvas.circle((x, y), 12, _PAPER if total >= threshold else MUTED, PANEL, 2)
    canvas.text((x, _TOP + 262), f"{total} of {threshold} hope", 20, bold=True, anchor="mm")
    canvas.text((x, _TOP + 290), f"{SCENE_NAMES[s.scene]} is wild", 15, GOLD, anchor="mm")
    if s.put_away:
        canvas.text((_PALACE + 12, _TOP + 330), "put away", 13, MUTED)
    for i, card in enumerate(cards_in(int(s.put_away))):
        _small_card(canvas, s, card, (_PALACE + 12 + 52 * (i % 4), _TOP + 346 + 26 * (i // 4), 49, 23))


def _petal(canvas: Canvas, center: Point, angle: float, length: float, girth: float, color: Color) -> None:
    points = []
    for i in range(20):
        along = length * (1 - math.cos(math.tau * i / 20)) / 2
        across = girth * math.sin(math.tau * i / 20) * (0.3 * length + along)
        points.append(
            (
                center[0] + along * math.sin(angle) + across * math.cos(angle),
                center[1] - along * math.cos(angle) + across * math.sin(angle),
            )
        )
    canvas.polygon(points, color)


def _card(canvas: Canvas, s: Board, card: int, box: Box, mark: str = "") -> None:
    left, top, width, height = box
    if card == NO_CARD:
        canvas.rectangle(box, None, EDGE, 1.5, radius=width / 9)
        return
    mark = mark or "wild" * int(STRENGTH[s.scene, card] == WILD)
    canvas.rectangle(box, _PAPER, GOLD if mark else None, width / 22, radius=width / 9)
    color, middle = _SUIT_COLORS[SUIT[card]], left + width / 2
    canvas.text((middle, top + height * 0.26), RANKS[card % 13], height * 0.34, color, True, "mm")
    _pip(canvas, (middle, top + height * (0.6 if mark else 0.66)), height * 0.16, SUIT[card], color)
    if mark:
        canvas.rectangle((left, top + height * 0.8, width, height * 0.2), GOLD, radius=width / 9)
        canvas.text((middle, top + height * 0.9), mark.upper(), height * 0.15, NIGHT, True, "mm")


def _small_card(canvas: Canvas, s: Board, card: int, box: Box) -> None:
    left, top, width, height = box
    color = _SUIT_COLORS[SUIT[card]]
    canvas.rectangle(box, GOLD if STRENGTH[s.scene, card] == WILD else blend(_PAPER, MUTED, 0.3), radius=5)
    canvas.text((left + width * 0.33, top + height / 2), RANKS[card % 13], height * 0.62, color, True, "mm")
    _pip(canvas, (left + width * 0.73, top + height / 2), height * 0.3, SUIT[card], color)


def _back(canvas: Canvas, box: Box, color: Color) -> None:
    left, top, width, height = box
    canvas.rectangle(box, blend(color, NIGHT, 0.78), blend(color, NIGHT, 0.4), 1.5, radius=width / 9)
    for radius in (0.32, 0.2, 0.05):
        canvas.circle((left + width / 2, top + height / 2), width * radius, None, blend(color, NIGHT, 0.4))


def _pip(canvas: Canvas, center: Point, radius: float, suit: int, color: Color) -> None:
    """A suit's sign, which fits within `radius`."""

    def shape(points: list[Point]) -> None:
        canvas.polygon([(center[0] + radius * x, center[1] + radius * y) for x, y in points], color)

    turns = [math.tau * i / 40 for i in range(40)]
    heart = [
        (math.sin(t) ** 3, (5 * math.cos(2 * t) + 2 * math.cos(3 * t) - 13 * math.cos(t) - 2.5) / 15)
        for t in turns
    ]
    if suit == 1:
        shape([(0, -1.05), (0.78, 0), (0, 1.05), (-0.78, 0)])
    elif suit == 2:
        shape(heart)
    else:
        shape([(0, -0.3), (0.1, 0.6), (0.38, 1.05), (-0.38, 1.05), (-0.1, 0.6)])
        if suit == 0:
            shape([(0.9 * x, -0.82 * y - 0.25) for x, y in heart])
        else:
            for x, y in ((0, -0.55), (-0.5, 0.2), (0.5, 0.2), (0, -0.05)):
                canvas.circle((center[0] + radius * x, center[1] + radius * y), radius * 0.48, color)
