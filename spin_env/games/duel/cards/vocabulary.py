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
from typing import Any

MAX_CARDS = 127  # built-in and extra together: a card's number is one signed byte

COLORS = ("grey", "brown", "cyan", "chartreuse", "scarlet")
BANDS = ("bass", "tenor", "alto", "soprano")
KINDS = ("synth", "sample", "effect", "loop")
ABILITIES = ("draw", "replay", "remove-loop", "cue")
# What points can be counted over: a band of the spectrum, or cards in a public zone.
TALLIES = (*BANDS, "playlist-song", "playlist-card", "mix-song", "queue-song", "bin-song")

Names = tuple[str, ...]


@dataclass(frozen=True)
class Card:
    """One card. Every field is flat, so that a TOML table and a spreadsheet row have the same form."""

    title: str
    kind: str
    zone: str = "playlist"  # for effects: "playlist" or "mixer"
    bands: Names = ()
    volume: int = 0
    colors: Names = ()
    excludes: Names = ()  # for effects
    dice: int = 0  # the costs; 0 closes that way of paying
    parallel: int = 0
    life: int = 0  # an effect's inner clock; 0 for none
    clave: str = ""  # a sample's drum pattern: 16 steps of "x" or "."
    source: str = ""

    grant: int = 0
    grant_color: str = ""
    grant_per_die: bool = False

    discount: int = 0
    discount_colors: Names = ()  # only songs with one of these; empty for all

    gain: Names = ()
    gain_whose: str = "own"  # "own" or "all"
    gain_songs: str = "songs"  # "songs", "synths" or "samples"
    gain_if: Names = ()  # only songs with one of these, judged after the plain gains

    lose: Names = ()
    lose_chosen: bool = False  # also a color chosen on entering play
    lose_whose: str = "own"
    lose_songs: str = "songs"

    vp: int = 0
    vp_per: Names = ()  # tallies, added up; empty counts once
    vp_color: str = ""  # count only cards of this color
    vp_if_satb: int = 0
    vp_if_colors: Names = ()  # only while the card itself has all of these

    coins: int = 0
    coins_per: Names = ()
    coins_color: str = ""
    coins_if_satb: int = 0
    coins_if_colors: Names = ()

    extra_die: bool = False
    caps_volume: bool = False

    ability: str = ""
    ability_dice: int = 0  # exactly one of the two prices is set
    ability_parallel: int = 0
    ability_needs: Names = ()  # for each of these, a song of that color in the owner's playlist
    ability_cards: int = 1  # how many "draw" draws
    cue_colors: Names = ()
    cue_discount: int = 0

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
