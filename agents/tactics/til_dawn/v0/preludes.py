"""How the heuristic plays a prelude of Spin til Dawn: it helps a rival just when the palace needs that."""

import math

import numpy as np

from spin_env.core.kernel import kernel
from spin_env.core.records import Floats
from spin_env.core.stream import Stream, below
from spin_env.games.til_dawn.engine import actions as verbs
from spin_env.games.til_dawn.engine.cards import WEAKER, size_of
from spin_env.games.til_dawn.engine.prelude import MEETING_CHIPS, bet_range, dj_strength
from spin_env.games.til_dawn.engine.schedule import DJ_COUNT, KING, LINEUP, challenges_left, left_of
from spin_env.games.til_dawn.engine.state import (
    ACTING,
    BETTING,
    BONUS,
    DIVIDING,
    FAVORING,
    MATCHING,
    MEETING,
    THEMING,
    Rules,
    State,
)

# Measured on the heuristic's own play.
_KEEPS = np.array([2.6, 2.7, 2.65])  # [seat]: cards kept in a challenge, with no chips
_CHIP_HOPE = 0.47  # what a chip earns
_PART_CHIPS = 6.0  # chips that a DJ ends a part with
_VARIANCE = 0.7  # of the hope from a challenge

_LATER_CHIPS = np.array(  # [scene, seat]: chips to expect from the preludes after this one
    [
        [
            sum(
                _PART_CHIPS + MEETING_CHIPS / 2 * (DJ_COUNT[later] - 1)
                for later in range(scene + 1, KING)
                if later % 2 == 0 and seat in LINEUP[later]
            )
            for seat in range(3)
        ]
        for scene in range(13)
    ],
    dtype=np.float64,
)


@kernel
def _projected(s: State, seat: int) -> float:
    """A DJ's likely hope at dawn. It does not change during a part, so nor does the World's attitude."""
    chips = _LATER_CHIPS[s.scene, seat]
    if seat == s.order[0] or seat == s.order[1]:
        played = s.phase >= MEETING or (s.turn == 1 and seat == s.order[0])
        chips += (s.chips[seat] if played else _PART_CHIPS) + MEETING_CHIPS / 2 * (DJ_COUNT[s.scene] - 1)
    return float(s.hope[seat] + _KEEPS[seat] * challenges_left(s, seat) + _CHIP_HOPE * chips)


@kernel
def _above_zero(mean: float, variance: float) -> float:
    """About the chance that a normal variable is positive."""
    return 1 / (1 + math.exp(-1.7 * mean / math.sqrt(variance)))


@kernel
def stake_in(s: State, rules: Rules, seat: int, rival: int) -> float:
    """How much one more hope for `rival` changes the final reward that `seat` expects."""
    own, theirs, third = _projected(s, seat), _projected(s, rival), _projected(s, 3 - seat - rival)
    left = challenges_left(s, 0) + challenges_left(s, 1) + challenges_left(s, 2)
    variance = _VARIANCE * (left + 24)  # the king's challenges pay double, so they vary four times as much
    palace = _above_zero(own + theirs + third + 0.5 - rules.threshold, variance)
    over_rival = _above_zero(own - theirs, variance * 2 / 3)
    headline = over_rival * _above_zero(own - third, variance * 2 / 3)
    # The slope of palace * (1 + headline) - 1.
    gain = (1 - palace) * (1 + headline) / math.sqrt(variance)
    loss = headline * (1 - over_rival) / math.sqrt(variance * 2 / 3)
    return 1.7 * palace * (gain - loss)


@kernel
def flip_odds(s: State, strength: int) -> float:
    """The chance that a DJ's card of this strength wins, a tie counting as half."""
    above = min(strength + 1, WEAKER.shape[1] - 1)
    return (size_of(WEAKER[s.scene, strength]) + size_of(WEAKER[s.scene, above])) / 104


@kernel
def play_prelude(s: State, rules: Rules) -> int:
    """The heuristic's action, or -1 where it must be unpredictable (see `bluff`)."""
    dj, flip = int(s.order[s.turn]), s.flip
    if s.phase == MEETING:
        return verbs.ACT + dj
    if s.phase == DIVIDING:
        first, second = stake_in(s, rules, s.to_move, s.order[0]), stake_in(s, rules, s.to_move, s.order[1])
        return verbs.DIVIDE + (MEETING_CHIPS if first > second else 0)
    if s.phase == BETTING:  # the DJ is the favorite, but should risk no more than the World must match
        least, most = bet_range(s)
        return verbs.BET + max(least, min(most, s.world_chips))
    if s.phase == BONUS:
        at_risk = (1 - flip_odds(s, dj_strength(flip, s.scene))) * (flip.dj_bet + flip.world_bet)
        return verbs.TAKE_TRUMP if at_risk > 1 else verbs.TAKE_CHIP

    # The rest turns on public facts, so a DJ can tell a friendly World, and meet it at their own virtue.
    friendly = stake_in(s, rules, left_of(dj) if s.phase == ACTING else s.to_move, dj) > 0
    if s.phase == THEMING:
        return verbs.THEME + dj if friendly else -1
    if s.phase == ACTING:
        return verbs.ACT + dj if friendly else -1
    if s.phase == MATCHING:
        least, most = bet_range(s)
        return verbs.BET + (most if friendly else least)
    if s.phase == FAVORING:
        return verbs.FAVOR_DJ if friendly else verbs.FAVOR_WORLD
    only_the_dj_can_lose = s.world_chips == 0 and s.chips[dj] > 0
    return verbs.AGAIN if friendly or only_the_dj_can_lose else verbs.SATISFIED


@kernel
def bluff(s: State, stream: Stream) -> int:
    """The mixed strategies of a flip between opponents, each of which leaves the other no better reply.

    A DJ's own virtue already brings trumps, so the World seldom makes it the theme.
    """
    dj = int(s.order[s.turn])
    if s.phase == THEMING:
        return verbs.THEME + (dj + (below(stream, 7) + 2) // 3) % 3
    return verbs.ACT + below(stream, 3)


@kernel
def bluff_odds(s: State, out: Floats) -> None:
    dj = int(s.order[s.turn])
    for virtue in range(3):
        if s.phase == THEMING:
            out[verbs.THEME + virtue] = (1 if virtue == dj else 3) / 7
        else:
            out[verbs.ACT + virtue] = 1 / 3
