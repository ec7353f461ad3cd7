"""From a spec, or whatever else a caller gives, to an agent."""

import os
from pathlib import Path
from typing import Any

from spin_env.agents.agent import Agent
from spin_env.agents.built_in import BuiltIn, built_ins
from spin_env.agents.networks.network_agent import load_network
from spin_env.agents.sb3_agent import load_sb3
from spin_env.agents.specs import parse_spec
from spin_env.agents.users.content import read_unchanged
from spin_env.agents.users.user_agent import from_function, from_spec
from spin_env.core.errors import SpinError, unknown
from spin_env.core.game import Game
from spin_env.core.stream import checked_seed, derive_many
from spin_env.games import make_game

_AGENT_LABEL = 2**44  # so that an agent and a deal given the same seed share no random numbers


def load(
    spec: str | os.PathLike[str], game: str | Game = "duel", seed: int | None = 0, *, network: Any = None
) -> Agent:
    """The agent for a spec: a built-in name, a checkpoint's path, or `py:package.module:factory`."""
    made, seed, parsed = make_game(game), checked_seed(seed), parse_spec(spec)
    if parsed.kind == "factory":
        return from_spec(str(spec), made, seed)
    seed = int(derive_many(seed, _AGENT_LABEL)[0])
    if parsed.kind == "built_in":
        row = find_built_in(parsed.base, made)
        if set(parsed.settings) - set(row.settings):
            raise SpinError(f"{row.name} does not search, so it takes no sims")
        return row.maker(made)(parsed.named(row.name), made, seed, **parsed.settings)
    path = parsed.file()
    if path.suffix.lower() != ".zip":
        name = parsed.named(parsed.base)
        return read_unchanged(
            path, lambda: load_network(path, name, made, seed, **{"network": network} | parsed.settings)
        )
    if parsed.settings:
        raise SpinError(f"{parsed.base} is an SB3 model, which cannot search, so it takes no sims")
    return read_unchanged(path, lambda: load_sb3(path, parsed.base, made, seed))


def as_agent(opponent: Any, game: Game) -> Agent:
    """An agent from a spec, an agent, or a function from a view to an action."""
    if isinstance(opponent, Agent):
        if opponent.game.id != game.id:
            raise SpinError(f"{opponent.name} was loaded for {opponent.game.id}, not {game.id}")
        return opponent
    if callable(getattr(opponent, "act", opponent)):
        return from_function(opponent, game)
    return load(opponent, game)


def find_built_in(word: str, game: Game) -> BuiltIn:
    """By its full name, or by a bare one for the newest version."""
    rows = built_ins(game)
    newest = {name.rpartition("-v")[0]: row for name, row in rows.items()}
    if found := rows.get(word) or newest.get(word):
        return found
    if Path(word).is_dir():
        raise SpinError(f"{word!r} is no built-in agent; for the folder of that name, write ./{word}")
    raise SpinError(unknown(f"{game.name} agent", word, rows if "-v" in word else newest))
