"""A review and a diagnosis, as a caller reads them."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

from spin_env.core.errors import SpinError
from spin_env.core.records import Floats
from spin_env.experiments.evaluation.arena.recording import short_hash
from spin_env.experiments.evaluation.reports.match import MatchSummary
from spin_env.experiments.evaluation.review import printing
from spin_env.experiments.evaluation.review.decisions import Decision, JudgedGame
from spin_env.experiments.evaluation.review.habits import Habit, find_habits
from spin_env.files.writing import write_atomically


class Review:
    """What `spin_env.review` found. Print it for a summary.

    - `chances`, of one replay, is (moves + 1, seats): each seat's chance to win at the deal and after each
      move, with equal play from there. A draw counts half. In Spin til Dawn it is the chance to headline.
    - `mistakes` are up to three proven ones for each seat and game, the costliest first. Each has `.move`
      (from 1), `.seat`, `.played` and `.best` (names), `.cost`, and all else that a row has.
    - `rows` has a dict for each decision, for `pandas.DataFrame`: `game`, `move`, `seat`, `player`, `stage`,
      `kind`, `played`, `best_kind`, `best`, `chance` (before it), `cost`, `grade`, `missed_sure_win`,
      `chose_sure_loss`, `reward_played` and `reward_best` (expected after each). `cost` is the chance given
      up, or in Spin til Dawn the expected reward. Without a `grade` it is rough: trust only means of many.
    - `games` has the `name`, `chances` and `decisions` of each replay.
    """

    def __init__(self) -> None:
        self.games: list[JudgedGame] = []

    @property
    def chances(self) -> Floats:
        if len(self.games) != 1:
            raise SpinError(f"this review has {len(self.games)} games; ask for one's, as games[0].chances")
        return self.games[0].chances

    @property
    def decisions(self) -> list[Decision]:
        return [decision for game in self.games for decision in game.decisions]

    @property
    def mistakes(self) -> list[Decision]:
        return sorted((one for one in self.decisions if one.grade), key=lambda one: -one.cost)

    @property
    def rows(self) -> list[dict[str, Any]]:
        return [asdict(decision) for decision in self.decisions]

    def to_dict(self) -> dict[str, Any]:
        """The keys of `--json`."""
        chances = {game.name: game.chances.astype(float).round(4).tolist() for game in self.games}
        return {"chances": chances, "rows": self.rows}

    def __repr__(self) -> str:
        return printing.describe(self.games, self.mistakes)


class Diagnosis(Review):
    """What `spin_env.review(agent=...)` found. Print it for a summary.

    It is a `Review` whose `rows` and `mistakes` are the agent's alone, and it also has:

    - `habits`, the costliest first. Each is a `.kind` of move with a `.fault`: "too often", "too seldom" or
      "the wrong one". Its `.cost`, with the 95% interval `.cost_ci`, and its `.moves` are for one game.
      `.stage` is where it cost the most, and `.played` and `.best` are its commonest case.
    - `match`, the result of the games, as `spin_env.match` gives it.
    - `style`, plain counts of how it plays the duel, and `unplayed`, the cards that it had and never played.
    """

    def __init__(self, match: MatchSummary, style: dict[str, float], unplayed: list[str]) -> None:
        super().__init__()
        self.match, self.style, self.unplayed = match, style, unplayed
        self.saved: list[Path] = []

    @property
    def habits(self) -> list[Habit]:
        return find_habits(self.games)

    def save(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write a replay for each of the ten worst positions, for `spin-env replay FILE --browser`."""
        replays, paths = {game.name: game.replay for game in self.games}, []
        for mistake in self.mistakes[: printing.MOST_LISTED]:
            text = replays[mistake.game].to_json()
            name = f"{mistake.game.replace(' ', '')}_move{mistake.move}_{short_hash(text)}.json"
            paths.append(Path(folder).expanduser() / name)  # by content, so that no other run's is replaced
            write_atomically(paths[-1], text)
        self.saved = paths
        return paths

    def to_dict(self) -> dict[str, Any]:
        found = super().to_dict() | {"habits": [asdict(habit) for habit in self.habits]}
        found |= {"match": self.match.to_dict(), "style": self.style, "unplayed": self.unplayed}
        return found | {"saved": [str(path) for path in self.saved]}

    def __repr__(self) -> str:
        parts = [printing.match_and_style(self.match, self.style, self.unplayed)]
        if self.decisions:
            parts.append(printing.losses(self.games, self.habits))
            parts.append(printing.worst_positions(self.mistakes, self.saved))
        return "\n\n".join(parts)
