"""Card games for reinforcement learning. Importing this registers the ids of Gymnasium and PettingZoo.

`env`, `Batch` and `sb3.vec_env` make environments, `invent` makes cards, and `agents.load` gives opponents.
`train`, `match`, `tournament`, `rate`, `exploit` and `balance` run experiments, and `review` judges games.
`rules_text` and `view.text()` put a game into words, for language models.
`collect` writes games as a data set.
"""

import importlib
from typing import TYPE_CHECKING, Any

from spin_env.adapters.aec import SpinEnv
from spin_env.adapters.registration import register_ids
from spin_env.batch import Batch
from spin_env.core.errors import IllegalAction, SpinError, SpinWarning
from spin_env.core.version import VERSION as __version__

if TYPE_CHECKING:  # for editors and type checkers, which do not follow `__getattr__`
    from spin_env.experiments.datasets.collect import collect as collect
    from spin_env.experiments.evaluation.match import match as match
    from spin_env.experiments.evaluation.rate import rate as rate
    from spin_env.experiments.evaluation.review.reviews import review as review
    from spin_env.experiments.evaluation.tournament import tournament as tournament
    from spin_env.experiments.training.balance_study import balance as balance
    from spin_env.experiments.training.exploit import exploit as exploit
    from spin_env.experiments.training.train import train as train
    from spin_env.games.duel.cards.invented import invent as invent
    from spin_env.games.rules_text import rules_text as rules_text

# These are imported on first use, so that `import spin_env` stays quick.
_MODULES = ("agents", "sb3")
_FUNCTIONS = {
    "balance": "experiments.training.balance_study",
    "collect": "experiments.datasets.collect",
    "exploit": "experiments.training.exploit",
    "invent": "games.duel.cards.invented",
    "match": "experiments.evaluation.match",
    "rate": "experiments.evaluation.rate",
    "review": "experiments.evaluation.review.reviews",
    "rules_text": "games.rules_text",
    "tournament": "experiments.evaluation.tournament",
    "train": "experiments.training.train",
}
__all__ = ["Batch", "IllegalAction", "SpinError", "SpinWarning", "__version__", "env"]


def env(game: str = "duel", **options: Any) -> SpinEnv:
    """A PettingZoo AEC environment of `"duel"` or `"til_dawn"`. Call `reset(seed=...)` to deal.

    - `render_mode` is `"ansi"` for text, `"human"` to print that at each step, or `"rgb_array"`.
    - `illegal="forfeit"` makes an illegal action lose the game, rather than raise `IllegalAction`.
    - `max_cycles=N` truncates a game after N moves for each of its seats, whoever made them.
    - `invented=True` deals a new invented training set for each duel, and `training_sets=N` draws them from
      the first N alone. `inputs="cards"` observes a dict of arrays that has their rules (docs/unseen.md).
    - Other keywords are the game's options. The duel has `crates`, `cards`, `start_die`, `match`, `curfew`
      and `patience` (docs/duel.md). Spin til Dawn has `threshold` and `reward` (docs/til-dawn.md).
    """
    return SpinEnv(game, **options)


def __getattr__(name: str) -> Any:
    if name in _FUNCTIONS:
        return getattr(importlib.import_module(f"spin_env.{_FUNCTIONS[name]}"), name)
    if name in _MODULES:
        return importlib.import_module(f"spin_env.{name}")
    raise AttributeError(f"module 'spin_env' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_MODULES, *_FUNCTIONS]


register_ids()
