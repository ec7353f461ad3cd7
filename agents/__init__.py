"""Agents, and the specs that name them. Imported as `spin_env.agents`."""

from spin_env.agents.agent import Agent
from spin_env.agents.specs import as_agent, built_in_names, load

__all__ = ["Agent", "as_agent", "built_in_names", "load"]
