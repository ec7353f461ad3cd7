"""The agents that come with the games. A released row never changes: a better agent is a new row."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from spin_env.agents.agent import Agent
from spin_env.agents.opponents.tuning import SETTINGS, load_tuned
from spin_env.agents.scripted import HeuristicAgent, RandomAgent
from spin_env.agents.search.ismcts import IsmctsAgent
from spin_env.core.game import Game
from spin_env.games import make_game

LADDER = Path(__file__).with_name("ladder")
DUEL = ("spin/duel-v0",)
BOTH = (*DUEL, "spin/til_dawn-v0")


@dataclass(frozen=True)
class BuiltIn:
    name: str
    games: tuple[str, ...]
    description: str
    make: Callable[..., Agent] | None = None  # (name, game, seed, **settings); None for a shipped network
    settings: tuple[str, ...] = ()

    def maker(self, game: Game) -> Callable[..., Agent]:
        return self.make or partial(load_tuned, shipped_file(game, self.name))


_CHAMPION = ("elo", *SETTINGS)
_SCRIPT_V0 = partial(HeuristicAgent, tactics="v0")

# Roughly weakest first, and each name's versions in order.
BUILT_INS = (
    BuiltIn("random-v0", BOTH, "Plays any legal move, all equally often.", RandomAgent),
    BuiltIn("greedy-v0", DUEL, "Grabs the biggest lead in reach.", partial(_SCRIPT_V0, is_greedy=True)),
    BuiltIn("heuristic-v0", BOTH, "Plays by sensible rules of thumb.", _SCRIPT_V0),
    BuiltIn("ismcts-v0", BOTH, "Looks ahead by tree search.", partial(IsmctsAgent, tactics="v0"), ("sims",)),
    BuiltIn("rookie-v0", DUEL, "A small network that has only just learned the game.", settings=SETTINGS),
    BuiltIn("resident-v0", DUEL, "A small network with steady habits and some gaps.", settings=SETTINGS),
    BuiltIn("allrounder-v0", DUEL, "A small, quick network that plays any cards.", settings=SETTINGS),
    BuiltIn("champion-v0", BOTH, "A network with long training on the built-in cards.", settings=_CHAMPION),
    BuiltIn("champion-v1", DUEL, "A large network that plays any crate and any cards.", settings=_CHAMPION),
    BuiltIn("champion-v2", DUEL, "A quick network, sound with any cards and options.", settings=_CHAMPION),
)
NETWORKS = tuple(row.name for row in BUILT_INS if row.make is None)


def built_ins(game: Game) -> dict[str, BuiltIn]:
    return {row.name: row for row in BUILT_INS if game.id in row.games}


def built_in_names(game: str | Game = "duel") -> list[str]:
    """The full names of the agents that come with a game, roughly weakest first."""
    return list(built_ins(make_game(game)))


def shipped_file(game: Game, name: str) -> Path:
    return LADDER / f"{game.name}-{name}.safetensors"
