"""The action space: what each index means, and its name in the notation of the rules."""

from typing import NamedTuple

from spin_env.games.duel.cards.vocabulary import MAX_CARDS
from spin_env.games.duel.engine.state import NONE

TEMPO, BORROW, DRAW, SHUFFLE, SORT_TOP, DIG_SONG, SWAP, FLY, FADE = range(9)
DONE, COLOR, PICK, ENQUEUE, DEQUEUE, PLAY_SONG, PLAY_CARD, ACTIVATE = range(9, 17)
MAX_DRAW = 5

# The actions that name no card come first.
TEMPO_AT = 0  # + 6 * die + value - 1
BORROW_AT = 18
DRAW_AT = 19  # + cards - 1
SHUFFLE_AT, SORT_AT, DIG_AT, SWAP_AT = range(24, 28)
FLY_AT = 28  # + 2 * end + parallel
FADE_AT = 32  # + end
DONE_AT = 34
COLOR_AT = 35  # + color
CARDS_AT = 40

# Then each card has a block, so adding cards moves no index. These are offsets in a block.
PICK_AT = 0
PLAY_AT = 1  # + 2 * end + parallel for a song; + parallel for the others
ENQUEUE_AT = 5  # + parallel
DEQUEUE_AT = 7  # + parallel
MAX_ACTIONS = CARDS_AT + 10 * MAX_CARDS


class Action(NamedTuple):
    name: str
    verb: int
    card: int = NONE
    target: int = 0  # an end, a die or a color
    amount: int = 0  # a die's new value, or how many cards to draw
    parallel: bool = False
