"""What one action of Spin til Dawn is worth in a short playout, for training with `--playouts`."""

from spin_env.agents.tactics.til_dawn.v0.events import play_event
from spin_env.agents.tactics.til_dawn.v0.preludes import bluff, play_prelude
from spin_env.core.game import RUNNING
from spin_env.core.kernel import kernel
from spin_env.core.records import Records
from spin_env.core.stream import derive
from spin_env.games.til_dawn.engine.actions import READY
from spin_env.games.til_dawn.engine.rules import step
from spin_env.games.til_dawn.engine.state import SPINNING, Rules, State

_AGREEMENT = 0.3  # as much hope as the heuristic's move in a prelude counts for


@kernel
def trial(s: State, rules: Rules, action: int, work: Records) -> float:
    """The hope that the mover earns by the event's end, if the heuristic plays on after `action`.

    A prelude pays only later, and through the rivals' hope too, so there the heuristic is the teacher.
    """
    if s.phase < SPINNING:
        usual = play_prelude(s, rules)
        return _AGREEMENT * (action == (usual if usual >= 0 else bluff(s, s.stream)))
    dj, scene, before, luck = s.to_move, s.scene, s.hope[s.to_move], s.stream.word
    while True:
        # Each challenge meets the same inertia whatever was bought before it, so that actions compare fairly.
        draw = 0 if action == READY else 1 + s.chips[s.to_move]
        s.stream.word = derive(derive(luck, 3 * s.rounds + s.turn), draw)
        step(s, rules, action)
        if s.scene != scene or s.ending != RUNNING:
            return float(s.hope[dj] - before)
        action = play_event(s, work)
