"""The small signs that pictures and printed cards share. Each color has a shape and a letter of its own."""

from spin_env.drawing.canvas import Canvas, Point, regular_polygon
from spin_env.drawing.palette import BLACK, HUES, WHITE, Color

LETTERS = {"grey": "G", "brown": "B", "cyan": "C", "chartreuse": "H", "scarlet": "S"}

# The pips of each face, as cells of a three-by-three grid.
_PIPS = ((), (4,), (2, 6), (2, 4, 6), (0, 2, 6, 8), (0, 2, 4, 6, 8), (0, 2, 3, 5, 6, 8))


def color_mark(canvas: Canvas, center: Point, radius: float, color: str) -> None:
    """A grey square G, brown triangle B, cyan circle C, chartreuse diamond H or scarlet star S."""
    x, y = center
    for size, fill in ((radius * 1.14, BLACK), (radius, HUES[color])):
        if color == "grey":
            canvas.rectangle((x - size * 0.8, y - size * 0.8, size * 1.6, size * 1.6), fill)
        elif color == "brown":
            canvas.polygon(regular_polygon((x, y + radius * 0.27), size * 1.25, 3), fill)
        elif color == "cyan":
            canvas.circle(center, size * 0.92, fill)
        elif color == "chartreuse":
            canvas.polygon(regular_polygon(center, size * 1.1, 4), fill)
        else:
            canvas.polygon(regular_polygon((x, y + radius * 0.06), size * 1.24, 5, size * 0.62), fill)
    drop = {"brown": 0.24, "scarlet": 0.08}.get(color, 0) * radius
    canvas.text((x, y + drop), LETTERS[color], radius * 1.12, BLACK, bold=True, anchor="mm")


def die_face(canvas: Canvas, center: Point, side: float, pips: int, face: Color = WHITE) -> None:
    x, y = center
    canvas.rectangle((x - side / 2, y - side / 2, side, side), face, radius=side / 5)
    for cell in _PIPS[pips]:
        canvas.circle((x + (cell % 3 - 1) * side * 0.26, y + (cell // 3 - 1) * side * 0.26), side / 10, BLACK)
