"""The start and end of a turn, and of the night."""

from spin_env.core.game import RUNNING
from spin_env.core.kernel import unsigned_kernel as kernel
from spin_env.core.stream import below
from spin_env.games.duel.engine.mixer import culprit, grant_of, is_spoiled
from spin_env.games.duel.engine.rulebook import Rules
from spin_env.games.duel.engine.scoring import score
from spin_env.games.duel.engine.state import (
    CLOSED,
    CLOSING_TURNS,
    CURFEW,
    DIE_FACES,
    FULL_VOLUME,
    MAIN,
    NONE,
    UNTIED,
    State,
)


@kernel
def start_turn(s: State, rules: Rules, seat: int) -> None:
    for kind in range(UNTIED + 1):
        s.djs[0].parallel[kind] = s.djs[1].parallel[kind] = 0
    for index in range(s.played):
        card, is_own = rules.cards[s.in_play[index].card], s.in_play[index].owner == seat
        s.djs[seat].parallel[card.grant_color] += grant_of(s, card, seat) * is_own
    s.to_move = seat
    s.phase = MAIN
    s.borrowing = s.paid_with_dice = False
    s.cue = NONE


@kernel
def end_turn(s: State, rules: Rules) -> None:
    judge_turn(s, rules)
    if s.ending == RUNNING and s.night_clock >= rules.curfew and below(s.stream, DIE_FACES) == 0:
        _end_night(s, rules, CURFEW)
    if s.ending == RUNNING:
        start_turn(s, rules, 1 - s.to_move)


@kernel
def judge_turn(s: State, rules: Rules) -> None:
    """All of a turn's end that is not left to the curfew die."""
    qualifies = s.mix.satb >= 1 and not s.mix.imbalanced
    last_turn_held = s.countdown > 0 and not s.wobbling
    s.wobbling = qualifies and abs(s.mix.level - FULL_VOLUME) == 1 and last_turn_held
    s.countdown = s.countdown + 1 if s.wobbling or (qualifies and s.mix.level == FULL_VOLUME) else 0
    s.spoiled = s.spoiled + 1 if is_spoiled(s.mix) else 0

    if s.countdown >= CLOSING_TURNS and not s.wobbling:
        _end_night(s, rules, CLOSED)
    elif 0 < rules.patience <= s.spoiled or s.night_clock >= 2 * rules.curfew:
        _end_night(s, rules, CURFEW)


@kernel
def _end_night(s: State, rules: Rules, ending: int) -> None:
    s.ending = ending
    s.paid_with_dice = False
    s.rewards[0] = verdict(s, rules, 0, ending)
    s.rewards[1] = 0 - s.rewards[0]


@kernel
def verdict(s: State, rules: Rules, seat: int, ending: int) -> int:
    """A DJ's reward, were the night to end that way now."""
    if ending == CURFEW and is_spoiled(s.mix):
        return -1 if culprit(s, rules) == seat else 1
    lead = final_score(s, rules, seat, ending) - final_score(s, rules, 1 - seat, ending)
    return max(-1, min(1, lead))


@kernel
def final_score(s: State, rules: Rules, seat: int, ending: int) -> int:
    """Coins count only when the night closes."""
    vp, coins = score(s, rules, seat)
    return vp + coins if ending == CLOSED else vp


@kernel
def end_score(s: State, rules: Rules, seat: int) -> int:
    return final_score(s, rules, seat, s.ending)
