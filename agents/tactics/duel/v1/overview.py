"""The inputs that come before the observation: what each DJ has, and what their other cards could do now."""

from spin_env.agents.tactics.duel.v1.prospects import (
    affords,
    can_fade,
    enters_at,
    excess,
    fading_mends,
    fits,
    holdings,
    lasts,
    patience_left,
    points_if_played,
    points_of,
    squash,
)
from spin_env.core.kernel import copy_state, scratch
from spin_env.core.kernel import unsigned_kernel as kernel
from spin_env.core.records import Floats, Ints, Records
from spin_env.games.duel.cards.vocabulary import MAX_CARDS
from spin_env.games.duel.engine.costs import dice_total, fade_cost
from spin_env.games.duel.engine.rulebook import Rules
from spin_env.games.duel.engine.state import FULL_VOLUME, HEAD, NONE, TAIL, Pile, State

_FOR_BOTH, _FOR_AN_END, _FOR_A_PILE = 6, 5, 14
_FOR_A_DJ = 3 + 2 * _FOR_AN_END + 2 * _FOR_A_PILE
_HAND_AT = _FOR_BOTH + 2 * _FOR_A_DJ
_PATIENCE_AT, _LAST_TURNS = _HAND_AT + _FOR_A_PILE, 4
OVERVIEW = _PATIENCE_AT + _LAST_TURNS


@kernel
def overview(s: State, rules: Rules, seat: int, work: Records, out: Floats) -> None:
    """Write a seat's `OVERVIEW` numbers into zeros."""
    copy_state(work, 0, s)
    table, copies = work[0], scratch(MAX_CARDS)
    for number in range(rules.card_count):
        copies[number] = 0
    lead = lasting_lead = 0
    for whose in range(2):
        table.to_move = seat ^ whose
        table.cue = s.cue if table.to_move == s.to_move else NONE
        dj, own = s.djs[table.to_move], out[_FOR_BOTH + whose * _FOR_A_DJ :]
        vp, lasting, coins, granted = holdings(s, rules, table.to_move)
        lead, lasting_lead = lead + vp * (1 - 2 * whose), lasting_lead + lasting * (1 - 2 * whose)
        own[0], own[1], own[2] = squash(vp, 3), squash(lasting, 3), squash(coins, 3)
        for end in range(2):
            _write_end(table, rules, end, own[3 + end * _FOR_AN_END :])
        piles = own[3 + 2 * _FOR_AN_END :]
        _count(dj.queue, copies)
        _write_pile(table, rules, granted, copies, piles)
        _count(dj.hand, copies)
        if whose == 0:  # the opponent's hand is known only together with their crate
            _write_pile(table, rules, granted, copies, out[_HAND_AT:])
        _count(dj.crate, copies)
        _write_pile(table, rules, granted, copies, piles[_FOR_A_PILE:])
    out[0], out[1] = squash(lead, 2), max(-1, min(1, lead))
    out[2], out[3] = squash(lasting_lead, 2), max(-1, min(1, lasting_lead))
    out[4], out[5] = squash(excess(s), 2), excess(s) == 1
    turns = patience_left(s, rules)
    if 0 < turns <= _LAST_TURNS:  # the observation has it only once spoiled
        out[_PATIENCE_AT + turns - 1] = 1


@kernel
def _write_end(s: State, rules: Rules, end: int, out: Floats) -> None:
    """What it would take, and what it would do, to fade that song."""
    index = s.mix.sides[s.to_move].ends[end]
    if index != NONE:
        out[0], out[1] = can_fade(s, rules, end), fading_mends(s, rules, end)
        out[2] = squash(fade_cost(s, rules, end), 8)
        out[3] = squash(rules.cards[s.in_play[index].card].volume, 2)
        out[4] = squash(points_of(s, rules, s.in_play[index])[0], 2)


@kernel
def _count(pile: Pile, copies: Ints) -> None:
    for place in range(pile.count):
        copies[pile.cards[place]] += 1


@kernel
def _write_pile(s: State, rules: Rules, granted: int, copies: Ints, out: Floats) -> None:
    """Sum up some cards, and clear `copies`. One is *ready* if it could enter play and would fit the mix."""
    size = ready = payable = spoilers = closers = fillers = 0
    best_vp = ready_vp = payable_vp = lasting_vp = ready_coins = ready_grant = 0
    flown_at_head = flown_at_tail = flown_spoilers = 0
    missing_bands = 0
    for band in range(4):
        missing_bands |= (s.mix.bands[band] == 0) << band
    for number in range(rules.card_count):
        count, card = copies[number], rules.cards[number]
        if count == 0:
            continue
        copies[number], size = 0, size + count
        at_head, at_tail = enters_at(s, rules, card, HEAD), enters_at(s, rules, card, TAIL)
        flies = count * (card.dice <= dice_total(s.djs[s.to_move]))
        vp, coins = points_if_played(s, rules, number)
        best_vp = max(best_vp, vp)
        if not (at_head or at_tail):
            continue
        if not fits(s, card):
            spoilers, flown_spoilers = spoilers + count, flown_spoilers + flies
            continue
        ready += count
        flown_at_head, flown_at_tail = flown_at_head + flies * at_head, flown_at_tail + flies * at_tail
        closers += count * (card.volume > 0) * (s.mix.volume + card.volume == FULL_VOLUME)
        fillers += count * (card.bands & missing_bands != 0)
        ready_vp, lasting_vp = max(ready_vp, vp), max(lasting_vp, vp * lasts(s, rules, card.life))
        ready_coins, ready_grant = max(ready_coins, coins), max(ready_grant, card.grant)
        if affords(s, rules, card, granted):
            payable, payable_vp = payable + count, max(payable_vp, vp)
    out[0], out[1], out[2] = squash(ready, 2), squash(payable, 2), squash(spoilers, 2)
    out[3], out[4] = squash(closers, 1), squash(fillers, 1)
    out[5], out[6], out[7] = squash(best_vp, 2), squash(ready_vp, 2), squash(payable_vp, 2)
    out[8], out[9], out[10] = squash(lasting_vp, 2), squash(ready_coins, 2), squash(ready_grant, 3)
    out[11], out[12] = flown_at_head / max(size, 1), flown_at_tail / max(size, 1)
    out[13] = flown_spoilers / max(size, 1)
