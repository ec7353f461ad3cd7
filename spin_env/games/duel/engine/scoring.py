"""VP and coins."""

from spin_env.core.kernel import unsigned_kernel as kernel
from spin_env.games.duel.engine.rulebook import (
    BIN_SONG,
    MIX_SONG,
    PLAYLIST_CARD,
    PLAYLIST_SONG,
    QUEUE_SONG,
    Points,
    Rules,
)
from spin_env.games.duel.engine.state import FULL_VOLUME, InPlay, Pile, State


@kernel
def score(s: State, rules: Rules, seat: int) -> tuple[int, int]:
    """A DJ's VP and coins."""
    vp = coins = 0
    if s.mix.sides[seat].scoring and not s.mix.imbalanced:
        for index in range(s.played):
            entry = s.in_play[index]
            if (entry.owner == seat) & rules.cards[entry.card].scores:
                more_vp, more_coins = card_points(s, rules, entry)
                vp, coins = vp + more_vp, coins + more_coins
    return vp, coins


@kernel
def card_points(s: State, rules: Rules, entry: InPlay) -> tuple[int, int]:
    """The VP and coins of one card in play, once the mix has taken its toll."""
    card = rules.cards[entry.card]
    vp = coins = 0
    if card.vp.amount and not s.mix.imbalanced:
        vp = max(worth(s, rules, entry, card.vp) - max(s.mix.level - FULL_VOLUME, 0), 0)
    if card.coins.amount and not (s.mix.imbalanced or s.mix.distorted):
        coins = worth(s, rules, entry, card.coins)
    return vp, coins


@kernel
def worth(s: State, rules: Rules, entry: InPlay, points: Points) -> int:
    """What one card's VP or coins come to, before the mix takes its toll."""
    if s.mix.satb < points.if_satb or entry.colors & points.if_colors != points.if_colors:
        return 0
    if points.tallies == 0:
        return int(points.amount)
    count = 0
    for band in range(4):
        if points.tallies >> band & 1:
            count += s.mix.bands[band]
    for index in range(s.played):
        other = s.in_play[index]
        card, own = rules.cards[other.card], other.owner == entry.owner
        if points.color == 0 or other.colors & points.color:
            if points.tallies & PLAYLIST_SONG and own and card.is_song:
                count += 1
            if points.tallies & PLAYLIST_CARD and own and not card.in_mixer:
                count += 1
            if points.tallies & MIX_SONG and card.is_song:
                count += 1
    if points.tallies & QUEUE_SONG:
        count += _count_songs(s.djs[entry.owner].queue, rules, points.color)
    if points.tallies & BIN_SONG:
        count += _count_songs(s.djs[entry.owner].bin, rules, points.color)
    return points.amount * count


@kernel
def _count_songs(pile: Pile, rules: Rules, color: int) -> int:
    count = 0
    for place in range(pile.count):
        card = rules.cards[pile.cards[place]]
        if card.is_song and (color == 0 or card.colors & color):
            count += 1
    return count
