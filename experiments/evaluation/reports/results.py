"""What `spin_env.tournament` and `spin_env.rate` return."""

import html
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from spin_env.experiments.evaluation.ratings.standings import Standings
from spin_env.experiments.evaluation.reports import tournament as report
from spin_env.experiments.evaluation.reports.formatting import printable
from spin_env.experiments.evaluation.reports.page import Table


class _Row(Mapping[str, Any]):
    """Fields that also read as the JSON object does, so that a list of rows makes a data frame."""

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))


@dataclass(frozen=True, eq=False)
class Rating(_Row):
    """One agent's rating and totals. Each `_ci` is a 95% interval."""

    agent: str
    elo: float
    elo_ci: list[float]
    pinned: bool
    lead: float | None  # over the next agent
    lead_ci: list[float] | None
    games: int
    wins: int
    draws: int
    losses: int
    score: float
    forfeits: int


@dataclass(frozen=True, eq=False)
class RungResult(_Row):
    """A rung, the entrant's score against it, and the rating that this alone implies."""

    agent: str
    elo: float
    games: int
    score: float
    score_ci: list[float]
    implied_elo: float
    implied_elo_ci: list[float]


@dataclass(frozen=True, eq=False)
class UnseenRungResult(RungResult):
    built_in_score: float  # in as many games on the built-in cards, which do not count for the rating
    built_in_score_ci: list[float]


class TournamentResult:
    """Prints as the command does, and as tables in a notebook.

    `ratings` has a `Rating` for each agent, best first: `pandas.DataFrame(map(dict, ratings))` is a table.
    `payoffs[i, j]` is the score, from 0 to 1, of `agents[i]` against `agents[j]`. These names are those
    that you entered, in your order. An agent has 0.5 against itself, and a pair that never met has NaN.
    `games` is the number of games, and `files` has the paths that were written.
    """

    def __init__(self, standings: Standings, files: Mapping[str, Path], entered: Sequence[str] = ()) -> None:
        self._standings = standings
        self.ratings = [Rating(**row) for row in standings.rows()]
        self.agents = list(entered or standings.names)
        places = [standings.names.index(name) for name in self.agents]
        self.payoffs = standings.scores[np.ix_(places, places)]
        np.fill_diagonal(self.payoffs, 0.5)
        self.games = standings.games
        self.files = dict(files)

    def json_parts(self) -> Iterator[str]:
        """`to_dict` as JSON text, in pieces, which takes far less memory with hundreds of agents."""
        return self._standings.json_parts(files={kind: str(path) for kind, path in self.files.items()})

    def to_dict(self) -> dict[str, Any]:
        """The keys of `--json`."""
        return dict(json.loads("".join(self.json_parts())))

    def to_html(self) -> str:
        """The whole report, as one page. It needs the `report` extra."""
        return report.to_html(self._standings)

    def _parts(self) -> list[str | Table]:
        written = ["Wrote " + ", ".join(map(str, self.files.values()))] if self.files else []
        return [*report.in_brief(self._standings), *written]

    def __repr__(self) -> str:
        return "\n\n".join(printable(part) if isinstance(part, str) else str(part) for part in self._parts())

    def _repr_html_(self) -> str:
        return "".join(
            _tag("p", part) if isinstance(part, str) else _plain_table(part) for part in self._parts()
        )


class GauntletResult(TournamentResult):
    """The entrant's place on a `ladder`: its `agent` name, `elo`, `elo_ci` (95%) and `forfeits`.

    `rungs` has a `RungResult` for each opponent. If no one rating fits them all, `disagreement` names the
    two that imply the `lowest` and the `highest`. On unseen sets, each rung also has the `built_in_score`
    of the entrant on the built-in cards, and its `built_in_score_ci`.
    """

    def __init__(self, standings: Standings, files: Mapping[str, Path]) -> None:
        super().__init__(standings, files)
        entrant = self.ratings[standings.ranking.index(0)]
        self.agent, self.elo, self.elo_ci = entrant.agent, entrant.elo, entrant.elo_ci
        self.forfeits = entrant.forfeits
        self.ladder = str(standings.ladder)
        kind = UnseenRungResult if standings.built_in else RungResult
        self.rungs = [kind(**row) for row in standings.rungs()]
        self.disagreement = standings.disagreement()


def _tag(name: str, text: object) -> str:
    # A notebook reads what is between two dollar signs as a formula, unless a tag parts them.
    return f"<{name}>{html.escape(printable(str(text))).replace('$', '<span>$</span>')}</{name}>"


def _plain_table(table: Table) -> str:
    """Without styles, which a notebook has of its own."""
    head = "".join(_tag("th", label) for label in table.header)
    body = "".join(f"<tr>{''.join(_tag('td', cell) for cell in row)}</tr>" for row in table.rows)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
