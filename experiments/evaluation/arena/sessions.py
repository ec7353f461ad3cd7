"""The unit of work: a few deals between two agents, each deal played once from every seat."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from spin_env.agents.agent import Agent
from spin_env.agents.scripted import HeuristicAgent, RandomAgent
from spin_env.agents.search.searching_agent import SearchingAgent
from spin_env.agents.users.user_agent import UserAgent
from spin_env.core.global_state import one_thread
from spin_env.core.records import Records
from spin_env.experiments.evaluation.arena.loaded_agents import Lineup, PackedPair, Pair
from spin_env.experiments.evaluation.arena.tables import Tables, deal_seeds

__all__ = ["Played", "Session", "deal_seeds", "plan_sessions", "play_session"]

_FEWEST_FOR_A_BATCH = 16


@dataclass(frozen=True)
class Session:
    pair: Pair | PackedPair
    a: str
    b: str
    seed: int
    deals: tuple[int, ...]
    keep_actions: bool = False

    def for_a_worker(self) -> "Session | None":
        """This session with its agents as content, or None if it has to be played in this process."""
        assert isinstance(self.pair, Pair)
        packed = self.pair.pack()
        return None if packed is None else replace(self, pair=packed)


class Played(NamedTuple):
    a: str
    b: str
    records: Records  # by deal, and then by A's seat
    # For each game, if the session kept its actions:
    actions: list[list[int]]
    movers: list[list[int]] = []
    digests: list[str] = []  # of the table at the end

    def first(self, games: int) -> "Played":
        return Played(self.a, self.b, *(part[:games] for part in self[2:]))  # type: ignore[arg-type]


def plan_sessions(
    lineup: Lineup, a: str, b: str, seed: int, deals: Iterable[int], keep_actions: bool = False
) -> Iterator[Session]:
    """Cut deals into sessions. A network's rounding depends on its batch, so only the agents set the cut."""
    pair = lineup.pair(a, b)
    size = min(map(_deals_at_once, pair.sides))
    if any(isinstance(agent, UserAgent) and agent.is_batched for agent in pair.sides):
        size = max(size, _FEWEST_FOR_A_BATCH)
    for _, group in groupby(deals, lambda deal: deal // size):
        yield Session(pair, a, b, seed, tuple(group), keep_actions)


def _deals_at_once(agent: Agent) -> int:
    """Many for agents that gain from batches; few for slow ones, so that workers share them evenly."""
    if isinstance(agent, UserAgent):
        return 256 if agent.is_batched else 32
    if isinstance(agent, SearchingAgent):
        return 1
    return 256 if isinstance(agent, RandomAgent | HeuristicAgent) else 64


def play_session(session: Session) -> Played:
    """Play all of a session's games side by side. This is what workers run."""
    pair = session.pair.unpack() if isinstance(session.pair, PackedPair) else session.pair
    pair.wake()
    tables = Tables(pair.game, pair.sides, session.seed, session.deals, session.keep_actions)
    with one_thread():
        tables.play()
    kept = tables.transcripts() if session.keep_actions else ([], [], [])
    return Played(session.a, session.b, tables.records(), *kept)
