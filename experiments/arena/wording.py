"""Figures and users' text, as terminals and reports show them."""

from collections.abc import Sequence
from typing import Any


def printable(text: str) -> str:
    """`text` with control characters spelt out, so that a name cannot steer a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def span(interval: Sequence[float], style: str = "z.3f") -> str:
    return f"{interval[0]:{style}} to {interval[1]:{style}}"


def forfeit_note(summary: dict[str, Any]) -> str:
    """Who forfeited how many games of a pairing, and the first cause. Empty if nobody did."""
    forfeits = summary["forfeits"]
    first = forfeits["first"]
    if first is None:
        return ""
    counts = " and ".join(f"{summary[side]} forfeited {forfeits[side]:,}" for side in "ab" if forfeits[side])
    return printable(
        f"{counts} of the {summary['games']:,} games of {summary['a']} against {summary['b']}. "
        f"First cause ({first['agent']}, deal {first['deal']}, seat {first['seat']}): {first['cause']}"
    )


def columns(rows: Sequence[Sequence[str]]) -> str:
    """Rows as lines of aligned text: the first column to the left, the others to the right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in cells)
    return "\n".join("  ".join(line).rstrip() for line in lines)
