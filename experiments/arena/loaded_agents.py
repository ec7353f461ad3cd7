"""A game and the agents loaded for it, once in each process that plays."""

import functools
import pickle
import uuid
from typing import Any

import numpy as np

from spin_env import agents
from spin_env.agents.agent import Agent
from spin_env.core.game import Game
from spin_env.core.stack import Stack
from spin_env.core.view import Views


class Lineup:
    """Loads each agent when first asked for it. Pickles as a short recipe that a worker follows once."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self._agents: dict[str, Agent] = {}
        # A cluster's workers outlive a run, and must not serve the next one a stale checkpoint.
        self._recipe = (uuid.uuid4().hex, pickle.dumps(game))

    def agent(self, spec: str) -> Agent:
        if spec not in self._agents:
            agent = agents.load(spec, game=self.game)
            self._rehearse(agent)
            self._agents[spec] = self._agents[agent.name] = agent
        return self._agents[spec]

    def _rehearse(self, agent: Agent) -> None:
        """Call every kernel once, so that workers find them compiled and no timed move pays for it."""
        stack = Stack.deal(self.game, [0])
        views = Views(self.game, stack.states)
        _ = views.observations, views.masks
        if not agent.foreign:
            agent.act_batch(views, np.zeros(1, np.int64))
        stack.step(np.array(stack.legal_actions(0)[:1]))
        stack.forfeit(0)
        for figure in (self.game.scores, self.game.merit, self.game.measures):
            figure(stack.states)

    def __reduce__(self) -> tuple[Any, ...]:
        return _follow, self._recipe


@functools.lru_cache(maxsize=2)
def _follow(run: str, game: bytes) -> Lineup:
    lineup = Lineup(pickle.loads(game))
    lineup._recipe = (run, game)
    return lineup
