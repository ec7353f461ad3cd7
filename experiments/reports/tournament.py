"""A tournament's standings as terminal text, as CSV, and as an HTML page."""

import csv
import io

import numpy as np

from spin_env.core.version import VERSION
from spin_env.experiments.ratings.plans import ANCHOR
from spin_env.experiments.ratings.standings import Standings
from spin_env.experiments.reports import plots
from spin_env.experiments.reports.formatting import forfeit_note, printable, span
from spin_env.experiments.reports.page import (
    BLUE,
    MUTED,
    Cell,
    Section,
    Table,
    cross_table,
    render_page,
    settings_table,
)
from spin_env.experiments.statistics.intervals import BOX_PERCENTILES

_COUNTS = ("games", "wins", "draws", "losses")
_ELO = "z.0f"


def describe(standings: Standings) -> str:
    """For the terminal."""
    notes = map(printable, [*_cycle_notes(standings), *_forfeit_notes(standings)])
    return "\n\n".join([printable(_headline(standings)), str(_ratings_table(standings)), *notes])


def _cycle_notes(standings: Standings) -> list[str]:
    notes = []
    for triple in standings.non_transitive():
        (a, b, c), scores = triple["agents"], triple["scores"]
        strength = "All three intervals are above 0.5" if triple["significant"] else "This may be chance"
        notes.append(
            f"Non-transitive: {a} beat {b} ({scores[0]:.3f}), which beat {c} ({scores[1]:.3f}), "
            f"which beat {a} ({scores[2]:.3f}). {strength}."
        )
    return notes


def _forfeit_notes(standings: Standings) -> list[str]:
    return [
        forfeit_note(standings.names[entrant], totals.forfeits, totals.results.sum(), totals.first_forfeit)
        for entrant in standings.ranking
        if (totals := standings.totals[entrant]).first_forfeit
    ]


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
    forfeits = _forfeit_notes(standings)
    sections = [
        *([Section("Forfeits", forfeits)] if forfeits else []),
        _ratings(standings),
        _cross_table(standings),
        *_figures(standings),
        _by_seat(standings),
        *_course(standings),
        Section("Game options", [settings_table({**game.options, "card hash": game.card_hash})]),
    ]
    return render_page("Gauntlet" if plan.ladder else "Tournament", _headline(standings), facts, sections)


def _course(standings: Standings) -> list[Section]:
    names = [standings.names[entrant] for entrant in standings.ranking]
    totals = [standings.totals[entrant] for entrant in standings.ranking]
    endings = plots.endings(names, standings.game.endings, [own.endings for own in totals])
    lengths = plots.lengths(
        names, [np.percentile([*own.lengths.elements()], BOX_PERCENTILES) for own in totals]
    )
    times = plots.times(names, [1000 * own.seconds / own.moves if own.moves else 0 for own in totals])
    boxes = "Moves by all seats. A box holds the middle half of an agent's games, its whiskers 90%."
    clock = "Mean wall-clock time on one thread. The moves of a batch share that batch's time."
    return [
        Section("How games ended", [endings]),
        Section("Game lengths", [boxes, lengths]),
        Section("Time per move", [clock, times]),
    ]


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
        rating = [row["agent"], format(row["elo"], _ELO), interval, *[lead] * leads]
        rows.append([*rating, *counts, f"{row['score']:.3f}"])
    return Table(header, rows)


def _ratings(standings: Standings) -> Section:
    rows = standings.rows()
    plot = plots.interval_plot(
        [row["agent"] for row in rows],
        [row["elo"] for row in rows],
        [row["elo_ci"] for row in rows],
        "Elo, with 95% intervals",
        reference=0,
        colors=[MUTED if row["pinned"] else BLUE for row in rows],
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
    names, intervals = standings.names, standings.score_intervals
    scores = {(names[a], names[b]): (score, intervals[a, b]) for (a, b), score in standings.scores.items()}
    table = cross_table([names[entrant] for entrant in shown], [names[other] for other in rivals], scores)
    notes = _cycle_notes(standings)
    if not notes and not standings.plan.ladder and len(order) > 2:
        notes = ["No three agents beat each other in a circle."]
    key = "The row's score against the column, with its 95% interval. Blue is ahead, and red behind."
    return Section("Cross-table", [key, table, *notes])


def _figures(standings: Standings) -> list[Section]:
    """With over two seats, beating the others is not all: they may all gain, or all lose."""
    keys = standings.figures
    if standings.game.seats == 2:
        return []
    rows: list[list[str | Cell]] = []
    rank = {standings.names[entrant]: place for place, entrant in enumerate(standings.ranking)}
    for pairing in sorted(standings.pairings, key=lambda pairing: (rank[pairing["a"]], rank[pairing["b"]])):
        cells = [Cell(f"{pairing[key]:z.3f}", span(pairing[f"{key}_ci"])) for key in keys]
        rows.append([pairing["a"], pairing["b"], f"{pairing['games']:,}", *cells])
    header = ["Agent", "Other seats", "Games", *(key.replace("_", " ").capitalize() for key in keys)]
    key = "For the agent that took each seat in turn, with 95% intervals over deals."
    return [Section("Rewards and measures", [key, Table(header, rows, text_columns=2)])]


def _by_seat(standings: Standings) -> Section:
    seats = standings.game.seats
    rows: list[list[str | Cell]] = []
    for entrant in standings.ranking:
        rows.append([standings.names[entrant]])
        for losses, draws, wins in standings.totals[entrant].by_seat.tolist():
            score = (wins + draws / 2) / (wins + draws + losses)
            rows[-1].append(Cell.of_score(score, f"{wins:,} / {draws:,} / {losses:,}"))
    key = "Each agent's score in each seat, with its wins / draws / losses"
    key += "." if seats == 2 else ", in the games where it sat alone."
    return Section(
        "Results by seat", [key, Table(["", *(f"Seat {seat}" for seat in range(seats))], rows, grid=True)]
    )
