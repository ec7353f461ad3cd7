"""What makes a card valid."""

import dataclasses
import re
from collections.abc import Iterator, Mapping
from typing import Any, get_args

from spin_env.core.errors import need
from spin_env.games.duel.cards.spellings import (
    KEYS,
    CardFault,
    field_name,
    is_nothing,
    to_flag,
    to_number,
    to_word,
    to_words,
    unknown_field,
)
from spin_env.games.duel.cards.vocabulary import BANDS, Card, card_id

MAX_TITLE = 40


def _label(text: str) -> str:
    text = " ".join(text.split())
    if len(text) > MAX_TITLE:
        raise ValueError(f"is longer than {MAX_TITLE} characters")
    if not text.isprintable():
        raise ValueError(f"{text!r} holds a character that cannot be printed")
    return text


def _title(text: str) -> str:
    text = _label(text)
    if not card_id(text):
        raise ValueError(f"{text!r} needs a letter or a digit")
    if text.startswith(("#", "//")):
        raise ValueError(f"{text!r} would be read as a comment in a crate; start it another way")
    return text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")  # so that both apostrophes give one id


def _clave(text: str) -> str:
    steps = re.sub(r"[\s|]", "", text.lower().replace("\N{HORIZONTAL ELLIPSIS}", "..."))
    if not re.fullmatch(r"[x.]{16}", steps):
        raise ValueError(f"must be 16 steps of x or . such as 'x...x...x...x...', not {text!r:.60}")
    return steps


# Fields that only qualify another, under the fields of which one must be set.
_QUALIFIERS = {
    ("grant",): ("grant_color", "grant_per_die"),
    ("discount",): ("discount_colors",),
    ("gain",): ("gain_whose", "gain_songs", "gain_if"),
    ("lose", "lose_chosen"): ("lose_whose", "lose_songs"),
    ("vp",): ("vp_per", "vp_color", "vp_if_satb", "vp_if_colors"),
    ("coins",): ("coins_per", "coins_color", "coins_if_satb", "coins_if_colors"),
    ("ability",): ("ability_dice", "ability_parallel", "ability_needs"),
}
_ONLY_FOR_KINDS = {
    "excludes": ("effect",),
    "life": ("effect",),
    "clave": ("sample",),
    "vp": ("synth", "sample", "effect"),
    "coins": ("synth", "sample", "effect"),
    "vp_if_colors": ("synth", "sample"),  # other cards' colors never change
    "coins_if_colors": ("synth", "sample"),
}
_ONLY_FOR_ABILITY = {"ability_cards": "draw", "cue_colors": "cue", "cue_discount": "cue"}


def check_card(written: Mapping[Any, Any]) -> Card:
    """The card that these fields describe, however they are spelled."""
    fields = _typed({k: v for k, v in named(written).items() if k == "title" or not is_nothing(v)})
    if fields["kind"] != "effect":
        home = "mixer" if fields["kind"] == "loop" else "playlist"
        if fields.pop("zone", home) != home:
            raise CardFault(
                "zone", f"zone: only effects have a choice; a {fields['kind']} goes to the {home}"
            )
    card = Card.from_dict(fields)
    for field, cause in (*_idle_fields(card), *_missing_fields(card)):
        raise CardFault(field, f"{field}: {cause}")
    return card


def named(written: Mapping[Any, Any]) -> dict[str, Any]:
    """The same values, under the names that `KEYS` has for them."""
    fields: dict[str, Any] = {}
    for key, value in written.items():
        name = field_name(str(key))
        if name not in KEYS:
            raise CardFault(name, unknown_field(key))
        if name in fields:
            raise CardFault(name, f"{name}: is given twice")
        fields[name] = value
    return fields


def _typed(written: Mapping[str, Any]) -> dict[str, Any]:
    fields = {}
    for field in dataclasses.fields(Card):
        try:
            if written.get(field.name) is not None:
                fields[field.name] = _value(field.name, field.type, written[field.name])
            elif field.default is dataclasses.MISSING:
                raise ValueError("is missing")
        except ValueError as error:
            raise CardFault(field.name, f"{field.name}: {error}") from None
    return fields


def _value(name: str, annotation: Any, written: Any) -> Any:
    match get_args(annotation):
        case [_, range() as allowed]:
            number = to_number(written)
            wanted = f"must be a whole number from {allowed[0]} to {allowed[-1]}"
            need(type(number) is int and number in allowed, f"{wanted}, not {written!r:.60}")
            return number
        case [kind, noun, valid]:
            return to_word(written, noun, valid) if kind is str else to_words(written, noun, valid)
    if annotation is bool:
        need(isinstance(to_flag(written), bool), f"must be true or false, not {written!r:.60}")
        return to_flag(written)
    need(isinstance(written, str), f"must be text, not {written!r:.60}")
    return {"title": _title, "source": _label, "clave": _clave}[name](written)


def _idle_fields(card: Card) -> Iterator[tuple[str, str]]:
    """Fields that would silently do nothing."""
    given = card.to_dict()
    for field, kinds in _ONLY_FOR_KINDS.items():
        if field in given and card.kind not in kinds:
            yield field, f"is not for {card.kind}s, only for {', '.join(kind + 's' for kind in kinds)}"
    for needed, qualifiers in _QUALIFIERS.items():
        if not given.keys() & needed:
            yield from (
                (name, f"does nothing without {' or '.join(needed)}") for name in qualifiers if name in given
            )
    for field, ability in _ONLY_FOR_ABILITY.items():
        if field in given and card.ability != ability:
            yield field, f"does nothing unless ability is {ability!r}"
    for points, tallies in (("vp", card.vp_per), ("coins", card.coins_per)):
        if f"{points}_color" in given and set(tallies) <= set(BANDS):
            yield f"{points}_color", f"does nothing unless {points}_per counts songs or cards"
    if len(card.gain) == 1 and card.gain == card.gain_if:
        yield "gain_if", f"gives {card.gain[0]} only to songs that have it already"


def _missing_fields(card: Card) -> Iterator[tuple[str, str]]:
    if not card.dice and not card.parallel:
        yield "dice", "the card cannot be paid for; give it a dice cost, a parallel cost or both"
    if card.ability and not card.ability_dice and not card.ability_parallel:
        yield "ability", "an ability that costs nothing is refused; set ability_dice or ability_parallel"
    if card.ability_dice and card.ability_parallel:
        yield "ability_parallel", "an ability has one price; set ability_dice or ability_parallel, not both"
    if card.ability == "cue" and not card.cue_colors and not card.cue_discount:
        yield "ability", "a cue does nothing without cue_colors or cue_discount"
