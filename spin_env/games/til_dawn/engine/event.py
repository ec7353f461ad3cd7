"""The rules of an event: four rounds, in which each DJ faces a challenge."""

from spin_env.core.kernel import kernel
from spin_env.core.records import Moves
from spin_env.games.til_dawn.engine.actions import (
    BUY,
    CUT,
    DONE,
    MOVE,
    READY,
    REDRAW,
    SAVE,
    SPIN,
    SWITCH,
    TRUMP,
)
from spin_env.games.til_dawn.engine.booth import can_move, can_switch, cut, move, spin, switch
from spin_env.games.til_dawn.engine.cards import NO_CARD, STRENGTH, SUIT, any_of, only
from spin_env.games.til_dawn.engine.schedule import DJ_COUNT, PAY, ROUNDS
from spin_env.games.til_dawn.engine.state import (
    ANSWERING,
    BLADE,
    EMPTY,
    JEWEL,
    KEPT,
    LIBRARY,
    LOST,
    MIRROR,
    NONE,
    PENDING,
    PREPARING,
    SAVED,
    SAVING,
    SPINNING,
    TRUMPING,
    Booth,
    Challenge,
    State,
)

CHIPS_PER_HOPE = 2


@kernel
def begin_event(s: State) -> None:
    for turn in range(DJ_COUNT[s.scene]):
        booth = s.booths[s.order[turn]]
        for slot in range(5):
            booth.slots[slot] = _draw(s)
        booth.library_size = LIBRARY
        for i in range(LIBRARY):
            booth.library[i] = _draw(s)
    s.phase = SPINNING


@kernel
def legal(s: State, out: Moves) -> int:
    dj = s.order[s.turn]
    booth = s.booths[dj]
    count = 0
    if s.phase == SPINNING:
        out[0], out[1] = SPIN, SPIN + 1
        count = 2
    elif s.phase == PREPARING:
        for side in range(2):
            for lane in range(3):
                count = _offer(out, count, MOVE + 3 * side + lane, can_move(booth, side))
        for lane in range(3):
            count = _offer(out, count, BUY + lane, s.chips[dj] > 0)
        out[count] = READY
        count += 1
    elif s.phase == ANSWERING:
        out[0] = DONE
        count = 1
    elif s.phase == TRUMPING:
        for lane in range(3):
            count = _offer(out, count, TRUMP + lane, SUIT[booth.slots[lane + 1]] == dj)
        return count
    else:
        out[0], out[1] = DONE, SAVE
        return 2

    if dj == BLADE:
        for cards in range(1, booth.library_size):
            count = _offer(out, count, CUT + cards - 1, not booth.just_cut)
    elif dj == MIRROR:
        for side in range(2):
            count = _offer(out, count, SWITCH + side, can_switch(booth, side))
    else:
        count = _offer(out, count, REDRAW, booth.library_size > 0 and not booth.redrawn)
    return count


@kernel
def _offer(out: Moves, count: int, action: int, allowed: bool) -> int:
    if not allowed:
        return count
    out[count] = action
    return count + 1


@kernel
def step(s: State, action: int) -> bool:
    """Take an action, and return whether the event is over."""
    dj = s.order[s.turn]
    booth = s.booths[dj]
    booth.just_cut = CUT <= action < SWITCH
    if action < MOVE:
        s.put_away |= only(spin(booth, action - SPIN))
        s.phase = PREPARING
    elif action < BUY:
        _shuffle_in(s, move(booth, (action - MOVE) // 3, (action - MOVE) % 3))
    elif action < READY:
        slot = action - BUY + 1
        old = booth.slots[slot]
        booth.slots[slot] = _draw(s)
        _shuffle_in(s, old)
        s.chips[dj] -= 1
    elif action == READY:
        _deal_inertia(s)
    elif action < CUT:
        s.challenge.trump = action - TRUMP
        s.phase = SAVING
    elif action < SWITCH:
        cut(booth, action - CUT + 1)
    elif action < DONE:
        switch(booth, action - SWITCH)
    elif action == REDRAW:
        _redraw(s)
    elif s.phase == ANSWERING:
        s.phase = TRUMPING
    else:
        _resolve(s, pending_lane(s.challenge), SAVED if action == SAVE else LOST)

    # Go on through each step that offers no choice.
    if s.phase == ANSWERING and not (dj == MIRROR and (can_switch(booth, 0) or can_switch(booth, 1))):
        s.phase = TRUMPING
    if s.phase == TRUMPING and not holds_suit(booth, dj):
        s.phase = SAVING
    return s.phase == SAVING and _compare(s) and _end_challenge(s)


@kernel
def holds_suit(booth: Booth, dj: int) -> bool:
    return bool(SUIT[booth.slots[1]] == dj or SUIT[booth.slots[2]] == dj or SUIT[booth.slots[3]] == dj)


@kernel
def beats(s: State, card: int, lane: int) -> bool:
    """Whether a card that is no trump beats the inertia in a lane."""
    return bool(STRENGTH[s.scene, card] > STRENGTH[s.scene, s.challenge.inertia[lane]])


@kernel
def pending_lane(challenge: Challenge) -> int:
    """The first lane that has not been compared, or 3."""
    lane = 0
    while lane < 3 and challenge.outcomes[lane] != PENDING:
        lane += 1
    return lane


@kernel
def clear_challenge(challenge: Challenge) -> None:
    challenge.dj = challenge.trump = NONE
    for lane in range(3):
        challenge.inertia[lane] = challenge.played[lane] = NO_CARD
        challenge.outcomes[lane] = PENDING


@kernel
def _draw(s: State) -> int:
    card = any_of(s.stream, s.deck)
    s.deck &= ~only(card)
    return card


@kernel
def _shuffle_in(s: State, card: int) -> None:
    s.deck |= only(card)
    s.returned |= only(card)


@kernel
def _redraw(s: State) -> None:
    booth = s.booths[JEWEL]
    for i in range(booth.library_size):
        s.put_away |= only(booth.library[i])
        booth.library[i] = _draw(s)
    booth.redrawn = True
    s.returned_earlier, s.returned = s.returned, 0


@kernel
def _deal_inertia(s: State) -> None:
    clear_challenge(s.challenge)
    s.challenge.dj = s.order[s.turn]
    for lane in range(3):
        s.challenge.inertia[lane] = _draw(s)
    s.phase = ANSWERING


@kernel
def _compare(s: State) -> bool:
    """Compare the lanes in turn. Return False where Mirror must first choose whether to save a card."""
    dj = s.order[s.turn]
    booth = s.booths[dj]
    for lane in range(pending_lane(s.challenge), 3):
        card = booth.slots[lane + 1]
        if card == NO_CARD:
            outcome = EMPTY
        elif lane == s.challenge.trump or beats(s, card, lane):
            outcome = KEPT
        elif dj == MIRROR and lane != 1 and can_switch(booth, lane // 2):
            return False
        else:
            outcome = LOST
        _resolve(s, lane, outcome)
    return True


@kernel
def _resolve(s: State, lane: int, outcome: int) -> None:
    dj = s.order[s.turn]
    booth = s.booths[dj]
    s.challenge.played[lane] = booth.slots[lane + 1]
    s.challenge.outcomes[lane] = outcome
    if outcome == KEPT:
        s.hope[dj] += PAY[s.scene]
    elif outcome == SAVED:
        switch(booth, lane // 2)
    elif outcome == LOST:
        _shuffle_in(s, booth.slots[lane + 1])
        booth.slots[lane + 1] = NO_CARD


@kernel
def _end_challenge(s: State) -> bool:
    for lane in range(3):
        _shuffle_in(s, s.challenge.inertia[lane])
    booth = s.booths[s.order[s.turn]]
    booth.switched[0] = booth.switched[1] = False
    s.turn += 1
    if s.turn == DJ_COUNT[s.scene]:
        s.turn = 0
        s.rounds += 1
    s.phase = SPINNING if s.booths[s.order[s.turn]].library_size > 0 else PREPARING
    if s.rounds < ROUNDS:
        return False
    for turn in range(DJ_COUNT[s.scene]):
        dj = s.order[turn]
        s.hope[dj] += s.chips[dj] // CHIPS_PER_HOPE
        s.chips[dj] = 0
    return True
