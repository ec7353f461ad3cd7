"""How the duel's heuristic values cards and tables, on a scale where a VP is 1.

The weights were tuned by self-play (SPSA) on a mix of crates. They are part of `heuristic-v0`, and so frozen.
"""

from spin_env.core.game import RUNNING
from spin_env.core.kernel import kernel
from spin_env.games.duel.engine import state as the
from spin_env.games.duel.engine.costs import dice_total
from spin_env.games.duel.engine.mixer import attachment, culprit, grant_of, song_colors
from spin_env.games.duel.engine.rulebook import CardRow, Rules
from spin_env.games.duel.engine.scoring import score
from spin_env.games.duel.engine.state import State

WIN = 100.0

# Points.
LEAD = 0.098  # being ahead at all
COIN = 0.5
FLEETING_VP = 0.081  # on a card that will have expired before the night ends
LATE_VP = 2.1  # what a VP of lead gains once the end is near
LATE_LEAD = 1.0  # being ahead at all, by then

# Tempo, which is worth less as the night wears on.
GRANT = 2.6
SPARE_GRANT = 0.039  # beyond what one turn can use
TIED_GRANT = 0.033
USEFUL_GRANT = 6
DIE_SECOND = 0.24
THEIR_SECOND = 0.023
EXTRA_DIE = 1.0
QUEUED = 0.2  # the share of a song's appeal that it has in the queue

# The mix.
CULPRIT = 0.32
CULPRIT_TURN = 5.0
THEIR_FAULT = 1.2
OPENED_AHEAD = 2.0
OPENED_BEHIND = 6.6
THEIRS_TO_CLOSE = 41.0
NEAR_CLOSE = 0.31  # for each step toward a mix that could close, for the DJ who is ahead

# A card's appeal.
PRICE = 0.05
VOLUME_USED = 0.023
NO_ROOM = 0.43
OUT_OF_REACH = 0.016
NO_MATCH = 0.22
APPEAL_VP = 2.1
APPEAL_GRANT = 0.12


@kernel
def lateness(s: State, rules: Rules) -> float:
    """0 while the curfew is far off, rising to 1 over its last half minute."""
    return max(0.0, min(1.0, 1 - (rules.curfew - s.night_clock) / 30))


@kernel
def appeal(s: State, rules: Rules, seat: int, card: CardRow) -> float:
    """Roughly what it would be worth to `seat`, who is to move, to have this card ready to play."""
    value = APPEAL_VP * card.vp.amount + COIN * card.coins.amount * (2 if card.coins.tallies else 1)
    value += (
        (1 - lateness(s, rules))
        * card.grant
        * (APPEAL_GRANT if card.grant_color == the.UNTIED else TIED_GRANT)
    )
    if card.is_song:
        colors = song_colors(s.mix.sides[seat], card)
        if colors & card.vp.if_colors != card.vp.if_colors:
            value -= APPEAL_VP * card.vp.amount
        if (
            attachment(s, rules, colors, the.HEAD) == the.NO_LINK
            and attachment(s, rules, colors, the.TAIL) == the.NO_LINK
        ):
            value *= NO_MATCH
    fits = s.mix.volume + card.volume <= the.FULL_VOLUME
    for band in range(4):
        if card.bands >> band & 1 and s.mix.bands[band] >= the.BAND_LIMIT:
            fits = False
    if not fits:
        value *= NO_ROOM
    if card.parallel == 0 and card.dice > the.DIE_FACES * s.mix.sides[seat].dice_owned:
        value *= OUT_OF_REACH
    return value - PRICE * (card.parallel or min(card.dice, 9)) - VOLUME_USED * card.volume


@kernel
def judge(s: State, rules: Rules, seat: int) -> float:
    """How good the table is for `seat`, whose turn has just been judged."""
    if s.ending != RUNNING:
        return WIN * s.rewards[seat]
    late = lateness(s, rules)
    vp, coins = score(s, rules, seat)
    their_vp, their_coins = score(s, rules, 1 - seat)
    lead, closing_lead = vp - their_vp, vp + coins - their_vp - their_coins
    value = lead + LEAD * max(-1, min(1, lead)) + COIN * (coins - their_coins)
    value += late * (LATE_VP * lead + LATE_LEAD * max(-1, min(1, lead)))

    untied = tied = 0
    for index in range(s.played):
        entry = s.in_play[index]
        card, own = rules.cards[entry.card], entry.owner == seat
        if own and card.grant_color == the.UNTIED:
            untied += grant_of(s, card, seat)
        elif own:
            tied += grant_of(s, card, seat)
        if own and entry.clock and s.countdown == 0:
            value -= (1 - late) * (1 - FLEETING_VP) * (card.vp.amount + COIN * card.coins.amount)
    dj = s.djs[seat]
    tempo = (
        GRANT * min(untied, USEFUL_GRANT) + SPARE_GRANT * max(untied - USEFUL_GRANT, 0) + TIED_GRANT * tied
    )
    value += (1 - 0.7 * late) * (tempo + EXTRA_DIE * s.mix.sides[seat].dice_owned)
    value += DIE_SECOND * dice_total(dj) - THEIR_SECOND * dice_total(s.djs[1 - seat])
    for place in range(dj.queue.count):
        value += QUEUED * appeal(s, rules, seat, rules.cards[dj.queue.cards[place]])
    return value + _judge_mix(s, rules, seat, closing_lead)


@kernel
def _judge_mix(s: State, rules: Rules, seat: int, closing_lead: int) -> float:
    """Keep the mix clean, close when ahead, and break the countdown when behind."""
    blamed = culprit(s, rules)
    if blamed == seat:
        excess = max(s.mix.level - the.FULL_VOLUME, 0)
        return -CULPRIT - CULPRIT_TURN * s.spoiled - 0.5 * excess - 10 * lateness(s, rules)
    if blamed != the.NONE:
        return THEIR_FAULT * s.spoiled
    if s.countdown >= 2 and closing_lead < 0:
        return -THEIRS_TO_CLOSE
    steps = min(s.mix.level, the.FULL_VOLUME)
    for band in range(4):
        steps += 2 * min(s.mix.bands[band], 1)
    value = NEAR_CLOSE * steps * max(-1, min(1, closing_lead))
    if s.countdown > 0:
        value += OPENED_AHEAD * s.countdown if closing_lead > 0 else -OPENED_BEHIND
    return value
