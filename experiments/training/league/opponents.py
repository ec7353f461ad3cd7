"""The opponents that the learner meets besides itself."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from spin_env.agents import Agent
from spin_env.agents.networks.actor_critic import ActorCritic
from spin_env.agents.users.forfeits import Fault, Forfeit
from spin_env.agents.users.referee import NO_MOVE, ask
from spin_env.agents.users.user_agent import UserAgent
from spin_env.core.errors import SpinError, say
from spin_env.core.records import Array, Floats, Ints
from spin_env.core.stack import Stack
from spin_env.core.view import Views

MAX_TIME_OUTS = 5  # after which a user's agent is asked no more, since a rollout has thousands of its moves
_ASKED_AT_ONCE = 8  # games, so that an agent that hangs in all of them is soon found out
_MEMORY = 0.99  # of the learner's score against an opponent, for each game
_SHORTEST_MEMORY = 0.5  # for each rollout, since on a GPU one has thousands of games
_FLOOR = 0.01  # so that no opponent is forgotten


@dataclass
class Opponent:
    name: str
    player: Agent | ActorCritic
    score: float = 0.5  # the learner's, lately
    forfeits: int = 0
    time_outs: int = 0

    @property
    def runs_on_gpu(self) -> bool:
        return isinstance(self.player, ActorCritic) or self.player.runs_on_gpu

    @property
    def is_dropped(self) -> bool:
        return self.time_outs >= MAX_TIME_OUTS

    def agent_moves(self, stack: Stack, rows: Tensor, seeds: Tensor) -> Array:
        """NO_MOVE where a user's agent forfeits."""
        agent, device = self.player, stack.device
        assert isinstance(agent, Agent)
        if not isinstance(agent, UserAgent):
            return agent.act_batch(Views.of(stack, device.put(rows)), device.put(seeds))
        moves, most = np.full(len(rows), NO_MOVE), len(rows) if agent.is_batched else _ASKED_AT_ONCE
        for part in (slice(start, start + most) for start in range(0, len(rows), most)):
            if not self.is_dropped:
                moves[part], forfeits = ask(agent, stack, device.get(rows[part]), device.get(seeds[part]))
                self._note_forfeits(agent, list(forfeits.values()))
        return moves

    def _note_forfeits(self, agent: UserAgent, forfeits: list[Forfeit]) -> None:
        if forfeits and not self.forfeits:
            say(f"{self.name} forfeited a game ({forfeits[0].cause}); nothing is learned from such endings")
        self.forfeits += len(forfeits)
        if late := sum(forfeit.fault is Fault.TIME for forfeit in forfeits):
            self.time_outs += 1 if agent.is_batched else late
            if self.is_dropped:
                say(f"{self.name} keeps running out of time, and is asked no more")


class League:
    """Fixed opponents first, then snapshots. Those that the learner still loses to are met most."""

    def __init__(self, fixed: Sequence[Agent], snapshot_limit: int) -> None:
        self.opponents = [Opponent(agent.name, agent) for agent in fixed]
        self.remembers = any(agent.needs_referee for agent in fixed)  # whether anyone may read a history
        self.fixed, self.snapshot_limit = list(fixed), snapshot_limit
        self._fixed = len(fixed)

    @property
    def snapshots(self) -> list[ActorCritic]:
        return [opponent.player for opponent in self.opponents if isinstance(opponent.player, ActorCritic)]

    def add_snapshot(self, network: ActorCritic) -> None:
        """Once the league is full, the snapshot that is beaten most easily gives up its place."""
        opponent, places = Opponent("snapshot", network), range(self._fixed, len(self.opponents))
        if len(places) < self.snapshot_limit:
            self.opponents.append(opponent)
        elif places:
            self.opponents[max(places, key=lambda place: self.opponents[place].score)] = opponent

    def draw(self, rng: np.random.Generator, count: int) -> Ints:
        """An opponent's index for each of `count` new games."""
        weights = self._weights()
        if not weights[: self._fixed].any():
            raise SpinError(f"{self.opponents[0].name} keeps running out of time; give it longer for a move")
        # Fixed opponents get as many games as snapshots do: self-play alone soon narrows to one style.
        for group in (weights[: self._fixed], weights[self._fixed :]):
            group /= group.sum()
        drawn = np.searchsorted(np.cumsum(weights / weights.sum())[:-1], rng.random(count))
        # Each snapshot at play costs a call at every step, so these games all meet the same one.
        snapshots = drawn >= self._fixed
        drawn[snapshots] = drawn[snapshots][:1]
        return drawn

    def draw_snapshot(self, rng: np.random.Generator) -> int:
        weights = self._weights()[self._fixed :]
        return self._fixed + int(rng.choice(len(weights), p=weights / weights.sum()))

    def _weights(self) -> Floats:
        return np.array(
            [0 if each.is_dropped else (1 - each.score) ** 2 + _FLOOR for each in self.opponents], float
        )

    def record(self, met: Ints, scores: Floats) -> None:
        """Note the learner's score in each of some games, and whom it met there."""
        for index in np.unique(met):
            opponent, own = self.opponents[index], scores[met == index]
            kept = max(_MEMORY ** len(own), _SHORTEST_MEMORY)
            opponent.score = kept * opponent.score + (1 - kept) * float(own.mean())
