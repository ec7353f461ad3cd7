"""Numbers that help a network judge an action of Spin til Dawn."""

import math

from spin_env.agents.tactics.til_dawn.v0.events import (
    bought_worth,
    chip_price,
    finish_challenge,
    mixer_worth,
    worth,
)
from spin_env.agents.tactics.til_dawn.v0.preludes import flip_odds, stake_in
from spin_env.core.kernel import kernel
from spin_env.core.records import Floats, Records
from spin_env.games.til_dawn.engine import actions as verbs
from spin_env.games.til_dawn.engine import event
from spin_env.games.til_dawn.engine.booth import cut, move, spin, switch
from spin_env.games.til_dawn.engine.cards import NO_CARD, STRENGTH, SUIT, WILD
from spin_env.games.til_dawn.engine.prelude import MEETING_CHIPS, dj_strength
from spin_env.games.til_dawn.engine.schedule import ROUNDS
from spin_env.games.til_dawn.engine.state import BETTING, KEPT, Rules, State

ACTION_FEATURES = 12
(
    CHOSEN,  # 1 for the heuristic's move, unless it would bluff
    KEEPS,  # the share of the mixer expected to beat this challenge's inertia
    KEEPS_GAIN,  # the cards that the action adds to that
    WORTH_GAIN,  # the same for the rest of the event, less the price of a chip
    CHIPS,  # spent or staked, in threes
    GIVEN_UP,  # the strength of the card that leaves
    GIVEN_UP_SUITED,
    GAINED,  # the strength of the card that takes its place
    GAINED_SUITED,  # in a prelude: whether the virtue is the DJ's own
    NEXT_RECORD,  # the strength of the library's top card afterwards
    DJ_CHIPS,  # the chips that a prelude's DJ can expect from the action, in threes
    WELCOME,  # the same, signed and weighted by whether the mover wants that DJ to have them
) = range(ACTION_FEATURES)

_OPPOSED_ODDS = 0.7  # of a DJ winning a flip, when both sides bluff well


@kernel
def describe_preparation(s: State, action: int, work: Records, row: Floats) -> None:
    """An action before the inertia."""
    dj, rounds, trials = s.to_move, ROUNDS - s.rounds, work[0].booths
    booth, trial = s.booths[dj], trials[1]
    trials[1] = booth
    old = new = NO_CARD
    if action < verbs.MOVE:
        new, old = booth.library[0], spin(trial, action - verbs.SPIN)
    elif action < verbs.BUY:
        side, lane = (action - verbs.MOVE) // 3, (action - verbs.MOVE) % 3
        new, old = booth.slots[4 * side], move(trial, side, lane)
    elif action < verbs.READY:
        old = booth.slots[action - verbs.BUY + 1]
    elif verbs.CUT <= action < verbs.SWITCH:
        cut(trial, action - verbs.CUT + 1)
        old, new = booth.library[0], trial.library[0]
    elif verbs.SWITCH <= action < verbs.DONE:
        switch(trial, action - verbs.SWITCH)
        old, new = trial.slots[4 * (action - verbs.SWITCH)], booth.slots[4 * (action - verbs.SWITCH)]
    row[GIVEN_UP], row[GIVEN_UP_SUITED] = STRENGTH[s.scene, old] / WILD, SUIT[old] == dj
    row[GAINED], row[GAINED_SUITED] = STRENGTH[s.scene, new] / WILD, SUIT[new] == dj
    row[NEXT_RECORD] = STRENGTH[s.scene, trial.library[0]] / WILD
    keeps = mixer_worth(s, booth, 1)[0]
    row[KEEPS_GAIN] = mixer_worth(s, trial, 1)[0] - keeps
    row[WORTH_GAIN] = worth(s, trial, rounds) - worth(s, booth, rounds)

    if verbs.BUY <= action < verbs.READY:
        row[KEEPS_GAIN] = bought_worth(s, action - verbs.BUY, 1, trials)
        row[WORTH_GAIN] = bought_worth(s, action - verbs.BUY, rounds, trials) - chip_price(s)
        row[CHIPS] = 1 / 3
        row[GAINED], row[GAINED_SUITED] = 7 / WILD, 1 / 4
    elif action == verbs.REDRAW:
        for i in range(booth.library_size):
            row[GIVEN_UP] += STRENGTH[s.scene, booth.library[i]] / WILD / booth.library_size
            row[GIVEN_UP_SUITED] += int(SUIT[booth.library[i]] == dj) / booth.library_size
        row[GAINED], row[GAINED_SUITED], row[NEXT_RECORD] = 7 / WILD, 1 / 4, 7 / WILD
    row[KEEPS] = (keeps + row[KEEPS_GAIN]) / 3


@kernel
def outcome(s: State, action: int, work: Records) -> tuple[int, float]:
    """For an action after the inertia: the cards kept, and that plus the booth's worth afterwards."""
    work[1] = s
    trial = work[1]
    event.step(trial, action)
    finish_challenge(trial)
    kept = 0
    for lane in range(3):
        kept += int(trial.challenge.outcomes[lane] == KEPT)
    return kept, kept + worth(s, trial.booths[s.to_move], ROUNDS - s.rounds - 1)


@kernel
def _wager(odds: float, dj_bet: int, world_bet: int) -> float:
    return odds * world_bet - (1 - odds) * dj_bet


@kernel
def _dj_chips(s: State, action: int) -> float:
    dj, flip = s.order[s.turn], s.flip
    if action == verbs.AGAIN:
        bet = min(3, s.chips[dj], max(1, s.world_chips))
        return _wager(_OPPOSED_ODDS, bet, min(max(1, bet), s.world_chips))
    if verbs.BET <= action < verbs.TAKE_TRUMP and s.phase == BETTING:
        return _wager(_OPPOSED_ODDS, action - verbs.BET, min(max(1, action - verbs.BET), s.world_chips))
    if verbs.BET <= action < verbs.TAKE_TRUMP:  # only the World, who knows the theme, gets here
        odds = flip_odds(s, WILD) if flip.act == flip.theme else 0.5
        return _wager(odds + (1 - odds) / 4 * (flip.act == dj), flip.dj_bet, action - verbs.BET)
    if action == verbs.TAKE_CHIP:
        return 1 + _wager(flip_odds(s, dj_strength(flip, s.scene)), flip.dj_bet, flip.world_bet)
    if action in (verbs.TAKE_TRUMP, verbs.FAVOR_DJ):
        return float(flip.world_bet)
    return float(-flip.dj_bet) if action == verbs.FAVOR_WORLD else 0.0


@kernel
def _welcome(s: State, rules: Rules, dj: int) -> float:
    return 1.0 if dj == s.to_move else math.tanh(30 * stake_in(s, rules, s.to_move, dj))


@kernel
def describe_prelude(s: State, rules: Rules, action: int, row: Floats) -> None:
    dj = s.order[s.turn]
    if action > verbs.SATISFIED:
        first = (action - verbs.DIVIDE) / MEETING_CHIPS
        row[DJ_CHIPS] = first
        row[WELCOME] = first * _welcome(s, rules, s.order[0]) + (1 - first) * _welcome(s, rules, s.order[1])
    elif action < verbs.BET:
        row[GAINED_SUITED] = action == verbs.THEME + dj or action == verbs.ACT + dj
        row[WELCOME] = row[GAINED_SUITED] * _welcome(s, rules, dj) * (action < verbs.ACT)
    else:
        row[CHIPS] = (action - verbs.BET) / 3 if action < verbs.TAKE_TRUMP else 0.0
        row[DJ_CHIPS] = _dj_chips(s, action) / 3
        row[WELCOME] = row[DJ_CHIPS] * _welcome(s, rules, dj)
