"""Crates by name, from a file, from counts or from a list of cards."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from spin_env.core.errors import SpinError, note, one_of, whole_number
from spin_env.games.duel.cards.card_names import MAX_CRATE, CardNames
from spin_env.games.duel.cards.deck_codes import code_complaint
from spin_env.games.duel.cards.importers import read_crate
from spin_env.games.duel.cards.saved_files import SavedFile, from_bytes, read_file
from spin_env.games.duel.cards.vocabulary import Card, built_in_cards

RANDOM = "random"  # not a list: the engine draws a new crate for every deal
THEMED_CRATES = ("deep-house", "warehouse", "filter-sweep")
BUILT_IN_CRATES = ("standard", "printed", *THEMED_CRATES)
_THEMES = {  # a themed crate has its own in its first line
    "standard": "Every built-in card, once.",
    "printed": "Only what the designer wrote: the songs twice over, and the effects once.",
    RANDOM: "30 to 60 cards, drawn afresh for every deal.",
}


def load_crate(source: Any, cards: Sequence[Card]) -> dict[str, int]:
    """Card id to count, in the order of `cards`, for a built-in name, a path, counts or a list of names."""
    if isinstance(source, str) and not os.path.isfile(source) and (what := code_complaint(source)):  # noqa: PTH113
        raise SpinError(f"crate: {what}")
    if isinstance(source, str) and is_crate_name(source):
        return _sized(_built_in(source.strip().lower()), cards, source)
    if isinstance(source, str | os.PathLike):
        crate, notes = _from_file(read_file(source), cards)
        for text in notes:
            note(text)
        return crate
    if isinstance(source, Mapping | list | tuple):
        return _sized(_counted(source, CardNames(cards)), cards, "crate")
    raise SpinError(f"a crate is a name, a path, a dict of counts or a list of cards, not {source!r:.60}")


def crate_from_bytes(content: bytes, name: str, cards: Sequence[Card]) -> tuple[dict[str, int], list[str]]:
    """The crate in an uploaded file, and the notes on what was left out. `name` is only for messages."""
    return _from_file(from_bytes(content, name), cards)


def crate_theme(name: str) -> str:
    """One line about a built-in crate."""
    if one_of("crate", name, (*BUILT_IN_CRATES, RANDOM)) in _THEMES:
        return _THEMES[name]
    plan = _themed(name).lines[0].partition(": ")[2]
    return plan[0].upper() + plan[1:]


def is_crate_name(text: str) -> bool:
    """Whether this is meant as a built-in crate: a bare word, unless it names a file and no crate."""
    if text.strip().lower() in (*BUILT_IN_CRATES, RANDOM):
        return True
    return not set(text) & set("./\\") and not os.path.isfile(text)  # noqa: PTH113 (Path raises if too long)


def _from_file(file: SavedFile, cards: Sequence[Card]) -> tuple[dict[str, int], list[str]]:
    try:
        return _sized(read_crate(file, CardNames(cards)), cards, file.name), file.notes
    except SpinError as error:  # the notes may explain it
        raise SpinError("\n".join([str(error), *file.notes])) from None


def _sized(counts: Mapping[str, int], cards: Sequence[Card], where: str) -> dict[str, int]:
    """A built-in crate does without the cards that this game has removed."""
    crate = {card.id: counts[card.id] for card in cards if counts.get(card.id)}
    if not 1 <= (size := sum(crate.values())) <= MAX_CRATE:
        all_removed = not size and any(counts.values())
        advice = "; its cards are all removed, so give another crate" if all_removed else ""
        raise SpinError(f"{where}: a crate holds 1 to {MAX_CRATE} cards, not {size}{advice}")
    return crate


def _themed(name: str) -> SavedFile:
    return read_file(Path(__file__).with_name("crates") / f"{name}.txt")


def _built_in(name: str) -> dict[str, int]:
    if one_of("crate", name, (*BUILT_IN_CRATES, RANDOM)) == RANDOM:
        raise SpinError(f"{RANDOM!r} is a new crate for every deal, so it has no list of cards")
    if name == "standard":
        return {card.id: 1 for card in built_in_cards()}
    if name == "printed":
        return {card.id: 2 if card.is_song else 1 for card in built_in_cards() if card.source == "printed"}
    return read_crate(_themed(name), CardNames(built_in_cards()))


def _counted(source: Mapping[Any, Any] | Sequence[Any], names: CardNames) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for name, count in source.items() if isinstance(source, Mapping) else ((name, 1) for name in source):
        try:
            counts[names.require(name)] += whole_number(f"the count of {name!r}", count, 0, MAX_CRATE)
        except SpinError as error:
            raise SpinError(f"crate: {error}") from None
    return counts
