"""Cards as data: the vocabulary that they are written in, and the built-in set."""

import dataclasses
import functools
import hashlib
import json
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

MAX_CARDS = 127  # built-in and extra together: a card's number is one signed byte

COLORS = ("grey", "brown", "cyan", "chartreuse", "scarlet")
BANDS = ("bass", "tenor", "alto", "soprano")
KINDS = ("synth", "sample", "effect", "loop")
ABILITIES = ("draw", "replay", "remove-loop", "cue")
# What points can be counted over: a band of the spectrum, or cards in a public zone.
TALLIES = (*BANDS, "playlist-song", "playlist-card", "mix-song", "queue-song", "bin-song")

Names = tuple[str, ...]

# A field's type carries what it may be: a range that the engine is safe for, or a noun and the valid words.
Level = Annotated[int, range(4)]
Amount = Annotated[int, range(13)]
Seconds = Annotated[int, range(19)]
Color = Annotated[str, "color", COLORS]
Colors = Annotated[Names, "color", COLORS]
Tallies = Annotated[Names, "tally", TALLIES]
Whose = Annotated[str, "reach", ("own", "all")]
Songs = Annotated[str, "kind of song", ("songs", "synths", "samples")]


@dataclass(frozen=True)
class Card:
    """One card. Every field is flat, so that a TOML table and a spreadsheet row have the same form."""

    title: str
    kind: Annotated[str, "kind", KINDS]
    zone: Annotated[str, "zone", ("playlist", "mixer")] = "playlist"  # for effects
    bands: Annotated[Names, "band", BANDS] = ()
    volume: Level = 0
    colors: Colors = ()
    excludes: Colors = ()  # for effects
    dice: Seconds = 0  # the costs; 0 closes that way of paying
    parallel: Seconds = 0
    life: Annotated[int, range(121)] = 0  # an effect's inner clock; 0 for none
    clave: str = ""  # a sample's drum pattern: 16 steps of "x" or "."
    source: str = ""

    grant: Amount = 0
    grant_color: Color = ""
    grant_per_die: bool = False

    discount: Seconds = 0
    discount_colors: Colors = ()  # only songs with one of these; empty for all

    gain: Colors = ()
    gain_whose: Whose = "own"
    gain_songs: Songs = "songs"
    gain_if: Colors = ()  # only songs with one of these, judged after the plain gains

    lose: Colors = ()
    lose_chosen: bool = False  # also a color chosen on entering play
    lose_whose: Whose = "own"
    lose_songs: Songs = "songs"

    vp: Amount = 0
    vp_per: Tallies = ()  # tallies, added up; empty counts once
    vp_color: Color = ""  # count only cards of this color
    vp_if_satb: Level = 0
    vp_if_colors: Colors = ()  # only while the card itself has all of these

    coins: Amount = 0
    coins_per: Tallies = ()
    coins_color: Color = ""
    coins_if_satb: Level = 0
    coins_if_colors: Colors = ()

    extra_die: bool = False
    caps_volume: bool = False

    ability: Annotated[str, "ability", ABILITIES] = ""
    ability_dice: Seconds = 0  # exactly one of the two prices is set
    ability_parallel: Seconds = 0
    ability_needs: Colors = ()  # for each of these, a song of that color in the owner's playlist
    ability_cards: Annotated[int, range(1, 6)] = 1  # how many "draw" draws
    cue_colors: Colors = ()
    cue_discount: Seconds = 0

    @functools.cached_property
    def id(self) -> str:
        return card_id(self.title)

    @property
    def is_song(self) -> bool:
        return self.kind in ("synth", "sample")

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Card":
        """A card from fields that are known to be valid."""
        values: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in fields.items()}
        return cls(**values)

    def to_dict(self) -> dict[str, Any]:
        """The fields that differ from their defaults, JSON-ready."""
        values = {name: value for name, default in _DEFAULTS if (value := getattr(self, name)) != default}
        return {name: list(v) if isinstance(v, tuple) else v for name, v in values.items()}


_DEFAULTS = tuple((field.name, field.default) for field in dataclasses.fields(Card))


def card_id(title: str) -> str:
    """A title in lower case with hyphens."""
    return "-".join(re.findall(r"[^\W_]+", title.lower().replace("'", "")))


@functools.cache
def built_in_cards() -> tuple[Card, ...]:
    tables = tomllib.loads(Path(__file__).with_name("cards.toml").read_text(encoding="utf-8"))
    return tuple(Card.from_dict(fields) for fields in tables["card"])


def card_set_hash(cards: Sequence[Card]) -> str:
    """A fingerprint of the cards' ids, order and rules. Art and credits are left out."""
    rules = [card.to_dict() | {"title": card.id} for card in cards]
    for fields in rules:
        fields.pop("clave", None)
        fields.pop("source", None)
    return hashlib.sha256(json.dumps(rules, sort_keys=True).encode()).hexdigest()[:16]
