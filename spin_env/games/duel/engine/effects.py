"""What an action would do, in numbers. `cards-v0` and the `-v0` agents read them, so they are frozen."""

from spin_env.core.game import RUNNING
from spin_env.core.kernel import kernel
from spin_env.core.records import Floats, Moves, Records
from spin_env.games.duel.engine.costs import dice_total
from spin_env.games.duel.engine.mixer import culprit
from spin_env.games.duel.engine.night import judge_turn
from spin_env.games.duel.engine.preview import preview
from spin_env.games.duel.engine.rulebook import Rules
from spin_env.games.duel.engine.scoring import score
from spin_env.games.duel.engine.state import MAX_IN_PLAY, NONE, SETUP, State

# A "change" is from now, and the others hold after the action, as if it ended the turn.
EFFECTS = (
    *("ends_turn", "reward", "seconds", "change:own_dice", "change:opponent_dice", "change:vp_lead"),
    *("change:coin_lead", "leads_at_curfew", "leads_at_close", "culprit:own", "culprit:opponent"),
    *("countdown", "leads_in_countdown", "change:volume", "change:full", "change:hand"),
)
ACTION_FEATURES = len(EFFECTS)
LARGEST_EFFECT = MAX_IN_PLAY * 3 / 2  # the volume, if all cards left play at once. The others stay within 3


@kernel
def describe(s: State, rules: Rules, actions: Moves, work: Records, out: Floats) -> None:
    """For each action, what it would do to the table: `ACTION_FEATURES` numbers for a network."""
    vp_lead, coin_lead = leads(s, rules)
    for index in range(len(actions)):
        describe_one(s, rules, actions[index], vp_lead, coin_lead, work, out[index])


@kernel
def leads(s: State, rules: Rules) -> tuple[int, int]:
    """The mover's lead in VP, and in coins."""
    vp, coins = score(s, rules, s.to_move)
    their_vp, their_coins = score(s, rules, 1 - s.to_move)
    return vp - their_vp, coins - their_coins


@kernel
def describe_one(
    s: State, rules: Rules, action: int, vp_lead: int, coin_lead: int, work: Records, row: Floats
) -> None:
    """It leaves the state after the action in `work[0]`."""
    preview(s, rules, action, work)
    after, seat = work[0], s.to_move
    row[0] = after.paid_with_dice or after.ending != RUNNING
    if not row[0] and s.phase != SETUP:
        judge_turn(after, rules)
    new_vp, new_coins = score(after, rules, seat)
    their_new_vp, their_new_coins = score(after, rules, 1 - seat)
    lead = new_vp - their_new_vp
    closing_lead = lead + new_coins - their_new_coins
    blamed = culprit(after, rules)
    row[1] = after.rewards[seat]
    row[2] = min((after.night_clock - s.night_clock) / 6, 3.0)
    row[3] = (dice_total(after.djs[seat]) - dice_total(s.djs[seat])) / 6
    row[4] = (dice_total(after.djs[1 - seat]) - dice_total(s.djs[1 - seat])) / 6
    row[5] = max(-2.0, min(2.0, (lead - vp_lead) / 2))
    row[6] = max(-2.0, min(2.0, (new_coins - their_new_coins - coin_lead) / 3))
    row[7] = max(-1, min(1, lead))
    row[8] = max(-1, min(1, closing_lead))
    row[9] = blamed == seat
    row[10] = blamed != seat and blamed != NONE
    row[11] = after.countdown > 0
    row[12] = row[8] * min(after.countdown, 2)
    row[13] = (after.mix.volume - s.mix.volume) / 2
    row[14] = min(after.mix.satb, 1) - min(s.mix.satb, 1)
    row[15] = max(-2.0, min(2.0, (after.djs[seat].hand.count - s.djs[seat].hand.count) / 3))
