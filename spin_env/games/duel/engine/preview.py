"""What an action would do, as far as the mover can know beforehand."""

from spin_env.core.kernel import copy_state
from spin_env.core.kernel import unsigned_kernel as kernel
from spin_env.core.records import Records
from spin_env.games.duel.engine.actions import FLY
from spin_env.games.duel.engine.night import judge_turn
from spin_env.games.duel.engine.rulebook import Rules
from spin_env.games.duel.engine.rules import follow_up, pay, resolve
from spin_env.games.duel.engine.state import MAIN, SETUP, State


@kernel
def preview(s: State, rules: Rules, action: int, after: Records) -> None:
    """Put in `after[0]` the state once a legal action has resolved, and its turn is judged if it ends.

    No die is rolled and the next turn does not start. A `fly` of an unknown card is only paid for.
    Cards drawn are the true ones, so read how many there are, never which.
    """
    copy_state(after, 0, s)
    then, move = after[0], rules.moves[action]
    if s.phase == MAIN:
        link = pay(then, rules, move)
        if move.verb != FLY or s.djs[s.to_move].known > 0:
            resolve(then, rules, move, link)
    elif s.phase != SETUP:
        follow_up(then, rules, move)
    if then.paid_with_dice:
        judge_turn(then, rules)
