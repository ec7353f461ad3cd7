"""The 52 playing cards, what each is worth in a scene, and sets of them as the bits of one number."""

import numpy as np

from spin_env.core.kernel import kernel
from spin_env.core.stream import Stream, below

# A card is 13 * suit + rank. A DJ's seat is also the number of their suit and of their virtue.
RANKS = ("2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A")
SUITS = ("spades", "diamonds", "hearts", "clubs")
VIRTUES = ("valor", "wisdom", "benevolence")
CARD_NAMES = tuple(rank + suit[0] for suit in SUITS for rank in RANKS)
SCENE_NAMES = (RANKS[-1], *RANKS[:-1])
NO_CARD = 52
ALL_CARDS = (1 << 52) - 1

# Strengths: an empty slot is 0, and a scene's twelve plain ranks run from 1 to 12.
WILD = 13
TRUMPED = 14


def _strengths(scene: str) -> list[int]:
    plain = [rank for rank in RANKS if rank != scene]
    return [WILD if rank == scene else plain.index(rank) + 1 for rank in RANKS] * 4 + [0]


STRENGTH = np.array([_strengths(scene) for scene in SCENE_NAMES], dtype=np.int64)  # [scene, card]
SUIT = np.arange(NO_CARD + 1, dtype=np.int64) // 13  # [card]; no DJ's for `NO_CARD`
WEAKER = np.array(  # [scene, strength]: the set of cards that it beats
    [
        [sum(1 << card for card in range(52) if row[card] < strength) for strength in range(TRUMPED + 1)]
        for row in STRENGTH
    ],
    dtype=np.int64,
)


@kernel
def only(card: int) -> int:
    """The set of one card, which is empty for `NO_CARD`."""
    return (1 << int(card)) & ALL_CARDS


@kernel
def size_of(cards: int) -> int:
    count = 0
    while cards:
        cards &= cards - 1
        count += 1
    return count


@kernel
def any_of(stream: Stream, cards: int) -> int:
    """A uniformly random card of a set, which must not be empty."""
    while True:
        card = below(stream, 52)
        if cards >> card & 1:
            return card


def cards_in(cards: int) -> list[int]:
    return [card for card in range(52) if cards >> card & 1]
