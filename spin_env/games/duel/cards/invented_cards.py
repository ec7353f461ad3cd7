"""One invented card: rules drawn from the whole vocabulary, at a price that loosely follows their worth."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, TypeVar

from spin_env.games.duel.cards.vocabulary import ABILITIES, BANDS, COLORS, KINDS, TALLIES, Card

Fields = dict[str, Any]
Choice = TypeVar("Choice")

# How often a synth, a sample, an effect and a loop has each group of fields.
_SHARES = {
    "grant": (0.05, 0.85, 0.15, 0.03),
    "discount": (0.1, 0.04, 0.12, 0.03),
    "gain": (0.22, 0.06, 0.22, 0.03),
    "lose": (0.05, 0.03, 0.18, 0.02),
    "vp": (0.65, 0.15, 0.42, 0),
    "coins": (0.3, 0.1, 0.28, 0),
    "extra_die": (0.01, 0.01, 0.07, 0.01),
    "caps_volume": (0.005, 0.005, 0.06, 0.005),
}
_ODD_NUMBER = 0.02  # how often a number comes from its whole range, not from the usual values


class Chance:
    """Draws that rest on `random()` alone, the one method that every version of Python keeps the same."""

    def __init__(self, seed: int) -> None:
        self.share = random.Random(seed).random

    def often(self, share: float) -> bool:
        return self.share() < share

    def one(self, *choices: Choice) -> Choice:
        return choices[int(self.share() * len(choices))]

    def shuffled(self, items: Sequence[Choice]) -> list[Choice]:
        return sorted(items, key=lambda _: self.share())

    def some(self, names: Sequence[str], *counts: int) -> tuple[str, ...]:
        return tuple(self.shuffled(names)[: self.one(*counts)])

    def number(self, *usual: int, most: int) -> int:
        return 1 + int(self.share() * most) if self.often(_ODD_NUMBER) else self.one(*usual)


def invent_card(chance: Chance, title: str, kind: str, band: str, life: bool, ability: bool) -> Card:
    """A card of this shape. A song has `band`, and sometimes another."""
    fields = _sound(chance, kind, band)
    if life:
        fields["life"] = chance.number(6, 8, 12, 12, 16, 24, 24, 36, 48, 60, most=120)
    if ability:
        fields |= _ability(chance)
    for group, shares in _SHARES.items():
        if chance.often(shares[KINDS.index(kind)]):
            fields |= _group(chance, group, kind)
    if kind == "effect" and not fields.keys() & {*_SHARES, "ability"}:
        fields |= _points(chance, "vp", kind)
    return Card(title, kind, source="invented", **fields, **_prices(chance, kind, fields))


def invent_opener(chance: Chance, title: str, band: str) -> Card:
    """A cheap sample whose seconds pay for anything, which is what a crate needs to get going."""
    sound: Fields = _sound(chance, "sample", band) | {"bands": (band,), "volume": chance.one(1, 2, 2)}
    costs: Fields = {"dice": chance.one(2, 3, 3, 4), "parallel": chance.one(2, 3, 3, 4)}
    return Card(title, "sample", source="invented", grant=chance.one(2, 3, 3, 4), **sound, **costs)


def _sound(chance: Chance, kind: str, band: str) -> Fields:
    if kind == "loop":
        while True:
            sound: Fields = {
                "bands": chance.some(BANDS, 0, 0, 0, 1, 1, 2),
                "volume": chance.one(0, 0, 0, 1, 1, 2, 3),
                "colors": chance.some(COLORS, 0, 0, 0, 1, 1, 2),
            }
            if any(sound.values()):
                return sound
    if kind == "effect":
        return {
            "zone": chance.one("playlist", "playlist", "mixer"),
            "bands": chance.some(BANDS, 1) if chance.often(0.04) else (),
            "volume": chance.one(1, 2) if chance.often(0.06) else 0,
            "colors": chance.some(COLORS, 0, 0, 1),
            "excludes": chance.some(COLORS, 1, 1, 1, 2) if chance.often(0.18) else (),
        }
    others = (
        chance.some([other for other in BANDS if other != band], 1, 1, 1, 2) if chance.often(0.15) else ()
    )
    return {
        "bands": (band, *others),
        "volume": chance.one(0, 1, 1, 1, 2, 2, 2, 2, 3, 3),
        "colors": chance.some(COLORS, 0, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3),
        "clave": "x" + "".join(chance.one(*"x..") for _ in range(15)) if kind == "sample" else "",
    }


def _group(chance: Chance, group: str, kind: str) -> Fields:
    match group:
        case "grant" if chance.often(0.25):
            return {"grant": chance.number(3, 4, 6, 6, most=12), "grant_color": chance.one(*COLORS)}
        case "grant" if chance.often(0.1):
            return {"grant": chance.one(1, 1, 2), "grant_per_die": True}
        case "grant":
            return {"grant": chance.number(1, 2, 2, 3, 3, 4, most=12)}
        case "discount":
            colors = chance.some(COLORS, 0, 0, 1, 1, 2)
            return {"discount": chance.number(1, 1, 2, 2, 3, most=18), "discount_colors": colors}
        case "gain":
            gained, *others = chance.shuffled(COLORS)
            also = chance.some(others, 0, 0, 0, 0, 1)
            needs = chance.some(others, 0, 0, 0, 1, 2)
            return {"gain": (gained, *also), "gain_if": needs, **_reach(chance, group)}
        case "lose":
            lost = chance.some(COLORS, 0, 0, 1, 1, 2)
            return {"lose": lost, "lose_chosen": not lost or chance.often(0.1), **_reach(chance, group)}
        case "vp" | "coins":
            return _points(chance, group, kind)
    return {group: True}


def _reach(chance: Chance, change: str) -> Fields:
    return {
        f"{change}_whose": chance.one("own", "all", "all") if change == "lose" else chance.one("own", "all"),
        f"{change}_songs": chance.one("songs", "songs", "synths", "samples"),
    }


def _points(chance: Chance, points: str, kind: str) -> Fields:
    fields: Fields = {points: chance.number(1, 1, 1, 2, 2, 3, 4, most=12)}
    if chance.often(0.3 if points == "vp" else 0.5):
        tallies = chance.some(TALLIES, 1, 1, 1, 1, 2)
        fields = {points: chance.one(1, 1, 1, 1, 1, 2), f"{points}_per": tallies}
        if set(tallies) - set(BANDS) and chance.often(0.6):
            fields[f"{points}_color"] = chance.one(*COLORS)
    if chance.often(0.12):
        fields[f"{points}_if_satb"] = chance.one(1, 1, 2, 2, 3)
    if kind != "effect" and chance.often(0.12):
        fields[f"{points}_if_colors"] = chance.some(COLORS, 1, 1, 2)
    return fields


def _ability(chance: Chance) -> Fields:
    fields: Fields = {
        "ability": chance.one(*ABILITIES),
        chance.one("ability_dice", "ability_parallel", "ability_parallel"): chance.number(
            1, 2, 2, 3, most=18
        ),
        "ability_needs": chance.some(COLORS, 0, 0, 0, 0, 1, 1, 2),
    }
    if fields["ability"] == "draw":
        fields["ability_cards"] = chance.one(1, 1, 1, 2, 2, 3, 4, 5)
    elif fields["ability"] == "cue":
        colors = fields["cue_colors"] = chance.some(COLORS, 0, 1, 1, 2)
        fields["cue_discount"] = 0 if colors and chance.often(0.3) else chance.number(1, 2, 3, 4, most=18)
    return fields


def _prices(chance: Chance, kind: str, fields: Fields) -> Fields:
    """Prices scatter widely, so that a set has bargains and traps for a player to tell apart."""
    lasting = min(1, 0.3 + fields["life"] / 40) if "life" in fields else 1
    fair = 2 + _worth(kind, defaultdict(int, fields)) * lasting

    def price(scale: float, usual_most: int) -> int:
        seconds = round(fair * scale * (0.5 + chance.share()))
        return chance.number(min(max(seconds, 1), usual_most), most=18)

    only_dice, only_parallel = {"effect": (0.25, 0.35), "loop": (0.1, 0.1)}.get(kind, (0.35, 0.05))
    way = chance.share()
    return {
        "dice": 0 if way < only_parallel else price(1, 12),
        "parallel": 0 if way >= 1 - only_dice else price(0.85, 9),
    }


def _worth(kind: str, card: Fields) -> float:
    """Roughly, in seconds. A field that the card lacks must read as 0."""
    grant = card["grant"] * (2 if card["grant_per_die"] else 0.5 if card["grant_color"] else 1)
    vp = (
        card["vp"] * (2 if card["vp_per"] else 1) * (0.5 if card["vp_if_satb"] or card["vp_if_colors"] else 1)
    )
    coins = card["coins"] * (2 if card["coins_per"] else 1) * (0.5 if card["coins_if_satb"] else 1)
    is_song = kind in ("synth", "sample")
    switches = 3 * card["extra_die"] + 4 * card["caps_volume"] + bool(card["ability"]) + is_song
    return float(0.6 * grant + 1.4 * vp + 0.6 * coins + 0.7 * card["discount"] + switches)
