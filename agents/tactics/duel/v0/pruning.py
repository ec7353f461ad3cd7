"""Which actions of the duel are worth considering."""

from spin_env.core.kernel import kernel
from spin_env.core.records import Moves
from spin_env.games.duel.engine import actions as verbs
from spin_env.games.duel.engine.legal import legal
from spin_env.games.duel.engine.rulebook import Move, Rules
from spin_env.games.duel.engine.state import DIE_FACES, HEAD, QUEUE_LIMIT, State


@kernel
def candidates(s: State, rules: Rules, out: Moves) -> int:
    """The legal actions, less those that another does better."""
    count = 0
    for index in range(legal(s, rules, out)):
        if not _is_dominated(s, rules.moves[out[index]]):
            out[count] = out[index]
            count += 1
    return count


@kernel
def _is_dominated(s: State, move: Move) -> bool:
    dj, side = s.djs[s.to_move], s.mix.sides[s.to_move]
    if move.verb == verbs.TEMPO:  # all but refilling the emptiest die
        emptiest = 0
        for die in range(1, side.dice_owned):
            if dj.dice[die] < dj.dice[emptiest]:
                emptiest = die
        return move.amount < DIE_FACES or move.target != emptiest
    if move.verb == verbs.SHUFFLE:
        return dj.known == 0
    if move.verb == verbs.DEQUEUE:  # unless it makes room, or runs down a clock for free
        for index in range(s.played):
            if move.parallel and s.in_play[index].clock:
                return False
        return dj.queue.count < QUEUE_LIMIT
    if move.verb in (verbs.PLAY_SONG, verbs.FLY):
        return move.target == HEAD and side.songs == 0
    return move.verb == verbs.FADE and move.target == HEAD and side.songs == 1
