"""How a network reads a game: which inputs and actions concern a card, and what each action would do."""

import functools
import weakref
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from spin_env.agents.tactics import NEWEST, Tactics, tactics_for
from spin_env.agents.tactics.encoding import Encoding
from spin_env.core.game import Game
from spin_env.core.kernel import kernel
from spin_env.core.records import Floats, Ints, Moves, Records

CARD_SETS_KEPT = 16  # training on invented cards meets thousands
MOST_SETS_KEPT = 96  # while their games live, as in a batch with `invented=32`. A large network's is 3 MB

Made = TypeVar("Made")
_LIVING = weakref.WeakValueDictionary[str, Game]()  # by card hash


@functools.lru_cache(CARD_SETS_KEPT)
def encoding_for(game: Game, inputs: str = NEWEST) -> Encoding:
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


class Choices(NamedTuple):
    """The actions worth considering in many games, end to end."""

    counts: Ints  # (games,)
    actions: Moves  # (sum of counts,)
    effects: Floats  # (sum of counts, ACTION_FEATURES)


def list_choices(game: Game, states: Records, rows: Ints, most: int, inputs: str = NEWEST) -> Choices:
    """`most` is no less than the number of legal actions in those rows together."""
    tactics = tactics_for(game, inputs)
    counts = np.empty(len(rows), np.int64)
    actions = np.empty(most + game.action_count + 1, np.int16)
    effects = np.zeros((most, tactics.ACTION_FEATURES), np.float32)
    work = np.empty(2, game.state_dtype)
    total = _choice_loop(tactics)(states, game.rules, rows, work, counts, actions, effects)
    return Choices(counts, actions[:total], effects[:total])


@functools.cache
def _choice_loop(tactics: Tactics) -> Callable[..., int]:
    @kernel
    def list_all(
        states: Records,
        rules: Records,
        rows: Ints,
        work: Records,
        counts: Ints,
        actions: Moves,
        effects: Floats,
    ) -> int:
        start = 0
        for i in range(len(rows)):
            counts[i] = tactics.candidates(states[rows[i]], rules[0], actions[start:])
            stop = start + counts[i]
            tactics.describe(states[rows[i]], rules[0], actions[start:stop], work, effects[start:stop])
            start = stop
        return start

    return list_all
