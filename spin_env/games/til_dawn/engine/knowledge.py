"""What a seat can work out about the cards that it cannot see, and redrawing them."""

from spin_env.core.kernel import kernel
from spin_env.core.stream import below, derive
from spin_env.games.til_dawn.engine.cards import any_of, only, size_of
from spin_env.games.til_dawn.engine.schedule import knows_theme
from spin_env.games.til_dawn.engine.state import JEWEL, THEMING, Rules, State


@kernel
def unseen(s: State, seat: int) -> int:
    """The deck and the other DJs' libraries together, which a seat knows by elimination."""
    cards = s.deck
    for other in range(3):
        if other != seat:
            for i in range(s.booths[other].library_size):
                cards |= only(s.booths[other].library[i])
    return cards


@kernel
def ruled_out(s: State, dj: int) -> int:
    """The cards that everyone saw go into the deck after a DJ's library was drawn."""
    return s.returned if dj == JEWEL else s.returned | s.returned_earlier


@kernel
def deck_chances(s: State, seat: int, hidden: int) -> tuple[float, float]:
    """How likely a card of `hidden = unseen(s, seat)` is to be in the deck.

    First for one that was never returned, then for one returned only before Jewel's redraw.
    """
    dealt = 0  # cards in Blade's and Mirror's libraries, if hidden from the seat
    for dj in range(JEWEL):
        if dj != seat:
            dealt += s.booths[dj].library_size
    jewels = s.booths[JEWEL].library_size if seat != JEWEL else 0
    not_dealt = 1 - dealt / max(1, size_of(hidden & ~(s.returned | s.returned_earlier)))
    not_jewels = 1 - jewels / max(1, size_of(hidden & ~s.returned) - dealt)
    return not_dealt * not_jewels, not_jewels


@kernel
def is_secret(s: State) -> bool:
    """The World picks its theme in secret."""
    return s.phase == THEMING


@kernel
def resample(s: State, rules: Rules, seat: int, seed: int) -> None:
    s.stream.word = derive(seed, 0)
    s.deck = unseen(s, seat)
    # Jewel comes last, and may hold whatever the others may, so every possible deal is equally likely.
    for dj in range(3):
        if dj != seat:
            for i in range(s.booths[dj].library_size):
                card = any_of(s.stream, s.deck & ~ruled_out(s, dj))
                s.booths[dj].library[i] = card
                s.deck &= ~only(card)
    if not knows_theme(s, seat):
        s.flip.theme = below(s.stream, 3)
