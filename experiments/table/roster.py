"""The agents that a request may name."""

import threading
from collections.abc import Sequence

from spin_env import agents
from spin_env.agents.agent import Agent
from spin_env.core.errors import unknown
from spin_env.core.game import Game
from spin_env.experiments.table.refusal import Refusal


class Roster:
    """The built-in agents, and those given on the command line. No text of a request is ever a spec."""

    def __init__(self, game: Game, given: Sequence[Agent]) -> None:
        self.game = game
        self.built_in = agents.built_in_names(game)
        self.names = list(dict.fromkeys([*self.built_in, *(agent.name for agent in given)]))
        self.thinking = threading.Lock()  # games share agents, which need not be safe across threads
        self._loaded = {agent.name: agent for agent in given}

    def get(self, name: str) -> Agent:
        if name not in self.names:
            offered = "only built-in agents and those given on the command line can play"
            raise Refusal(400, f"{offered}: {unknown('agent', name, self.names)}")
        with self.thinking:
            if name not in self._loaded:
                self._loaded[name] = agents.load(name, self.game)
            return self._loaded[name]
