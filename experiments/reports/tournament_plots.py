"""The plots of a tournament's report, each with one row an agent."""

from collections import Counter
from itertools import cycle, islice

import numpy as np

from spin_env.core.errors import require
from spin_env.experiments.arena.standings import Standings
from spin_env.experiments.reports.formatting import printable
from spin_env.experiments.reports.page import Plot
from spin_env.experiments.reports.plots import COLORS, INK, row_axes, to_plot


def heat_color(score: float) -> tuple[str, bool]:
    """A CSS color from red at 0 to blue at 1, and whether it needs light text."""
    red, green, blue, _ = require("matplotlib", "report").colormaps["RdBu"](0.1 + 0.8 * score, bytes=True)
    return f"#{red:02x}{green:02x}{blue:02x}", abs(score - 0.5) > 0.38


def _labels(standings: Standings) -> list[str]:
    return [printable(standings.names[entrant]) for entrant in standings.ranking]


def endings(standings: Standings) -> Plot:
    counts = np.array([sum(tally.endings for tally, _ in standings.sides_of(i)) for i in standings.ranking])
    shares = 100 * counts / counts.sum(axis=1, keepdims=True)
    starts = shares.cumsum(axis=1) - shares
    names = standings.game.endings
    colors = [*islice(cycle(COLORS[:5]), len(names) - 1), COLORS[5]]  # red for forfeits, which come last
    with row_axes(_labels(standings), "Share of the agent's games (%)", row_height=0.4) as axes:
        for name, color, share, start in zip(names, colors, shares.T, starts.T, strict=True):
            if share.any():
                bars = axes.barh(
                    range(len(share)), share, 0.7, start, color=color, label=name.replace("_", " ")
                )
                text = [f"{part:.0f}%" if part >= 5 else "" for part in share]
                axes.bar_label(bars, text, label_type="center", color="white" if color == COLORS[0] else INK)
        axes.set_xlim(0, 100)
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=6, borderpad=0, handlelength=1)
        return to_plot(axes, "How each agent's games ended")


def lengths(standings: Standings) -> Plot:
    samples = []
    for entrant in standings.ranking:
        counts = sum((tally.lengths for tally, _ in standings.sides_of(entrant)), Counter[int]())
        samples.append(list(counts.elements()))
    with row_axes(_labels(standings), "Moves in a game") as axes:
        axes.boxplot(
            samples,
            positions=range(len(samples)),
            orientation="horizontal",
            whis=(5, 95),
            widths=0.55,
            showfliers=False,
            manage_ticks=False,
            patch_artist=True,
            boxprops={"facecolor": "#b9d8ea", "edgecolor": COLORS[0]},
            medianprops={"color": INK, "linewidth": 1.5},
            whiskerprops={"color": COLORS[0]},
            capprops={"color": COLORS[0]},
        )
        return to_plot(axes, "The lengths of each agent's games")


def times(standings: Standings) -> Plot:
    milliseconds = []
    for entrant in standings.ranking:
        sides = standings.sides_of(entrant)
        moves = sum(tally.moves[side] for tally, side in sides)
        seconds = sum(tally.seconds[side] for tally, side in sides)
        milliseconds.append(1000 * seconds / moves if moves and seconds > 0 else np.nan)
    with row_axes(_labels(standings), "Milliseconds a move (log scale)") as axes:
        known = [time for time in milliseconds if np.isfinite(time)] or [1.0]
        axes.set_xscale("log")
        axes.set_xlim(min(known) / 10, max(known) * 10)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
        axes.scatter(milliseconds, range(len(milliseconds)), color=COLORS[0], s=36)
        for row, time in enumerate(milliseconds):
            if np.isfinite(time):
                text = f"{float(f'{time:.2g}'):g} ms"
                axes.annotate(text, (time, row), (8, 0), textcoords="offset points", va="center")
        return to_plot(axes, "Each agent's time per move")
