"""Invented card sets to train on, never those that are kept for testing."""

import numpy as np

from spin_env.core.game import Game
from spin_env.games.duel.cards.crates import RANDOM
from spin_env.games.duel.cards.invented import invent, training_seed
from spin_env.games.duel.game import Duel

TABLES = 4  # in each process: more mix more sets into a step, but each is a call of its own
LIFE = 256  # steps on one set: a few games in each slot
_KEPT = (0.0, 0.0, 0.25, 0.75)  # the share of built-in cards left alone, from a new game to a rebalanced one


def invented_mix(game: Game, rng: np.random.Generator) -> list[tuple[Game, float]]:
    """A new set of the built-in set's shape, with the game's other options, dealt in three ways."""
    invented = invent(training_seed(int(rng.integers(2**40))), in_place=True, kept=rng.choice(_KEPT))
    crates = list(invented.crates.values())
    one, two, three = (crates[index] for index in rng.integers(len(crates), size=3))
    options = {name: value for name, value in game.options.items() if name not in ("cards", "crates")}
    return [
        (Duel(cards=invented.changes, crates=dealt, **options), share)
        for dealt, share in ((RANDOM, 0.4), (one, 0.3), ([two, three], 0.3))
    ]
