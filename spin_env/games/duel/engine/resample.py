"""What one seat cannot know, and redrawing it."""

from spin_env.core.kernel import scratch
from spin_env.core.kernel import unsigned_kernel as kernel
from spin_env.core.stream import Stream, derive, shuffle
from spin_env.games.duel.cards.vocabulary import MAX_CARDS
from spin_env.games.duel.engine.piles import draw, holds_song, insert_sorted, push
from spin_env.games.duel.engine.rulebook import Rules
from spin_env.games.duel.engine.state import (
    DIG,
    DJ,
    MAX_CRATE,
    SORT,
    SORT_DEPTH,
    SWAP_IN,
    SWAP_OUT,
    Pile,
    State,
)

_USUAL_COPIES = 4
_ROOM = MAX_CRATE + _USUAL_COPIES


@kernel
def is_secret(s: State) -> bool:
    """The picks of a sort or a dig are. Every other pick names a card that ends up in plain view."""
    return s.phase == SORT or s.phase == DIG


@kernel
def resample(s: State, rules: Rules, seat: int, seed: int) -> None:
    """Redraw the unknown part of the seat's crate, the opponent's crate and hidden hand, and the stream."""
    s.stream.word = derive(seed, 1)
    own, other = s.djs[seat], s.djs[1 - seat]
    _reshuffle(s.stream, own.crate, own.crate.count - own.known, rules)

    choosing = s.to_move != seat
    while True:
        _redeal(s.stream, other, rules)
        # A dig or swap under way tells everyone where a song is.
        if choosing and s.phase == DIG and not holds_song(other.crate, rules):
            continue
        if choosing and s.phase in (SWAP_OUT, SWAP_IN) and not holds_song(other.hand, rules):
            continue
        break
    other.known = min(other.crate.count, SORT_DEPTH) if choosing and s.phase == SORT else 0


@kernel
def _redeal(stream: Stream, dj: DJ, rules: Rules) -> None:
    """Return the hand's hidden cards to the crate, shuffle it, and draw as many."""
    hidden, passed = dj.hand.count - dj.shown.count, 0
    for place in range(dj.hand.count):
        card = dj.hand.cards[place]
        dj.hand.cards[place] = 0
        if passed < dj.shown.count and dj.shown.cards[passed] == card:
            passed += 1
        else:
            push(dj.crate, card)
    dj.hand.count = 0
    for place in range(dj.shown.count):
        insert_sorted(dj.hand, dj.shown.cards[place])
    _reshuffle(stream, dj.crate, dj.crate.count, rules)
    draw(dj, hidden)


@kernel
def _reshuffle(stream: Stream, crate: Pile, count: int, rules: Rules) -> None:
    """Shuffle the bottom `count` cards. They are sorted first, so the old order leaves no trace."""
    copies, ordered = scratch(MAX_CARDS), scratch(_ROOM)
    for card in range(rules.card_count):
        copies[card] = 0
    for place in range(count):
        copies[crate.cards[place]] += 1
    place = 0
    for card in range(rules.card_count):
        for extra in range(_USUAL_COPIES):  # written even if it has fewer: a branch would often mispredict
            ordered[place + extra] = card
        for extra in range(_USUAL_COPIES, copies[card]):
            ordered[place + extra] = card
        place += copies[card]
    for place in range(count):
        crate.cards[place] = ordered[place]
    shuffle(stream, crate.cards, 0, count)
