"""Tactics for Spin til Dawn: the heuristic's move, the moves worth searching, and hints for a network."""

from spin_env.agents.tactics import Tactics
from spin_env.agents.tactics.til_dawn.v0 import action_features as features
from spin_env.agents.tactics.til_dawn.v0.action_features import ACTION_FEATURES, CHOSEN, outcome
from spin_env.agents.tactics.til_dawn.v0.events import best_trump, mixer_worth, play_event
from spin_env.agents.tactics.til_dawn.v0.preludes import bluff, bluff_odds, play_prelude
from spin_env.agents.tactics.til_dawn.v0.trials import trial
from spin_env.core.kernel import kernel
from spin_env.core.records import Floats, Moves, Records
from spin_env.core.stream import Stream
from spin_env.games.til_dawn.engine.actions import ACT, BUY, CUT, MOVE, READY, SAVE, TRUMP
from spin_env.games.til_dawn.engine.cards import STRENGTH, SUIT
from spin_env.games.til_dawn.engine.event import beats
from spin_env.games.til_dawn.engine.rules import legal
from spin_env.games.til_dawn.engine.schedule import ROUNDS
from spin_env.games.til_dawn.engine.state import ANSWERING, MEETING, SAVING, SPINNING, Rules, State

_MIDDLING = 7  # the mean strength of a bought card


@kernel
def choose(s: State, rules: Rules, work: Records, stream: Stream) -> int:
    action = play_event(s, work) if s.phase >= SPINNING else play_prelude(s, rules)
    return action if action >= 0 else bluff(s, stream)


@kernel
def odds(s: State, rules: Rules, work: Records, spare: Floats, out: Floats) -> None:
    action = play_event(s, work) if s.phase >= SPINNING else play_prelude(s, rules)
    if action >= 0:
        out[action] = 1
    else:
        bluff_odds(s, out)


@kernel
def candidates(s: State, rules: Rules, out: Moves) -> int:
    """List the legal actions that are not clearly dominated. The heuristic's is among them."""
    count = 0
    for i in range(legal(s, rules, out)):
        if _is_sensible(s, out[i]):
            out[count] = out[i]
            count += 1
    return count


@kernel
def _is_sensible(s: State, action: int) -> bool:
    dj, booth = s.to_move, s.booths[s.to_move]
    if s.phase == MEETING:
        return action == ACT + dj  # it binds nobody
    if s.phase == SAVING:
        return action == SAVE
    if TRUMP <= action < CUT:
        return action == best_trump(s) or not beats(s, booth.slots[action - TRUMP + 1], action - TRUMP)
    if not MOVE <= action < READY:
        return True
    lane = (action - MOVE) % 3
    if lane == mixer_worth(s, booth, ROUNDS - s.rounds)[1]:
        return True
    old = booth.slots[lane + 1]
    if action >= BUY:
        return bool(SUIT[old] != dj and STRENGTH[s.scene, old] < _MIDDLING)
    new = booth.slots[4 * ((action - MOVE) // 3)]
    return bool(SUIT[old] != dj and (SUIT[new] == dj or STRENGTH[s.scene, new] > STRENGTH[s.scene, old]))


@kernel
def describe(s: State, rules: Rules, actions: Moves, work: Records, out: Floats) -> None:
    """Write the features of each legal action into its zeroed row."""
    if len(actions) == 0:
        return
    chosen = play_event(s, work) if s.phase >= SPINNING else play_prelude(s, rules)
    usual_kept, usual_worth = outcome(s, chosen, work) if s.phase >= ANSWERING else (0, 0.0)
    for i in range(len(actions)):
        action, row = actions[i] + 0, out[i]  # as a wide integer, so that nothing compiles twice
        row[CHOSEN] = action == chosen
        if s.phase < SPINNING:
            features.describe_prelude(s, rules, action, row)
        elif s.phase < ANSWERING:
            features.describe_preparation(s, action, work, row)
        else:
            kept, worth = outcome(s, action, work)
            row[features.KEEPS], row[features.KEEPS_GAIN] = kept / 3, kept - usual_kept
            row[features.WORTH_GAIN] = worth - usual_worth


# Luck swamps most choices here, so a new network starts near the heuristic, and learns where to differ.
TACTICS = Tactics(
    __name__, choose, candidates, describe, ACTION_FEATURES, odds, trial=trial, FIRST_LEANINGS={CHOSEN: 3.0}
)
