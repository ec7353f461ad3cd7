"""From a network and the settings of a spec to the agent that they ask for."""

from pathlib import Path
from typing import Any

from spin_env.agents.agent import Agent
from spin_env.agents.networks.network_agent import NetworkAgent, load_network
from spin_env.agents.opponents.careful import CarefulAgent, CarefulGuidedAgent
from spin_env.agents.opponents.searching import SEARCHES, GuidedAgent
from spin_env.agents.opponents.strength import LearnerAgent, Strengths
from spin_env.agents.opponents.styles import NO_STYLE, STYLES, StyledAgent
from spin_env.core.errors import SpinError, one_of
from spin_env.core.game import Game
from spin_env.games.duel.game import Duel

SETTINGS = ("style", "temperature", "sims", "search", "careful")  # what any of our networks takes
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
    careful: str | None = None,
    network: Any = None,
) -> Agent:
    if search is not None and sims is None:
        raise SpinError(f"{name}: search needs sims too, such as sims=100")
    if elo is not None:
        if (style, temperature, sims, careful) != (None, None, None, None):
            raise SpinError(f"{name}: elo takes no other setting, since the rating would no longer hold")
        strengths = Strengths.of(path)
        return LearnerAgent(name, game, seed, strengths.networks, strengths.skill_for(elo, name))
    agent = load_network(path, name, game, seed, network, temperature if temperature != 0 else COLDEST)
    if style is None and sims is None and careful != "yes":
        return agent
    if not isinstance(agent, NetworkAgent):
        raise SpinError(f"{name} is your own network, which takes neither sims nor style, nor careful")
    # Beside a search it costs little, but the searches of the older networks must not change.
    is_careful = careful == "yes" if careful else sims is not None and agent.checkpoint.inputs != "v0"
    if is_careful and not isinstance(game, Duel):
        raise SpinError(f"{name}: careful is for the duel, since no move of {game.name} is sure")
    styles = STYLES.get(game.id, {})
    chosen = NO_STYLE if style is None else styles[one_of(f"{game.name} style", style, styles)]
    if sims is None:
        return (CarefulAgent if is_careful else StyledAgent)(name, game, seed, agent.checkpoint, chosen)
    agent.checkpoint.search = one_of("search", search or agent.checkpoint.search, SEARCHES)
    kind = CarefulGuidedAgent if is_careful else GuidedAgent
    return kind(name, game, seed, agent.checkpoint, chosen, sims, draws=temperature is not None)
