"""A tournament's results file, which keeps the whole record of each game."""

from collections.abc import Iterator, Sized
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, FiniteFloat

from spin_env.core.errors import SpinError, one_of
from spin_env.core.records import Records
from spin_env.experiments.evaluation.arena.deal_file import DealFile
from spin_env.experiments.evaluation.arena.deal_lines import Deal, StoredGame
from spin_env.experiments.evaluation.arena.records import NOBODY, record_dtype
from spin_env.experiments.evaluation.arena.sessions import Played
from spin_env.files.schema import Schema

_RESULTS = ("loss", "draw", "win")
_Whole = Annotated[int, Field(gt=-(2**31), lt=2**31)]


class _Forfeit(Schema):
    seat: int
    cause: str


class _Game(StoredGame):
    seat: int
    result: Literal["loss", "draw", "win"]
    ending: str
    rewards: list[FiniteFloat]
    scores: list[_Whole]
    measures: dict[str, list[FiniteFloat]]
    moves: tuple[_Whole, _Whole] = Field(strict=False)
    seconds: tuple[FiniteFloat, FiniteFloat] = Field(strict=False)
    forfeit: _Forfeit | None = None

    def forfeit_cause(self) -> str:
        return self.forfeit.cause if self.forfeit else ""


class ResultsFile(DealFile[_Game]):
    FORMAT = ("spin-env-results", 2)
    line = Deal[_Game]

    @cached_property
    def _measures(self) -> list[str]:
        return list(self.game.measures(np.zeros(0, self.game.state_dtype)))

    def records(self, a: str, b: str, deals: int) -> Records:
        """The games of the first `deals` deals of a pairing, in order."""
        rows = (self._row(deal.deal, game) for deal in self.deals(a, b, deals) for game in deal.games)
        return np.fromiter(rows, record_dtype(self.game.seats, self._measures))

    def _row(self, deal: int, game: _Game) -> tuple[Any, ...]:
        outcome = (deal, game.seat, _RESULTS.index(game.result), self.game.endings.index(game.ending))
        forfeit = (game.forfeit.seat, game.forfeit.cause) if game.forfeit else (NOBODY, "")
        measures = tuple(game.measures[name] for name in self._measures)
        return (*outcome, *forfeit, game.rewards, game.scores, measures, game.moves, game.seconds)

    def entries(self, played: Played) -> Iterator[dict[str, Any]]:
        for record in played.records:
            entry = {
                "seat": int(record["seat"]),
                "result": _RESULTS[record["result"]],
                "ending": self.game.endings[record["ending"]],
                "rewards": record["rewards"].tolist(),
                "scores": record["scores"].tolist(),
                "measures": {name: record["measures"][name].tolist() for name in self._measures},
                "moves": record["moves"].tolist(),
                "seconds": [round(seconds, 7) for seconds in record["seconds"].tolist()],
            }
            if record["forfeiter"] != NOBODY:
                entry["forfeit"] = {"seat": int(record["forfeiter"]), "cause": record["cause"]}
            yield entry

    def check(self, deal: Deal[_Game], where: str) -> None:
        seats = self.game.seats
        if [game.seat for game in deal.games] != list(range(seats)):
            raise SpinError(f"{where}: a deal holds one game for each of the {seats} seats, in order")
        for game in deal.games:
            per_seat: list[Sized] = [game.rewards, game.scores, *game.measures.values()]
            if any(len(values) != seats for values in per_seat):
                raise SpinError(f"{where}: rewards, scores and measures hold one number a seat")
            if sorted(game.measures) != sorted(self._measures):
                raise SpinError(f"{where}: measures should be {self._measures}, not {list(game.measures)}")
            if game.forfeit and game.forfeit.seat not in range(seats):
                raise SpinError(f"{where}: there is no seat {game.forfeit.seat} to forfeit")
            one_of(f"ending in {where}:", game.ending, self.game.endings)
