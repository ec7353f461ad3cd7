"""Card games for reinforcement learning. Importing this registers the environment ids."""

import importlib
from typing import TYPE_CHECKING, Any

from spin_env.adapters.aec import SpinEnv
from spin_env.adapters.registration import register_ids
from spin_env.batch import Batch
from spin_env.core.errors import IllegalAction, SpinError
from spin_env.core.version import VERSION as __version__

if TYPE_CHECKING:  # for editors and type checkers, which do not follow `__getattr__`
    from spin_env.experiments.evaluation.match import match as match
    from spin_env.experiments.evaluation.rate import rate as rate
    from spin_env.experiments.evaluation.tournament import tournament as tournament
    from spin_env.experiments.training.exploit import exploit as exploit
    from spin_env.experiments.training.train import train as train
    from spin_env.games.duel.cards.invented import invent as invent

__all__ = ["Batch", "IllegalAction", "SpinError", "__version__", "env"]
_COMMANDS = {
    "exploit": "training.exploit",
    "match": "evaluation.match",
    "rate": "evaluation.rate",
    "tournament": "evaluation.tournament",
    "train": "training.train",
}


def env(game: str = "duel", **options: Any) -> SpinEnv:
    """A PettingZoo AEC environment. Takes `render_mode`, `illegal` and the game's own options."""
    return SpinEnv(game, **options)


def __getattr__(name: str) -> Any:
    """Agents and commands are imported on first use, so that `import spin_env` stays quick."""
    if name in _COMMANDS:
        return getattr(importlib.import_module(f"spin_env.experiments.{_COMMANDS[name]}"), name)
    if name == "invent":
        return importlib.import_module("spin_env.games.duel.cards.invented").invent
    if name in ("agents", "sb3"):
        return importlib.import_module(f"spin_env.{name}")
    raise AttributeError(f"module 'spin_env' has no attribute {name!r}")


register_ids()
