"""A study's findings as terminal text and as an HTML page."""

import copy
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from spin_env.experiments.evaluation.balance.findings import Findings
from spin_env.experiments.evaluation.reports import plots
from spin_env.experiments.evaluation.reports.formatting import printable, span
from spin_env.experiments.evaluation.reports.page import (
    Section,
    Table,
    cross_table,
    render_page,
    settings_table,
)
from spin_env.files.phrases import counted
from spin_env.games.duel.cards.spellings import BUILT_IN

Row = dict[str, Any]
_SIGNED = "+z.3f"
_PAIRING_COLUMNS = ("95% interval", "Draws", "Closed", "Moves", "Games")


class BalanceResult:
    """A study's findings. It prints as the command does.

    `players` has each crate's player by the crate's name. `tryout`, `pairings` and `cards` are lists of
    dicts, so each makes a data frame. `practice` describes the practised player, if there is one.
    `files` has the paths that were written.
    """

    def __init__(self, findings: Findings) -> None:
        self._findings, own = findings, copy.deepcopy(findings)
        self.players: dict[str, str] = own["players"]
        self.tryout: list[Row] = own["tryout"]
        self.practice: Row | None = own.get("practice")
        self.pairings: list[Row] = own["pairings"]
        self.cards: list[Row] = own["cards"]
        self.games: int = own["games"]
        self.files: dict[str, Path] = {}

    def to_dict(self) -> dict[str, Any]:
        """The keys of `--json`."""
        return copy.deepcopy(self._findings) | {
            "files": {kind: str(path) for kind, path in self.files.items()}
        }

    def to_html(self) -> str:
        """The whole report, as one page. It needs the `report` extra."""
        return to_html(self._findings)

    def __repr__(self) -> str:
        findings = self._findings
        who = "Each crate with its best player" if self.tryout else f"{findings['agent']} against itself"
        parts = [printable(f"{who}: {self.games:,} games, seed {findings['seed']}")]
        tables = (_players_table, _rivals_table, _mirrors_table, _cards_table)
        parts += [str(table) for make in tables if (table := make(findings)).rows]
        parts += _practice_notes(findings) + _forfeit_notes(findings)
        if self.files:
            parts.append(printable("Wrote " + ", ".join(map(str, self.files.values()))))
        return "\n\n".join(parts)


def to_html(findings: Findings) -> str:
    facts = {
        "Game": findings["game"],
        "Played by": findings["agent"],
        "Games": f"{findings['games']:,}",
        "Seed": str(findings["seed"]),
        "spin-env": findings["package_version"],
    }
    return render_page("Balance", " ".join(_headlines(findings)), facts, list(_sections(findings)))


def _sections(findings: Findings) -> Iterator[Section]:
    if forfeits := _forfeit_notes(findings):
        yield Section("Forfeits", forfeits)
    if _rivals(findings):
        yield _matrix(findings)
    if findings.get("tryout"):  # version 1 had none
        yield _players(findings)
    yield from _mirror_sections(findings)
    if findings["cards"]:
        yield _cards(findings)
    yield _settings(findings)


def _headlines(findings: Findings) -> Iterator[str]:
    if rivals := _rivals(findings):
        widest = max(rivals, key=lambda row: abs(row["score"] - 0.5))
        widest = widest if widest["score"] >= 0.5 else _reversed(widest)
        lead = "The least even pair of crates: " if len(rivals) > 1 else ""
        score = f"{widest['score']:.2f} ({span(widest['score_ci'], '.2f')})"
        yield f"{lead}{widest['a']} scores {score} against {widest['b']}."
    if measured := [card for card in findings["cards"] if card["worth"] is not None]:
        helps = sum(card["worth_ci"][0] > 0 for card in measured)
        hurts = sum(card["worth_ci"][1] < 0 for card in measured)
        cards = counted(len(measured), "card")
        yield f"{cards} measured: {helps} with a worth clearly above zero, and {hurts} clearly below."


def _rivals(findings: Findings) -> list[Row]:
    return [row for row in findings["pairings"] if row["a"] != row["b"]]


def _mirrors(findings: Findings) -> list[Row]:
    return [row for row in findings["pairings"] if row["a"] == row["b"]]


def _reversed(row: Row) -> Row:
    low, high = row["score_ci"]
    return row | {"a": row["b"], "b": row["a"], "score": 1 - row["score"], "score_ci": [1 - high, 1 - low]}


def _forfeit_notes(findings: Findings) -> list[str]:
    forfeits = findings["forfeits"]
    note = f"The agent forfeited {forfeits['games']:,} games, which skews every figure."
    return [printable(f"{note} First cause: {forfeits['first_cause']}")] if forfeits["games"] else []


def _practice_notes(findings: Findings) -> list[str]:
    if not (practice := findings.get("practice")):
        return []
    won = [crate for crate, player in findings["players"].items() if player == practice["agent"]]
    note = (
        f"The player named {practice['agent']} is {practice['start_from']} after {practice['minutes']:.1f} "
        f"minutes of practice with these crates ({practice['decisions']:,} decisions). "
    )
    outcome = f"It won the tryout for {', '.join(won)}." if won else "It won no tryout."
    return [printable(note + outcome)]


def _players(findings: Findings) -> Section:
    method = (
        "A crate that is misplayed looks weak, so the built-in agents tried out for each, on other deals. "
        "They played it against the champion, which brought standard and the next crate in turn, and "
        "those that fell behind dropped out. An agent that searches has to win clearly. "
        "A winner was chosen for its score here, so that score flatters it."
    )
    return Section("Who plays each crate", [method, *_practice_notes(findings), _players_table(findings)])


def _players_table(findings: Findings) -> Table:
    rows = []
    for crate in dict.fromkeys(row["crate"] for row in findings["tryout"]):
        entrants = {row["agent"]: row for row in findings["tryout"] if row["crate"] == crate}
        winner = entrants.pop(findings["players"][crate])
        second = next(iter(entrants.values()))
        scores = (f"{row['score']:.3f} ({span(row['score_ci'], '.2f')})" for row in (winner, second))
        rows.append([crate, winner["agent"], second["agent"], *scores, f"{winner['games']:,}"])
    return Table(
        ["Crate", "Played by", "Next best", "Winner's score", "Next one's", "Games"], rows, text_columns=3
    )


def _matrix(findings: Findings) -> Section:
    rows = [*_rivals(findings), *map(_reversed, _rivals(findings))]
    scores = {(row["a"], row["b"]): (row["score"], row["score_ci"]) for row in rows}
    key = (
        "The row's score against the column, with a draw as half a win, and its 95% interval. "
        "Each crate takes both seats on every deal. Blue is ahead, and red behind."
    )
    return Section(
        "Crate against crate", [key, cross_table(list(findings["crates"]), scores), _rivals_table(findings)]
    )


def _rivals_table(findings: Findings) -> Table:
    rows = [[row["a"], row["b"], *_pairing_cells(row, "score")] for row in _rivals(findings)]
    return Table(["Crate", "Against", "Score", *_PAIRING_COLUMNS], rows, text_columns=2)


def _mirrors_table(findings: Findings) -> Table:
    rows = [[row["a"], *_pairing_cells(row, "first_seat_score")] for row in _mirrors(findings)]
    return Table(["Against itself", "First seat", *_PAIRING_COLUMNS], rows)


def _pairing_cells(row: Row, score: str) -> list[str]:
    shares = (f"{share:.0%}" for share in (row["draw_rate"], row["endings"]["closed"] / row["games"]))
    return [
        f"{row[score]:.3f}",
        span(row[f"{score}_ci"]),
        *shares,
        f"{row['mean_moves']:.0f}",
        f"{row['games']:,}",
    ]


def _mirror_sections(findings: Findings) -> list[Section]:
    rows = _mirrors(findings)
    names = [row["a"] for row in rows]
    seats = plots.interval_plot(
        names,
        [row["first_seat_score"] for row in rows],
        [row["first_seat_score_ci"] for row in rows],
        "First seat's score, 95% interval",
        reference=0.5,
    )
    draws = plots.interval_plot(
        names,
        [100 * row["draw_rate"] for row in rows],
        [[100 * end for end in row["draw_rate_ci"]] for row in rows],
        "Games drawn (%), 95% interval",
        reference=0,
    )
    mirror = (
        "Both DJs bring the same crate, here and in the next three sections. With no edge, each scores 0.5."
    )
    lengths = "Moves by both DJs. The box holds the middle half of the games, and the whiskers 90%."
    endings = plots.endings(names, list(rows[0]["endings"]), [[*row["endings"].values()] for row in rows])
    boxes = plots.lengths(names, [[*row["moves_percentiles"].values()] for row in rows])
    return [
        Section("First-seat advantage", [mirror, seats, _mirrors_table(findings)]),
        Section("Draws", [draws]),
        Section("How games ended", [endings]),
        Section("Game length", [lengths, boxes]),
    ]


def _ranked(findings: Findings) -> Sequence[Row]:
    return sorted(findings["cards"], key=lambda c: (c["worth"] is None, -(c["worth"] or 0), -c["played"]))


def _cards(findings: Findings) -> Section:
    method = (
        "Worth is the score of a crate against the same crate without any copy of the card, less 0.5, "
        "on paired deals. It holds for that crate and its player. Colored intervals exclude 0, which one in "
        "twenty does by chance. Played is the share of games in which the DJ with the card had it in play."
    )
    return Section("Cards", [method, plots.cards(_ranked(findings)), _cards_table(findings)])


def _cards_table(findings: Findings) -> Table:
    rows = []
    for card in _ranked(findings):
        crate = f"added to {card['crate']}" if card["added"] else card["crate"]
        measured = card["worth"] is not None
        worth = [format(card["worth"], _SIGNED), span(card["worth_ci"], _SIGNED)] if measured else ["-", "-"]
        played = f"{card['played']:.0%}"
        rows.append([card["title"], crate, str(card["copies"]), played, *worth, f"{card['games']:,}"])
    return Table(
        ["Card", "Crate", "Copies", "Played", "Worth", "95% interval", "Games"], rows, text_columns=2
    )


def _settings(findings: Findings) -> Section:
    settings = dict(findings["options"])
    edits = {"replace": " (changed)", "remove": " (removed)"}
    own = (card["title"] + edits.get(card.get(BUILT_IN), "") for card in settings.pop("cards"))
    settings |= {"your cards": ", ".join(own) or "none", "card hash": findings["card_hash"]}
    for name, counts in findings["crates"].items():
        listed = counts if isinstance(counts, str) else ", ".join(f"{n} {card}" for card, n in counts.items())
        settings[f"crate {name}"] = listed
    return Section("Settings", [settings_table(settings)])
