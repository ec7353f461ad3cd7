"""What the cards mean to one another: what those in play are worth, and what one more would do among them.

Functions that ask about the mover are given a scratch state, whose mover may be either DJ.
"""

import numpy as np

from spin_env.core.kernel import unsigned_kernel as kernel
from spin_env.games.duel.engine.costs import dice_total, fade_cost, low_total, song_cost
from spin_env.games.duel.engine.mixer import attachment, grant_of, is_barred, is_spoiled, song_colors
from spin_env.games.duel.engine.rulebook import CardRow, Rules
from spin_env.games.duel.engine.scoring import worth
from spin_env.games.duel.engine.state import (
    BAND_LIMIT,
    FULL_VOLUME,
    HEAD,
    NO_LINK,
    NONE,
    TAIL,
    UNTIED,
    InPlay,
    State,
)

_USUAL_OVERTIME = 12  # seconds from the curfew to the night's end


@kernel
def squash(count: int, half: int) -> np.float32:
    """Any count on a scale from -1 to 1, where `half` gives a half."""
    return np.float32(count) / np.float32(abs(count) + half)


@kernel
def lasts(s: State, rules: Rules, clock: int) -> bool:
    """Whether a card with so many seconds left should see the end of the night."""
    return clock == 0 or clock > max(rules.curfew - s.night_clock, 0) + _USUAL_OVERTIME


@kernel
def points_of(s: State, rules: Rules, entry: InPlay) -> tuple[int, int]:
    """A card's VP and coins, before a spoiled mix takes its toll."""
    card, vp, coins = rules.cards[entry.card], 0, 0
    if card.vp.amount:
        vp = worth(s, rules, entry, card.vp)
    if card.coins.amount:
        coins = worth(s, rules, entry, card.coins)
    return vp, coins


@kernel
def holdings(s: State, rules: Rules, seat: int) -> tuple[int, int, int, int]:
    """From a DJ's cards in play: VP, those VP that last, coins, and untied parallel seconds."""
    vp = lasting = coins = untied = 0
    for index in range(s.played):
        entry = s.in_play[index]
        if entry.owner == seat:
            card = rules.cards[entry.card]
            more_vp, more_coins = points_of(s, rules, entry)
            vp, coins = vp + more_vp, coins + more_coins
            lasting += more_vp * lasts(s, rules, entry.clock)
            untied += grant_of(s, card, seat) * (card.grant_color == UNTIED)
    return vp, lasting, coins, untied


@kernel
def excess(s: State) -> int:
    """How far the volume and the bands are over their limits, in all."""
    over = max(s.mix.level - FULL_VOLUME, 0)
    for band in range(4):
        over += max(s.mix.bands[band] - BAND_LIMIT, 0)
    return over


@kernel
def patience_left(s: State, rules: Rules) -> int:
    """How many more turns, if each ends with a spoiled mix, would end the night. It is 0 if none would."""
    return max(rules.patience - s.spoiled, 0)


@kernel
def spendable(s: State) -> int:
    return dice_total(s.djs[s.to_move]) + low_total(s.djs[1 - s.to_move])


@kernel
def colors_of(s: State, card: CardRow) -> int:
    return song_colors(s.mix.sides[s.to_move], card) if card.is_song else card.colors


@kernel
def enters_at(s: State, rules: Rules, card: CardRow, end: int) -> bool:
    if card.is_song:
        return attachment(s, rules, colors_of(s, card), end) != NO_LINK
    return not is_barred(s, card)


@kernel
def enters(s: State, rules: Rules, card: CardRow) -> bool:
    return enters_at(s, rules, card, HEAD) or enters_at(s, rules, card, TAIL)


@kernel
def fits(s: State, card: CardRow) -> bool:
    """Whether the card would add to no fault of the mix."""
    room = (card.volume == 0) | s.mix.capped | (s.mix.volume + card.volume <= FULL_VOLUME)
    for band in range(4):
        room &= (card.bands >> band & 1 == 0) | (s.mix.bands[band] < BAND_LIMIT)
    return room


@kernel
def affords(s: State, rules: Rules, card: CardRow, granted: int) -> bool:
    """Whether the mover could pay for it with their dice, or with so many parallel seconds."""
    if 0 < card.parallel <= granted:
        return True
    price = song_cost(s, rules, card, colors_of(s, card)) if card.is_song else card.dice
    return 0 < price <= spendable(s)


@kernel
def put_in_play(s: State, rules: Rules, number: int) -> None:
    """Add a card for the mover, unpaid. The caller remixes, or takes it out again."""
    card, entry = rules.cards[number], s.in_play[s.played]
    entry.card, entry.owner, entry.end, entry.clock = number, s.to_move, TAIL, card.life
    entry.chosen, entry.colors = 0, colors_of(s, card)
    s.played += 1


@kernel
def points_if_played(s: State, rules: Rules, number: int) -> tuple[int, int]:
    """The card's own VP and coins among the cards in play, leaving aside what it would change."""
    if not rules.cards[number].scores:
        return 0, 0
    put_in_play(s, rules, number)
    points = points_of(s, rules, s.in_play[s.played - 1])
    s.played -= 1
    return points


@kernel
def can_fade(s: State, rules: Rules, end: int) -> bool:
    return 0 < fade_cost(s, rules, end) <= spendable(s)


@kernel
def fading_mends(s: State, rules: Rules, end: int) -> bool:
    """Whether a spoiled mix would be clean without the song at that end of the mover's playlist."""
    index = s.mix.sides[s.to_move].ends[end]
    if index == NONE or not is_spoiled(s.mix):
        return False
    card = rules.cards[s.in_play[index].card]
    clean = s.mix.capped | (s.mix.volume - card.volume <= FULL_VOLUME)
    for band in range(4):
        clean &= s.mix.bands[band] - (card.bands >> band & 1) <= BAND_LIMIT
    return clean
