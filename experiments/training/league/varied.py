"""Duels away from the standard one to train on: the whole range of each option, and odd crates."""

from typing import Any

import numpy as np

from spin_env.core.game import Game
from spin_env.experiments.training.league.invented import SHARES
from spin_env.games.duel.cards.crates import BUILT_IN_CRATES, RANDOM
from spin_env.games.duel.engine.state import DIE_FACES, MAX_CRATE
from spin_env.games.duel.game import Duel

_REPEATS = 6  # with few duels at a time, the learner would fit each in turn, and forget the last
_CHANGED = 0.5  # the chance of each option, so that games with one change are common too
_PATIENCES = (0, 1, 2, 2, 3, 3, 4, 7, 12)
_CURFEWS = 15, 400
_SMALLEST_CRATE = 12


def varied_mix(game: Game, rng: np.random.Generator) -> list[tuple[Game, float]]:
    """Duels with the game's cards."""
    return [(_varied(game, rng), share / _REPEATS) for share in SHARES * _REPEATS]


def repeated(mix: list[tuple[Game, float]]) -> list[tuple[Game, float]]:
    """The same games in as many parts as a varied set has, so that each can take the other's place."""
    return [(game, share / _REPEATS) for game, share in mix] * _REPEATS


def _varied(game: Game, rng: np.random.Generator) -> Duel:
    drawn: dict[str, Any] = {
        "patience": int(rng.choice(_PATIENCES)),
        "curfew": int(np.exp(rng.uniform(*np.log(_CURFEWS)))),
        "start_die": int(rng.integers(DIE_FACES + 1)),
        "match": str(rng.choice(["shared", "identical"])),
    }
    duel = Duel(**game.options | {name: value for name, value in drawn.items() if rng.random() < _CHANGED})
    if rng.random() < _CHANGED:
        return duel
    crates = [_odd_crate(duel, rng), _odd_crate(duel, rng)]
    if rng.random() < _CHANGED:  # as when a new crate is tried against the usual one
        seat = int(rng.integers(duel.seats))
        crates[seat] = duel.options["crates"][seat]
    return duel.with_crates(crates)


def _odd_crate(duel: Duel, rng: np.random.Generator) -> str | dict[str, int]:
    """Mostly a few cards in many copies, with some songs that are cheap enough to open with."""
    if rng.random() < 0.2:
        return RANDOM if duel.options["cards"] else str(rng.choice([*BUILT_IN_CRATES, RANDOM]))
    prices = np.array([card.dice if card.is_song and card.dice else np.inf for card in duel.cards])
    openers = rng.choice(np.argsort(prices, kind="stable")[:8], rng.integers(2, 7))
    kinds = rng.choice(len(duel.cards), int(np.exp(rng.uniform(np.log(2), np.log(24)))))
    others = rng.choice(kinds, rng.integers(_SMALLEST_CRATE, MAX_CRATE + 1) - len(openers))
    counts = np.bincount([*openers, *others])
    return {duel.cards[number].id: int(counts[number]) for number in counts.nonzero()[0]}
