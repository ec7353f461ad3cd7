"""What a game provides so that a network can read its cards. `core/cards.py` makes the arrays."""

from collections.abc import Callable
from typing import NamedTuple

Bounds = tuple[float, float]


class Columns(NamedTuple):
    """The name of each column of the arrays in `Cards`, and of each kind of action."""

    table: tuple[str, ...]
    rules: tuple[str, ...]
    zones: tuple[str, ...]
    forms: tuple[str, ...]
    effects: tuple[str, ...]


class Sizes(NamedTuple):
    """All that a network needs to be built. None of it depends on the card set."""

    table: int
    rules: int
    zones: int
    forms: int
    effects: int
    seats: int


class CardReader(NamedTuple):
    """The kernels are for `Device.launch`. The first two go over card sets, and the others over games."""

    version: str  # a released version always gives the same numbers
    columns: Columns
    sizes: Sizes
    bounds: dict[str, Bounds]  # of each array of floats
    card_count: int
    write_rules: Callable[..., None]  # (rules, out), into zeros
    write_actions: Callable[..., None]  # (rules, cards, forms)
    write_observed: Callable[..., None]  # (states, rules, variants, seats, work, table, zones)
    write_effects: Callable[..., None]  # (states, rules, variants, legal, seats, work, out), into zeros
