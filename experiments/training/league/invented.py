"""Invented card sets to train on, never those that are kept for testing."""

from typing import Any

import numpy as np

from spin_env.core.game import Game
from spin_env.games.duel.cards.crates import RANDOM
from spin_env.games.duel.cards.invented import invent, training_seed
from spin_env.games.duel.game import Duel

FEWEST_SETS = 4  # in play in each process: more mix more cards into a step, but each must be folded
GAMES_A_SET = 256
GAMES_A_SET_ON_A_GPU = 1024  # where the host invents the next sets while the games are played
GAMES_A_SET_AS_ARRAYS = 32  # on a CPU, for a network that reads `views.cards`, and so folds nothing
LIFE = 256  # steps on one set: a few games in each slot
SHARES = (0.4, 0.3, 0.3)  # of a set's games, for each way to deal it
_KEPT = (0.0, 0.0, 0.25, 0.75)  # the share of built-in cards left alone, from a new game to a rebalanced one


def invented_mix(game: Game, rng: np.random.Generator, limit: int = 0) -> list[tuple[Game, float]]:
    """A new set of the built-in set's shape, with the game's other options, dealt in three ways.

    With a `limit`, it is one of those that an environment deals with that many `training_sets`.
    """
    seed = training_seed(int(rng.integers(limit or 2**40)))
    invented = invent(seed, kept=0.0 if limit else rng.choice(_KEPT))
    crates = list(invented.crates.values())
    one, two, three = (crates[index] for index in rng.integers(len(crates), size=3))
    options: dict[str, Any] = game.options | {"cards": invented, "crates": RANDOM}
    duel = Duel(**options)
    return list(zip([duel, duel.with_crates(one), duel.with_crates([two, three])], SHARES, strict=True))
