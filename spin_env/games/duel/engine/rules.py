"""Taking an action: pay, let time pass, resolve, and make the follow-up choices."""

from spin_env.core.kernel import unsigned_kernel as kernel
from spin_env.core.stream import shuffle
from spin_env.games.duel.engine import actions as verbs
from spin_env.games.duel.engine.costs import cost, dice_total, pay_dice, pay_parallel
from spin_env.games.duel.engine.legal import has_target
from spin_env.games.duel.engine.mixer import attachment, colors_when_played, is_barred, remix, song_colors
from spin_env.games.duel.engine.night import end_turn
from spin_env.games.duel.engine.piles import (
    dequeue,
    draw,
    enqueue,
    insert_sorted,
    push,
    remove,
    take_from_hand,
    take_top,
)
from spin_env.games.duel.engine.rulebook import CUE_ABILITY, DRAW_ABILITY, REPLAY_ABILITY, Move, Rules
from spin_env.games.duel.engine.setup import set_up
from spin_env.games.duel.engine.state import (
    CHOOSE_COLOR,
    DIG,
    MAIN,
    NO_LINK,
    NONE,
    REMOVE_LOOP,
    REPLAY,
    SETUP,
    SORT,
    SORT_DEPTH,
    SWAP_IN,
    SWAP_OUT,
    TAIL,
    InPlay,
    State,
)


@kernel
def step(s: State, rules: Rules, action: int) -> None:
    """Take a legal action."""
    move = rules.moves[action]
    if s.phase == SETUP:
        set_up(s, rules, move)
        return
    if s.phase == MAIN:
        resolve(s, rules, move, pay(s, rules, move))
    else:
        follow_up(s, rules, move)
    if s.phase == MAIN and s.paid_with_dice:
        end_turn(s, rules)


@kernel
def pay(s: State, rules: Rules, move: Move) -> int:
    """Pay, and let time pass. Return what a song attaches to, which was fixed when it was chosen."""
    dj, seconds = s.djs[s.to_move], cost(s, rules, move)
    colors, link = 0, NO_LINK
    if move.verb == verbs.BORROW:
        return link
    if move.verb == verbs.PLAY_SONG:
        colors = colors_when_played(s, rules, rules.cards[move.card])
        link = attachment(s, rules, colors, move.target)
    if move.parallel:
        pay_parallel(dj, seconds, colors)
    elif move.verb != verbs.TEMPO:  # there the die being set pays, even if it is empty
        pay_dice(s, seconds)
    s.paid_with_dice = not move.parallel

    s.night_clock += seconds
    if s.mix.ticking:
        _run_clocks(s, rules, seconds)
    return link


@kernel
def _run_clocks(s: State, rules: Rules, seconds: int) -> None:
    before, index = s.played, 0
    while index < s.played:
        entry = s.in_play[index]
        if 0 < entry.clock <= seconds:
            _overclock(s, index)
        else:
            entry.clock = max(entry.clock - seconds, 0)
            index += 1
    if s.played != before:
        remix(s, rules)


@kernel
def resolve(s: State, rules: Rules, move: Move, link: int) -> None:
    dj, verb = s.djs[s.to_move], move.verb
    if verb == verbs.TEMPO:
        if move.target < s.mix.sides[s.to_move].dice_owned:  # die 3 goes with a card that has just expired
            dj.dice[move.target] = move.amount
    elif verb == verbs.BORROW:
        s.borrowing = True
    elif verb == verbs.DRAW:
        draw(dj, move.amount)
    elif verb == verbs.SHUFFLE:
        shuffle(s.stream, dj.crate.cards, 0, dj.crate.count)
        dj.known = 0
        draw(dj, 1)
    elif verb == verbs.SORT_TOP:
        s.unsorted = min(dj.crate.count, SORT_DEPTH)
        dj.known = max(dj.known, s.unsorted)
        _continue_sort(s)
    elif verb == verbs.DIG_SONG:
        s.phase = DIG
    elif verb == verbs.SWAP:
        s.phase = SWAP_OUT
    elif verb == verbs.ENQUEUE:
        enqueue(dj, move.card)
    elif verb == verbs.DEQUEUE:
        dequeue(dj, move.card)
    elif verb == verbs.FLY:
        _fly(s, rules, move.target)
    elif verb == verbs.FADE:
        _overclock(s, s.mix.sides[s.to_move].ends[move.target])
        remix(s, rules)
    elif verb == verbs.PLAY_SONG:
        remove(dj.queue, move.card)
        s.cue = NONE
        _enter_play(s, rules, move.card, move.target, link)
    elif verb == verbs.PLAY_CARD:
        take_from_hand(dj, move.card)
        _enter_play(s, rules, move.card, TAIL, NO_LINK)
    else:
        _activate(s, rules, move.card)


@kernel
def follow_up(s: State, rules: Rules, move: Move) -> None:
    dj, phase = s.djs[s.to_move], s.phase
    s.phase = MAIN
    if phase == SORT:
        slot = max(dj.crate.count - SORT_DEPTH, 0) + s.unsorted - 1
        place = slot
        while dj.crate.cards[place] != move.card:
            place -= 1
        dj.crate.cards[place], dj.crate.cards[slot] = dj.crate.cards[slot], move.card
        s.unsorted -= 1
        _continue_sort(s)
    elif phase == DIG:
        known_from = dj.crate.count - dj.known
        if remove(dj.crate, move.card) >= known_from:
            dj.known -= 1
        insert_sorted(dj.hand, move.card)
    elif phase == SWAP_OUT:
        s.swapping = move.card
        s.phase = SWAP_IN
    elif phase == SWAP_IN:
        enqueue(dj, move.card)
        dequeue(dj, s.swapping)
        s.swapping = NONE
    elif phase == CHOOSE_COLOR:
        s.in_play[s.played - 1].chosen = 1 << move.target
        remix(s, rules)
    elif phase == REPLAY:
        remove(dj.bin, move.card)
        _enter_play(s, rules, move.card, TAIL, NO_LINK)
    else:
        newest = s.played - 1
        while s.in_play[newest].card != move.card:
            newest -= 1
        _overclock(s, newest)
        remix(s, rules)


@kernel
def _continue_sort(s: State) -> None:
    if s.unsorted > 1:
        s.phase = SORT
    else:  # the last card goes back by itself
        s.unsorted = 0
        draw(s.djs[s.to_move], 1)


@kernel
def _fly(s: State, rules: Rules, end: int) -> None:
    dj = s.djs[s.to_move]
    revealed = take_top(dj)
    card = rules.cards[revealed]
    if card.is_song:
        link = attachment(s, rules, song_colors(s.mix.sides[s.to_move], card), end)
        fits = link != NO_LINK
    else:
        end, link = TAIL, NO_LINK
        fits = not is_barred(s, card)
    if fits and dice_total(dj) >= card.dice:
        _enter_play(s, rules, revealed, end, link)
    else:
        push(dj.bin, revealed)


@kernel
def _activate(s: State, rules: Rules, source: int) -> None:
    card = rules.cards[source]
    if card.ability == DRAW_ABILITY:
        draw(s.djs[s.to_move], card.ability_cards)
    elif card.ability == CUE_ABILITY:
        s.cue = source
    elif has_target(s, rules, card):  # time has passed, so the choice may be empty by now
        s.phase = REPLAY if card.ability == REPLAY_ABILITY else REMOVE_LOOP


@kernel
def _enter_play(s: State, rules: Rules, card: int, end: int, link: int) -> None:
    _write(s.in_play[s.played], card, s.to_move, end, link, rules.cards[card].life, 0)
    s.played += 1
    remix(s, rules)
    if rules.cards[card].lose_chosen:
        s.phase = CHOOSE_COLOR


@kernel
def _overclock(s: State, index: int) -> None:
    """Move a card from play to its owner's bin. The caller remixes."""
    push(s.djs[s.in_play[index].owner].bin, s.in_play[index].card)
    s.played -= 1
    for place in range(index, s.played):
        later = s.in_play[place + 1]
        _write(s.in_play[place], later.card, later.owner, later.end, later.link, later.clock, later.chosen)
    _write(s.in_play[s.played], 0, 0, 0, 0, 0, 0)


@kernel
def _write(entry: InPlay, card: int, owner: int, end: int, link: int, clock: int, chosen: int) -> None:
    entry.card, entry.owner, entry.end, entry.link = card, owner, end, link
    entry.clock, entry.chosen, entry.colors = clock, chosen, 0
