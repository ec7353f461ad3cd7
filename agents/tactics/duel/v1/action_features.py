"""What an action would do: the game's own `EFFECTS`, and then what it would leave each DJ able to do."""

from spin_env.agents.tactics.duel.v1.prospects import (
    affords,
    can_fade,
    colors_of,
    enters,
    excess,
    fading_mends,
    fits,
    lasts,
    patience_left,
    points_if_played,
    points_of,
    put_in_play,
    squash,
)
from spin_env.core.kernel import unsigned_kernel as kernel
from spin_env.core.records import Floats, Moves, Records
from spin_env.games.duel.engine import effects
from spin_env.games.duel.engine.actions import ENQUEUE, PICK
from spin_env.games.duel.engine.costs import low_total
from spin_env.games.duel.engine.mixer import grant_of, remix
from spin_env.games.duel.engine.rulebook import Rules
from spin_env.games.duel.engine.state import FULL_VOLUME, NONE, REMOVE_LOOP, REPLAY, UNTIED, State

_TABLE_AT = effects.ACTION_FEATURES
_NEXT_AT, _FOR_A_DJ = _TABLE_AT + 11, 3
_CARD_AT = _NEXT_AT + 2 * _FOR_A_DJ
_BLAME_AT, _LAST_TURNS = _CARD_AT + 7, 2
ACTION_FEATURES = _BLAME_AT + 2 * _LAST_TURNS
_IS_OWN_FAULT, _IS_THEIR_FAULT = map(effects.EFFECTS.index, ("culprit:own", "culprit:opponent"))


@kernel
def describe(s: State, rules: Rules, actions: Moves, work: Records, out: Floats) -> None:
    """Of the state after an action it reads only what is public, since cards may have been drawn."""
    seat, (vp_lead, coin_lead) = s.to_move, effects.leads(s, rules)
    lead, lasting, coins, untied, tied, _ = _standing(s, rules, seat)
    for index in range(len(actions)):
        effects.describe_one(s, rules, actions[index], vp_lead, coin_lead, work, out[index])
        after, row, move = work[0], out[index, _TABLE_AT:], rules.moves[actions[index]]
        new_lead, new_lasting, new_coins, new_untied, new_tied, theirs = _standing(after, rules, seat)
        row[0], row[1] = 2 * squash(new_lead - lead, 2), 2 * squash(new_lasting - lasting, 2)
        row[2], row[3] = max(-1, min(1, new_lead)), max(-1, min(1, new_lasting))
        row[4] = 2 * squash(new_coins - coins, 3)
        row[5] = 4 * (squash(new_untied, 6) - squash(untied, 6))
        row[6] = 2 * (squash(new_tied, 6) - squash(tied, 6))
        row[7], row[8] = 2 * squash(excess(after), 2), after.mix.level == FULL_VOLUME
        row[9] = squash(low_total(after.djs[seat]), 2)
        row[10] = 0 if out[index, 0] else 2 * squash(after.djs[seat].parallel[UNTIED], 4)
        turns = patience_left(after, rules)
        if 0 < turns <= _LAST_TURNS:
            blame = out[index, _BLAME_AT + 2 * (turns - 1) :]
            blame[0], blame[1] = 2 * out[index, _IS_OWN_FAULT], 2 * out[index, _IS_THEIR_FAULT]

        after.cue = NONE if out[index, 0] else after.cue
        _write_next_turn(after, rules, new_untied, out[index, _NEXT_AT:])
        after.to_move, after.cue = 1 - seat, NONE
        _write_next_turn(after, rules, theirs, out[index, _NEXT_AT + _FOR_A_DJ :])
        after.to_move = seat
        if move.verb == ENQUEUE or (move.verb == PICK and s.phase != REPLAY and s.phase != REMOVE_LOOP):
            _write_card(s, after, rules, move.card, new_untied, out[index, _CARD_AT:])
            put_in_play(after, rules, move.card)
            remix(after, rules)
            final_lead, final_lasting, _, _, _, _ = _standing(after, rules, seat)
            out[index, _CARD_AT + 5] = 2 * squash(final_lead - new_lead, 2)
            out[index, _CARD_AT + 6] = 2 * squash(final_lasting - new_lasting, 2)


@kernel
def _standing(s: State, rules: Rules, seat: int) -> tuple[int, int, int, int, int, int]:
    """A DJ's leads in VP, lasting VP and coins, their untied and tied grants, and the other's untied one."""
    lead = lasting = coins = untied = tied = theirs = 0
    for index in range(s.played):
        entry = s.in_play[index]
        card, is_own = rules.cards[entry.card], entry.owner == seat
        if card.scores:
            sign, (more_vp, more_coins) = 2 * is_own - 1, points_of(s, rules, entry)
            lead, coins = lead + sign * more_vp, coins + sign * more_coins
            lasting += sign * more_vp * lasts(s, rules, entry.clock)
        granted, is_untied = grant_of(s, card, entry.owner), card.grant_color == UNTIED
        untied += granted * is_untied * is_own
        tied += granted * (not is_untied) * is_own
        theirs += granted * is_untied * (not is_own)
    return lead, lasting, coins, untied, tied, theirs


@kernel
def _write_next_turn(s: State, rules: Rules, granted: int, out: Floats) -> None:
    """The queued songs that the mover could play well, the most VP of one, and whether a fade would mend."""
    queue, playable, best_vp = s.djs[s.to_move].queue, 0, 0
    for place in range(queue.count):
        card = rules.cards[queue.cards[place]]
        if fits(s, card) and enters(s, rules, card) and affords(s, rules, card, granted):
            playable, best_vp = playable + 1, max(best_vp, points_if_played(s, rules, queue.cards[place])[0])
    out[0], out[1] = 2 * squash(playable, 2), 2 * squash(best_vp, 2)
    for end in range(2):
        if fading_mends(s, rules, end) and can_fade(s, rules, end):
            out[2] = 1


@kernel
def _write_card(before: State, s: State, rules: Rules, number: int, granted: int, out: Floats) -> None:
    """For a card that an action brings nearer to play: how it suits the table, and the songs in the queue."""
    card, queue, matches, clashes = rules.cards[number], before.djs[s.to_move].queue, 0, 0
    out[0], out[1], out[2] = enters(s, rules, card), fits(s, card), affords(s, rules, card, granted)
    for place in range(queue.count):
        other = rules.cards[queue.cards[place]]
        matches += colors_of(s, card) & colors_of(s, other) != 0
        clashes += card.bands & other.bands != 0
    out[3], out[4] = 2 * squash(matches, 2), 2 * squash(clashes, 2)
