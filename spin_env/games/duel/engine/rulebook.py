"""All that is fixed for a game (cards, actions, crates, options), as one record that kernels read."""

from collections.abc import Sequence
from typing import Annotated

from spin_env.core.records import Flag, Int8, Int16, Int32, Record
from spin_env.games.duel.cards.vocabulary import COLORS, MAX_CARDS
from spin_env.games.duel.engine.actions import MAX_ACTIONS
from spin_env.games.duel.engine.state import Pile

SYNTH, SAMPLE, EFFECT, LOOP = range(4)
NO_ABILITY, DRAW_ABILITY, REPLAY_ABILITY, REMOVE_LOOP_ABILITY, CUE_ABILITY = range(5)
PLAYLIST_SONG, PLAYLIST_CARD, MIX_SONG, QUEUE_SONG, BIN_SONG = (1 << bit for bit in range(4, 9))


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
    scores: Flag  # whether it has VP or coins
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


def names_in(bits: int, order: Sequence[str] = COLORS) -> tuple[str, ...]:
    return tuple(name for bit, name in enumerate(order) if int(bits) >> bit & 1)


def fill_pile(pile: Pile, cards: Sequence[int]) -> None:
    pile.count = len(cards)
    pile.cards[: len(cards)] = cards


def pile_cards(pile: Pile) -> list[int]:
    return [int(card) for card in pile.cards[: pile.count]]
