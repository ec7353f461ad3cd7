"""From an agent spec, one string, to an agent."""

import functools
import os
from pathlib import Path
from typing import Any

from spin_env.agents.agent import Agent
from spin_env.agents.scripted import GreedyAgent, HeuristicAgent, RandomAgent
from spin_env.agents.tactics import tactics_for
from spin_env.agents.user_agent import ForeignAgent, always, find_factory
from spin_env.core.errors import SpinError, one_of, unknown
from spin_env.core.game import Game
from spin_env.core.stream import checked_seed, derive_many
from spin_env.games import make_game

LADDER = Path(__file__).with_name("ladder")
RUN_FILES = ("agent.safetensors", "model.zip")  # what a training run's folder stands for
MAX_SIMS = 1_000_000

_SCRIPTED: dict[str, type[Agent]] = {
    "random-v0": RandomAgent,
    "greedy-v0": GreedyAgent,
    "heuristic-v0": HeuristicAgent,
}
NETWORKS = ("rookie-v0", "resident-v0", "champion-v0")
_AGENT_LABEL = 2**44  # so that an agent and a deal given the same seed share no random numbers


def built_in_names(game: str | Game = "duel") -> list[str]:
    """The full names of the agents that come with a game, roughly weakest first."""
    made = make_game(game)
    scripted = [name for name in _SCRIPTED if name != "greedy-v0" or hasattr(tactics_for(made), "greedy")]
    return [*scripted, "ismcts-v0", *(name for name in NETWORKS if shipped_file(made, name).is_file())]


def load(spec: str | os.PathLike[str], game: str | Game = "duel", seed: int | None = 0) -> Agent:
    """The agent for a spec: a built-in name, a checkpoint's path, or `py:package.module:factory`."""
    made, seed = make_game(game), checked_seed(seed)
    if isinstance(spec, os.PathLike):
        spec = str(Path(spec).absolute())
    if not isinstance(spec, str) or not spec.strip():
        raise SpinError(f"an agent spec is a string such as 'heuristic', not {spec!r:.60}")
    if spec.startswith("py:"):
        return ForeignAgent(spec, made, seed, find_factory(spec))
    seed = int(derive_many(seed, _AGENT_LABEL)[0])
    base, sims = _split_sims(spec)
    if "/" in base or os.sep in base or "." in base:
        return _load_file(base, sims, made, seed)

    name = _full_name(base, made)
    if name in NETWORKS:
        from spin_env.agents.networks.network_agent import load_network

        return load_network(shipped_file(made, name), name, made, seed, sims)
    if name == "ismcts-v0":
        from spin_env.agents.search.ismcts import IsmctsAgent

        return IsmctsAgent(_with_sims(name, sims), made, seed, sims)
    if sims is not None:
        raise SpinError(f"{name} does not search, so it takes no sims")
    return _SCRIPTED[name](name, made, seed)


def as_agent(opponent: Any, game: Game) -> Agent:
    """An agent from a spec, an agent, or a function from a view to an action."""
    if isinstance(opponent, Agent):
        if opponent.game.id != game.id:
            raise SpinError(f"{opponent.name} was loaded for {opponent.game.id}, not {game.id}")
        return opponent
    if callable(getattr(opponent, "act", opponent)):
        return ForeignAgent("the opponent", game, 0, functools.partial(always, opponent))
    return load(opponent, game)


def shipped_file(game: Game, name: str) -> Path:
    return LADDER / f"{game.name}-{name}.safetensors"


def _with_sims(name: str, sims: int | None) -> str:
    return name if sims is None else f"{name}:sims={sims}"


def _split_sims(spec: str) -> tuple[str, int | None]:
    base, colon, setting = spec.rpartition(":")
    if not colon or "/" in setting or os.sep in setting or Path(spec).exists():
        return spec, None
    key, _, value = setting.partition("=")
    one_of(f"setting in {spec!r}:", key, ["sims"])
    if not (value.isdecimal() and len(value) < 10 and 1 <= int(value) <= MAX_SIMS):
        raise SpinError(f"{spec!r}: sims must be a whole number from 1 to {MAX_SIMS:,}, not {value!r}")
    return base, int(value)


def _full_name(word: str, game: Game) -> str:
    names = built_in_names(game)
    newest = {name.rpartition("-v")[0]: name for name in names}
    if word in names or word in newest:
        return newest.get(word, word)
    if Path(word).is_dir():
        raise SpinError(f"{word!r} is no built-in agent; for the folder of that name, write ./{word}")
    raise SpinError(unknown(f"{game.name} agent", word, names if "-v" in word else newest))


def _load_file(text: str, sims: int | None, game: Game, seed: int) -> Agent:
    path = Path(text).expanduser()
    if path.is_dir():
        found = [path / name for name in RUN_FILES if (path / name).is_file()]
        if not found:
            raise SpinError(f"{text} holds no checkpoint: neither {' nor '.join(RUN_FILES)}")
        path = found[0]
    if not path.is_file():
        raise SpinError(f"no checkpoint at {text}: there is no such file or folder")
    if path.suffix.lower() != ".zip":
        from spin_env.agents.networks.network_agent import load_network

        return load_network(path, text, game, seed, sims)
    if sims is not None:
        raise SpinError(f"{text} is an SB3 model, which cannot search, so it takes no sims")
    from spin_env.agents.sb3_agent import load_sb3

    return load_sb3(path, text, game, seed)
