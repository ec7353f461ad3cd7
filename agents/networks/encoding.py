"""How a network reads a game: which inputs and actions concern a card."""

import functools
import weakref
from collections.abc import Callable
from typing import TypeVar

from spin_env.agents.tactics import tactics_for
from spin_env.agents.tactics.encoding import Encoding
from spin_env.core.game import Game

CARD_SETS_KEPT = 16  # training on invented cards meets thousands
MOST_SETS_KEPT = 96  # while their games live, as in a batch with `invented=32`. A large network's is 3 MB

Made = TypeVar("Made")
_LIVING = weakref.WeakValueDictionary[str, Game]()  # by card hash


@functools.lru_cache(CARD_SETS_KEPT)
def encoding_for(game: Game, inputs: str = "") -> Encoding:
    """`inputs` is a version of the game's tactics. Where that describes no cards, all is plain."""
    describe_cards = tactics_for(game, inputs).encoding
    return describe_cards(game) if describe_cards else Encoding(game.observation_size, game.action_count)


class ByCardSet(dict[str, Made]):
    """What was made for each of the latest card sets, and for those that are still in play."""

    def made_for(self, game: Game, make: Callable[[], Made]) -> Made:
        _LIVING[game.card_hash] = game
        if (made := self.get(game.card_hash)) is None:
            made = self[game.card_hash] = make()
            hashes = list(self)
            over = [old for old in hashes[:-CARD_SETS_KEPT] if old not in _LIVING]
            for stale in over + hashes[:-MOST_SETS_KEPT]:
                self.pop(stale, None)  # another thread may have been first
        return made
