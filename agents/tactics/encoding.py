"""Which of a game's inputs and actions concern a card, and the features of each card."""

from dataclasses import dataclass, field

import numpy as np

from spin_env.core.records import Floats, Ints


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
