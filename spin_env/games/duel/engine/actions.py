"""The action space: what each index means, and its name in the notation of the rules."""

from collections.abc import Sequence
from typing import NamedTuple

from spin_env.games.duel.cards.vocabulary import COLORS, MAX_CARDS, Card
from spin_env.games.duel.engine.state import DIE_FACES, ENDS, NONE

TEMPO, BORROW, DRAW, SHUFFLE, SORT_TOP, DIG_SONG, SWAP, FLY, FADE = range(9)
DONE, COLOR, PICK, ENQUEUE, DEQUEUE, PLAY_SONG, PLAY_CARD, ACTIVATE = range(9, 17)
VERB_COUNT = 17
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


def list_actions(cards: Sequence[Card]) -> list[Action]:
    """Every action, in index order."""
    actions = [
        Action(f"tempo {die + 1} {value}", TEMPO, target=die, amount=value)
        for die in range(3)
        for value in range(1, DIE_FACES + 1)
    ]
    actions.append(Action("borrow", BORROW))
    actions += [Action(f"draw {count}", DRAW, amount=count) for count in range(1, MAX_DRAW + 1)]
    actions += [Action("shuffle", SHUFFLE), Action("sort", SORT_TOP)]
    actions += [Action("dig", DIG_SONG), Action("swap", SWAP)]
    for end, where in enumerate(ENDS):
        actions += _both_ways(Action(f"fly {where}", FLY, target=end))
    actions += [Action(f"fade {where}", FADE, target=end) for end, where in enumerate(ENDS)]
    actions.append(Action("done", DONE))
    actions += [Action(f"color {name}", COLOR, target=color) for color, name in enumerate(COLORS)]
    for number, card in enumerate(cards):
        actions += _block(number, card)
    return actions


def _block(number: int, card: Card) -> list[Action]:
    block = [Action(f"pick {card.id}", PICK, number)]
    if card.is_song:
        for end, where in enumerate(ENDS):
            block += _both_ways(Action(f"play {card.id} {where}", PLAY_SONG, number, end))
        block += _both_ways(Action(f"enqueue {card.id}", ENQUEUE, number))
        block += _both_ways(Action(f"dequeue {card.id}", DEQUEUE, number))
    else:
        block += _both_ways(Action(f"play {card.id}", PLAY_CARD, number))
    if card.ability:
        block.append(Action(f"activate {card.id}", ACTIVATE, number, parallel=card.ability_parallel > 0))
    return block


def _both_ways(action: Action) -> list[Action]:
    return [action, action._replace(name=f"{action.name} parallel", parallel=True)]
