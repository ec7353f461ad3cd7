"""The kernels behind the duel's `views.cards`. They are `cards-v0`, and so frozen."""

import numpy as np

from spin_env.core.card_reader import CardReader, Sizes
from spin_env.core.kernel import fetch_ahead
from spin_env.core.kernel import unsigned_kernel as kernel
from spin_env.core.records import Floats, Ints, Moves, Records
from spin_env.games.duel.cards.vocabulary import BANDS, TALLIES
from spin_env.games.duel.engine import actions as verbs
from spin_env.games.duel.engine import card_columns as at
from spin_env.games.duel.engine.effects import LARGEST_EFFECT, describe
from spin_env.games.duel.engine.observe import observe
from spin_env.games.duel.engine.rulebook import DRAW_ABILITY, NO_ABILITY, CardRow, Move, Points, Reach, Rules
from spin_env.games.duel.engine.state import COLOR_COUNT, MAX_CRATE, NONE, UNTIED

VERSION = "cards-v0"
_BAND_COUNT, _TALLY_COUNT = len(BANDS), len(TALLIES)
_ZERO = np.float32(0)


def card_reader(card_count: int) -> CardReader:
    sizes = Sizes(*map(len, at.COLUMNS), seats=2)  # type: ignore[misc]
    bounds = {"table": (-1.0, MAX_CRATE), "rules": (0.0, 1.0), "zones": (0.0, MAX_CRATE)}
    bounds["action_effects"] = (-LARGEST_EFFECT, LARGEST_EFFECT)
    kernels = write_rules, write_actions, write_observed, write_effects
    return CardReader(VERSION, at.COLUMNS, sizes, bounds, card_count, *kernels)


@kernel
def write_rules(first: int, stop: int, rules: Records, out: Floats) -> None:
    for i in range(first, stop):
        for number in range(rules[i].card_count):
            _write_card(rules[i].cards[number], out[i, number])


@kernel
def _write_card(card: CardRow, out: Floats) -> None:
    """Each field has columns of its own, so that no two cards that play differently look alike."""
    out[at.KIND + card.kind] = 1
    out[at.IN_MIXER] = card.in_mixer
    _write_set(out, at.BAND_SET, card.bands, _BAND_COUNT)
    out[at.VOLUME] = _ratio(card.volume, 3)
    _write_set(out, at.COLOR_SET, card.colors, COLOR_COUNT)
    _write_set(out, at.EXCLUDES, card.excludes, COLOR_COUNT)
    _write_amount(out, at.DICE, card.dice, 6)
    _write_amount(out, at.PARALLEL, card.parallel, 4)
    _write_amount(out, at.LIFE, card.life, 24)

    _write_amount(out, at.GRANT, card.grant, 3)
    if card.grant_color != UNTIED:
        out[at.GRANT_COLOR + card.grant_color] = 1
    out[at.GRANT_PER_DIE] = card.grant_per_die
    _write_amount(out, at.DISCOUNT, card.discount, 2)
    _write_set(out, at.DISCOUNT_COLORS, card.discount_colors, COLOR_COUNT)

    _write_set(out, at.GAIN, card.gain, COLOR_COUNT)
    _write_reach(out, at.GAIN_REACH, card.gain_reach)
    _write_set(out, at.GAIN_IF, card.gain_if, COLOR_COUNT)
    _write_set(out, at.LOSE, card.lose, COLOR_COUNT)
    out[at.LOSE_CHOSEN] = card.lose_chosen
    _write_reach(out, at.LOSE_REACH, card.lose_reach)

    _write_points(out, at.VP, card.vp)
    _write_points(out, at.COINS, card.coins)
    out[at.EXTRA_DIE] = card.extra_die
    out[at.CAPS_VOLUME] = card.caps_volume

    if card.ability != NO_ABILITY:
        out[at.ABILITY + card.ability - 1] = 1
    _write_amount(out, at.ABILITY_DICE, card.ability_dice, 2)
    _write_amount(out, at.ABILITY_PARALLEL, card.ability_parallel, 2)
    _write_set(out, at.ABILITY_NEEDS, card.ability_needs, COLOR_COUNT)
    if card.ability == DRAW_ABILITY:
        out[at.ABILITY_CARDS] = _ratio(card.ability_cards, verbs.MAX_DRAW)
    _write_set(out, at.CUE_COLORS, card.cue_colors, COLOR_COUNT)
    _write_amount(out, at.CUE_DISCOUNT, card.cue_discount, 3)


@kernel
def _ratio(part: int, whole: int) -> np.float32:
    return np.float32(part) / np.float32(whole)


@kernel
def _write_amount(out: Floats, start: int, amount: int, usual: int) -> None:
    """Whether there is any, and how much. `usual` gives a half, and no amount reaches 1."""
    if amount:
        out[start], out[start + 1] = 1, _ratio(amount, amount + usual)


@kernel
def _write_set(out: Floats, start: int, bits: int, length: int) -> None:
    if bits:
        for place in range(length):
            out[start + place] = bits >> place & 1


@kernel
def _write_reach(out: Floats, start: int, reach: Reach) -> None:
    out[start] = reach.everyones
    _write_set(out, start + 1, reach.kinds, 2)


@kernel
def _write_points(out: Floats, starts: tuple[int, int, int, int, int], points: Points) -> None:
    amount, per, color, if_satb, if_colors = starts
    _write_amount(out, amount, points.amount, 2)
    _write_set(out, per, points.tallies, _TALLY_COUNT)
    _write_set(out, color, points.color, COLOR_COUNT)
    out[if_satb] = _ratio(points.if_satb, 3)
    _write_set(out, if_colors, points.if_colors, COLOR_COUNT)


@kernel
def write_actions(first: int, stop: int, rules: Records, cards: Ints, forms: Ints) -> None:
    for i in range(first, stop):
        for action in range(cards.shape[1]):
            move = rules[i].moves[action]
            cards[i, action] = move.card
            forms[i, action] = action if move.card == NONE else _form_of(move)


@kernel
def _form_of(move: Move) -> int:
    way = 1 if move.parallel else 0
    if move.verb == verbs.PICK:
        return at.PICK_FORM
    if move.verb == verbs.ACTIVATE:  # an ability has one way to pay, which the card's rules tell
        return at.ACTIVATE_FORM
    if move.verb == verbs.PLAY_CARD:
        return at.PLAY_CARD_FORM + way
    if move.verb == verbs.PLAY_SONG:
        return at.PLAY_SONG_FORM + 2 * move.target + way
    return (at.ENQUEUE_FORM if move.verb == verbs.ENQUEUE else at.DEQUEUE_FORM) + way


@kernel
def write_observed(
    first: int, stop: int, states: Records, rules: Records, variants: Ints, seats: Ints,
    work: Floats, table: Floats, zones: Floats,
) -> None:  # fmt: skip
    """Every number of an observation goes to the table, or to the row of the card that it is about."""
    seen = work[first]
    for i in range(first, stop):
        fetch_ahead(states, (i + 1) * states.itemsize, (i + 2) * states.itemsize)
        for place in range(len(seen)):
            seen[place] = 0
        observe(states[i], rules[variants[i]], seats[i], seen)
        _sort(seen, rules[variants[i]], table[i], zones[i])


@kernel
def _sort(seen: Floats, rules: Rules, table: Floats, zones: Floats) -> None:
    for place in range(len(table)):
        table[place] = seen[place]
    ahead = len(zones) * zones.strides[0]  # to the next game's zones
    for number in range(rules.card_count):
        card, row = rules.cards[number], zones[number]
        fetch_ahead(row, ahead, ahead + zones.strides[0])
        row[0] = seen[rules.crate_top + number]
        row[1] = seen[rules.swapping + card.song_rank] if card.is_song else _ZERO
        row[2] = seen[rules.planes[0].hand + number]
        for whose in range(2):
            planes, start = rules.planes[whose], at.OPPONENTS_ZONES if whose else at.OWN_ZONES
            row[start] = seen[planes.shown + card.song_rank] if card.is_song else _ZERO
            row[start + 1] = seen[planes.crate + number]
            row[start + 2] = seen[planes.queue + card.song_rank] if card.is_song else _ZERO
            row[start + 3] = seen[planes.bin + number]
            row[start + 4] = seen[planes.in_play + number]
            row[start + 5] = seen[planes.recency + number]
            row[start + 6] = seen[planes.expiry + card.life_rank] if card.life else _ZERO
            row[start + 7] = seen[planes.from_head + card.song_rank] if card.is_song else _ZERO
            row[start + 8] = seen[planes.from_tail + card.song_rank] if card.is_song else _ZERO


@kernel
def write_effects(
    first: int, stop: int, states: Records, rules: Records, variants: Ints, legal: Moves,
    seats: Ints, work: Records, out: Floats,
) -> None:  # fmt: skip
    """A seat that waits gets none, since the mover's legal actions would give their hand away."""
    for i in range(first, stop):
        listed, effects = legal[i], out[i]
        if seats[i] == states[i].to_move:
            for j in range(legal[i, -1]):
                action = listed[j]
                row = effects[action : action + 1]
                describe(states[i], rules[variants[i]], listed[j : j + 1], work[first], row)
