"""matplotlib figures in the style of the report, as SVG to put in a page."""

import contextlib
import io
import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from spin_env.core.errors import require
from spin_env.experiments.reports.formatting import printable
from spin_env.experiments.reports.page import (
    BLUE,
    GREEN,
    INK,
    MUTED,
    ORANGE,
    PALE,
    PINK,
    RED,
    RULE,
    SKY,
    Plot,
)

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
def row_axes(labels: Sequence[str], x_label: str, row_height: float = 0.32) -> Iterator[Any]:
    """Axes with a row for each of `labels`, from the top down, at y = 0, 1, 2... Draw inside the `with`."""
    style, figures = require("matplotlib.style", "report"), require("matplotlib.figure", "report")
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser's fonts draw the text
        axes = figures.Figure(
            figsize=(WIDTH, 0.8 + row_height * len(labels)), layout="constrained"
        ).subplots()
        axes.set_yticks(range(len(labels)), [shortened(printable(label)) for label in labels])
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
    reference: float,
    colors: Sequence[str] | str = BLUE,
) -> Plot:
    """A dot and an interval for each label, and an upright line at `reference`."""
    with row_axes(labels, x_label) as axes:
        axes.axvline(reference, color=MUTED, linewidth=0.8)
        rows = range(len(labels))
        axes.hlines(rows, *zip(*intervals, strict=True), colors=colors, linewidth=5, alpha=0.35)
        axes.scatter(values, rows, c=colors, s=36, zorder=3)
        return to_plot(axes, x_label)


def endings(labels: Sequence[str], names: Sequence[str], counts: ArrayLike) -> Plot:
    """For each label, the shares of a row of `counts`, which has a column for each of `names`."""
    shares = 100 * np.array(counts) / np.sum(counts, axis=1, keepdims=True)
    starts = shares.cumsum(axis=1) - shares
    colors = [*islice(cycle((BLUE, ORANGE, GREEN, PINK, SKY)), len(names) - 1), RED]  # forfeits come last
    with row_axes(labels, "Share of games (%)", row_height=0.4) as axes:
        for name, color, share, start in zip(names, colors, shares.T, starts.T, strict=True):
            if share.any():
                bars = axes.barh(
                    range(len(share)), share, 0.7, start, color=color, label=name.replace("_", " ")
                )
                text = [f"{part:.0f}%" if part >= 5 else "" for part in share]
                axes.bar_label(bars, text, label_type="center", color="white" if color == BLUE else INK)
        axes.set_xlim(0, 100)
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=6, borderpad=0, handlelength=1)
        return to_plot(axes, "How games ended")


def lengths(labels: Sequence[str], percentiles: ArrayLike) -> Plot:
    """For each label, a box and whiskers from a row of five percentiles."""
    low, first, median, third, high = np.array(percentiles).T
    with row_axes(labels, "Moves in a game") as axes:
        rows = np.arange(len(labels))
        axes.hlines(rows, low, high, color=BLUE, linewidth=1)
        axes.barh(rows, third - first, 0.55, first, color=PALE, edgecolor=BLUE, zorder=2)
        axes.vlines(median, rows - 0.275, rows + 0.275, color=INK, zorder=3)
        axes.set_xlim(0, 1.05 * high.max() + 1)
        return to_plot(axes, "The lengths of games")


def times(labels: Sequence[str], milliseconds: Sequence[float]) -> Plot:
    """A time of 0 is left out."""
    known = {row: time for row, time in enumerate(milliseconds) if time > 0}
    with row_axes(labels, "Milliseconds a move (log scale)") as axes:
        axes.set_xscale("log")
        axes.set_xlim(min(known.values(), default=1) / 10, max(known.values(), default=1) * 10)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
        axes.scatter(list(known.values()), list(known), color=BLUE, s=36)
        for row, time in known.items():
            text = f"{float(f'{time:.2g}'):g} ms"
            axes.annotate(text, (time, row), (8, 0), textcoords="offset points", va="center")
        return to_plot(axes, "Each agent's time per move")


def cards(ranked: Sequence[dict[str, Any]]) -> Plot:
    """Each card's worth, and beside it how often it was played."""
    with row_axes([card["title"] for card in ranked], "Worth, with 95% intervals", row_height=0.23) as axes:
        axes.axvline(0, color=MUTED, linewidth=0.8)
        for row, card in enumerate(ranked):
            if card["worth"] is not None:
                low, high = card["worth_ci"]
                color = BLUE if low > 0 else RED if high < 0 else MUTED
                axes.hlines(row, low, high, color=color, linewidth=5, alpha=0.35)
                axes.scatter(card["worth"], row, color=color, s=26, zorder=3)
        panels = axes.figure.add_gridspec(1, 2, width_ratios=(5, 2))
        axes.set_subplotspec(panels[0])
        beside = axes.figure.add_subplot(panels[1], sharey=axes)
        beside.barh(range(len(ranked)), [100 * card["played"] for card in ranked], 0.6, color=SKY)
        beside.set(xlim=(0, 100), xlabel="Played (% of games)")
        beside.tick_params(labelleft=False)
        beside.grid(axis="x")
        return to_plot(axes, "What each card is worth, and how often it is played")
