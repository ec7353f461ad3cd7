"""A match's result as its caller gets it: figures by name, and words."""

import copy
from typing import Any

import numpy as np

from spin_env.core.errors import SpinError
from spin_env.core.records import Records
from spin_env.experiments.evaluation.arena.deals import provenance
from spin_env.experiments.evaluation.arena.tally import Tally
from spin_env.experiments.evaluation.reports.formatting import (
    columns,
    forfeit_note,
    games_of,
    printable,
    span,
)
from spin_env.experiments.evaluation.statistics.sprt import SequentialTest
from spin_env.files.phrases import counted


class MatchSummary:
    """A match, counted for agent `a`. It prints as the command does, and has the keys of `--json`.

    `score` is the share of the points, with a draw as half, and `elo` is the lead that this stands for.
    Each `_ci` is a 95% interval. `opponent` has B's mean reward and measures, and `forfeits` the counts
    `a` and `b` with the `first` cause. `seconds_a_move` has both agents' mean times.
    """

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

    def __init__(
        self, tally: Tally, seed: int, kept: list[Records], test: SequentialTest | None, **more: Any
    ) -> None:
        self._tally, self._kept = tally, kept
        self._summary = tally.summary() | provenance(tally.game, seed)
        self._summary |= ({"sprt": test.summary()} if test else {}) | more
        vars(self).update({k: tuple(v) if k.endswith("_ci") else v for k, v in self.to_dict().items()})
        a, b = (tally.seconds / tally.moves.clip(1)).tolist()
        self.seconds_a_move: tuple[float, float] = a, b

    def to_dict(self) -> dict[str, Any]:
        """The keys of `--json`."""
        return copy.deepcopy(self._summary)

    @property
    def records(self) -> Records:
        """A numpy record of each game: `deal`, A's `seat` and `result` (0, 1 or 2), `scores` and more."""
        if not self._kept:
            raise SpinError("this match was played with keep_records=False")
        return np.concatenate(self._kept)

    def forfeit_notes(self) -> list[str]:
        """A sentence for each agent that forfeited."""
        tally = self._tally
        firsts = tally.first_forfeits.items()
        return [
            forfeit_note(first["agent"], tally.forfeits[side], self.games, first) for side, first in firsts
        ]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MatchSummary) and self._summary == other._summary

    def __repr__(self) -> str:
        summary, others = self._summary, len(self.by_seat) - 1
        rivals = self.b if others == 1 else f"{others} of {self.b}"
        games = f"{games_of(self._tally.game, self.games)} on {counted(self.deals, 'deal')}"
        heading = f"{self.a} against {rivals}: {games}, seed {self.seed}"
        counts = [["", "wins", "draws", "losses", "score"]]
        for label, row in [("all seats", summary), *((f"seat {row['seat']}", row) for row in self.by_seat)]:
            counts.append([label, *(f"{row[key]:,}" for key in counts[0][1:4]), f"{row['score']:.3f}"])
        figures = [["", "", "95% interval"]]
        for key in ("score", "win_rate", "elo", *self._tally.figures):
            label, style = ("Elo", "+z.0f") if key == "elo" else (key.replace("_", " "), "z.3f")
            figures.append([label, format(summary[key], style), span(summary[f"{key}_ci"], style)])
        endings = ", ".join(f"{name} {count:,}" for name, count in self.endings.items() if count)
        notes = [f"Endings: {endings}. A game took {self.mean_moves:.0f} moves on average."]
        notes += self.forfeit_notes() + ([_verdict(self.sprt)] if self.sprt else [])
        return "\n\n".join([printable(heading), columns(counts), columns(figures), "\n".join(notes)])


def _verdict(test: dict[str, Any]) -> str:
    elo0, elo1 = f"{test['elo0']:+g}", f"{test['elo1']:+g}"
    verdict = {
        "H1": f"accepted H1: a lead of {elo1} Elo fits the games better than {elo0}",
        "H0": f"accepted H0: a lead of {elo0} Elo fits the games better than {elo1}",
        None: f"is still undecided between {elo0} and {elo1} Elo",
    }[test["accepted"]]
    return f"The sequential test {verdict} (LLR {test['llr']:+.2f}, bounds {span(test['bounds'], '+.2f')})."
