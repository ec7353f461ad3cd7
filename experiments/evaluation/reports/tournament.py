"""A tournament's standings as terminal text, as CSV, and as an HTML page."""

import csv
import io
import json
from itertools import permutations

import numpy as np

from spin_env.core.version import VERSION
from spin_env.experiments.evaluation.ratings.schedule import ANCHOR
from spin_env.experiments.evaluation.ratings.standings import Standings
from spin_env.experiments.evaluation.reports import plots
from spin_env.experiments.evaluation.reports.formatting import forfeit_note, games_of, printable, span
from spin_env.experiments.evaluation.reports.page import (
    BLUE,
    MUTED,
    Cell,
    Plot,
    Section,
    Table,
    cross_table,
    render_page,
    settings_table,
)
from spin_env.experiments.evaluation.statistics.intervals import BOX_PERCENTILES
from spin_env.games.til_dawn.engine.state import DJ_NAMES

_COUNTS = ("games", "wins", "draws", "losses")
_ELO = "z.0f"
_MOST_SHOWN = 24  # agents in a plot or a cross-table; the table of ratings and the CSV have them all
_MOST_CYCLES = 10


def in_brief(standings: Standings) -> list[str | Table]:
    """Paragraphs and tables, for a terminal or a notebook."""
    parts: list[str | Table] = [_headline(standings), _ratings_table(standings)]
    if standings.ladder:
        parts += [_rungs_table(standings), *_disagreement_notes(standings)]
    if standings.built_in:
        parts.append(_cards_table(standings))
    return [*parts, *_cycle_notes(standings), *_forfeit_notes(standings)]


def _rungs_table(standings: Standings) -> Table:
    rows = []
    for rung in standings.rungs():
        low, high = rung["implied_elo_ci"]
        # A clean sweep bounds the rating on one side only.
        bound = {0: f"under {high:{_ELO}}", 1: f"over {low:{_ELO}}"}.get(rung["score"])
        implied = ["-", bound] if bound else [format(rung["implied_elo"], _ELO), span((low, high), _ELO)]
        rows.append([rung["agent"], format(rung["elo"], _ELO), f"{rung['score']:.3f}", *implied])
    return Table(["Against", "Its Elo", "Score", "Implied Elo", "95% interval"], rows)


def _cards_table(standings: Standings) -> Table:
    rows = []
    for rung in standings.rungs():
        rows.append([rung["agent"]])
        for key in ("score", "built_in_score"):
            rows[-1] += [f"{rung[key]:.3f}", span(rung[f"{key}_ci"])]
    return Table(["Against", "Unseen sets", "95% interval", "Built-in cards", "95% interval"], rows)


def _disagreement_notes(standings: Standings) -> list[str]:
    if (apart := standings.disagreement()) is None:
        return []
    rungs = {rung["agent"]: rung for rung in standings.rungs()}
    least, most = rungs[apart["highest"]]["implied_elo_ci"][0], rungs[apart["lowest"]]["implied_elo_ci"][1]
    return [
        f"Warning: the rungs disagree beyond chance. The games against {apart['highest']} imply at least "
        f"{least:{_ELO}} Elo, and those against {apart['lowest']} at most {most:{_ELO}}. "
        "The rating is a compromise, so cite each rung's score with it."
    ]


def _cycle_notes(standings: Standings) -> list[str]:
    notes = []
    if standings.cycle_count > _MOST_CYCLES:
        notes.append(f"{standings.cycle_count:,} triples are non-transitive. These are the clearest.")
    for triple in standings.non_transitive(_MOST_CYCLES):
        (a, b, c), scores = triple["agents"], triple["scores"]
        strength = "All three intervals are above 0.5" if triple["significant"] else "This may be chance"
        notes.append(
            f"Non-transitive: {a} beat {b} ({scores[0]:.3f}), which beat {c} ({scores[1]:.3f}), "
            f"which beat {a} ({scores[2]:.3f}). {strength}."
        )
    return notes


def _forfeit_notes(standings: Standings) -> list[str]:
    notes = [
        forfeit_note(standings.names[entrant], totals.forfeits, totals.results.sum(), totals.first_forfeit)
        for entrant in standings.ranking
        if (totals := standings.totals[entrant]).first_forfeit
    ]
    if standings.built_in:
        notes += [f"On the built-in cards, {note}" for note in _forfeit_notes(standings.built_in)]
    return notes


def to_csv(standings: Standings) -> str:
    """One row an agent: its rating, its totals, and its score against each of the others."""
    text = io.StringIO()
    writer = csv.writer(text)
    totals = (*_COUNTS, "score", "forfeits")
    rivals = [f"score vs {standings.names[entrant]}" for entrant in standings.ranking]
    writer.writerow(["agent", "elo", "elo_low", "elo_high", "pinned", *totals, *map(printable, rivals)])
    for entrant, row in zip(standings.ranking, standings.rows(), strict=True):
        elo = [f"{value:z.1f}" for value in (row["elo"], *row["elo_ci"])]
        scores = standings.scores[entrant, standings.ranking].tolist()
        figures = [
            "" if np.isnan(value) else round(value, 4) for value in (*(row[key] for key in totals), *scores)
        ]
        writer.writerow([_as_text(row["agent"]), *elo, int(row["pinned"]), *figures])
    # Excel reads UTF-8 only after a byte-order mark, which other readers would rather not meet.
    return text.getvalue() if text.getvalue().isascii() else "\ufeff" + text.getvalue()


def _as_text(name: str) -> str:
    """A name that no spreadsheet takes for a formula."""
    name = printable(name)
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name


def to_html(standings: Standings) -> str:
    game, ladder = standings.game, standings.ladder
    facts = {
        "Game": game.id,
        **({"Ladder": ladder} if ladder else {}),
        "Agents": str(len(standings.names)),
        "Games": f"{standings.games:,}",
        "Seed": str(standings.seed),
        "spin-env": VERSION,
    }
    forfeits = _forfeit_notes(standings)
    sections = [
        *([Section("Forfeits", forfeits)] if forfeits else []),
        _ratings(standings),
        _rungs(standings) if ladder else _cross_table(standings),
        *([_both_cards(standings)] if standings.built_in else []),
        *_figures(standings),
        _by_seat(standings),
        *_course(standings),
        Section("Game options", [settings_table({**game.options, "card hash": game.card_hash})]),
    ]
    return render_page("Gauntlet" if ladder else "Tournament", _headline(standings), facts, sections)


def _shown(standings: Standings) -> list[int]:
    return standings.ranking[:_MOST_SHOWN]


def _course(standings: Standings) -> list[Section]:
    names = [standings.names[entrant] for entrant in _shown(standings)]
    totals = [standings.totals[entrant] for entrant in _shown(standings)]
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
    ladder, games = standings.ladder, games_of(standings.game, standings.games)
    entrant = 0 if ladder else standings.ranking[0]
    name, elo = standings.names[entrant], format(standings.ratings.elo[entrant], _ELO)
    interval = span(standings.ratings.interval(entrant), _ELO)
    if ladder:
        return f"{name} is rated {elo} Elo (95% interval {interval}) on {ladder}, after {games}."
    return f"{name} comes first with {elo} Elo, after {games}. The scale puts {ANCHOR} at 0."


def _ratings_table(standings: Standings) -> Table:
    leads = not standings.ladder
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
    rows = standings.rows()[:_MOST_SHOWN]
    plot = plots.interval_plot(
        [row["agent"] for row in rows],
        [row["elo"] for row in rows],
        [row["elo_ci"] for row in rows],
        "Elo, with 95% intervals",
        reference=0,
        colors=[MUTED if row["pinned"] else BLUE for row in rows],
    )
    scale = (
        "A ladder is a fixed set of agents, its rungs. Their ratings are pinned, so every gauntlet on "
        "this ladder shares one scale. A rung's counts are from its games against the entrant."
        if standings.ladder
        else f"{ANCHOR} is pinned at 0. Every interval includes the doubt about the distance to it, "
        "so compare neighbours by the lead and its own interval."
    )
    method = "Bradley-Terry ratings, with a draw as half a win and intervals from resampling deals."
    if standings.game.seats > 2:
        method += " An agent wins a game if it earns the most hope, and loses if it earns the least."
    table, notes = _ratings_table(standings), [f"{method} {scale}"]
    if len(table.rows) > _MOST_SHOWN:
        notes.append(
            f"This table has all {len(table.rows)} agents. Unless they say otherwise, the plots and "
            f"the other tables have the first {_MOST_SHOWN}. The CSV file has every score, head to head."
        )
        ranked = [[row[0], str(rank), *row[1:]] for rank, row in enumerate(table.rows, 1)]
        table = Table([table.header[0], "Rank", *table.header[1:]], ranked)
    return Section("Ratings", [*notes, plot, table])


def _rungs(standings: Standings) -> Section:
    key = "The entrant's score against each rung, and the rating that those games alone imply."
    notes = _disagreement_notes(standings) or ["No two rungs disagree beyond chance."]
    return Section("Rung by rung", [key, _rungs_table(standings), *notes])


def _both_cards(standings: Standings) -> Section:
    key = (
        "The entrant's score against each rung, on unseen sets and in as many games on the built-in cards. "
        "Only the unseen sets count for the rating, and for the rest of this report."
    )
    return Section("Unseen and built-in cards", [key, _cards_table(standings)])


def _cross_table(standings: Standings) -> Section:
    order, names = standings.ranking, [standings.names[entrant] for entrant in _shown(standings)]
    scores = {
        (standings.names[a], standings.names[b]): (
            standings.scores[a, b],
            standings.head_to_head(a, b).interval,
        )
        for a, b in permutations(_shown(standings), 2)
    }
    key = "The row's score against the column, with its 95% interval. Blue is ahead, and red behind."
    parts: list[str | Table | Plot] = [key, cross_table(names, scores)]
    if len(order) > _MOST_SHOWN:
        parts += [
            f"All {len(order)} agents, by rank:",
            plots.heat_map(standings.scores[np.ix_(order, order)]),
        ]
    no_cycles = ["No three agents beat each other in a circle."] if len(order) > 2 else []
    return Section("Cross-table", [*parts, *(_cycle_notes(standings) or no_cycles)])


def _figures(standings: Standings) -> list[Section]:
    """With over two seats, beating the others is not all: they may all gain, or all lose."""
    keys = standings.figures
    if standings.game.seats == 2:
        return []
    rows: list[list[str | Cell]] = []
    rank = {standings.names[entrant]: place for place, entrant in enumerate(_shown(standings))}
    shown = (row for row in map(json.loads, standings.pairings()) if row["a"] in rank and row["b"] in rank)
    for pairing in sorted(shown, key=lambda pairing: (rank[pairing["a"]], rank[pairing["b"]])):
        cells = [Cell(f"{pairing[key]:z.3f}", span(pairing[f"{key}_ci"])) for key in keys]
        rows.append([pairing["a"], pairing["b"], f"{pairing['games']:,}", *cells])
    header = ["Agent", "Other seats", "Games", *(key.replace("_", " ").capitalize() for key in keys)]
    key = "For the agent that took each seat in turn, with 95% intervals over deals."
    return [Section("Rewards and measures", [key, Table(header, rows, text_columns=2)])]


def _by_seat(standings: Standings) -> Section:
    seats = standings.game.seats
    rows: list[list[str | Cell]] = []
    for entrant in _shown(standings):
        rows.append([standings.names[entrant]])
        for losses, draws, wins in standings.totals[entrant].by_seat.tolist():
            score = (wins + draws / 2) / (wins + draws + losses)
            rows[-1].append(Cell.of_score(score, f"{wins:,} / {draws:,} / {losses:,}"))
    key = "Each agent's score in each seat, with its wins / draws / losses"
    if seats == 2:
        key, roles = f"{key}.", ["moves first", "moves second"]
    else:
        key, roles = f"{key}, in the games where it sat alone.", [f"plays {dj}" for dj in DJ_NAMES]
    header = ["", *(f"Seat {seat} {role}" for seat, role in enumerate(roles))]
    return Section("Results by seat", [key, Table(header, rows, grid=True)])
