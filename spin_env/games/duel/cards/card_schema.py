"""What makes a card valid. This imports pydantic, so import it lazily."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError

from spin_env.files.schema import Schema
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
from spin_env.games.duel.cards.vocabulary import ABILITIES, BANDS, COLORS, KINDS, TALLIES, Card, card_id

MAX_TITLE = 40


def _label(text: str) -> str:
    text = " ".join(text.split())
    if len(text) > MAX_TITLE:
        raise ValueError(f"is longer than {MAX_TITLE} characters")
    if not text.isprintable():
        raise ValueError(f"{text!r} holds a character that cannot be printed")
    return text


def _title(text: str) -> str:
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


def _word(kind: str, valid: Sequence[str]) -> BeforeValidator:
    return BeforeValidator(partial(to_word, kind=kind, valid=valid))


def _words(kind: str, valid: Sequence[str]) -> BeforeValidator:
    return BeforeValidator(partial(to_words, kind=kind, valid=valid))


Number = Annotated[int, BeforeValidator(to_number)]
Flag = Annotated[bool, BeforeValidator(to_flag)]
Label = Annotated[str, AfterValidator(_label)]
Color = Annotated[str, _word("color", COLORS)]
Colors = Annotated[list[str], _words("color", COLORS)]
Tallies = Annotated[list[str], _words("tally", TALLIES)]
Whose = Annotated[str, _word("reach", ("own", "all"))]
Songs = Annotated[str, _word("kind of song", ("songs", "synths", "samples"))]
Seconds = Annotated[Number, Field(ge=0, le=18)]
Amount = Annotated[Number, Field(ge=0, le=12)]
Level = Annotated[Number, Field(ge=0, le=3)]


class CardSchema(Schema):
    """The type and range of each field of `Card`. The ranges are those that the engine is safe for."""

    title: Annotated[Label, AfterValidator(_title)]
    kind: Annotated[str, _word("kind", KINDS)]
    zone: Annotated[str, _word("zone", ("playlist", "mixer"))] | None = None
    bands: Annotated[list[str], _words("band", BANDS)] | None = None
    volume: Level | None = None
    colors: Colors | None = None
    excludes: Colors | None = None
    dice: Seconds | None = None
    parallel: Seconds | None = None
    life: Annotated[Number, Field(ge=0, le=120)] | None = None
    clave: Annotated[str, AfterValidator(_clave)] | None = None
    source: Label | None = None

    grant: Amount | None = None
    grant_color: Color | None = None
    grant_per_die: Flag | None = None

    discount: Seconds | None = None
    discount_colors: Colors | None = None

    gain: Colors | None = None
    gain_whose: Whose | None = None
    gain_songs: Songs | None = None
    gain_if: Colors | None = None

    lose: Colors | None = None
    lose_chosen: Flag | None = None
    lose_whose: Whose | None = None
    lose_songs: Songs | None = None

    vp: Amount | None = None
    vp_per: Tallies | None = None
    vp_color: Color | None = None
    vp_if_satb: Level | None = None
    vp_if_colors: Colors | None = None

    coins: Amount | None = None
    coins_per: Tallies | None = None
    coins_color: Color | None = None
    coins_if_satb: Level | None = None
    coins_if_colors: Colors | None = None

    extra_die: Flag | None = None
    caps_volume: Flag | None = None

    ability: Annotated[str, _word("ability", ABILITIES)] | None = None
    ability_dice: Seconds | None = None
    ability_parallel: Seconds | None = None
    ability_needs: Colors | None = None
    ability_cards: Annotated[Number, Field(ge=1, le=5)] | None = None
    cue_colors: Colors | None = None
    cue_discount: Seconds | None = None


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


def _typed(fields: dict[str, Any]) -> dict[str, Any]:
    try:
        return CardSchema.model_validate(fields).model_dump(exclude_none=True)
    except ValidationError as error:
        fault = error.errors()[0]
    field, limits = str(fault["loc"][0]), fault.get("ctx", {})
    demands = {
        "int_type": "a whole number",
        "bool_type": "true or false",
        "string_type": "text",
        "greater_than_equal": f"at least {limits.get('ge')}",
        "less_than_equal": f"at most {limits.get('le')}",
    }
    if fault["type"] in demands:
        raise CardFault(field, f"{field}: must be {demands[fault['type']]}, not {fields[field]!r:.60}")
    cause = "is missing" if fault["type"] == "missing" else fault["msg"].removeprefix("Value error, ")
    raise CardFault(field, f"{field}: {cause}")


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
