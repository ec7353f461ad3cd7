"""The rules of a prelude: a part for each DJ, then the meeting before a duet."""

from spin_env.core.kernel import kernel
from spin_env.core.records import Moves
from spin_env.games.til_dawn.engine.actions import (
    ACT,
    AGAIN,
    BET,
    DIVIDE,
    FAVOR_DJ,
    FAVOR_WORLD,
    SATISFIED,
    TAKE_CHIP,
    TAKE_TRUMP,
    THEME,
)
from spin_env.games.til_dawn.engine.cards import (
    ALL_CARDS,
    NO_CARD,
    STRENGTH,
    SUIT,
    TRUMPED,
    WILD,
    any_of,
    only,
)
from spin_env.games.til_dawn.engine.schedule import DJ_COUNT, FLIPS
from spin_env.games.til_dawn.engine.state import (
    ACTING,
    BETTING,
    BONUS,
    CONTINUING,
    DIVIDING,
    FAVORING,
    MATCHING,
    MEETING,
    NONE,
    THEMING,
    Flip,
    State,
)

PART_CHIPS = 3
MAX_BET = 3
MEETING_CHIPS = 3


@kernel
def begin_part(s: State) -> None:
    s.chips[s.order[s.turn]] += PART_CHIPS
    s.world_chips = PART_CHIPS
    s.phase = THEMING


@kernel
def bet_range(s: State) -> tuple[int, int]:
    """The least and the most that the bettor may bet."""
    held = s.chips[s.order[s.turn]] if s.phase == BETTING else s.world_chips
    least = 1 if s.phase == BETTING else max(1, s.flip.dj_bet)
    return min(least, held), min(MAX_BET, held)


@kernel
def legal(s: State, out: Moves) -> int:
    if s.phase == THEMING:
        first, last = THEME, THEME + 2
    elif s.phase == ACTING or s.phase == MEETING:
        first, last = ACT, ACT + 2
    elif s.phase == BETTING or s.phase == MATCHING:
        least, most = bet_range(s)
        first, last = BET + least, BET + most
    elif s.phase == BONUS:
        first, last = TAKE_TRUMP, TAKE_CHIP
    elif s.phase == FAVORING:
        first, last = FAVOR_DJ, FAVOR_WORLD
    elif s.phase == CONTINUING:
        first, last = AGAIN, SATISFIED
    else:
        first, last = DIVIDE, DIVIDE + MEETING_CHIPS
    for action in range(first, last + 1):
        out[action - first] = action
    return last - first + 1


@kernel
def step(s: State, action: int) -> bool:
    """Take an action, and return whether the prelude is over."""
    dj, flip = s.order[s.turn], s.flip
    if s.phase == THEMING:
        clear_flip(flip)
        flip.theme = action - THEME
        s.phase = ACTING
    elif s.phase == ACTING:
        flip.act = action - ACT
        s.phase = BETTING
    elif s.phase == BETTING:
        flip.dj_bet = action - BET
        s.chips[dj] -= flip.dj_bet
        s.phase = MATCHING
    elif s.phase == MATCHING:
        flip.world_bet = action - BET
        s.world_chips -= flip.world_bet
        flip.dj_card = any_of(s.stream, ALL_CARDS)
        if flip.act != dj or SUIT[flip.dj_card] != dj:
            return _world_flips(s)
        s.phase = BONUS
    elif s.phase == BONUS:
        if action == TAKE_TRUMP:
            flip.trumped = True
        else:
            s.chips[dj] += 1
        return _world_flips(s)
    elif s.phase == FAVORING:
        return _settle(s, action == FAVOR_DJ)
    elif s.phase == CONTINUING:
        if action == SATISFIED:
            return _end_part(s)
        s.phase = THEMING
    elif s.phase == MEETING:
        s.meeting[s.turn] = action - ACT
        s.phase = MEETING if s.turn == 0 else DIVIDING
        s.turn = 1
    else:
        s.chips[s.order[0]] += action - DIVIDE
        s.chips[s.order[1]] += MEETING_CHIPS - (action - DIVIDE)
        return True
    return False


@kernel
def clear_flip(flip: Flip) -> None:
    flip.theme = flip.act = NONE
    flip.dj_bet = flip.world_bet = 0
    flip.dj_card = flip.world_card = NO_CARD
    flip.trumped = flip.dj_won = False


@kernel
def dj_strength(flip: Flip, scene: int) -> int:
    """The strength of the card that the DJ has flipped."""
    if flip.trumped:
        return TRUMPED
    return WILD if flip.act == flip.theme else int(STRENGTH[scene, flip.dj_card])


@kernel
def _world_flips(s: State) -> bool:
    s.flip.world_card = any_of(s.stream, ALL_CARDS & ~only(s.flip.dj_card))
    margin = dj_strength(s.flip, s.scene) - STRENGTH[s.scene, s.flip.world_card]
    if margin == 0:
        s.phase = FAVORING
        return False
    return _settle(s, margin > 0)


@kernel
def _settle(s: State, dj_won: bool) -> bool:
    s.flip.dj_won = dj_won
    if dj_won:
        s.chips[s.order[s.turn]] += s.flip.dj_bet + s.flip.world_bet
    else:
        s.world_chips += s.flip.dj_bet + s.flip.world_bet
    s.rounds += 1
    s.phase = CONTINUING
    return s.rounds == FLIPS and _end_part(s)


@kernel
def _end_part(s: State) -> bool:
    s.world_chips = s.rounds = 0
    if DJ_COUNT[s.scene] == 1:
        return True
    if s.turn == 0:
        s.turn = 1
        begin_part(s)
    else:
        s.turn = 0
        s.phase = MEETING
    return False
