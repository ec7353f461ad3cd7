"""The night as a whole: from the first prelude, scene by scene, to dawn."""

from spin_env.core.game import RUNNING
from spin_env.core.kernel import kernel
from spin_env.core.records import Moves
from spin_env.core.stream import derive
from spin_env.games.til_dawn.engine import booth, event, prelude
from spin_env.games.til_dawn.engine.cards import ALL_CARDS
from spin_env.games.til_dawn.engine.schedule import KING, LINEUP, PAY, mover
from spin_env.games.til_dawn.engine.state import DARK_MESSAGE, NONE, PALACE, SPINNING, STORIES, Rules, State


@kernel
def start(s: State, rules: Rules, seed: int) -> None:
    s.stream.word = derive(seed, 0)
    # The story is public, so it keeps only a few bits of its own stream: `derive` could be run backwards.
    s.story = derive(seed, 1) % STORIES
    prelude.clear_flip(s.flip)
    event.clear_challenge(s.challenge)
    _begin_scene(s)
    s.to_move = mover(s)


@kernel
def legal(s: State, rules: Rules, out: Moves) -> int:
    if s.ending != RUNNING:
        return 0
    return event.legal(s, out) if s.phase >= SPINNING else prelude.legal(s, out)


@kernel
def step(s: State, rules: Rules, action: int) -> None:
    hope_before = (s.hope[0], s.hope[1], s.hope[2])
    scene_over = event.step(s, action) if s.phase >= SPINNING else prelude.step(s, action)
    for seat in range(3):
        s.rewards[seat] = s.hope[seat] - hope_before[seat] if rules.pays_hope else 0
    if scene_over and s.scene == KING:
        _dawn(s, rules)
    elif scene_over:
        s.scene += 1
        _begin_scene(s)
    s.to_move = mover(s)


@kernel
def _begin_scene(s: State) -> None:
    s.deck = ALL_CARDS
    s.put_away = s.returned = s.returned_earlier = 0
    s.turn = s.rounds = 0
    s.meeting[0] = s.meeting[1] = NONE
    for i in range(3):
        booth.clear(s.booths[i])
        s.order[i] = LINEUP[s.scene, i]
    if s.scene == KING:
        for seat in range(3):
            earlier = 0
            for other in range(3):
                earlier += s.hope[other] < s.hope[seat] or (s.hope[other] == s.hope[seat] and other < seat)
            s.order[earlier] = seat
    if PAY[s.scene] > 0:
        event.begin_event(s)
    else:
        prelude.begin_part(s)


@kernel
def _dawn(s: State, rules: Rules) -> None:
    risen = s.hope[0] + s.hope[1] + s.hope[2] >= rules.threshold
    s.ending = PALACE if risen else DARK_MESSAGE
    if rules.pays_hope:
        return
    most = max(s.hope[0], s.hope[1], s.hope[2])
    headliners = int(s.hope[0] == most) + int(s.hope[1] == most) + int(s.hope[2] == most)
    for seat in range(3):
        s.rewards[seat] = int(s.hope[seat] == most) / headliners if risen else -1


@kernel
def end_score(s: State, rules: Rules, seat: int) -> int:
    return int(s.hope[seat])
