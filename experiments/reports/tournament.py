"""A tournament's standings as terminal text, as CSV, and as an HTML page."""

import csv
import io
import json
from collections.abc import Sequence

import numpy as np

from spin_env.core.version import VERSION
from spin_env.experiments.arena.standings import Standings
from spin_env.experiments.arena.tournaments import ANCHOR
from spin_env.experiments.reports import tournament_plots as report_plots
from spin_env.experiments.reports.formatting import columns, printable, span
from spin_env.experiments.reports.page import Cell, Section, Table, render_page
from spin_env.experiments.reports.plots import COLORS, MUTED, interval_plot

_COUNTS = ("games", "wins", "draws", "losses")
_ELO = "z.0f"


def describe(standings: Standings) -> str:
    """For the terminal."""
    table = _ratings_table(standings)
    parts = [
        printable(_headline(standings)),
        columns([table.header, *([*map(str, row)] for row in table.rows)]),
    ]
    return "\n\n".join([*parts, *standings.cycle_notes(), *standings.forfeit_notes()])


def to_csv(standings: Standings) -> str:
    """One row an agent: its rating, its totals, and its score against each of the others."""
    text = io.StringIO()
    writer = csv.writer(text)
    totals = (*_COUNTS, "score", "forfeits")
    rivals = [f"score vs {standings.names[entrant]}" for entrant in standings.ranking]
    writer.writerow(["agent", "elo", "elo_low", "elo_high", "pinned", *totals, *map(printable, rivals)])
    for entrant, row in zip(standings.ranking, standings.rows(), strict=True):
        elo = [f"{value:z.1f}" for value in (row["elo"], *row["elo_ci"])]
        scores = [standings.scores.get((entrant, other)) for other in standings.ranking]
        figures = ["" if value is None else round(value, 4) for value in (*map(row.get, totals), *scores)]
        writer.writerow([_as_text(row["agent"]), *elo, int(row["pinned"]), *figures])
    # Excel reads UTF-8 only after a byte-order mark, which other readers would rather not meet.
    return text.getvalue() if text.getvalue().isascii() else "\ufeff" + text.getvalue()


def _as_text(name: str) -> str:
    """A name that no spreadsheet takes for a formula."""
    name = printable(name)
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name


def to_html(standings: Standings) -> str:
    game, plan = standings.game, standings.plan
    facts = {
        "Game": game.id,
        **({"Ladder": plan.ladder} if plan.ladder else {}),
        "Agents": str(len(standings.names)),
        "Games": f"{standings.games:,}",
        "Seed": str(plan.seed),
        "spin-env": VERSION,
    }
    forfeits = standings.forfeit_notes()
    sections = [
        *([Section("Forfeits", forfeits)] if forfeits else []),
        _ratings(standings),
        _cross_table(standings),
        *_figures(standings),
        _by_seat(standings),
        Section("How games ended", [report_plots.endings(standings)]),
        Section(
            "Game lengths",
            [
                "Moves by all seats. A box holds the middle half of an agent's games, its whiskers 90%.",
                report_plots.lengths(standings),
            ],
        ),
        Section(
            "Time per move",
            [
                "Mean wall-clock time on one thread. The moves of a batch share that batch's time.",
                report_plots.times(standings),
            ],
        ),
        _settings(standings),
    ]
    return render_page(
        "Gauntlet" if plan.ladder else "Tournament", printable(_headline(standings)), facts, sections
    )


def _headline(standings: Standings) -> str:
    ladder, games = standings.plan.ladder, f"{standings.games:,} games of {standings.game.id}"
    entrant = 0 if ladder else standings.ranking[0]
    name, elo = standings.names[entrant], format(standings.ratings.elo[entrant], _ELO)
    interval = span(standings.ratings.interval(entrant), _ELO)
    if ladder:
        return f"{name} is rated {elo} Elo (95% interval {interval}) on {ladder}, after {games}."
    return f"{name} comes first with {elo} Elo, after {games}. The scale puts {ANCHOR} at 0."


def _ratings_table(standings: Standings) -> Table:
    leads = not standings.plan.ladder
    header = ["Agent", "Elo", "95% interval", *["Lead over next"] * leads, *map(str.title, _COUNTS), "Score"]
    rows = []
    for row in standings.rows():
        interval = "pinned" if row["pinned"] else span(row["elo_ci"], _ELO)
        lead = "" if row["lead"] is None else f"{row['lead']:{_ELO}} ({span(row['lead_ci'], _ELO)})"
        counts = [f"{row[key]:,}" for key in _COUNTS]
        rating = [printable(row["agent"]), format(row["elo"], _ELO), interval, *[lead] * leads]
        rows.append([*rating, *counts, f"{row['score']:.3f}"])
    return Table(header, rows)


def _ratings(standings: Standings) -> Section:
    rows = standings.rows()
    plot = interval_plot(
        [printable(row["agent"]) for row in rows],
        [row["elo"] for row in rows],
        [row["elo_ci"] for row in rows],
        "Elo, with 95% intervals",
        reference=0,
        colors=[MUTED if row["pinned"] else COLORS[0] for row in rows],
    )
    scale = (
        "The rungs' ratings are pinned, so every gauntlet on this ladder shares one scale. "
        "A rung's counts are from its games against the entrant."
        if standings.plan.ladder
        else f"Every interval includes the doubt about the distance to {ANCHOR}, "
        "so compare neighbours by the lead and its own interval."
    )
    method = "Bradley-Terry ratings, with a draw as half a win and intervals from resampling deals."
    return Section("Ratings", [f"{method} {scale}", plot, _ratings_table(standings)])


def _cross_table(standings: Standings) -> Section:
    order = standings.ranking
    shown, rivals = ([0], [other for other in order if other]) if standings.plan.ladder else (order, order)
    rows = []
    for entrant in shown:
        cells: list[str | Cell] = [printable(standings.names[entrant])]
        for other in rivals:
            pair = (entrant, other)
            met = pair in standings.scores
            cells.append(_heat(standings.scores[pair], standings.score_intervals[pair]) if met else Cell("·"))
        rows.append(cells)
    table = Table(["", *(printable(standings.names[other]) for other in rivals)], rows, grid=True)
    notes = standings.cycle_notes()
    if not notes and not standings.plan.ladder and len(order) > 2:
        notes = ["No three agents beat each other in a circle."]
    key = "The row's score against the column, with its 95% interval. Blue is ahead, and red behind."
    return Section("Cross-table", [key, table, *notes])


def _heat(score: float, interval: Sequence[float]) -> Cell:
    color, dark = report_plots.heat_color(score)
    return Cell(f"{score:.3f}", span(interval, ".2f"), color, dark)


def _figures(standings: Standings) -> list[Section]:
    """With over two seats, beating the others is not all: they may all gain, or all lose."""
    keys = list(standings.tallies[0].figures)
    if standings.game.seats == 2:
        return []
    rows: list[list[str | Cell]] = []
    rank = {standings.names[entrant]: place for place, entrant in enumerate(standings.ranking)}
    for tally in sorted(standings.tallies, key=lambda tally: [rank[name] for name in tally.names]):
        means = [tally.figures[key][0] for key in keys]
        cells = [Cell(f"{mean.value:z.3f}", span(mean.interval)) for mean in means]
        rows.append([*map(printable, tally.names), f"{tally.games:,}", *cells])
    header = ["Agent", "Other seats", "Games", *(key.replace("_", " ").capitalize() for key in keys)]
    key = "For the agent that took each seat in turn, with 95% intervals over deals."
    return [Section("Rewards and measures", [key, Table(header, rows, text_columns=2)])]


def _by_seat(standings: Standings) -> Section:
    seats = standings.game.seats
    rows: list[list[str | Cell]] = []
    for entrant in standings.ranking:
        results = np.zeros((seats, 3), np.int64)
        for tally, side in standings.sides_of(entrant):
            if side == 0:
                results += tally.results
            elif seats == 2:  # B has a seat and a result of its own only when it is alone too
                results += tally.results[::-1, ::-1]
        cells = []
        for losses, draws, wins in results.tolist():
            score = (wins + draws / 2) / (wins + draws + losses)
            cells.append(
                Cell(f"{score:.3f}", f"{wins:,} / {draws:,} / {losses:,}", *report_plots.heat_color(score))
            )
        rows.append([printable(standings.names[entrant]), *cells])
    key = "Each agent's score in each seat, with its wins / draws / losses"
    key += "." if seats == 2 else ", in the games where it sat alone."
    return Section(
        "Results by seat", [key, Table(["", *(f"Seat {seat}" for seat in range(seats))], rows, grid=True)]
    )


def _settings(standings: Standings) -> Section:
    settings = {**standings.game.options, "card hash": standings.game.card_hash}
    rows = [
        [name, value if isinstance(value, str) else json.dumps(value)] for name, value in settings.items()
    ]
    return Section("Game options", [Table(["Option", "Value"], rows, text_columns=2)])
