"""A match's result as its caller gets it: figures by name, and words."""

import copy
from typing import Any

from spin_env.core.records import Records
from spin_env.experiments.evaluation.arena.matches import MatchResult
from spin_env.experiments.evaluation.reports.formatting import columns, forfeit_note, printable, span


class MatchSummary:
    """Each key of `spin-env match --json` is an attribute. It prints as the command does."""

    a: str
    b: str
    game: str
    seed: int
    games: int
    deals: int
    wins: int
    draws: int
    losses: int
    score: float
    score_ci: tuple[float, float]
    win_rate: float
    win_rate_ci: tuple[float, float]
    elo: float
    elo_ci: tuple[float, float]
    mean_reward: float
    mean_reward_ci: tuple[float, float]
    mean_moves: float
    opponent: dict[str, Any]
    by_seat: list[dict[str, Any]]
    endings: dict[str, int]
    forfeits: dict[str, Any]
    sprt: dict[str, Any] | None = None
    interrupted: bool = False

    def __init__(self, result: MatchResult) -> None:
        self._result, self._summary = result, result.summary()
        vars(self).update({k: tuple(v) if k.endswith("_ci") else v for k, v in self.to_dict().items()})
        a, b = (result.seconds / result.moves.clip(1)).tolist()
        self.seconds_a_move: tuple[float, float] = a, b

    def to_dict(self) -> dict[str, Any]:
        return copy.deepcopy(self._summary)

    @property
    def records(self) -> Records:
        """Each game, as a numpy record."""
        return self._result.records

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MatchSummary) and self._summary == other._summary

    def __repr__(self) -> str:
        return describe(self._result)


def describe(result: MatchResult) -> str:
    """A match's result, for the terminal."""
    summary = result.summary()
    rivals = summary["b"] if result.game.seats == 2 else f"{result.game.seats - 1} of {summary['b']}"
    heading = (
        f"{summary['a']} against {rivals}: {summary['games']:,} games of {summary['game']} "
        f"on {summary['deals']:,} deal{'s' * (summary['deals'] > 1)}, seed {summary['seed']}"
    )
    counts = [["", "wins", "draws", "losses", "score"]]
    for label, row in [("all seats", summary), *((f"seat {row['seat']}", row) for row in summary["by_seat"])]:
        counts.append([label, *(f"{row[key]:,}" for key in counts[0][1:4]), f"{row['score']:.3f}"])
    figures = [["", "", "95% interval"]]
    for key in ("score", "win_rate", "elo", *result.figures):
        label, style = ("Elo", "+z.0f") if key == "elo" else (key.replace("_", " "), "z.3f")
        figures.append([label, format(summary[key], style), span(summary[f"{key}_ci"], style)])
    endings = ", ".join(f"{name} {count:,}" for name, count in summary["endings"].items() if count)
    notes = [f"Endings: {endings}. A game took {summary['mean_moves']:.0f} moves on average."]
    for side, first in result.first_forfeits.items():
        notes.append(forfeit_note(result.names[side], result.forfeits[side], result.games, first))
    notes.append(_verdict(result))
    return "\n\n".join(
        [printable(heading), columns(counts), columns(figures), "\n".join(filter(None, notes))]
    )


def _verdict(result: MatchResult) -> str:
    if result.test is None:
        return ""
    hypotheses = result.test.hypotheses
    elo0, elo1 = f"{hypotheses.elo0:+g}", f"{hypotheses.elo1:+g}"
    verdict = {
        "H1": f"accepted H1: a lead of {elo1} Elo fits the games better than {elo0}",
        "H0": f"accepted H0: a lead of {elo0} Elo fits the games better than {elo1}",
        None: f"is still undecided between {elo0} and {elo1} Elo",
    }[result.test.accepted]
    bounds = span(hypotheses.bounds, "+.2f")
    return f"The sequential test {verdict} (LLR {result.test.llr:+.2f}, bounds {bounds})."
