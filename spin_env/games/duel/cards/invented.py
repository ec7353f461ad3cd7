"""Seeded sets of invented cards, with crates to match. docs/cards.md says what they promise."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

from spin_env.core.errors import need, whole_number
from spin_env.core.stream import MAX_SEED
from spin_env.games.duel.cards.card_sets import changes_of, own_cards
from spin_env.games.duel.cards.invented_cards import Chance, invent_card, invent_opener
from spin_env.games.duel.cards.saved_files import FORMAT_VERSION
from spin_env.games.duel.cards.vocabulary import BANDS, COLORS, Card, built_in_cards

TEST_SEEDS = range(10_000)  # nothing is trained or selected on these
VALIDATION_SEEDS = range(MAX_SEED + 1 - 10_000, MAX_SEED + 1)  # for choosing checkpoints and settings
TRAINING_SEEDS = range(TEST_SEEDS.stop, VALIDATION_SEEDS.start)
CRATE_NAMES = ("one-of-each", *COLORS)

_OPENERS = ("trance-kick", "digitom", "808-cowbell", "e-ride")  # one for each band, in order
_MOST_COPIES = 4
_FAVOR = 4
_ADJECTIVES = (
    *("Velvet", "Broken", "Midnight", "Hollow", "Glass", "Rusty", "Liquid", "Frozen", "Distant", "Feral"),
    *("Dusty", "Chrome", "Sunken", "Electric", "Paper", "Restless", "Molten", "Lucid", "Crooked", "Polar"),
)
_NOUNS = {
    "synth": ("Lead", "Organ", "Choir", "Reese", "Arp", "Keys"),
    "sample": ("Rim", "Conga", "Cymbal", "Snap", "Thump", "Woodblock"),
    "effect": ("Echo", "Flanger", "Gate", "Phaser", "Scratch", "Backspin"),
    "loop": ("Groove", "Vamp", "Riff", "Cycle", "Ostinato", "Pulse"),
}
_TITLES = {kind: [f"{a} {noun}" for a in _ADJECTIVES for noun in nouns] for kind, nouns in _NOUNS.items()}


@dataclass(frozen=True)
class InventedSet:
    """What `invent` returns. Give it to a duel as `cards`, and its crates go by their names."""

    seed: int
    cards: tuple[Card, ...]  # every card of the game, built-in ones included
    crates: dict[str, dict[str, int]]  # "one-of-each", and one that favors each color

    @property
    def changes(self) -> list[dict[str, Any]]:
        """The cards as a list of dicts, which is their JSON-ready form as the option `cards`."""
        return changes_of(self.cards)

    def files(self) -> dict[str, str]:
        """The text of `cards.toml` and of each crate's list, by file name."""
        start = f"# Invented from seed {self.seed}.\nversion = {FORMAT_VERSION}\n"
        titles = {card.id: card.title for card in self.cards}
        tables = (
            "\n[[card]]\n" + "".join(f"{name} = {json.dumps(value)}\n" for name, value in fields.items())
            for fields in self.changes
        )
        lists = {
            f"{name}.txt": start + "\n" + "".join(f"{count} {titles[id_]}\n" for id_, count in crate.items())
            for name, crate in self.crates.items()
        }
        return {"cards.toml": start + "".join(tables), **lists}


def training_seed(number: int) -> int:
    """The seed of a training set, for any whole number."""
    seed = TRAINING_SEEDS[int(number) % len(TRAINING_SEEDS)]
    return seed if is_for_training(seed) else seed + 1


def is_for_training(seed: int) -> bool:
    """Python's generator gives `n + (n - 1) * 2**32` the numbers of `n`, so a few seeds repeat a test set."""
    high, low = divmod(seed, 2**32)
    return seed in TRAINING_SEEDS and not (low in TEST_SEEDS and high == low - 1)


def invent(seed: int, in_place: bool = True, kept: float = 0.0) -> InventedSet:
    """A new set of 48 duel cards, with six crates. A seed always gives the same set.

        env = spin_env.env("duel", cards=spin_env.invent(7), crates="cyan")

    Seeds 0 to 9,999 are for testing and the last 10,000 below 2**63 for validation: train on neither.
    A share of about `kept` of the built-in cards stay as they are.

    `in_place` keeps the titles, and which cards are songs, have a life or have an ability. Actions and
    observations then keep their places. Without it the cards get titles and shapes of their own, and follow
    the built-in ones.
    """
    seed = whole_number("the seed", seed, 0, MAX_SEED)
    need(isinstance(kept, Real) and 0 <= kept <= 1, f"kept must be a share from 0 to 1, not {kept!r}")
    chance = Chance(seed)
    titles = {kind: chance.shuffled(titles) for kind, titles in _TITLES.items()}
    bands = [band for _ in built_in_cards()[:: len(BANDS)] for band in chance.shuffled(BANDS)]
    lineup, openers = [], []
    for old, band in zip(built_in_cards(), bands, strict=False):
        kind = _kind_like(chance, old)
        title = old.title if in_place else titles[kind].pop()
        if chance.often(kept):
            card = old
        elif old.id in _OPENERS:
            card = invent_opener(chance, title, BANDS[_OPENERS.index(old.id)])
        elif in_place:
            card = invent_card(chance, title, kind, band, bool(old.life), bool(old.ability))
        else:
            life, ability = kind == "effect" and chance.often(0.8), chance.often(_ability_share(kind))
            card = invent_card(chance, title, kind, band, life, ability)
        lineup.append(card)
        openers += [card] * (old.id in _OPENERS)
    crates = {"one-of-each": {card.id: 1 for card in lineup}}
    favored = [_favored_by(card) for card in lineup]
    for color in COLORS:
        urn: list[str] = []
        for card, colors in zip(lineup, favored, strict=True):
            urn += [card.id] * (_FAVOR if color in colors else 1)
        counts = _crate(chance, urn, openers)
        crates[color] = {card.id: counts[card.id] for card in lineup if card.id in counts}
    return InventedSet(seed, tuple(lineup) if in_place else built_in_cards() + own_cards(lineup), crates)


def _kind_like(chance: Chance, old: Card) -> str:
    """Mostly the same kind, and always one with the same actions."""
    if old.id in _OPENERS or old.life or old.ability or chance.often(0.8):
        return old.kind
    return {"synth": "sample", "sample": "synth", "effect": "loop", "loop": "effect"}[old.kind]


def _ability_share(kind: str) -> float:
    return 0.27 if kind == "effect" else 0.03


def _crate(chance: Chance, urn: Sequence[str], openers: Sequence[Card]) -> dict[str, int]:
    """The openers, which cover the bands, and then cards drawn from the urn."""
    counts = {card.id: chance.one(1, 1, 2) for card in openers}
    size = chance.one(*range(24, 57))
    while sum(counts.values()) < size:
        drawn = urn[int(chance.share() * len(urn))]
        counts[drawn] = min(counts.get(drawn, 0) + chance.one(1, 1, 2), _MOST_COPIES)
    return counts


def _favored_by(card: Card) -> Sequence[str]:
    """The colors whose crates favor a card. All favor loops that fill the mix: few nights close without."""
    if card.kind == "loop" and (card.bands or card.volume):
        return COLORS
    tied = (card.grant_color, card.vp_color, card.coins_color)
    return (*card.colors, *card.gain, *card.discount_colors, *tied)
