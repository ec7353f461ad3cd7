"""The unit of work: a few deals between two agents, each deal played once from every seat."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from spin_env.core.global_state import one_thread
from spin_env.core.records import Records
from spin_env.experiments.evaluation.arena.data_games import DataGames, Opinions
from spin_env.experiments.evaluation.arena.lineup import Lineup, PackedLineup
from spin_env.experiments.evaluation.arena.side_by_side import Mark, SideBySide, Transcript

_FEWEST_FOR_A_BATCH = 16
_MOST_SETS = 32  # side by side: a large network keeps 3 MB for each


class Session(NamedTuple):
    lineup: Lineup | PackedLineup
    a: str
    b: str
    seed: int
    deals: tuple[int, ...]
    keep_actions: bool = False
    fixed_seats: bool = False  # A stays in seat 0
    for_data: bool = False  # they are `DataGames`

    def for_a_worker(self) -> "Session | None":
        """This session with its agents as content, or None if it has to be played in this process."""
        assert isinstance(self.lineup, Lineup)
        packed = self.lineup.packed(self.a, self.b)
        return None if packed is None else self._replace(lineup=packed)


class Played(NamedTuple):
    a: str
    b: str
    records: Records  # by deal, and then by A's seat
    transcripts: list[Transcript]  # in that order, if the session kept its actions
    marks: list[Mark]  # of each deal
    opinions: Opinions | None = None  # if the session was for data

    def first(self, deals: int) -> "Played":
        games = deals * len(self.records) // len(self.marks)
        return Played(self.a, self.b, self.records[:games], self.transcripts[:games], self.marks[:deals])


def plan_sessions(
    lineup: Lineup, a: str, b: str, seed: int, deals: Iterable[int], keep_actions: bool = False
) -> Iterator[Session]:
    """Cut deals into sessions. A network's rounding depends on its batch, so only the agents set the cut."""
    sides = lineup.contestants[a], lineup.contestants[b]
    size = min(side.deals_at_once for side in sides)
    if any(side.is_batched for side in sides):
        size = max(size, _FEWEST_FOR_A_BATCH)
    if lineup.game.unseen_sets:
        size = min(size, _MOST_SETS)
    for _, group in groupby(deals, lambda deal: deal // size):
        yield Session(lineup, a, b, seed, tuple(group), keep_actions)


def play_session(session: Session) -> Played:
    """Play all of a session's games. This is what workers run."""
    lineup, a, b, seed, deals, keep_actions, fixed_seats, for_data = session
    sides = lineup.agent(a), lineup.agent(b)
    data = DataGames(lineup.game, sides, seed, deals) if for_data else None
    games = data or SideBySide(lineup.game, sides, seed, deals, keep_actions, fixed_seats)
    with one_thread():
        games.play()
    transcripts = games.transcripts() if keep_actions or data else []
    return Played(a, b, games.records(), transcripts, games.marks(), data.opinions() if data else None)
