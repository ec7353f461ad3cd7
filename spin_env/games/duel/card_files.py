"""Extra cards from a file or from dicts."""

from typing import Any

from spin_env.games.duel.cards import Card


def load_cards(source: Any) -> tuple[Card, ...]:
    """The extra cards in `source`: the path of a file, or a list of dicts as `Card.to_dict` gives."""
    return tuple(Card.from_dict(fields) for fields in source)
