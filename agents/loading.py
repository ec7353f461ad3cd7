"""From a spec, or whatever else a caller gives, to an agent."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from spin_env.agents.agent import Agent
from spin_env.agents.built_in import BuiltIn, built_ins
from spin_env.agents.identity import Identity, Origin, fingerprint_of
from spin_env.agents.opponents.tuning import SETTINGS, load_tuned
from spin_env.agents.sb3_agent import load_sb3
from spin_env.agents.specs import parse_spec
from spin_env.agents.users.players import policy_of
from spin_env.agents.users.user_agent import InProcessAgent, as_factory, find_factory, name_of
from spin_env.core.errors import SpinError, cannot, unknown
from spin_env.core.game import Game
from spin_env.core.stream import checked_seed, derive_many
from spin_env.games import make_game

_AGENT_LABEL = 2**44  # so that an agent and a deal given the same seed share no random numbers
_READ_ATTEMPTS = 5
_LACKS = {
    "sims": "does not search",
    "temperature": "is none of our networks",
    "search": "is none of our networks",
    "careful": "is none of our networks",
    "style": "is none of our networks",
    "elo": "is not a champion",
    "network": "is no checkpoint of your own network",
}


def load(
    spec: str | os.PathLike[str], game: str | Game = "duel", seed: int | None = 0, *, network: Any = None
) -> Agent:
    """The agent that a spec names. Ask it with `agent.act(env.unwrapped.view())`, or give it to `match`.

    A spec is a built-in name such as "heuristic" (see `built_in_names`), the path of a checkpoint, a run's
    folder or an SB3 `.zip`, or "py:package.module:factory". Settings follow a colon, as in
    "champion:elo=900", "ismcts:sims=200" or "./runs/mine:temperature=0".
    `game` is "duel", "til_dawn", or `env.unwrapped.game` for one with options. `seed` fixes the agent's
    choices, and None draws one. A checkpoint of your own network needs `network`, which makes its module.
    """
    made, seed, parsed = make_game(game), checked_seed(seed), parse_spec(spec)
    settings = parsed.settings | ({} if network is None else {"network": network})
    if parsed.kind == "factory":
        _check_settings(str(spec), settings, ())
        return InProcessAgent(str(spec), made, seed, find_factory(str(spec)))
    seed = int(derive_many(seed, _AGENT_LABEL)[0])
    if parsed.kind == "built_in":
        row = find_built_in(parsed.base, made)
        _check_settings(row.name, settings, row.settings)
        agent = row.maker(made)(parsed.named(row.name), made, seed, **settings)
        agent.identity = Identity(Origin.BUILT_IN, spec=agent.name)
        return agent
    path = parsed.file()
    if path.suffix.lower() == ".zip":
        _check_settings(f"{parsed.base} is an SB3 model, which", settings, ())
        # A pickle may import classes of the user's.
        return read_unchanged(path, Origin.USER_CODE, lambda: load_sb3(path, parsed.base, made, seed))
    _check_settings(parsed.base, settings, (*SETTINGS, "network"))
    name, origin = parsed.named(parsed.base), Origin.USER_CODE if "network" in settings else Origin.CHECKPOINT
    return read_unchanged(path, origin, lambda: load_tuned(path, name, made, seed, **settings))


def read_unchanged(path: Path, origin: Origin, read: Callable[[], Agent]) -> Agent:
    """What `read` makes of a file that training may be replacing, with the fingerprint of those bytes."""
    for _ in range(_READ_ATTEMPTS):
        before = _fingerprint(path)
        try:
            agent = read()
        except SpinError:
            if _fingerprint(path) == before:
                raise
            continue
        if _fingerprint(path) == before:
            fingerprint = before + agent.identity.fingerprint  # that of any second file
            agent.identity = Identity(origin, fingerprint, spec=agent.name)
            return agent
    raise SpinError(f"{path} keeps changing while it is read; copy it, and name the copy")


def _fingerprint(path: Path) -> str:
    with cannot(f"read {path}"):
        return fingerprint_of(path.read_bytes())


def _check_settings(subject: str, given: Iterable[str], accepted: Iterable[str]) -> None:
    for key in given:
        if key not in accepted:
            raise SpinError(f"{subject} {_LACKS[key]}, so it takes no {key}")


def as_agent(opponent: Any, game: Game) -> Agent:
    """An agent from a spec, an agent, or a function from a view to an action."""
    if isinstance(opponent, Agent):
        if opponent.game.id != game.id:
            raise SpinError(f"{opponent.name} was loaded for {opponent.game.id}, not {game.id}")
        return opponent
    if policy_of(opponent) is not None:
        return InProcessAgent(name_of(opponent), game, 0, as_factory(opponent))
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
