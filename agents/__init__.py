"""Agents, and the specs that name them. Imported as `spin_env.agents`."""

from spin_env.agents.agent import Agent
from spin_env.agents.built_in import built_in_names
from spin_env.agents.loading import as_agent, load
from spin_env.agents.mixtures import mixture
from spin_env.agents.users.players import batched

__all__ = ["Agent", "as_agent", "batched", "built_in_names", "load", "mixture"]
