"""Duels on invented training sets, which are all that an environment with `invented=` deals."""

import functools
from collections.abc import Mapping
from typing import Any

from spin_env.core.errors import SpinError, need, whole_number
from spin_env.core.game import Game
from spin_env.core.stream import MAX_SEED, derive_many
from spin_env.games.duel.cards.crates import RANDOM, is_crate_name, load_crate
from spin_env.games.duel.cards.invented import CRATE_NAMES, invent, is_for_training, training_seed
from spin_env.games.duel.game import Duel, for_each_seat

_SET_LABEL, _CRATE_LABEL = 2**45, 2**46
_ALL_SETS = range(2**32)


class TrainingGames:
    """Games with the options of `duel`, each on a training set in place of the built-in cards.

    Both DJs get one of the set's own crates, unless `crates` says otherwise.
    `sets` limits training to that many sets, or to a range of their numbers.
    """

    def __init__(self, duel: Game, crates: Any = None, sets: int | range | None = None) -> None:
        need(isinstance(duel, Duel), f"only the duel has invented cards, and {duel.name} has none")
        self._settings = dict(duel.options)
        need(not self._settings.pop("cards"), "invented sets take the place of all cards, so leave out cards")
        own_crates = self._settings.pop("crates")
        if crates is None and own_crates != ["standard", "standard"]:
            crates = own_crates
        self._crates = None if crates is None else [_read(crate, duel) for crate in for_each_seat(crates)]
        self._numbers = _set_numbers(sets)
        self.draw(0)  # so that a bad crate is refused now

    def draw(self, deal: int) -> Duel:
        """The game for a deal's seed. Agents can see the set, so it keeps only half of that seed's bits."""
        number = int(derive_many(deal, _SET_LABEL)[0]) >> 31
        crate = CRATE_NAMES[derive_many(deal, _CRATE_LABEL)[0] % len(CRATE_NAMES)]
        seed = training_seed(self._numbers[number % len(self._numbers)])
        return _duel_on(seed, **self._settings).with_crates(self._crates or crate)

    def of_position(self, position: object) -> Duel:
        """The game on the set that a position names."""
        if not isinstance(position, Mapping) or position.get("invented") is None:
            raise SpinError("position: it names no invented set, so resume it in a game without invented=")
        seed = whole_number("position: invented", position["invented"], 0, MAX_SEED)
        if not is_for_training(seed):
            raise SpinError(
                f"position: set {seed} is kept for testing or validation, and invented= deals training sets "
                f"only; to play it, give cards=spin_env.invent({seed})"
            )
        return _duel_on(seed, **self._settings)


@functools.lru_cache(256)  # for training that is limited to few sets
def _duel_on(seed: int, **settings: Any) -> Duel:
    duel = Duel(RANDOM, invent(seed), **settings)
    duel.invented = seed
    return duel


def _read(crate: Any, duel: Any) -> Any:
    """A name stays, since it may be that of each set's own crate. A file is read once."""
    return crate if isinstance(crate, str) and is_crate_name(crate) else load_crate(crate, duel.cards)


def _set_numbers(sets: int | range | None) -> range:
    if sets is None:
        return _ALL_SETS
    if not isinstance(sets, range):
        return range(whole_number("training_sets, unless it is a range,", sets, 1, len(_ALL_SETS)))
    fits = sets and sets[0] in _ALL_SETS and sets[-1] in _ALL_SETS
    need(fits, f"training_sets must hold numbers from 0 to {_ALL_SETS[-1]}, and at least one, not {sets}")
    return sets
