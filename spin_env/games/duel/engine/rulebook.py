"""All that is fixed for a game (cards, actions, crates, options), as one record that kernels read."""

from collections.abc import Iterable, Sequence
from typing import Annotated

import numpy as np

from spin_env.core.records import Flag, Int8, Int16, Int32, Record, Records, dtype_of
from spin_env.games.duel.cards.vocabulary import ABILITIES, BANDS, COLORS, KINDS, MAX_CARDS, TALLIES, Card
from spin_env.games.duel.engine.actions import ACTIVATE, MAX_ACTIONS, PICK, Action
from spin_env.games.duel.engine.state import UNTIED, Pile

SYNTH, SAMPLE, EFFECT, LOOP = range(4)
NO_ABILITY, DRAW_ABILITY, REPLAY_ABILITY, REMOVE_LOOP_ABILITY, CUE_ABILITY = range(5)
PLAYLIST_SONG, PLAYLIST_CARD, MIX_SONG, QUEUE_SONG, BIN_SONG = (1 << bit for bit in range(4, 9))
_SONG_KINDS = {"synths": 1 << SYNTH, "samples": 1 << SAMPLE, "songs": 1 << SYNTH | 1 << SAMPLE}


class Points(Record):
    """A card's VP or coins."""

    amount: Int16
    tallies: Int16  # a set, in the order of `cards.TALLIES`
    color: Int16  # a set
    if_satb: Int16
    if_colors: Int16


class Reach(Record):
    """Which songs a color modifier applies to."""

    everyones: Flag
    kinds: Int8  # a set; empty on a card with no such modifier


class CardRow(Record):
    """A `Card` in numbers. Bands and colors are sets."""

    kind: Int16
    is_song: Flag
    in_mixer: Flag
    bands: Int16
    volume: Int16
    colors: Int16
    excludes: Int16
    dice: Int16
    parallel: Int16
    life: Int16
    grant: Int16
    grant_color: Int16  # an index into `DJ.parallel`
    grant_per_die: Flag
    lose_chosen: Flag
    discount: Int16
    discount_colors: Int16
    gain: Int16
    gain_if: Int16
    gain_reach: Reach
    lose: Int16
    lose_reach: Reach
    vp: Points
    coins: Points
    extra_die: Flag
    caps_volume: Flag
    ability: Int16
    ability_dice: Int16
    ability_parallel: Int16
    ability_needs: Int16
    ability_cards: Int16
    cue_colors: Int16
    cue_discount: Int16
    actions: Int16  # where its block of actions starts
    activate: Int16
    song_rank: Int16  # its place among the songs, and among the cards with a life
    life_rank: Int16


class Move(Record):
    """An `Action` in numbers."""

    verb: Int8
    card: Int8
    target: Int8
    amount: Int8
    parallel: Flag


class Planes(Record):
    """Where one DJ's card-by-card parts of the observation start."""

    hand: Int32
    shown: Int32
    crate: Int32
    queue: Int32
    bin: Int32
    in_play: Int32
    recency: Int32
    expiry: Int32
    from_head: Int32
    from_tail: Int32


class Rules(Record):
    card_count: Int32
    start_die: Int32
    curfew: Int32
    patience: Int32
    planes: Annotated[list[Planes], Planes, 2]  # the observer's, then the opponent's
    crate_top: Int32
    swapping: Int32
    cards: Annotated[list[CardRow], CardRow, MAX_CARDS]
    moves: Annotated[list[Move], Move, MAX_ACTIONS]
    crates: Annotated[list[Pile], Pile, 2]  # an empty one is drawn at random for each deal
    identical_match: Flag


def bit_set(names: Iterable[str], order: Sequence[str]) -> int:
    return sum(1 << order.index(name) for name in set(names) if name)


def names_in(bits: int, order: Sequence[str] = COLORS) -> tuple[str, ...]:
    return tuple(name for bit, name in enumerate(order) if int(bits) >> bit & 1)


def fill_pile(pile: Pile, cards: Sequence[int]) -> None:
    pile.count = len(cards)
    pile.cards[: len(cards)] = cards


def pile_cards(pile: Pile) -> list[int]:
    return [int(card) for card in pile.cards[: pile.count]]


def compile_rules(cards: Sequence[Card], actions: Sequence[Action]) -> Records:
    """The record for a card set, in an array of length one. The caller fills in the options."""
    table = np.zeros(1, dtype_of(Rules))
    rules: Rules = table[0]
    rules.card_count = len(cards)
    songs = mortals = 0
    for number, card in enumerate(cards):
        row = rules.cards[number]
        _compile_card(card, row)
        row.song_rank, row.life_rank = songs, mortals
        songs += card.is_song
        mortals += card.life > 0
    table["moves"][0, : len(actions)] = [action[1:] for action in actions]
    for index, action in enumerate(actions):
        if action.verb == PICK:
            rules.cards[action.card].actions = index
        elif action.verb == ACTIVATE:
            rules.cards[action.card].activate = index
    return table


def _compile_card(card: Card, row: CardRow) -> None:
    for name in (
        *("is_song", "volume", "dice", "parallel", "life", "grant", "grant_per_die", "discount"),
        *("lose_chosen", "extra_die", "caps_volume"),
        *("ability_dice", "ability_parallel", "ability_cards", "cue_discount"),
    ):
        setattr(row, name, getattr(card, name))
    for name in (
        *("colors", "excludes", "discount_colors", "gain", "gain_if", "lose"),
        *("ability_needs", "cue_colors"),
    ):
        setattr(row, name, bit_set(getattr(card, name), COLORS))
    row.kind = KINDS.index(card.kind)
    row.in_mixer = card.kind == "loop" or (card.kind == "effect" and card.zone == "mixer")
    row.bands = bit_set(card.bands, BANDS)
    row.grant_color = COLORS.index(card.grant_color) if card.grant_color else UNTIED
    row.ability = ABILITIES.index(card.ability) + 1 if card.ability else NO_ABILITY
    if card.gain:
        row.gain_reach.everyones = card.gain_whose == "all"
        row.gain_reach.kinds = _SONG_KINDS[card.gain_songs]
    if card.lose or card.lose_chosen:
        row.lose_reach.everyones = card.lose_whose == "all"
        row.lose_reach.kinds = _SONG_KINDS[card.lose_songs]
    for name, points in (("vp", row.vp), ("coins", row.coins)):
        points.amount = getattr(card, name)
        points.tallies = bit_set(getattr(card, f"{name}_per"), TALLIES)
        points.color = bit_set([getattr(card, f"{name}_color")], COLORS)
        points.if_satb = getattr(card, f"{name}_if_satb")
        points.if_colors = bit_set(getattr(card, f"{name}_if_colors"), COLORS)
