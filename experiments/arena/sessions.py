"""The unit of work: a few deals between two agents, each deal played once from every seat."""

import contextlib
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from spin_env.agents.agent import Agent
from spin_env.agents.scripted import HeuristicAgent, RandomAgent
from spin_env.agents.user_agent import AgentFailed, legal_move
from spin_env.core.game import Game
from spin_env.core.records import Ints, Records
from spin_env.core.stack import Stack, as_actions
from spin_env.core.stream import derive_many
from spin_env.core.view import View, Views
from spin_env.experiments.arena.loaded_agents import Lineup
from spin_env.experiments.arena.records import NOBODY, record_dtype, results_for
from spin_env.experiments.arena.side_effects import global_generators_seeded, one_thread

# Labels that split one seed into unrelated streams. Changing one changes every published result.
_DEALS, _DECISIONS, _FRESH_AGENTS, _GLOBAL_GENERATORS = range(4)


def deal_seeds(seed: int, deals: Ints) -> Ints:
    """What `Stack.deal` takes for each numbered deal of a run."""
    return derive_many(derive_many(seed, _DEALS), deals)


@dataclass(frozen=True)
class Session:
    lineup: Lineup
    a: str
    b: str
    seed: int
    deals: tuple[int, ...]
    keep_actions: bool = False


class Played(NamedTuple):
    a: str
    b: str
    records: Records  # by deal, and then by A's seat
    actions: list[list[int]]  # of each game, if the session kept them


def plan_sessions(
    lineup: Lineup, a: str, b: str, seed: int, deals: Iterable[int], keep_actions: bool = False
) -> Iterator[Session]:
    """Cut deals into sessions. A network's rounding depends on its batch, so only the agents set the cut."""
    size = min(_deals_at_once(lineup.agent(spec)) for spec in (a, b))
    for _, group in groupby(deals, lambda deal: deal // size):
        yield Session(lineup, a, b, seed, tuple(group), keep_actions)


def _deals_at_once(agent: Agent) -> int:
    """Many for agents that gain from batches; few for slow ones, so that workers share them evenly."""
    if agent.foreign:
        return 8
    if agent.name.startswith("ismcts-") or ":sims=" in agent.name:
        return 1
    return 256 if isinstance(agent, RandomAgent | HeuristicAgent) else 64


def play_session(session: Session) -> Played:
    """Play all of a session's games side by side. This is what workers run."""
    sides = [session.lineup.agent(spec) for spec in (session.a, session.b)]
    with contextlib.ExitStack() as conditions:
        conditions.enter_context(one_thread())
        if any(agent.foreign for agent in sides):
            seed = derive_many(derive_many(session.seed, _GLOBAL_GENERATORS), session.deals[0])
            conditions.enter_context(global_generators_seeded(int(seed[0])))
        tables = _Tables(session)
        while tables.stack.running.any():
            for side, agent in enumerate(sides):
                tables.move(side, agent)
    return Played(session.a, session.b, tables.records(), tables.actions)


class _Tables:
    """A session's games in progress. Side 0 is A, and side 1 is B."""

    def __init__(self, session: Session) -> None:
        self.game: Game = session.lineup.game
        seats = self.game.seats
        self.deals = np.repeat(np.array(session.deals, np.int64), seats)
        self.seats = np.tile(np.arange(seats, dtype=np.int64), len(session.deals))
        self.stack = Stack.deal(self.game, deal_seeds(session.seed, self.deals))
        self.decision_seeds, self.fresh_seeds = (
            derive_many(derive_many(derive_many(session.seed, label), self.deals), self.seats)
            for label in (_DECISIONS, _FRESH_AGENTS)
        )
        count = len(self.stack)
        self.rewards = np.zeros((count, seats))
        self.moves = np.zeros((2, count), np.int64)
        self.seconds = np.zeros((2, count))
        self.forfeiters = np.full(count, NOBODY)
        self.causes = [""] * count
        self.actions: list[list[int]] = [[] for _ in range(count)] if session.keep_actions else []
        self.guests: dict[tuple[int, int], Agent] = {}  # foreign agents, by game and seat

    def move(self, side: int, agent: Agent) -> None:
        """Make one move in every game that is waiting for this side."""
        rows = np.flatnonzero(self.stack.running & ((self.stack.to_move != self.seats) == side))
        if not len(rows):
            return
        seeds = derive_many(self.decision_seeds[rows], self.moves[0, rows] + self.moves[1, rows])
        started = time.perf_counter()
        if agent.foreign:
            actions = np.array([self._ask(agent, row) for row in rows.tolist()])
        else:
            actions = as_actions(agent.act_batch(Views(self.game, self.stack.states, rows), seeds))
        self.seconds[side, rows] += (time.perf_counter() - started) / len(rows)
        moved = self.forfeiters[rows] == NOBODY
        self.stack.step(actions[moved], rows[moved])
        self.rewards[rows] += self.stack.states["rewards"][rows]
        self.moves[side, rows] += moved
        if self.actions:
            for row, action in zip(rows[moved], actions[moved].tolist(), strict=True):
                self.actions[row].append(action)

    def _ask(self, agent: Agent, row: int) -> int:
        """A foreign agent's move. If it has no legal one to give, its game is forfeited."""
        seat = int(self.stack.states["to_move"][row])

        def ask() -> int:
            if (row, seat) not in self.guests:
                self.guests[row, seat] = agent.fresh(int(derive_many(self.fresh_seeds[row], seat)[0]))
            return self.guests[row, seat].act(View(Views(self.game, self.stack.states, np.array([row]))))

        try:
            return legal_move(ask, self.stack, row)
        except AgentFailed as error:
            self.forfeiters[row] = seat
            self.causes[row] = str(error)
            self.stack.forfeit(row)
            return NOBODY

    def records(self) -> Records:
        states = self.stack.states
        measures = self.game.measures(states)
        records = np.zeros(len(states), record_dtype(self.game.seats, measures))
        records["deal"], records["seat"] = self.deals, self.seats
        records["result"] = results_for(self.seats, self.game.merit(states), self.forfeiters)
        records["ending"] = states["ending"] - 1
        records["forfeiter"], records["cause"] = self.forfeiters, self.causes
        records["rewards"], records["scores"] = self.rewards, self.game.scores(states)
        records["moves"], records["seconds"] = self.moves.T, self.seconds.T
        for name, values in measures.items():
            records["measures"][name] = values
        return records
