"""Figures and users' text, as terminals and reports show them."""

from collections.abc import Container, Sequence
from typing import Any

from spin_env.core.game import Game


def printable(text: str) -> str:
    """`text` with control characters spelt out, so that a name cannot steer a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def span(interval: Sequence[float], style: str = "z.3f") -> str:
    return f"{interval[0]:{style}} to {interval[1]:{style}}"


def games_of(game: Game, count: int) -> str:
    sets = f" with unseen {game.options['unseen']} sets" if game.unseen_sets else ""
    return f"{count:,} games of {game.id}{sets}"


def forfeit_note(agent: str, count: int, games: int, first: dict[str, Any]) -> str:
    return printable(
        f"{agent} forfeited {count:,} of {games:,} games. "
        f"First cause (deal {first['deal']}, seat {first['seat']}): {first['cause']}"
    )


def columns(rows: Sequence[Sequence[str]], left: Container[int] = (0,)) -> str:
    """Rows as lines of aligned text. The columns that are not numbered in `left` go to the right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    styles = [f"{'<' if place in left else '>'}{width}" for place, width in enumerate(widths)]
    return "\n".join("  ".join(map(format, row, styles)).rstrip() for row in cells)
