"""The duel's scripted moves, and the estimate that ends a playout."""

import math

from spin_env.agents.tactics.duel.v0.judgement import WIN, appeal, judge
from spin_env.agents.tactics.duel.v0.pruning import candidates
from spin_env.core.game import RUNNING
from spin_env.core.kernel import kernel, scratch_moves
from spin_env.core.records import Floats, Moves, Records
from spin_env.core.stream import Stream, below
from spin_env.games.duel.engine import actions as verbs
from spin_env.games.duel.engine import state as the
from spin_env.games.duel.engine.actions import MAX_ACTIONS
from spin_env.games.duel.engine.costs import dice_total
from spin_env.games.duel.engine.legal import legal
from spin_env.games.duel.engine.mixer import culprit, is_spoiled
from spin_env.games.duel.engine.night import judge_turn
from spin_env.games.duel.engine.preview import preview
from spin_env.games.duel.engine.rulebook import Rules
from spin_env.games.duel.engine.scoring import score
from spin_env.games.duel.engine.state import State

CARD_IN_HAND = 1.0
HAND_SIZE = 20.0  # at which another card is worth half as much
HELD = 0.061  # the share of a song's appeal that it has in hand
DUG = 0.059
BLIND_FLY = 0.2
RISKY_FLY = 3.1
WORTH_A_MOVE = 0.0072

PLAYOUT_MOVES = 4  # at equal time, short playouts and an estimate beat longer ones
KEPT = 0.15  # the share of a card's appeal that an estimate gives it in hand
SURE_LEAD = 10.0

_ROOM = MAX_ACTIONS + 1
_NUDGE, _NUDGES = 1e-5, 100  # ties fall at random: each move gets up to so many nudges


@kernel
def choose(s: State, rules: Rules, work: Records, stream: Stream) -> int:
    """Spend parallel seconds while that improves the table, then end the turn in the best way."""
    options = scratch_moves(_ROOM)
    count = candidates(s, rules, options)
    as_it_is = _standing(s, rules, work)
    best, best_value = int(options[0]), -10 * WIN
    for index in range(count):
        if _is_passed_over(s, rules, options, count, index):
            continue
        action = int(options[index])
        value = _rank(s, rules, action, as_it_is, work) + _NUDGE * below(stream, _NUDGES)
        if value > best_value:
            best, best_value = action, value
    return best


@kernel
def odds(s: State, rules: Rules, work: Records, values: Floats, out: Floats) -> None:
    options = scratch_moves(_ROOM)
    count = candidates(s, rules, options)
    as_it_is, top = _standing(s, rules, work), -10 * WIN
    for index in range(count):
        values[index] = -20 * WIN
        if not _is_passed_over(s, rules, options, count, index):
            values[index] = _rank(s, rules, int(options[index]), as_it_is, work)
            top = max(top, values[index])
    close = 0
    for index in range(count):
        if values[index] > top - _NUDGE * _NUDGES:
            options[close], values[close] = options[index], values[index]
            close += 1
    if close <= 1:
        out[options[0]] = 1
        return
    for index in range(close):
        for nudge in range(_NUDGES):
            chance = 1 / _NUDGES
            for rival in range(close):
                lead = (values[index] - values[rival]) / _NUDGE + nudge
                beaten = math.ceil(lead) if rival < index else math.floor(lead) + 1  # the earlier wins a tie
                chance *= 1 if rival == index else min(max(beaten, 0), _NUDGES) / _NUDGES
            out[options[index]] += chance


@kernel
def _standing(s: State, rules: Rules, work: Records) -> float:
    """What the table is worth if the turn ends now."""
    if s.phase != the.MAIN:
        return 0.0
    work[0] = s
    judge_turn(work[0], rules)
    return judge(work[0], rules, s.to_move)


@kernel
def _rank(s: State, rules: Rules, action: int, as_it_is: float, work: Records) -> float:
    """A move that costs no turn comes first if it improves the table, and last if not."""
    move, value = rules.moves[action], _value(s, rules, action, work)
    if s.phase == the.MAIN and (move.parallel or move.verb == verbs.BORROW):
        return value + 2 * WIN if value > as_it_is + WORTH_A_MOVE else -5 * WIN
    return value


@kernel
def _is_passed_over(s: State, rules: Rules, options: Moves, count: int, index: int) -> bool:
    """The moves that the heuristic spends no time on."""
    move = rules.moves[options[index]]
    if move.verb in (verbs.SHUFFLE, verbs.SORT_TOP, verbs.DEQUEUE):
        return True
    next_is_listed = index + 1 < count and options[index + 1] == options[index] + 1
    if move.verb == verbs.DRAW:  # all but the biggest draw
        return next_is_listed and move.amount < verbs.MAX_DRAW
    if move.verb == verbs.FLY and move.target == the.HEAD and s.djs[s.to_move].known == 0:
        return True
    handles_card = move.verb in (verbs.FLY, verbs.ENQUEUE, verbs.PLAY_SONG, verbs.PLAY_CARD)
    return handles_card and not move.parallel and next_is_listed  # parallel seconds would pay for it


@kernel
def estimate(s: State, rules: Rules, out: Floats) -> None:
    """Roughly what each seat will get, for a playout that is cut short. It may spoil the state."""
    difference = 0.0
    for seat in range(2):
        s.to_move = seat
        value = judge(s, rules, seat)
        hand = s.djs[seat].hand
        for place in range(hand.count):
            value += KEPT * max(appeal(s, rules, seat, rules.cards[hand.cards[place]]), 0.0)
        difference += value if seat == 0 else -value
    out[0] = math.tanh(difference / SURE_LEAD)
    out[1] = -out[0]


@kernel
def _value(s: State, rules: Rules, action: int, work: Records) -> float:
    seat, dj, move = s.to_move, s.djs[s.to_move], rules.moves[action]
    if move.verb == verbs.DONE:
        return -WIN
    if s.phase in (the.SETUP, the.SORT, the.DIG, the.SWAP_IN):
        return appeal(s, rules, seat, rules.cards[move.card])
    if s.phase == the.SWAP_OUT:
        return -appeal(s, rules, seat, rules.cards[move.card])

    preview(s, rules, action, work)
    after: State = work[0]
    if not after.paid_with_dice and after.ending == RUNNING:
        judge_turn(after, rules)
    value = judge(after, rules, seat)
    if s.countdown == 0 and culprit(after, rules) == seat and not is_spoiled(s.mix):
        return value - WIN / 2  # only breaking a countdown is worth spoiling a clean mix
    if move.verb == verbs.ENQUEUE:
        return value - HELD * appeal(s, rules, seat, rules.cards[move.card])
    if move.verb == verbs.DIG_SONG:
        best = 0.0
        for place in range(dj.crate.count):
            if rules.cards[dj.crate.cards[place]].is_song:
                best = max(best, appeal(s, rules, seat, rules.cards[dj.crate.cards[place]]))
        return value + DUG * best
    if move.verb == verbs.FLY and dj.known == 0:
        fullest = max(s.mix.bands[0], s.mix.bands[1], s.mix.bands[2], s.mix.bands[3])
        safe = (
            s.mix.volume + 3 <= the.FULL_VOLUME
            and fullest < the.BAND_LIMIT
            and dice_total(after.djs[seat]) >= 3
        )
        return value + (BLIND_FLY if safe else -RISKY_FLY)
    held, holding = dj.hand.count, after.djs[seat].hand.count
    return value + CARD_IN_HAND * (holding - held) * HAND_SIZE / (HAND_SIZE + (held + holding) / 2)


@kernel
def greedy(s: State, rules: Rules, work: Records, stream: Stream) -> int:
    """The action with the best lead in VP and coins one move ahead. A win beats all; ties fall at random."""
    options = scratch_moves(_ROOM)
    best, best_value = 0, -10 * WIN
    for index in range(legal(s, rules, options)):
        value = _lead_after(s, rules, options[index], work) + below(stream, 1 << 20) / (1 << 21)
        if value > best_value:
            best, best_value = int(options[index]), value
    return best


@kernel
def greedy_odds(s: State, rules: Rules, work: Records, leads: Floats, out: Floats) -> None:
    options = scratch_moves(_ROOM)
    count, top, tied = legal(s, rules, options), -10 * WIN, 0
    for index in range(count):
        leads[index] = _lead_after(s, rules, options[index], work)
        if leads[index] > top:
            top, tied = leads[index], 0
        tied += leads[index] == top
    for index in range(count):
        out[options[index]] = (leads[index] == top) / tied


@kernel
def _lead_after(s: State, rules: Rules, action: int, work: Records) -> float:
    preview(s, rules, action, work)
    vp, coins = score(work[0], rules, s.to_move)
    their_vp, their_coins = score(work[0], rules, 1 - s.to_move)
    return float(WIN * work[0].rewards[s.to_move] + vp + coins - their_vp - their_coins)
