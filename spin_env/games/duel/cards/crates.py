"""Crates by name, from a file, from counts or from a list of cards."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from spin_env.core.errors import SpinError, one_of, whole_number
from spin_env.games.duel.cards.crate_files import MAX_CRATE as MAX_CRATE
from spin_env.games.duel.cards.crate_files import CardNames, read_crate
from spin_env.games.duel.cards.saved_files import read_file
from spin_env.games.duel.cards.vocabulary import Card, built_in_cards

RANDOM = "random"  # not a list: the engine draws a new crate for every deal
THEMED_CRATES = ("deep-house", "warehouse", "filter-sweep")
BUILT_IN_CRATES = ("standard", "printed", *THEMED_CRATES)


def load_crate(source: Any, cards: Sequence[Card]) -> dict[str, int]:
    """Card id to count, in the order of `cards`, for a built-in name, a path, counts or a list of names."""
    if isinstance(source, str) and is_crate_name(source):
        where, counts = source, _built_in(source.strip().lower())
    elif isinstance(source, str | os.PathLike):
        file = read_file(source)
        where, counts = file.name, read_crate(file, CardNames(cards))
    elif isinstance(source, Mapping | list | tuple):
        where, counts = "crate", _counted(source, CardNames(cards))
    else:
        raise SpinError(f"a crate is a name, a path, a dict of counts or a list of cards, not {source!r:.60}")
    if not 1 <= sum(counts.values()) <= MAX_CRATE:
        raise SpinError(f"{where}: a crate holds 1 to {MAX_CRATE} cards, not {sum(counts.values())}")
    return {card.id: counts[card.id] for card in cards if counts.get(card.id)}


def is_crate_name(text: str) -> bool:
    """Whether this is meant as a built-in crate: a bare word, unless it names a file and no crate."""
    if text.strip().lower() in (*BUILT_IN_CRATES, RANDOM):
        return True
    return not set(text) & set("./\\") and not os.path.isfile(text)  # noqa: PTH113 (Path raises if too long)


def _built_in(name: str) -> dict[str, int]:
    if one_of("crate", name, (*BUILT_IN_CRATES, RANDOM)) == RANDOM:
        raise SpinError(f"{RANDOM!r} is a new crate for every deal, so it has no list of cards")
    if name == "standard":
        return {card.id: 1 for card in built_in_cards()}
    if name == "printed":
        return {card.id: 2 if card.is_song else 1 for card in built_in_cards() if card.source == "printed"}
    return read_crate(
        read_file(Path(__file__).with_name("crates") / f"{name}.txt"), CardNames(built_in_cards())
    )


def _counted(source: Mapping[Any, Any] | Sequence[Any], names: CardNames) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for name, count in source.items() if isinstance(source, Mapping) else ((name, 1) for name in source):
        try:
            counts[names.require(name)] += whole_number(f"the count of {name!r}", count, 0, MAX_CRATE)
        except SpinError as error:
            raise SpinError(f"crate: {error}") from None
    return counts
