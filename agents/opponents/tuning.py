"""From a network and the settings of a spec to the agent that they ask for."""

from pathlib import Path
from typing import Any

from spin_env.agents.agent import Agent
from spin_env.agents.networks.network_agent import NetworkAgent, load_network
from spin_env.agents.opponents.searching import SEARCHES, GuidedAgent
from spin_env.agents.opponents.strength import LearnerAgent, Strengths
from spin_env.agents.opponents.styles import NO_STYLE, STYLES, StyledAgent
from spin_env.core.errors import SpinError, one_of
from spin_env.core.game import Game

SETTINGS = ("style", "temperature", "sims", "search")  # what any of our networks takes
COLDEST = 1e-6  # stands for a temperature of 0, at which the best move is always played


def load_tuned(
    path: Path,
    name: str,
    game: Game,
    seed: int,
    style: str | None = None,
    temperature: float | None = None,
    sims: int | None = None,
    search: str | None = None,
    elo: int | None = None,
    network: Any = None,
) -> Agent:
    if search is not None and sims is None:
        raise SpinError(f"{name}: search needs sims too, such as sims=100")
    if elo is not None:
        if (style, temperature, sims) != (None, None, None):
            raise SpinError(f"{name}: elo takes no other setting, since the rating would no longer hold")
        strengths = Strengths.of(path)
        return LearnerAgent(name, game, seed, strengths.networks, strengths.skill_for(elo, name))
    agent = load_network(path, name, game, seed, network, temperature if temperature != 0 else COLDEST)
    if style is None and sims is None:
        return agent
    if not isinstance(agent, NetworkAgent):
        raise SpinError(f"{name} is your own network, which takes neither sims nor style")
    styles = STYLES.get(game.id, {})
    chosen = NO_STYLE if style is None else styles[one_of(f"{game.name} style", style, styles)]
    if sims is None:
        return StyledAgent(name, game, seed, agent.checkpoint, chosen)
    agent.checkpoint.search = one_of("search", search or agent.checkpoint.search, SEARCHES)
    return GuidedAgent(name, game, seed, agent.checkpoint, chosen, sims, draws=temperature is not None)
