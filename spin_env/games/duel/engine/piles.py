"""Moving cards in and out of piles."""

from spin_env.core.kernel import unsigned_kernel as kernel
from spin_env.games.duel.engine.rulebook import Rules
from spin_env.games.duel.engine.state import DJ, NONE, Pile

_GLANCE = 6


@kernel
def push(pile: Pile, card: int) -> None:
    pile.cards[pile.count] = card
    pile.count += 1


@kernel
def insert_sorted(pile: Pile, card: int) -> None:
    place = int(pile.count)
    while place > 0 and pile.cards[place - 1] > card:
        pile.cards[place] = pile.cards[place - 1]
        place -= 1
    pile.cards[place] = card
    pile.count += 1


@kernel
def find_last(pile: Pile, card: int) -> int:
    """Where the topmost (in a bin, the newest) copy is, or NONE."""
    for place in range(pile.count - 1, -1, -1):
        if pile.cards[place] == card:
            return place
    return NONE


@kernel
def remove(pile: Pile, card: int) -> int:
    """Take out the last copy, and return where it was, or NONE if there is none."""
    found = find_last(pile, card)
    if found != NONE:
        pile.count -= 1
        for place in range(found, pile.count):
            pile.cards[place] = pile.cards[place + 1]
        pile.cards[pile.count] = 0
    return found


@kernel
def holds_song(pile: Pile, rules: Rules) -> bool:
    found = False
    for place in range(_GLANCE):  # nearly always enough, and a loop of fixed length never mispredicts
        found |= (place < pile.count) & rules.cards[pile.cards[place]].is_song
    for place in range(_GLANCE, 0 if found else pile.count):
        found |= rules.cards[pile.cards[place]].is_song
    return found


@kernel
def take_top(dj: DJ) -> int:
    dj.crate.count -= 1
    card = int(dj.crate.cards[dj.crate.count])
    dj.crate.cards[dj.crate.count] = 0
    dj.known = max(dj.known - 1, 0)
    return card


@kernel
def draw(dj: DJ, count: int) -> None:
    for _ in range(count):
        insert_sorted(dj.hand, take_top(dj))


@kernel
def take_from_hand(dj: DJ, card: int) -> None:
    """A copy that the opponent knew of leaves first."""
    remove(dj.hand, card)
    remove(dj.shown, card)


@kernel
def enqueue(dj: DJ, song: int) -> None:
    take_from_hand(dj, song)
    insert_sorted(dj.queue, song)


@kernel
def dequeue(dj: DJ, song: int) -> None:
    remove(dj.queue, song)
    insert_sorted(dj.hand, song)
    insert_sorted(dj.shown, song)
