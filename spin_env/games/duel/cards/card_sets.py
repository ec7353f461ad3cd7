"""A game's cards: the built-in set, with what a user adds to it, changes in it and removes from it."""

from collections.abc import Mapping, Sequence
from typing import Any

from spin_env.core.errors import SpinError, unknown
from spin_env.games.duel.cards.card_files import Entry, read_entries
from spin_env.games.duel.cards.card_schema import check_card, named
from spin_env.games.duel.cards.faults import Faults
from spin_env.games.duel.cards.spellings import BUILT_IN, CardFault, is_nothing, to_word
from spin_env.games.duel.cards.vocabulary import MAX_CARDS, Card, built_in_cards, card_id

_ACTION_WORDS = ("head", "tail", "parallel")  # these follow a card's id in an action's name
_EDITS = ("change", "replace", "remove")


def card_set(source: Any) -> tuple[Card, ...]:
    """Every card of a game whose `cards` option is `source`: a path, a list of dicts, or None.

    A changed card keeps its place, and new cards come last.
    """
    if source is None:
        return built_in_cards()
    cards, faults = _CardSet(), Faults()
    for entry in read_entries(source):
        try:
            cards.take(entry)
        except CardFault as fault:
            faults.add(f"{entry.field_places.get(fault.field, entry.place)}: {fault}")
    faults.raise_any()
    if not cards.by_id:
        raise SpinError("cards: every card is removed, and none is added")
    return tuple(cards.by_id.values())


def own_cards(cards: Sequence[Card]) -> tuple[Card, ...]:
    """Those that are new or changed."""
    built_in = set(built_in_cards())
    return tuple(card for card in cards if card not in built_in)


def removed_cards(cards: Sequence[Card]) -> tuple[Card, ...]:
    present = {card.id for card in cards}
    return tuple(card for card in built_in_cards() if card.id not in present)


def changes_of(cards: Sequence[Card]) -> list[dict[str, Any]]:
    """The JSON-ready source from which `card_set` gives these cards."""
    built_in = {card.id for card in built_in_cards()}
    own = [
        {"title": card.title, BUILT_IN: "replace", **card.to_dict()}
        if card.id in built_in
        else card.to_dict()
        for card in own_cards(cards)
    ]
    return [{"title": card.title, BUILT_IN: "remove"} for card in removed_cards(cards)] + own


class _CardSet:
    def __init__(self) -> None:
        self.by_id = {card.id: card for card in built_in_cards()}
        self._built_in = dict(self.by_id)
        self._owners = {card.id: f"the built-in {card.title}" for card in built_in_cards()}
        self._edited: dict[str, str] = {}

    def take(self, entry: Entry) -> None:
        fields = named(entry.fields)
        edit = fields.pop(BUILT_IN, "")
        if is_nothing(edit):
            return self._add(check_card(fields), entry.place)
        try:
            edit = to_word(edit, "edit", _EDITS)
        except ValueError as error:
            raise CardFault(BUILT_IN, f"{BUILT_IN}: {error}") from None
        old = self._original(fields.get("title"), entry.place)
        if edit == "remove":
            del self.by_id[old.id]
        else:
            kept = old.to_dict() if edit == "change" else {}
            self.by_id[old.id] = check_card(kept | fields | {"title": old.title})

    def _original(self, title: object, place: str) -> Card:
        if title is None:
            raise CardFault("title", "title: is missing")
        old = self._built_in.get(card_id(str(title)))
        if old is None:
            raise CardFault("title", f"title: {unknown('built-in card', title, self._built_in)}")
        if self._edited.setdefault(old.id, place) != place:
            raise CardFault("title", f"title: {old.title} is already edited ({self._edited[old.id]})")
        return old

    def _add(self, card: Card, place: str) -> None:
        if len(self._owners) == MAX_CARDS:
            raise SpinError(f"{place}: more than the limit of {MAX_CARDS - len(self._built_in)} extra cards")
        if clash := _clash(card, self._owners):
            edit = f', or set {BUILT_IN} to "change" or "replace"' if card.id in self._built_in else ""
            raise CardFault("title", f"title: {clash}; choose another title{edit}")
        self._owners[card.id] = f"{card.title} ({place})"
        self.by_id[card.id] = card


def _clash(card: Card, taken: Mapping[str, str]) -> str:
    if card.id in taken:
        return f"{card.title!r} has the same id, {card.id}, as {taken[card.id]}"
    if card.id in _ACTION_WORDS:
        return f"{card.id!r} is a word of the actions, as in 'play clap head parallel'"
    for other, owner in taken.items():
        short, long = sorted((card.id, other), key=len)
        if long.startswith(f"{short}-") and set(long[len(short) + 1 :].split("-")) <= set(_ACTION_WORDS):
            return f"'play {long.replace('-', ' ')}' could mean this card or {owner}"
    return ""
