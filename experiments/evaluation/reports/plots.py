"""The reports' matplotlib figures, as SVG to put in a page."""

import io
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle, islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from spin_env.core.errors import require
from spin_env.experiments.evaluation.reports.formatting import printable
from spin_env.experiments.evaluation.reports.page import (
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
    ink_on,
    score_colors,
)

WIDE, NARROW = 9.0, 3.9  # inches

_STYLE = {
    "svg.fonttype": "none",  # text stays text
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


def _plot(draw: Callable[[Any], None], description: str, height: float) -> Plot:
    """What `draw` puts on the axes that it is given, at both widths."""
    style, figures = require("matplotlib.style", "report"), require("matplotlib.figure", "report")
    pictures = []
    for width in (WIDE, NARROW):
        # With a salt, the same data gives the same file. A page hides one width, and the ids in it.
        with style.context(["default", _STYLE, {"svg.hashsalt": str(width)}]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser's fonts draw the text
            figure, text = figures.Figure(figsize=(width, height), layout="constrained"), io.StringIO()
            draw(figure.subplots())
            metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
            figure.savefig(text, format="svg", transparent=True, metadata=metadata)
        svg = text.getvalue()
        # Groups are numbered alike in every figure, and a page may not repeat an id.
        pictures.append(re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :]))
    return Plot(pictures[0], pictures[1], description)


def _row_plot(
    draw: Callable[[Any], None], labels: Sequence[str], x_label: str, row_height: float = 0.32
) -> Plot:
    """A plot with a row for each of `labels`, from the top down, at y = 0, 1, 2..."""

    def draw_rows(axes: Any) -> None:
        most = 36 if _is_wide(axes) else 18
        axes.set_yticks(range(len(labels)), [_shortened(printable(label), most) for label in labels])
        axes.set_ylim(len(labels) - 0.4, -0.6)
        axes.set_xlabel(x_label)
        axes.grid(axis="x")
        draw(axes)

    return _plot(draw_rows, x_label, 0.8 + row_height * len(labels))


def _is_wide(axes: Any) -> bool:
    return bool(axes.figure.get_figwidth() == WIDE)


def _shortened(label: str, most: int) -> str:
    if len(label) > most:  # what tells checkpoints apart is just before it
        label = label.removesuffix(".safetensors")
    return label if len(label) <= most else f"{label[: most // 3]}…{label[most // 3 + 1 - most :]}"


def interval_plot(
    labels: Sequence[str],
    values: Sequence[float],
    intervals: Sequence[Sequence[float]],
    x_label: str,
    reference: float,
    colors: Sequence[str] | str = BLUE,
) -> Plot:
    """A dot and an interval for each label, and an upright line at `reference`."""

    def draw(axes: Any) -> None:
        axes.axvline(reference, color=MUTED, linewidth=0.8)
        rows = range(len(labels))
        axes.hlines(rows, *zip(*intervals, strict=True), colors=colors, linewidth=5, alpha=0.35)
        axes.scatter(values, rows, c=colors, s=36, zorder=3)

    return _row_plot(draw, labels, x_label)


def endings(labels: Sequence[str], names: Sequence[str], counts: ArrayLike) -> Plot:
    """For each label, the shares of a row of `counts`, which has a column for each of `names`."""
    shares = 100 * np.array(counts) / np.sum(counts, axis=1, keepdims=True)
    starts = shares.cumsum(axis=1) - shares
    colors = [*islice(cycle((BLUE, ORANGE, GREEN, PINK, SKY)), len(names) - 1), RED]  # forfeits come last
    names = [name.replace("_", " ") for name in names]

    def draw(axes: Any) -> None:
        least, columns = (5, 6) if _is_wide(axes) else (14, 3)
        for name, color, share, start in zip(names, colors, shares.T, starts.T, strict=True):
            if share.any():
                bars = axes.barh(range(len(share)), share, 0.7, start, color=color, label=name)
                text = [f"{part:.0f}%" if part >= least else "" for part in share]
                axes.bar_label(bars, text, label_type="center", color=ink_on(color))
        axes.set_xlim(0, 100)
        axes.figure.legend(loc="outside upper center", ncols=columns, borderpad=0, handlelength=1)

    seen = [name for name, share in zip(names, shares.T, strict=True) if share.any()]
    return replace(_row_plot(draw, labels, "Share of games (%)", row_height=0.4), terms=seen)


def lengths(labels: Sequence[str], percentiles: ArrayLike) -> Plot:
    """For each label, a box and whiskers from a row of five percentiles."""
    low, first, median, third, high = np.array(percentiles).T
    rows = np.arange(len(labels))

    def draw(axes: Any) -> None:
        axes.hlines(rows, low, high, color=BLUE, linewidth=1)
        axes.barh(rows, third - first, 0.55, first, color=PALE, edgecolor=BLUE, zorder=2)
        axes.vlines(median, rows - 0.275, rows + 0.275, color=INK, zorder=3)
        axes.set_xlim(0, 1.05 * high.max() + 1)

    return _row_plot(draw, labels, "Moves in a game")


def times(labels: Sequence[str], milliseconds: Sequence[float]) -> Plot:
    """A time of 0 is left out."""
    known = {row: time for row, time in enumerate(milliseconds) if time > 0}

    def draw(axes: Any) -> None:
        least, most = min(known.values(), default=1), max(known.values(), default=1)
        axes.set_xscale("log")
        axes.set_xlim(least / 10, most * (10 if _is_wide(axes) else 100))  # with room for the last label
        axes.xaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
        axes.scatter(list(known.values()), list(known), color=BLUE, s=36)
        for row, time in known.items():
            text = f"{float(f'{time:.2g}'):g} ms"
            axes.annotate(text, (time, row), (8, 0), textcoords="offset points", va="center")

    return _row_plot(draw, labels, "Milliseconds a move (log scale)")


def cards(ranked: Sequence[dict[str, Any]]) -> Plot:
    """Each card's worth, and beside it how often it was played."""

    def draw(axes: Any) -> None:
        axes.axvline(0, color=MUTED, linewidth=0.8)
        for row, card in enumerate(ranked):
            if card["worth"] is not None:
                low, high = card["worth_ci"]
                color = BLUE if low > 0 else RED if high < 0 else MUTED
                axes.hlines(row, low, high, color=color, linewidth=5, alpha=0.35)
                axes.scatter(card["worth"], row, color=color, s=26, zorder=3)
        panels = axes.figure.add_gridspec(1, 2, width_ratios=(5, 2))
        axes.set_subplotspec(panels[0])
        beside = axes.figure.add_subplot(panels[1])
        beside.barh(range(len(ranked)), [100 * card["played"] for card in ranked], 0.6, color=SKY)
        beside.set(xlim=(0, 100), ylim=axes.get_ylim(), yticks=[], xlabel="Played (%)")
        beside.grid(axis="x")

    return _row_plot(draw, [card["title"] for card in ranked], "Worth, 95% interval", row_height=0.23)


def heat_map(scores: ArrayLike) -> Plot:
    """Every score of a large field, whose agents are in order of rank."""
    edge = np.shape(scores)[0] + 0.5

    def draw(axes: Any) -> None:
        extent = (0.5, edge, edge, 0.5)
        axes.imshow(
            scores, score_colors(), vmin=0, vmax=1, extent=extent, interpolation="none", aspect="auto"
        )
        axes.set(xlabel="The opponent's rank", ylabel="The agent's rank")

    return _plot(draw, "Each agent's score against each other", height=5)
