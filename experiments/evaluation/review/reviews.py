"""`spin_env.review`: finding the replays, and the result as a caller reads it."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tqdm import tqdm

from spin_env.core.errors import SpinError, note
from spin_env.core.records import Floats
from spin_env.experiments.evaluation.review.decisions import Decision, JudgedGame, judge_game
from spin_env.experiments.evaluation.review.printing import describe
from spin_env.replays.replay import Replay

Source = str | os.PathLike[str] | Replay


class Review:
    """What `spin_env.review` found. Print it for a summary.

    - `chances`, of one replay, is (moves + 1, seats): each seat's chance to win at the deal and after each
      move, with equal play from there. A draw counts half. In Spin til Dawn it is the chance to headline.
    - `mistakes` are up to three proven ones for each seat and game, the costliest first. Each has `.move`
      (from 1), `.seat`, `.played` and `.best` (names), `.cost`, and all else that a row has.
    - `rows` has a dict for each decision, for `pandas.DataFrame`: `game`, `move`, `seat`, `player`, `stage`,
      `kind`, `played`, `best`, `chance` (before it), `cost`, `grade`, `missed_sure_win`, `chose_sure_loss`,
      `reward_played` and `reward_best` (expected after each). `cost` is the chance given up, or in Spin til
      Dawn the expected reward. Without a `grade` it is rough: trust only means of many.
    - `games` has the `name`, `chances` and `decisions` of each replay.
    """

    def __init__(self, games: Iterable[JudgedGame]) -> None:
        self.games = list(games)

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

    def __repr__(self) -> str:
        return describe(self.games, self.mistakes)


def review(replays: Source | Iterable[Source], *, progress: bool = True) -> Review:
    """Judge recorded games of either game: a replay's file, a folder of them, or a list of those.

    The result has each seat's `chances` after every move, the `mistakes`, and `rows` for pandas; see its
    `help()`. A move is judged on what its player knew. A game takes a second or two, and always gets the
    same review.
    """
    return Review(judge_each(replays, progress))


def judge_each(replays: Source | Iterable[Source], progress: bool) -> Iterator[JudgedGame]:
    single = isinstance(replays, str | os.PathLike | bytes) or not isinstance(replays, Iterable)
    sources: list[Any] = [replays] if single else list(replays)  # type: ignore[arg-type]
    named = [found for place, source in enumerate(sources) for found in _read(source, place)]
    if not named:
        raise SpinError("there is no replay to review")
    quiet = not progress or len(named) == 1
    for name, replay in tqdm(named, desc="reviewing", unit="game", leave=False, delay=3, disable=quiet):
        yield judge_game(replay, name)


def _read(source: object, place: int) -> Iterator[tuple[str, Replay]]:
    if isinstance(source, Replay):
        if not source.checked:
            source.check()
        yield f"game {place}", source
    elif not isinstance(source, str | os.PathLike):
        raise SpinError(f"a review takes a replay's file, a folder or a list of those, not {source!r:.60}")
    elif Path(source).is_dir():
        for path in sorted(Path(source).rglob("*.json")):
            try:
                yield str(path), Replay.load(path)
            except SpinError as error:  # reports and settings are kept beside replays
                note(f"left out {error}")
    else:
        yield os.fspath(source), Replay.load(source)
