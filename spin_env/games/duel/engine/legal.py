"""Which actions are legal.

Tests that go either way at random are joined by `&`, since `and` would be a branch that often mispredicts.
"""

from spin_env.core.game import RUNNING
from spin_env.core.kernel import unsigned_kernel as kernel
from spin_env.core.records import Moves
from spin_env.games.duel.engine import actions as at
from spin_env.games.duel.engine.costs import (
    HANDLING_COST,
    SEARCH_COST,
    SHUFFLE_COST,
    dice_total,
    fade_cost,
    low_total,
    parallel_for,
    song_cost,
)
from spin_env.games.duel.engine.mixer import attachment, colors_when_played, is_barred
from spin_env.games.duel.engine.piles import holds_song
from spin_env.games.duel.engine.rulebook import (
    CUE_ABILITY,
    DRAW_ABILITY,
    EFFECT,
    LOOP,
    REPLAY_ABILITY,
    SAMPLE,
    CardRow,
    Rules,
)
from spin_env.games.duel.engine.state import (
    CHOOSE_COLOR,
    COLOR_COUNT,
    DIE_FACES,
    DIG,
    MAIN,
    NO_LINK,
    NONE,
    QUEUE_LIMIT,
    REMOVE_LOOP,
    REPLAY,
    SETUP,
    SORT,
    SORT_DEPTH,
    SWAP_OUT,
    UNTIED,
    State,
)


@kernel
def legal(s: State, rules: Rules, out: Moves) -> int:
    """List each legal action once, and return how many there are."""
    if s.ending != RUNNING:
        return 0
    if s.phase != MAIN:
        return _choices(s, rules, out)
    dice = dice_total(s.djs[s.to_move]) + low_total(s.djs[1 - s.to_move])
    count = _common_actions(s, rules, dice, out)
    count = _queue_actions(s, rules, dice, out, count)
    count = _hand_actions(s, rules, dice, out, count)
    return _abilities(s, rules, dice, out, count) if s.mix.sides[s.to_move].has_ability else count


@kernel
def _offer(out: Moves, count: int, action: int, allowed: bool) -> int:
    out[count] = action  # written either way, and kept only if allowed: a branch here would often mispredict
    return count + (1 if allowed else 0)


@kernel
def _offer_once(out: Moves, count: int, action: int) -> int:
    for index in range(count):
        if out[index] == action:
            return count
    return _offer(out, count, action, True)


@kernel
def _common_actions(s: State, rules: Rules, dice: int, out: Moves) -> int:
    dj = s.djs[s.to_move]
    crate, parallel, count = (
        dj.crate.count,
        dj.parallel[UNTIED],
        DIE_FACES * s.mix.sides[s.to_move].dice_owned,
    )
    for setting in range(3 * DIE_FACES):
        out[setting] = at.TEMPO_AT + setting
    can_borrow = (not s.borrowing) & (low_total(s.djs[1 - s.to_move]) > 0) & (dice >= 2)
    count = _offer(out, count, at.BORROW_AT, can_borrow)
    for cards in range(1, at.MAX_DRAW + 1):
        count = _offer(out, count, at.DRAW_AT + cards - 1, (dice >= cards + 1) & (crate >= cards))
    count = _offer(out, count, at.SHUFFLE_AT, (dice >= SHUFFLE_COST) & (crate > 0))
    count = _offer(out, count, at.SORT_AT, (dice >= SEARCH_COST) & (crate > 0))
    count = _offer(out, count, at.DIG_AT, (dice >= SEARCH_COST) & holds_song(dj.crate, rules))
    can_swap = (dj.queue.count > 0) & holds_song(dj.hand, rules)
    count = _offer(out, count, at.SWAP_AT, (dice >= HANDLING_COST) & can_swap)
    for end in range(2):
        count = _offer(out, count, at.FLY_AT + 2 * end, (dice >= HANDLING_COST) & (crate > 0))
        count = _offer(out, count, at.FLY_AT + 2 * end + 1, (parallel >= HANDLING_COST) & (crate > 0))
        count = _offer(out, count, at.FADE_AT + end, _pays(dice, fade_cost(s, rules, end)))
    return count


@kernel
def _pays(seconds: int, price: int) -> bool:
    """A price of 0 is a way of paying that is closed."""
    return (price > 0) & (price <= seconds)


@kernel
def _queue_actions(s: State, rules: Rules, dice: int, out: Moves, count: int) -> int:
    dj = s.djs[s.to_move]
    for place in range(dj.queue.count):
        if place > 0 and dj.queue.cards[place] == dj.queue.cards[place - 1]:
            continue
        song = rules.cards[dj.queue.cards[place]]
        count = _offer(out, count, song.actions + at.DEQUEUE_AT, dice >= HANDLING_COST)
        count = _offer(out, count, song.actions + at.DEQUEUE_AT + 1, dj.parallel[UNTIED] >= HANDLING_COST)
        colors = colors_when_played(s, rules, song)
        with_dice = _pays(dice, song_cost(s, rules, song, colors))
        with_parallel = _pays(parallel_for(dj, colors), song.parallel)
        for end in range(2):
            if (with_dice or with_parallel) and attachment(s, rules, colors, end) != NO_LINK:
                count = _offer(out, count, song.actions + at.PLAY_AT + 2 * end, with_dice)
                count = _offer(out, count, song.actions + at.PLAY_AT + 2 * end + 1, with_parallel)
    return count


@kernel
def _hand_actions(s: State, rules: Rules, dice: int, out: Moves, count: int) -> int:
    dj = s.djs[s.to_move]
    parallel, room = dj.parallel[UNTIED], dj.queue.count < QUEUE_LIMIT
    for place in range(dj.hand.count):
        if place > 0 and dj.hand.cards[place] == dj.hand.cards[place - 1]:
            continue
        card = rules.cards[dj.hand.cards[place]]
        # A song goes to the queue, and any other card into play.
        play = card.actions + at.PLAY_AT, not is_barred(s, card), int(card.dice), int(card.parallel)
        enqueue = card.actions + at.ENQUEUE_AT, room, HANDLING_COST, HANDLING_COST
        action, can_go, in_dice, in_parallel = enqueue if card.is_song else play
        count = _offer(out, count, action, can_go & _pays(dice, in_dice))
        count = _offer(out, count, action + 1, can_go & _pays(parallel, in_parallel))
    return count


@kernel
def _abilities(s: State, rules: Rules, dice: int, out: Moves, count: int) -> int:
    parallel = s.djs[s.to_move].parallel[UNTIED]
    for index in range(s.played):
        card = rules.cards[s.in_play[index].card]
        if card.ability and s.in_play[index].owner == s.to_move:
            affordable = card.ability_dice <= dice and card.ability_parallel <= parallel
            if affordable and has_needed_songs(s, rules, card) and has_target(s, rules, card):
                count = _offer_once(out, count, card.activate)
    return count


@kernel
def has_needed_songs(s: State, rules: Rules, card: CardRow) -> bool:
    """Whether the mover's playlist has a song of each color that the card's ability needs."""
    missing = int(card.ability_needs)
    for index in range(s.played):
        entry = s.in_play[index]
        if entry.owner == s.to_move and rules.cards[entry.card].is_song:
            missing &= ~entry.colors
    return missing == 0


@kernel
def has_target(s: State, rules: Rules, card: CardRow) -> bool:
    """Whether the card's ability has anything to act on."""
    dj = s.djs[s.to_move]
    if card.ability == DRAW_ABILITY:
        return dj.crate.count >= card.ability_cards
    if card.ability == CUE_ABILITY:
        return s.cue == NONE
    if card.ability == REPLAY_ABILITY:
        for place in range(dj.bin.count):
            if _can_replay(s, rules.cards[dj.bin.cards[place]]):
                return True
        return False
    for index in range(s.played):
        if rules.cards[s.in_play[index].card].kind == LOOP:
            return True
    return False


@kernel
def _can_replay(s: State, card: CardRow) -> bool:
    return card.kind == EFFECT and not is_barred(s, card)


@kernel
def _choices(s: State, rules: Rules, out: Moves) -> int:
    """The options in setup or a follow-up choice."""
    dj, count = s.djs[s.to_move], 0
    if s.phase == CHOOSE_COLOR:
        for color in range(COLOR_COUNT):
            count = _offer(out, count, at.COLOR_AT + color, True)
        return count
    if s.phase == REMOVE_LOOP:
        for index in range(s.played):
            card = rules.cards[s.in_play[index].card]
            if card.kind == LOOP:
                count = _offer_once(out, count, card.actions + at.PICK_AT)
        return count
    if s.phase == SORT:
        bottom = max(dj.crate.count - SORT_DEPTH, 0)
        for place in range(bottom, bottom + s.unsorted):
            count = _offer_once(out, count, rules.cards[dj.crate.cards[place]].actions + at.PICK_AT)
        return count

    if s.phase in (SETUP, DIG):
        pile = dj.crate
    elif s.phase == REPLAY:
        pile = dj.bin
    else:
        pile = dj.queue if s.phase == SWAP_OUT else dj.hand
    for place in range(pile.count):
        card = rules.cards[pile.cards[place]]
        if s.phase == SETUP:
            qualifies = card.kind == SAMPLE
        else:
            qualifies = _can_replay(s, card) if s.phase == REPLAY else card.is_song
        if qualifies:
            count = _offer_once(out, count, card.actions + at.PICK_AT)
    return _offer(out, count, at.DONE_AT, s.phase == SETUP)
