"""Crates by name, from a file or from counts."""

from collections.abc import Mapping, Sequence
from typing import Any

from spin_env.core.errors import one_of
from spin_env.games.duel.cards import Card, built_in_cards

MAX_CRATE = 60
RANDOM = "random"  # not a list: the engine draws a new crate for every deal
BUILT_IN_CRATES = ("standard", "printed")


def load_crate(source: Any, cards: Sequence[Card]) -> dict[str, int]:
    """Card id to count, in the order of `cards`, for a built-in name, a path or a mapping."""
    if isinstance(source, Mapping):
        return dict(source)
    if one_of("crate", source, BUILT_IN_CRATES) == "standard":
        return {card.id: 1 for card in built_in_cards()}
    return {card.id: 2 if card.is_song else 1 for card in built_in_cards() if card.source == "printed"}
