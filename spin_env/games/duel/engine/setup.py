"""From the crates' lists to the first turn."""

from spin_env.core.kernel import scratch
from spin_env.core.kernel import unsigned_kernel as kernel
from spin_env.core.stream import below, derive, next_seed
from spin_env.games.duel.cards.vocabulary import MAX_CARDS
from spin_env.games.duel.engine.actions import PICK
from spin_env.games.duel.engine.mixer import remix
from spin_env.games.duel.engine.night import start_turn
from spin_env.games.duel.engine.piles import insert_sorted, push, remove
from spin_env.games.duel.engine.rulebook import Move, Rules
from spin_env.games.duel.engine.state import MAX_CRATE, NONE, SETUP, SETUP_PICKS, Pile, State

SMALLEST_RANDOM_CRATE = 30


@kernel
def start(s: State, rules: Rules, seed: int) -> None:
    """Deal a new game into a zeroed record."""
    s.stream.word = derive(seed, 0)
    s.phase = SETUP
    s.cue = s.swapping = NONE
    for seat in range(2):
        dj, listed = s.djs[seat], rules.crates[seat]
        dj.dice[0] = dj.dice[1] = rules.start_die
        for place in range(listed.count):
            push(dj.crate, listed.cards[place])
        if listed.count == 0:
            for _ in range(SMALLEST_RANDOM_CRATE + below(s.stream, MAX_CRATE - SMALLEST_RANDOM_CRATE + 1)):
                push(dj.crate, below(s.stream, rules.card_count))
    remix(s, rules)


@kernel
def set_up(s: State, rules: Rules, move: Move) -> None:
    """One `pick` or `done`."""
    dj = s.djs[s.to_move]
    if move.verb == PICK:
        remove(dj.crate, move.card)
        insert_sorted(dj.queue, move.card)
        if dj.queue.count < SETUP_PICKS:
            return
    _opening_shuffle(dj.crate, next_seed(s.stream))
    dj.known = 0
    if s.to_move == 0:
        s.to_move = 1
    else:
        start_turn(s, rules, 0)


@kernel
def _opening_shuffle(crate: Pile, seed: int) -> None:
    """Sort by a random key for each copy of each card.

    On one deal the cards then keep their order whatever was picked or left out, so pairs of games pair well.
    """
    copies, keys = scratch(MAX_CARDS), scratch(MAX_CRATE)
    for card in range(MAX_CARDS):
        copies[card] = 0
    for place in range(crate.count):
        card = int(crate.cards[place])
        keys[place] = derive(seed, card * MAX_CRATE + copies[card]) >> 13 << 13 | place << 7 | card
        copies[card] += 1
    for place in range(crate.count):
        rank = 0
        for other in range(crate.count):
            rank += keys[other] < keys[place]
        crate.cards[rank] = keys[place] & 127  # the low bits carry the card, and its place to break ties
