"""How a network reads a game: which inputs and actions concern a card, and what each action would do."""

import functools
import importlib
import importlib.util
from collections.abc import Callable
from dataclasses import dataclass, field
from types import ModuleType
from typing import NamedTuple

import numpy as np

from spin_env.agents.tactics import tactics_for
from spin_env.core.game import Game
from spin_env.core.kernel import kernel
from spin_env.core.records import Floats, Ints, Moves, Records


@dataclass(frozen=True)
class Encoding:
    """Plain inputs and actions come first. Each of the rest is one card in one plane or form of action."""

    plain_inputs: int
    plain_actions: int
    cards: dict[str, str] = field(default_factory=dict)  # id to a hash of its rules
    features: Floats = field(default_factory=lambda: np.zeros((0, 0), np.float32))  # (cards, features)
    planes: int = 0
    card_inputs: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # card * planes + plane
    forms: int = 0
    card_actions: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # card * forms + form


def encoding_for(game: Game) -> Encoding:
    """A game describes its cards in `tactics/NAME_cards.py`. Without that, all is plain."""
    module = f"{tactics_for(game).__name__}.card_features"
    if importlib.util.find_spec(module) is None:
        return Encoding(game.observation_size, game.action_count)
    encoding: Encoding = importlib.import_module(module).encoding(game)
    return encoding


class Choices(NamedTuple):
    """The actions worth considering in many games, end to end."""

    counts: Ints  # (games,)
    actions: Moves  # (sum of counts,)
    effects: Floats  # (sum of counts, ACTION_FEATURES)


def list_choices(game: Game, states: Records, rows: Ints, most: int) -> Choices:
    """`most` is no less than the number of legal actions in those rows together."""
    tactics = tactics_for(game)
    counts = np.empty(len(rows), np.int64)
    actions = np.empty(most + game.action_count + 1, np.int16)
    effects = np.zeros((most, tactics.ACTION_FEATURES), np.float32)
    work = np.empty(2, game.state_dtype)
    total = _choice_loop(tactics)(states, game.rules, rows, work, counts, actions, effects)
    return Choices(counts, actions[:total], effects[:total])


@functools.cache
def _choice_loop(tactics: ModuleType) -> Callable[..., int]:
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
