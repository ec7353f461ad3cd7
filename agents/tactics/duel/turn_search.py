"""An exact search of the rest of a turn, over every legal move and every card that could turn up.

`agents/search/sure_moves.py` says what is sure. These kernels read only what the seat to move may know.
Released agents play by `find_sound_moves`, so the order and the count of its tries are frozen.
"""

from typing import Annotated, NamedTuple

import numpy as np

from spin_env.core.game import RUNNING, Game
from spin_env.core.kernel import copy_state, kernel
from spin_env.core.records import Floats, Int64, Ints, Masks, Moves, Record, Records, dtype_of
from spin_env.core.stream import derive
from spin_env.games.duel.engine import actions as verbs
from spin_env.games.duel.engine.costs import HANDLING_COST, cost, dice_total, low_total, parallel_for
from spin_env.games.duel.engine.legal import legal
from spin_env.games.duel.engine.night import judge_turn, start_turn, verdict
from spin_env.games.duel.engine.piles import insert_sorted, push, remove
from spin_env.games.duel.engine.resample import is_secret
from spin_env.games.duel.engine.rulebook import DRAW_ABILITY, QUEUE_SONG, Move, Rules
from spin_env.games.duel.engine.rules import follow_up, pay, resolve
from spin_env.games.duel.engine.state import (
    CLOSING_TURNS,
    COLOR_COUNT,
    CURFEW,
    DJ,
    MAIN,
    NONE,
    SETUP,
    Pile,
    State,
)

NO, YES, UNSETTLED = range(3)
FREE = -1  # in place of a move, where none can be sure
LONGEST_LINE = 40  # in moves, for each of the two turns
_LENGTHS = (1, 2, 3, LONGEST_LINE)  # short wins are sought first, so that no long search hides one
_LONGEST_TURNS = 48  # in seconds, about, for this turn and the next
_REMEMBERED = 2**16
_ALL_COLORS = 2**COLOR_COUNT - 1


class _Progress(Record):
    number: Int64  # of this search, so that no earlier one's answers are taken for its own
    tries_left: Int64
    lines_cut: Int64  # how many were too long to be followed to the turn's end
    telling_luck: Int64  # the card that last spoiled a win is tried first, as it often does again
    early_borrower: Int64  # the DJ who had borrowed before the search could choose when, or NONE
    unseen_in_hand: Annotated[list[int], Int64, 2]  # for each DJ: so many of its crate are really in its hand


class Workspace(NamedTuple):
    line: Records  # the state before each move of the line that is being tried
    moves: Moves  # and the legal moves there
    keys: Ints  # positions that have been settled, and their answers
    answers: Masks
    progress: Records


def make_workspace(game: Game) -> Workspace:
    depth = 2 * LONGEST_LINE + 3  # the last holds the ranked moves
    return Workspace(
        line=np.zeros(depth, game.state_dtype),
        moves=np.zeros((depth, game.action_count + 1), np.int16),
        keys=np.zeros(_REMEMBERED, np.int64),
        answers=np.zeros(_REMEMBERED, np.int8),
        progress=np.zeros(1, dtype_of(_Progress)),
    )


@kernel
def find_wins(states: Records, rulebook: Records, work: Workspace, tries: int, wins: Masks) -> None:
    """Mark the moves that begin the quickest sure wins, in zeroed rows."""
    rules = rulebook[0]
    for row in range(len(states)):
        _begin(work, states[row], tries, NONE)
        count = legal(work.line[0], rules, work.moves[0]) if _may_end_now(work.line[0], rules) else 0
        found = False
        for length in range(1, LONGEST_LINE + 1):
            for index in range(count if not found and _is_worth_a_pass(work.line[0], length) else 0):
                if _wins(work, rules, 0, _move(work, 0, index), length):
                    wins[row, work.moves[0, index]] = found = True


@kernel
def try_for_wins(
    states: Records, rulebook: Records, work: Workspace, tries: int, actions: Ints, out: Ints
) -> None:
    """Whether one action in each game begins a sure win: `YES`, `NO` or `UNSETTLED`."""
    for row in range(len(states)):
        _begin(work, states[row], tries, actions[row])
        won, may_end = False, _may_end_now(work.line[0], rulebook[0])
        for length in range(1, LONGEST_LINE + 1):
            if may_end and not won and _is_worth_a_pass(work.line[0], length):
                won = _wins(work, rulebook[0], 0, actions[row], length)
        out[row] = YES if won else NO if work.progress[0].tries_left else UNSETTLED


@kernel
def try_for_losses(
    states: Records, rulebook: Records, work: Workspace, tries: int, actions: Ints, out: Ints
) -> None:
    """Whether one action in each game is a sure loss: `YES`, `NO` or `UNSETTLED`."""
    for row in range(len(states)):
        out[row] = _loses(work, rulebook[0], states[row], tries, actions[row])


@kernel
def find_sound_moves(
    states: Records, rulebook: Records, work: Workspace, tries: int, likings: Floats, out: Ints
) -> None:
    """In each game the most liked of the quickest sure wins, or else of the moves not shown to lose."""
    rules, ranked = rulebook[0], work.moves[-1]
    for row in range(len(states)):
        out[row] = FREE
        if _may_end_soon(states[row], rules):
            moves = ranked[: legal(states[row], rules, ranked)]
            _rank(moves, likings[row])
            out[row] = _first_win(work, rules, states[row], tries, moves)
            if out[row] == FREE:
                out[row] = _first_to_hold(work, rules, states[row], tries, moves)


@kernel
def _rank(moves: Moves, likings: Floats) -> None:
    """The most liked first, and equals by their numbers, since a crate's order must not show."""
    for place in range(1, len(moves)):
        move = moves[place]
        while place and (likings[move], -move) > (likings[moves[place - 1]], -moves[place - 1]):
            moves[place] = moves[place - 1]
            place -= 1
        moves[place] = move


@kernel
def _first_win(work: Workspace, rules: Rules, s: State, tries: int, moves: Moves) -> int:
    if _may_end_now(s, rules):
        _begin(work, s, tries, NONE)
        for length in _LENGTHS:
            for index in range(len(moves)):
                if _wins(work, rules, 0, int(np.int64(moves[index])), length):
                    return int(moves[index])
    return FREE


@kernel
def _first_to_hold(work: Workspace, rules: Rules, s: State, tries: int, moves: Moves) -> int:
    """The favourite, if every move loses."""
    for index in range(len(moves)):
        if _loses(work, rules, s, tries, int(np.int64(moves[index]))) != YES:
            return int(moves[index])
        tries = work.progress[0].tries_left
    return int(moves[0])


@kernel
def _loses(work: Workspace, rules: Rules, s: State, tries: int, action: int) -> int:
    progress = work.progress[0]
    _begin(work, s, tries, action)
    if s.phase == SETUP:
        return NO
    for length in _LENGTHS:
        progress.lines_cut = 0
        holds = _holds(work, rules, 0, action, length)
        if progress.tries_left and (holds or not progress.lines_cut):
            return NO if holds else YES
    return UNSETTLED


@kernel
def _is_worth_a_pass(s: State, length: int) -> bool:
    """Each length has a pass while the parallel seconds allow longer lines. The last pass has the rest."""
    return length in _LENGTHS or HANDLING_COST * length < parallel_for(s.djs[s.to_move], _ALL_COLORS)


@kernel
def _begin(work: Workspace, state: State, tries: int, action: int) -> None:
    copy_state(work.line, 0, state)
    s, progress = work.line[0], work.progress[0]
    progress.number += 1
    progress.tries_left = tries
    progress.telling_luck = 0
    progress.early_borrower = s.to_move if s.borrowing or action == verbs.BORROW_AT else NONE
    progress.unseen_in_hand[s.to_move] = 0
    progress.unseen_in_hand[1 - s.to_move] = _hide_hand(s.djs[1 - s.to_move])


@kernel
def _wins(work: Workspace, rules: Rules, at: int, action: int, length: int) -> bool:
    """Whether the action begins a win in `length` moves from `line[at]`, whichever cards turn up."""
    s, then, progress = work.line[at], work.line[at + 1], work.progress[0]
    ways, first = _ways_to_fall(s, rules, rules.moves[action]), progress.telling_luck
    for luck in range(first, first + ways):
        if not _try(work, rules, at, action, luck % ways):
            return False
        if _turn_is_over(then):
            won = then.ending != RUNNING and then.rewards[s.to_move] > 0
        elif length == 1:
            if at + 1 >= LONGEST_LINE:  # too long to settle
                progress.tries_left = 0
            return False
        else:
            key = _key(work, then, length)
            won = _recall(work, key) == YES
            if _recall(work, key) == UNSETTLED:
                for index in range(_list_ways_to_win(work, rules, at + 1)):
                    won = won or _wins(work, rules, at + 1, _move(work, at + 1, index), length - 1)
                _remember(work, key, YES if won else NO)
        if not won:
            if ways > 1:
                progress.telling_luck = luck % ways
            return False
    return True


@kernel
def _holds(work: Workspace, rules: Rules, at: int, action: int, length: int) -> bool:
    """Whether, with some cards, the action and `length` - 1 more end the turn short of a sure loss."""
    s, then, progress = work.line[at], work.line[at + 1], work.progress[0]
    for luck in range(_ways_to_fall(s, rules, rules.moves[action])):
        if not _try(work, rules, at, action, luck):
            return False
        if _turn_is_over(then):
            if not _is_lost(work, rules, at + 1):
                return True
            continue
        if length == 1:
            progress.lines_cut += 1
            return False
        key = _key(work, then, 0)
        if _recall(work, key) == NO:
            continue
        cut_before = progress.lines_cut
        for index in range(_list_moves(work, rules, at + 1)):
            if _holds(work, rules, at + 1, _move(work, at + 1, index), length - 1):
                return True
        if progress.lines_cut == cut_before:
            _remember(work, key, NO)
    return False


@kernel
def _is_lost(work: Workspace, rules: Rules, at: int) -> bool:
    """Whether the DJ who has just ended a turn has lost, or has left the other a sure win."""
    s = work.line[at]
    seat = s.to_move
    if s.ending != RUNNING:
        return bool(s.rewards[seat] < 0)
    if s.night_clock >= rules.curfew and verdict(s, rules, seat, CURFEW) >= 0:
        return False  # the curfew die may come first
    start_turn(s, rules, 1 - seat)
    if not _may_end_now(s, rules):
        return False
    key = _key(work, s, 1)
    if _recall(work, key) != UNSETTLED:
        return _recall(work, key) == YES
    count = _list_ways_to_win(work, rules, at)
    for length in _LENGTHS:
        for index in range(count):
            if _wins(work, rules, at, _move(work, at, index), length):
                _remember(work, key, YES)
                return True
    _remember(work, key, NO)
    return False


@kernel
def _may_end_now(s: State, rules: Rules) -> bool:
    """Whether this turn could end the night without the curfew die."""
    dj = s.djs[s.to_move]
    seconds = parallel_for(dj, _ALL_COLORS) + max(dice_total(dj) + low_total(s.djs[1 - s.to_move]), 1)
    return s.phase != SETUP and (
        s.countdown + 1 >= CLOSING_TURNS
        or 0 < rules.patience <= s.spoiled + 1
        or s.night_clock + seconds >= 2 * rules.curfew
    )


@kernel
def _may_end_soon(s: State, rules: Rules) -> bool:
    """Likewise, for this turn or the next."""
    return s.phase != SETUP and (
        s.countdown + 2 >= CLOSING_TURNS
        or 0 < rules.patience <= s.spoiled + 2
        or s.night_clock + _LONGEST_TURNS >= 2 * rules.curfew
    )


@kernel
def _try(work: Workspace, rules: Rules, at: int, action: int, luck: int) -> bool:
    """Take the action from `line[at]` into the next state, short of the curfew die. False if out of tries."""
    progress = work.progress[0]
    if progress.tries_left == 0:
        return False
    progress.tries_left -= 1
    copy_state(work.line, at + 1, work.line[at])
    then, move = work.line[at + 1], rules.moves[action]
    if then.phase == MAIN:
        _stack_crate(then.djs[then.to_move], _unseen_cards(then, rules, move), luck)
        resolve(then, rules, move, pay(then, rules, move))
    else:
        follow_up(then, rules, move)
    if then.phase == MAIN and then.paid_with_dice:
        judge_turn(then, rules)
    return True


@kernel
def _turn_is_over(s: State) -> bool:
    return s.ending != RUNNING or (s.phase == MAIN and s.paid_with_dice)


@kernel
def _list_moves(work: Workspace, rules: Rules, at: int) -> int:
    """A sort or a dig ends the turn and only fills the hand, so one of its picks stands for all."""
    count = legal(work.line[at], rules, work.moves[at])
    return 1 if is_secret(work.line[at]) else count


@kernel
def _list_ways_to_win(work: Workspace, rules: Rules, at: int) -> int:
    """The moves that the true crate allows, less those whose result in this turn is just that of another."""
    s, moves = work.line[at], work.moves[at]
    count = waits = 0
    queue_scores = _queue_scores(s, rules)
    crate = s.djs[s.to_move].crate.count - work.progress[0].unseen_in_hand[s.to_move]
    # Borrowing changes this turn's result only by the dice that a last fly finds, so it can wait until then.
    must_fly = s.borrowing and s.phase == MAIN and s.to_move != work.progress[0].early_borrower
    for index in range(_list_moves(work, rules, at)):
        move = rules.moves[moves[index]]
        if _cards_needed(rules, move) > crate or (must_fly and (move.verb != verbs.FLY or move.parallel)):
            continue
        if _only_ends_turn(move, queue_scores):  # one such move stands for all that take as long
            wait = 1 << cost(s, rules, move)
            if waits & wait:
                continue
            waits |= wait
        moves[count] = moves[index]
        count += 1
    return count


@kernel
def _only_ends_turn(move: Move, queue_scores: bool) -> bool:
    """Whether all that the move does to this turn's result is to pass time."""
    if move.verb in (verbs.ENQUEUE, verbs.DEQUEUE, verbs.SWAP):
        return not (move.parallel or queue_scores)
    return move.verb in (verbs.TEMPO, verbs.DRAW, verbs.SHUFFLE, verbs.SORT_TOP, verbs.DIG_SONG)


@kernel
def _queue_scores(s: State, rules: Rules) -> bool:
    for index in range(s.played):
        card = rules.cards[s.in_play[index].card]
        if (card.vp.tallies | card.coins.tallies) & QUEUE_SONG:
            return True
    return False


@kernel
def _move(work: Workspace, at: int, index: int) -> int:
    return int(np.int64(work.moves[at, index]))  # a kernel can call itself only with the types that it got


@kernel
def _cards_needed(rules: Rules, move: Move) -> int:
    """How many cards the crate must hold for a move."""
    if move.verb == verbs.DRAW:
        return move.amount
    if move.verb == verbs.ACTIVATE and rules.cards[move.card].ability == DRAW_ABILITY:
        return rules.cards[move.card].ability_cards
    return 1 if move.verb in (verbs.FLY, verbs.SHUFFLE, verbs.SORT_TOP, verbs.DIG_SONG) else 0


@kernel
def _unseen_cards(s: State, rules: Rules, move: Move) -> int:
    """How many unknown cards a move brings into this turn. Those drawn with dice come too late for it."""
    if move.verb != verbs.FLY and not move.parallel:
        return 0
    return max(_cards_needed(rules, move) - s.djs[s.to_move].known, 0)


@kernel
def _ways_to_fall(s: State, rules: Rules, move: Move) -> int:
    dj, ways = s.djs[s.to_move], 1
    for taken in range(_unseen_cards(s, rules, move)):
        ways *= dj.crate.count - dj.known - taken
    return ways


@kernel
def _stack_crate(dj: DJ, count: int, luck: int) -> None:
    """Choose the next `count` unknown cards. Each `luck` below `_ways_to_fall` is another choice."""
    cards = dj.crate.cards
    for taken in range(count):
        left = dj.crate.count - dj.known - taken
        place, luck = luck % left, luck // left
        cards[place], cards[left - 1] = cards[left - 1], cards[place]


@kernel
def _hide_hand(dj: DJ) -> int:
    """Put the hand's cards that the other DJ cannot know in the crate, and return how many they are."""
    dj.known = 0
    if dj.crate.count == 0:  # then the list that the DJ brought gives the hand away
        return 0
    hidden = dj.hand.count - dj.shown.count
    for place in range(dj.hand.count):
        push(dj.crate, dj.hand.cards[place])
        dj.hand.cards[place] = 0
    dj.hand.count = 0
    for place in range(dj.shown.count):
        remove(dj.crate, dj.shown.cards[place])
        insert_sorted(dj.hand, dj.shown.cards[place])
    return hidden


@kernel
def _key(work: Workspace, s: State, question: int) -> int:
    """A hash of all that can differ within one search and still matter. The crates follow from the rest."""
    key = derive(work.progress[0].number, question)
    for number in (s.to_move, s.phase, s.cue, s.swapping, s.unsorted, s.countdown):
        key = derive(key, number + 1)
    key = derive(key, s.borrowing + 2 * s.paid_with_dice + 4 * s.wobbling + 8 * s.spoiled)
    key = derive(key, s.night_clock)
    for index in range(s.played):
        entry = s.in_play[index]
        for number in (entry.card, entry.owner, entry.end, entry.clock, entry.chosen):
            key = derive(key, number)
    mover, other = s.djs[s.to_move], s.djs[1 - s.to_move]
    for dj in (mover, other):
        key = derive(key, dj.dice[0] + 8 * dj.dice[1] + 64 * dj.dice[2])
        key = _with_pile(_with_pile(key, dj.queue), dj.bin)
    for seconds in mover.parallel:
        key = derive(key, seconds)
    return _with_pile(key, mover.hand)


@kernel
def _with_pile(key: int, pile: Pile) -> int:
    """The order of a pile changes no result."""
    total = 0
    for place in range(pile.count):
        total += derive(0, pile.cards[place]) >> 8
    return derive(key, total)


@kernel
def _recall(work: Workspace, key: int) -> int:
    return int(work.answers[key % _REMEMBERED]) if work.keys[key % _REMEMBERED] == key else UNSETTLED


@kernel
def _remember(work: Workspace, key: int, answer: int) -> None:
    if work.progress[0].tries_left:  # or else it was only a guess
        work.keys[key % _REMEMBERED], work.answers[key % _REMEMBERED] = key, answer
