"""matplotlib figures in the style of the report, as SVG to put in a page."""

import contextlib
import io
import re
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

from spin_env.core.errors import require
from spin_env.experiments.reports.page import Plot

INK, MUTED, RULE = "#1d2030", "#656b80", "#e3e5ee"
# Okabe and Ito's colors, which stay distinct for color-blind readers.
COLORS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")
WIDTH = 9.0  # inches

_STYLE = {
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "spin-env",  # the same data gives the same file
    "text.parse_math": False,  # a $ in a name is only a $
    "font.size": 9.5,
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": RULE,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "xtick.color": MUTED,
    "ytick.color": INK,
    "ytick.major.size": 0,
    "legend.frameon": False,
}


@contextlib.contextmanager
def new_axes(height: float, width: float = WIDTH) -> Iterator[Any]:
    """Axes on a figure of their own. Draw, and call `to_plot`, inside the `with`."""
    style, figures = require("matplotlib.style", "report"), require("matplotlib.figure", "report")
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser's fonts draw the text
        yield figures.Figure(figsize=(width, height), layout="constrained").subplots()


@contextlib.contextmanager
def row_axes(labels: Sequence[str], x_label: str, row_height: float = 0.32) -> Iterator[Any]:
    """Axes with one labelled row for each of `labels`, from the top down, at y = 0, 1, 2..."""
    with new_axes(0.8 + row_height * len(labels)) as axes:
        axes.set_yticks(range(len(labels)), [shortened(label) for label in labels])
        axes.set_ylim(len(labels) - 0.4, -0.6)
        axes.set_xlabel(x_label)
        axes.grid(axis="x")
        yield axes


def shortened(label: str, most: int = 36) -> str:
    return label if len(label) <= most else f"{label[: most // 3]}…{label[most // 3 + 1 - most :]}"


def to_plot(axes: Any, description: str) -> Plot:
    text = io.StringIO()
    metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    axes.figure.savefig(text, format="svg", transparent=True, metadata=metadata)
    svg = text.getvalue()
    # Groups are numbered alike in every figure, and a page may not repeat an id.
    return Plot(re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :]), description)


def interval_plot(
    labels: Sequence[str],
    values: Sequence[float],
    intervals: Sequence[Sequence[float]],
    x_label: str,
    reference: float | None = None,
    colors: Sequence[str] | None = None,
) -> Plot:
    """A dot and an interval for each label, and an upright line at `reference`."""
    colors = colors or [COLORS[0]] * len(labels)
    with row_axes(labels, x_label) as axes:
        if reference is not None:
            axes.axvline(reference, color=MUTED, linewidth=0.8)
        rows = range(len(labels))
        axes.hlines(rows, *zip(*intervals, strict=True), colors=colors, linewidth=5, alpha=0.35)
        axes.scatter(values, rows, c=colors, s=36, zorder=3)
        return to_plot(axes, x_label)
