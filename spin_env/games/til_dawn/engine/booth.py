"""What a DJ may do with records, mixer and library. Nothing here involves chance."""

from spin_env.core.kernel import kernel
from spin_env.games.til_dawn.engine.cards import NO_CARD
from spin_env.games.til_dawn.engine.state import LIBRARY, Booth


@kernel
def clear(booth: Booth) -> None:
    for i in range(5):
        booth.slots[i] = booth.library[i] = NO_CARD
    booth.library_size = 0
    booth.just_cut = booth.redrawn = booth.switched[0] = booth.switched[1] = False


@kernel
def take_top(booth: Booth) -> int:
    """Remove the library's top card, and return it; `NO_CARD` if there is none."""
    card = booth.library[0]
    for i in range(LIBRARY - 1):
        booth.library[i] = booth.library[i + 1]
    booth.library[LIBRARY - 1] = NO_CARD
    booth.library_size = max(0, booth.library_size - 1)
    return card


@kernel
def spin(booth: Booth, side: int) -> int:
    """Replace a record from the library, and return the old one."""
    old = booth.slots[4 * side]
    booth.slots[4 * side] = take_top(booth)
    return old


@kernel
def can_move(booth: Booth, side: int) -> bool:
    keeps_a_record = booth.library_size > 0 or booth.slots[4 - 4 * side] != NO_CARD
    return booth.slots[4 * side] != NO_CARD and keeps_a_record


@kernel
def move(booth: Booth, side: int, lane: int) -> int:
    """Sacrifice a record to the mixer, and return the card that it replaces."""
    old = booth.slots[lane + 1]
    booth.slots[lane + 1] = spin(booth, side)
    return old


@kernel
def cut(booth: Booth, cards: int) -> None:
    for _ in range(cards):
        card = take_top(booth)
        booth.library[booth.library_size] = card
        booth.library_size += 1


@kernel
def can_switch(booth: Booth, side: int) -> bool:
    filled = booth.slots[4 * side] != NO_CARD and booth.slots[1 + 2 * side] != NO_CARD
    return filled and not booth.switched[side]


@kernel
def switch(booth: Booth, side: int) -> None:
    record, nearest = 4 * side, 1 + 2 * side
    booth.slots[record], booth.slots[nearest] = booth.slots[nearest], booth.slots[record]
    booth.switched[side] = True
