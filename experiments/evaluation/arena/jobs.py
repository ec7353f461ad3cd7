"""What a file of deals is to hold."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from spin_env.experiments.evaluation.arena.deal_file import DealFile
from spin_env.experiments.evaluation.arena.lineup import Lineup
from spin_env.experiments.evaluation.arena.sessions import Session, plan_sessions


class Job(NamedTuple):
    """`file` is to hold the first `deals` deals of `a` against `b`."""

    file: DealFile[Any]
    lineup: Lineup
    a: str
    b: str
    deals: int

    def missing(self) -> list[int]:
        return self.file.missing(self.a, self.b, self.deals)

    @property
    def unproven(self) -> set[str]:
        """Its agents that may have changed though their identities have not."""
        return {name for name in (self.a, self.b) if not self.lineup.contestants[name].identity.fixes_moves}

    def sessions(self, deals: Iterable[int], recorded: bool = False) -> Iterator[Session]:
        file = self.file
        fixed = file.FIXED_SEATS and self.a != self.b  # against itself, as in the games of earlier releases
        for session in plan_sessions(self.lineup, self.a, self.b, file.seed, deals):
            yield session._replace(keep_actions=file.NEEDS_ACTIONS or recorded, fixed_seats=fixed)
