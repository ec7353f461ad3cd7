"""How the heuristic plays an event of Spin til Dawn: it takes whatever most raises its booth's worth.

Worth is the number of cards that a DJ expects to keep in the challenges still to come. The weights were
tuned on the hope that they earn.
"""

import numpy as np

from spin_env.core.kernel import kernel
from spin_env.core.records import Records
from spin_env.games.til_dawn.engine import actions as verbs
from spin_env.games.til_dawn.engine import event
from spin_env.games.til_dawn.engine.booth import can_move, can_switch, move, spin, switch
from spin_env.games.til_dawn.engine.cards import NO_CARD, STRENGTH, SUIT
from spin_env.games.til_dawn.engine.schedule import PAY, ROUNDS
from spin_env.games.til_dawn.engine.state import (
    ANSWERING,
    BLADE,
    JEWEL,
    MIRROR,
    NONE,
    PREPARING,
    SAVING,
    SPINNING,
    TRUMPING,
    Booth,
    State,
)

REFILL = 0.18  # what a lane would earn in a round anyway, by being refilled once its card is lost
REFILL_BY_CHIP = 0.03  # more of that for each chip, up to four
SPARE = 0.65  # how much of a spare card's life counts: it may never be needed
SPARE_BY_CHIP = 0.05  # less of that for each chip
MIRROR_SPARE = 0.3  # Mirror's sides need no spares
SUITED = 0.35  # how far a second card of the DJ's suit is from its own odds to certainty
PARKED = 0.65  # Mirror's loss if a side's better card is the record, which a spin would put away
CHIP = 0.55  # a chip's price, in hope
CHIP_BY_ROUND = 0.35  # more for each round to come, divided among the chips held
REDRAW_BELOW = 0.46  # the mean odds of a library that Jewel gives up
DEEPER = 0.75  # how much each card of a library counts, beside the one above it

ODDS = np.maximum(STRENGTH - 1, 0) / 13  # [scene, card]: the chance of beating a card from a full deck
_TYPICAL = np.array([[39 + list(row).index(k) for k in (3, 7, 11)] for row in STRENGTH])  # [scene]: clubs


@kernel
def play_event(s: State, work: Records) -> int:
    if s.phase == SPINNING:
        action = _spin(s, work)
    elif s.phase == PREPARING:
        action = _prepare(s, work)
    elif s.phase == ANSWERING:
        return _answer(s, work)
    else:
        return best_trump(s) if s.phase == TRUMPING else verbs.SAVE
    return _power_before_drawing(s, action) if verbs.SPIN <= action < verbs.BUY else action


@kernel
def _life(odds: float, rounds: int, refill: float) -> float:
    """What a mixer card is worth."""
    life = 0.0
    for _ in range(rounds):
        life = odds * (1 + max(0.0, life - refill))
    return life


@kernel
def _lane(s: State, booth: Booth, lane: int) -> tuple[float, bool]:
    """A lane's odds and whether it can be a trump, counting a record that Mirror could switch in."""
    card = booth.slots[lane + 1]
    odds, suited = ODDS[s.scene, card], SUIT[card] == s.to_move
    if s.to_move == MIRROR and lane != 1 and can_switch(booth, lane // 2):
        record = booth.slots[2 * lane]
        return max(odds, ODDS[s.scene, record]), suited or SUIT[record] == MIRROR
    return odds, suited


@kernel
def mixer_worth(s: State, booth: Booth, rounds: int) -> tuple[float, int, bool]:
    """The mixer's worth, its weakest lane, and whether it has a trump."""
    lanes = (_lane(s, booth, 0), _lane(s, booth, 1), _lane(s, booth, 2))
    trump, trump_odds = NONE, 2.0
    for lane in range(3):
        if lanes[lane][1] and lanes[lane][0] < trump_odds:
            trump, trump_odds = lane, lanes[lane][0]
    refill = REFILL + REFILL_BY_CHIP * min(4, s.chips[s.to_move])
    total, weakest, least = 0.0, 0, 99.0
    for lane in range(3):
        odds, suited = lanes[lane]
        if suited:  # the trump is named after the inertia, so it passes to whichever card needs it
            odds = 1.0 if lane == trump else 1 - (1 - odds) * (1 - trump_odds)
        card, record = booth.slots[lane + 1], booth.slots[2 * lane]
        if s.to_move == MIRROR and lane != 1 and card != NO_CARD and record != NO_CARD:
            # Mirror saves what would be lost, so the side lasts, unless its switch is spent.
            later = max(odds, ODDS[s.scene, record]) * (1 - refill) * (rounds - 1)
            life = odds + later * (odds if booth.switched[lane // 2] else 1.0)
            if rounds > 1 and booth.library_size > 0 and lane != trump:
                life -= PARKED * max(0.0, ODDS[s.scene, record] - ODDS[s.scene, card])
        else:
            life = _life(odds, rounds, refill)
        total += life
        if life < least:
            weakest, least = lane, life
    return total, weakest, trump != NONE


@kernel
def _spare(s: State, card: int, has_trump: bool) -> tuple[float, bool]:
    """The odds that a card would have in the mixer (-1 for none), and whether there is then a trump."""
    if card == NO_CARD:
        return -1.0, has_trump
    odds = ODDS[s.scene, card]
    if SUIT[card] != s.to_move:
        return odds, has_trump
    return odds + SUITED * (1 - odds) if has_trump else 1.0, True


@kernel
def worth(s: State, booth: Booth, rounds: int) -> float:
    """The mixer's worth, and that of the spare cards if each later round spins once and needs one."""
    if rounds == 0:
        return 0.0
    total, _, has_trump = mixer_worth(s, booth, rounds)
    chips = min(4, s.chips[s.to_move])
    share = (MIRROR_SPARE if s.to_move == MIRROR else SPARE) * (1 - SPARE_BY_CHIP * chips)
    first, has_trump = _spare(s, booth.slots[0], has_trump)
    second, has_trump = _spare(s, booth.slots[4], has_trump)
    drawn = 0
    for left in range(rounds - 1, 0, -1):
        if drawn < booth.library_size:
            first = max(first, second)
            second, has_trump = _spare(s, booth.library[drawn], has_trump)
            drawn += 1
        if min(first, second) < 0:
            break
        total += share * _life(max(first, second), left, REFILL + REFILL_BY_CHIP * chips)
        first, second = min(first, second), -1.0
        if drawn < booth.library_size:
            second, has_trump = _spare(s, booth.library[drawn], has_trump)
            drawn += 1
    return total


@kernel
def _best_move(s: State, booth: Booth, trials: Records) -> tuple[int, float]:
    """The better record to move into the weakest lane, and the worth after it. Uses `trials[0]`."""
    rounds = ROUNDS - s.rounds
    lane = mixer_worth(s, booth, rounds)[1]
    best, most = verbs.READY, -1.0
    for side in range(2):
        if can_move(booth, side):
            trials[0] = booth
            move(trials[0], side, lane)
            after = worth(s, trials[0], rounds)
            if after > most:
                best, most = verbs.MOVE + 3 * side + lane, after
    return best, most


@kernel
def _spin(s: State, work: Records) -> int:
    trials = work[0].booths
    best, most = verbs.SPIN, -1.0
    for side in range(2):
        trials[1] = s.booths[s.to_move]
        old = spin(trials[1], side)
        after = max(worth(s, trials[1], ROUNDS - s.rounds), _best_move(s, trials[1], trials)[1])
        after -= 0.01 * ODDS[s.scene, old]  # where the plan uses neither record, keep the better
        if after > most:
            best, most = verbs.SPIN + side, after
    return best


@kernel
def bought_worth(s: State, lane: int, rounds: int, trials: Records) -> float:
    """What a bought card should add to the mixer's worth. Uses `trials[0]`."""
    trials[0] = s.booths[s.to_move]
    trial = trials[0]
    gain = -mixer_worth(s, trial, rounds)[0]
    for i in range(4):  # a low, a middling and a high card, and a middling one of the DJ's suit
        trial.slots[lane + 1] = _TYPICAL[s.scene, i] if i < 3 else _TYPICAL[s.scene, 1] % 13 + 13 * s.to_move
        gain += mixer_worth(s, trial, rounds)[0] / 4
    return gain


@kernel
def chip_price(s: State) -> float:
    rounds, chips = ROUNDS - s.rounds, s.chips[s.to_move]
    if rounds == 1:  # an odd chip would be discarded, and spending an even one leaves such a free one
        return 0.0 if chips % 2 else 1.5 * CHIP
    return CHIP + CHIP_BY_ROUND * (rounds - 1) / chips


@kernel
def _prepare(s: State, work: Records) -> int:
    booth, trials, rounds = s.booths[s.to_move], work[0].booths, ROUNDS - s.rounds
    now = worth(s, booth, rounds)
    best, most = _best_move(s, booth, trials)
    lane = mixer_worth(s, booth, rounds)[1]
    if s.chips[s.to_move] > 0:
        after = now + bought_worth(s, lane, rounds, trials) - chip_price(s)
        if after > most:
            best, most = verbs.BUY + lane, after
    if most > now:
        return best

    # No one step gains, but one may open the way to a good move: to the library's top, or to Mirror's side.
    best, most = verbs.READY, now + 1e-6
    for side in range(2):
        if booth.library_size > 0:
            trials[1] = booth
            move(trials[1], side, lane)
            after = _best_move(s, trials[1], trials)[1]
            if after > most:
                best, most = verbs.MOVE + 3 * side + lane, after
        if s.to_move == MIRROR and can_switch(booth, side):
            trials[1] = booth
            switch(trials[1], side)
            after = _best_move(s, trials[1], trials)[1]
            if after > most:
                best, most = verbs.SWITCH + side, after
    return best


@kernel
def _power_before_drawing(s: State, action: int) -> int:
    """Blade first cuts the best card to the top, and Jewel first gives up a poor library."""
    booth = s.booths[s.to_move]
    has_trump = event.holds_suit(booth, s.to_move)
    has_trump |= SUIT[booth.slots[0]] == s.to_move or SUIT[booth.slots[4]] == s.to_move
    if s.to_move == BLADE and not booth.just_cut:
        best, most = 0, -1.0
        for i in range(booth.library_size):
            odds = _spare(s, booth.library[i], has_trump)[0]
            if odds > most:
                best, most = i, odds
        if best > 0:
            return verbs.CUT + best - 1
    if s.to_move == JEWEL and not booth.redrawn:
        bar = REDRAW_BELOW + (0.0 if has_trump else 0.1)  # a new library may bring the trump
        surplus, weight = 0.0, 1.0
        for i in range(booth.library_size):
            surplus += weight * (_spare(s, booth.library[i], has_trump)[0] - bar)
            weight *= DEEPER
        if surplus < 0:
            return verbs.REDRAW
    return action


@kernel
def best_trump(s: State) -> int:
    """A card that would otherwise lose; of several, one that cannot be saved, and then the strongest."""
    dj = s.order[s.turn]
    booth = s.booths[dj]
    best, most = 0, -1
    for lane in range(3):
        card = booth.slots[lane + 1]
        if SUIT[card] == dj:
            savable = dj == MIRROR and lane != 1 and can_switch(booth, lane // 2)
            need = 0 if event.beats(s, card, lane) else STRENGTH[s.scene, card] + 20 * (not savable)
            if need > most:
                best, most = lane, need
    return verbs.TRUMP + best


@kernel
def finish_challenge(trial: State) -> None:
    """Play out a challenge whose inertia is dealt, with no further switch but to save."""
    while trial.phase >= ANSWERING:
        action = (
            best_trump(trial)
            if trial.phase == TRUMPING
            else verbs.SAVE
            if trial.phase == SAVING
            else verbs.DONE
        )
        event.step(trial, action)


@kernel
def _answer(s: State, work: Records) -> int:
    """Mirror tries each set of switches against the inertia."""
    booth, trial = s.booths[MIRROR], work[1]
    best, most = verbs.DONE, -99.0
    for sides in range(4):
        if (sides & 1 and not can_switch(booth, 0)) or (sides & 2 and not can_switch(booth, 1)):
            continue
        work[1] = s
        for side in range(2):
            if sides >> side & 1:
                switch(trial.booths[MIRROR], side)
        finish_challenge(trial)
        after = (trial.hope[MIRROR] - s.hope[MIRROR]) / PAY[s.scene]
        after += worth(s, trial.booths[MIRROR], ROUNDS - s.rounds - 1)
        if after > most:
            best, most = verbs.DONE if sides == 0 else verbs.SWITCH + (sides == 2), after
    return best
