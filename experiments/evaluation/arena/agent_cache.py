"""The few agents that are ready to play. A tournament may have hundreds."""

from collections.abc import Callable

from spin_env.agents import Agent

MOST_AGENTS = 16
MOST_PROCESSES = 4  # of users' agents


class AgentCache:
    """Keeps the agents that were asked for last, and closes the others."""

    def __init__(self) -> None:
        self._agents: dict[str, Agent] = {}  # the latest comes last

    def get(self, key: str, load: Callable[[], Agent]) -> Agent:
        agents = self._agents
        agents[key] = agents.pop(key) if key in agents else load()
        users = [other for other, agent in agents.items() if agent.needs_referee]
        for old in {*list(agents)[:-MOST_AGENTS], *users[:-MOST_PROCESSES]}:
            agents.pop(old).close()
        return agents[key]

    def close(self) -> None:
        while self._agents:
            self._agents.popitem()[1].close()
