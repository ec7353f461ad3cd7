"""The dark club look that the pictures, the printed cards and the browser's table share."""

Color = tuple[int, int, int]

NIGHT: Color = (12, 11, 22)
PANEL: Color = (24, 23, 41)
RAISED: Color = (38, 37, 62)
EDGE: Color = (64, 62, 98)
INK: Color = (240, 238, 250)
MUTED: Color = (160, 157, 190)
GOLD: Color = (255, 201, 77)
GOOD: Color = (84, 226, 170)
BAD: Color = (255, 92, 108)
SEAT_COLORS: tuple[Color, ...] = ((255, 122, 205), (126, 168, 255), (255, 184, 92))
WHITE: Color = (255, 255, 255)
BLACK: Color = (0, 0, 0)
HUES: dict[str, Color] = {
    "grey": (176, 182, 196),
    "brown": (196, 134, 78),
    "cyan": (46, 214, 238),
    "chartreuse": (176, 236, 52),
    "scarlet": (255, 78, 62),
}
COLORLESS: Color = (170, 140, 255)


def blend(color: Color, other: Color, share: float) -> Color:
    """`color`, moved `share` of the way to `other`."""
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(color, other, strict=True))
    return red, green, blue


def stylesheet() -> str:
    """The palette as CSS variables."""
    named = {"night": NIGHT, "panel": PANEL, "raised": RAISED, "edge": EDGE, "ink": INK, "muted": MUTED}
    named |= {"gold": GOLD, "mint": GOOD, "alarm": BAD, "pink": SEAT_COLORS[0], "blue": SEAT_COLORS[1]} | HUES
    return ":root {" + "".join(f" --{name}: #{bytes(color).hex()};" for name, color in named.items()) + " }\n"
