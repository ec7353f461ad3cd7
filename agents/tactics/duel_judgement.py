"""How the duel's heuristic values cards and tables, in VP. It reads only what the mover may know."""

from spin_env.core.game import RUNNING
from spin_env.core.kernel import kernel
from spin_env.games.duel.costs import dice_total
from spin_env.games.duel.mixer import culprit, grant_of
from spin_env.games.duel.rulebook import CardRow, Rules
from spin_env.games.duel.scoring import score
from spin_env.games.duel.state import BAND_LIMIT, DIE_FACES, FULL_VOLUME, NONE, UNTIED, State

WIN = 100.0

# Points.
COIN = 0.5
FLEETING_VP = 0.1  # on a card that will have expired before the night ends
LATE_VP = 1.5  # what a VP of lead gains once the end is near
LATE_LEAD = 2.0  # being ahead at all, by then

# Tempo, which is worth less as the night wears on.
GRANT = 0.35
SPARE_GRANT = 0.1  # beyond what one turn can use
TIED_GRANT = 0.04
USEFUL_GRANT = 6
DIE_SECOND = 0.1
EXTRA_DIE = 0.5
QUEUED = 0.55  # the share of a song's appeal that it has in the queue

# The mix.
CULPRIT = 4.0
CULPRIT_TURN = 2.0
THEIR_FAULT = 0.5
OPENED_AHEAD = 1.5
OPENED_BEHIND = 3.0
THEIRS_TO_CLOSE = 12.0
NEAR_CLOSE = 0.08  # for each step toward a mix that could close, for the DJ who is ahead

# A card's appeal.
PRICE = 0.05
VOLUME_USED = 0.1
NO_ROOM = 0.3
OUT_OF_REACH = 0.1


@kernel
def lateness(s: State, rules: Rules) -> float:
    """0 while the curfew is far off, rising to 1 over its last half minute."""
    return max(0.0, min(1.0, 1 - (rules.curfew - s.night_clock) / 30))


@kernel
def appeal(s: State, rules: Rules, seat: int, card: CardRow) -> float:
    """Roughly what it would be worth to have this card ready to play."""
    value = card.vp.amount + COIN * card.coins.amount * (2 if card.coins.tallies else 1)
    value += (1 - lateness(s, rules)) * card.grant * (GRANT if card.grant_color == UNTIED else TIED_GRANT)
    fits = s.mix.volume + card.volume <= FULL_VOLUME
    for band in range(4):
        if card.bands >> band & 1 and s.mix.bands[band] >= BAND_LIMIT:
            fits = False
    if not fits:
        value *= NO_ROOM
    if card.parallel == 0 and card.dice > DIE_FACES * s.mix.sides[seat].dice_owned:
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
    value = lead + COIN * (coins - their_coins)
    value += late * (LATE_VP * lead + LATE_LEAD * max(-1, min(1, lead)))

    untied = tied = 0
    for index in range(s.played):
        entry = s.in_play[index]
        card, own = rules.cards[entry.card], entry.owner == seat
        if own and card.grant_color == UNTIED:
            untied += grant_of(s, card, seat)
        elif own:
            tied += grant_of(s, card, seat)
        if own and entry.clock and s.countdown == 0:
            value -= (1 - late) * (1 - FLEETING_VP) * (card.vp.amount + COIN * card.coins.amount)
    dj = s.djs[seat]
    tempo = GRANT * min(untied, USEFUL_GRANT) + SPARE_GRANT * max(untied - USEFUL_GRANT, 0) + TIED_GRANT * tied
    value += (1 - 0.7 * late) * (tempo + EXTRA_DIE * s.mix.sides[seat].dice_owned)
    value += DIE_SECOND * (dice_total(dj) - dice_total(s.djs[1 - seat]))
    for place in range(dj.queue.count):
        value += QUEUED * appeal(s, rules, seat, rules.cards[dj.queue.cards[place]])
    return value + _judge_mix(s, rules, seat, closing_lead)


@kernel
def _judge_mix(s: State, rules: Rules, seat: int, closing_lead: int) -> float:
    """Keep the mix clean, close when ahead, and break the countdown when behind."""
    blamed = culprit(s, rules)
    if blamed == seat:
        excess = max(s.mix.level - FULL_VOLUME, 0)
        return -CULPRIT - CULPRIT_TURN * s.spoiled - 0.5 * excess - 10 * lateness(s, rules)
    if blamed != NONE:
        return THEIR_FAULT * s.spoiled
    if s.countdown >= 2 and closing_lead < 0:
        return -THEIRS_TO_CLOSE
    steps = min(s.mix.level, FULL_VOLUME)
    for band in range(4):
        steps += 2 * min(s.mix.bands[band], 1)
    value = NEAR_CLOSE * steps * max(-1, min(1, closing_lead))
    if s.countdown > 0:
        value += OPENED_AHEAD * s.countdown if closing_lead > 0 else -OPENED_BEHIND
    return value
