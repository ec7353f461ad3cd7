"""The plots of a balance report."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from spin_env.experiments.reports.page import Plot
from spin_env.experiments.reports.plots import COLORS, INK, MUTED, row_axes, to_plot

Rows = Sequence[dict[str, Any]]
_HELPS, _HURTS, _PALE = COLORS[0], COLORS[5], "#b9d8ea"


def endings(names: Sequence[str], pairings: Rows) -> Plot:
    with row_axes(names, "Share of games (%)", row_height=0.4) as axes:
        start = np.zeros(len(names))
        for ending, color in zip(pairings[0]["endings"], COLORS, strict=False):
            share = np.array([100 * row["endings"][ending] / row["games"] for row in pairings])
            if share.any():
                bars = axes.barh(range(len(names)), share, 0.7, start, color=color, label=ending)
                labels = [f"{part:.0f}%" if part >= 5 else "" for part in share]
                axes.bar_label(bars, labels, label_type="center", color="white" if color == _HELPS else INK)
            start = start + share
        axes.set_xlim(0, 100)
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderpad=0, handlelength=1)
        return to_plot(axes, "How each crate's games ended")


def lengths(names: Sequence[str], pairings: Rows) -> Plot:
    low, first, median, third, high = np.array([[*row["moves_percentiles"].values()] for row in pairings]).T
    with row_axes(names, "Moves in a game") as axes:
        rows = np.arange(len(names))
        axes.hlines(rows, low, high, color=COLORS[0], linewidth=1)
        axes.barh(rows, third - first, 0.55, first, color=_PALE, edgecolor=COLORS[0], zorder=2)
        axes.vlines(median, rows - 0.275, rows + 0.275, color=INK, zorder=3)
        axes.set_xlim(0, 1.05 * high.max() + 1)
        return to_plot(axes, "The lengths of each crate's games")


def cards(ranked: Rows) -> Plot:
    """Each card's worth, and beside it how often it was played."""
    with row_axes([card["title"] for card in ranked], "Worth, with 95% intervals", row_height=0.23) as axes:
        axes.axvline(0, color=MUTED, linewidth=0.8)
        for row, card in enumerate(ranked):
            if card["worth"] is not None:
                low, high = card["worth_ci"]
                color = _HELPS if low > 0 else _HURTS if high < 0 else MUTED
                axes.hlines(row, low, high, color=color, linewidth=5, alpha=0.35)
                axes.scatter(card["worth"], row, color=color, s=26, zorder=3)
        panels = axes.figure.add_gridspec(1, 2, width_ratios=(5, 2))
        axes.set_subplotspec(panels[0])
        beside = axes.figure.add_subplot(panels[1], sharey=axes)
        beside.barh(range(len(ranked)), [100 * card["played"] for card in ranked], 0.6, color=COLORS[4])
        beside.set(xlim=(0, 100), xlabel="Played (% of games)")
        beside.tick_params(labelleft=False)
        beside.grid(axis="x")
        return to_plot(axes, "What each card is worth, and how often it is played")
