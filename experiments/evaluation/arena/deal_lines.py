"""The lines of a file of deals."""

import re
from abc import abstractmethod
from typing import Annotated, Any, Generic, TypeVar

from pydantic import Field

from spin_env.agents.users.forfeits import Fault
from spin_env.files.schema import Schema


class Header(Schema):
    """The first line, written again whenever new agents or another package version add to the file."""

    format: str
    version: int
    game: str
    options: dict[str, Any]
    card_hash: str
    seed: int
    package_version: str
    agents: dict[str, str]  # the fingerprint of each
    dependencies: dict[str, str] = {}


class StoredGame(Schema):
    @abstractmethod
    def forfeit_cause(self) -> str:
        """Empty if there was no forfeit."""

    def course(self) -> dict[str, Any]:
        """All that the same moves are sure to repeat."""
        return self.model_dump(exclude={"seconds", "forfeit", "cause"})


Stored = TypeVar("Stored", bound=StoredGame)


class Deal(Schema, Generic[Stored]):
    """All the games of a deal share a line, so that a torn line loses no half of a pair."""

    a: str
    b: str
    deal: int = Field(ge=0, lt=2**31)
    games: list[Stored]
    checksum: str = ""  # of the moves; the first releases stored none of what follows either
    batch: int = Field(-1, ge=-1, lt=2**31)  # the first of the deals that were played side by side with it
    faults: list[Annotated[Fault, Field(strict=False)]] = []  # of its forfeits
    move_seconds: float | None = None  # the limit, if a move overran it

    def upgraded(self) -> "Deal[Stored]":
        """With the faults that the first releases stored only in words."""
        if self.checksum:
            return self
        faults, seconds = [], None
        for cause in filter(None, (game.forfeit_cause() for game in self.games)):
            if late := re.fullmatch(r"no move within (\d+\.?\d*(e[+-]\d+)?) seconds", cause):
                faults.append(Fault.TIME)
                seconds = float(late[1])
            else:
                faults.append(Fault.CRASH if cause.startswith("its process") else Fault.ERROR)
        return self.model_copy(update={"faults": faults, "move_seconds": seconds})

    def deserves_longer(self, move_seconds: float | None) -> bool:
        """Whether a game was forfeited for overrunning a shorter limit than this one."""
        return self.move_seconds is not None and (move_seconds is None or self.move_seconds < move_seconds)

    def is_repeated_by(self, again: "Deal[Stored]") -> bool:
        if self.checksum:
            return self.checksum == again.checksum
        return [game.course() for game in self.games] == [game.course() for game in again.games]
