"""The opponents that the learner meets besides itself."""

from dataclasses import dataclass

import numpy as np

from spin_env.agents import Agent
from spin_env.agents.networks.checkpoint import Checkpoint
from spin_env.agents.networks.network_agent import NetworkAgent
from spin_env.core.game import Game
from spin_env.core.records import Floats, Ints

SELF = -1
_MEMORY = 0.99  # of the learner's score against an opponent, for each game
_FLOOR = 0.01  # so that no opponent is forgotten


@dataclass
class Opponent:
    agent: Agent
    score: float = 0.5  # the learner's, lately


class League:
    """Fixed opponents first, then snapshots. Those that the learner still loses to are met most."""

    def __init__(self, game: Game, fixed: list[Agent], self_play: float, snapshot_limit: int) -> None:
        self.game = game
        self.opponents = [Opponent(agent) for agent in fixed]
        self._fixed = len(fixed)
        self._self_play = self_play
        self._snapshot_limit = snapshot_limit

    @property
    def snapshots(self) -> list[dict[str, Floats]]:
        agents = [opponent.agent for opponent in self.opponents[self._fixed :]]
        return [agent.checkpoint.weights for agent in agents if isinstance(agent, NetworkAgent)]

    def add_snapshot(self, weights: dict[str, Floats]) -> None:
        """Once the league is full, the snapshot that is beaten most easily gives up its place."""
        opponent = Opponent(NetworkAgent("snapshot", self.game, 0, Checkpoint(weights)))
        places = range(self._fixed, len(self.opponents))
        if len(places) < self._snapshot_limit:
            self.opponents.append(opponent)
        elif places:
            self.opponents[max(places, key=lambda place: self.opponents[place].score)] = opponent

    def draw(self, rng: np.random.Generator, count: int) -> Ints:
        """An opponent's index, or SELF, for each of `count` new games."""
        weights = np.array([(1 - opponent.score) ** 2 + _FLOOR for opponent in self.opponents])
        # Fixed opponents get as many games as snapshots do: self-play alone soon narrows to one style.
        for group in (weights[: self._fixed], weights[self._fixed :]):
            group /= group.sum()
        drawn = np.searchsorted(np.cumsum(weights / weights.sum())[:-1], rng.random(count))
        return np.where(rng.random(count) < self._self_play, SELF, drawn)

    def record(self, index: int, score: float) -> None:
        opponent = self.opponents[index]
        opponent.score += (1 - _MEMORY) * (score - opponent.score)
