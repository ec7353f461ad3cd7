import contextlib
import json
import random
from pathlib import Path

import numpy as np
import pytest

from spin_env.core.errors import SpinError
from spin_env.core.stack import Stack
from spin_env.core.view import Views
from tests.games.til_dawn.scenes import BLADE, GAME, JEWEL, MIRROR, Scene, solo, some_states

SAMPLE = Path(__file__).parents[2] / "samples" / "position-til-dawn-v1.json"
INERTIA = {"inertia": ["9s", "9h", "9d"]}


def test_every_state_survives_json_to_the_byte():
    for state in some_states(5):
        position = json.loads(json.dumps(GAME.to_position(state)))
        assert GAME.from_position(position, 99).tobytes() == state.tobytes()


def test_the_sample_of_version_1_resumes():
    position = json.loads(SAMPLE.read_text())
    scene = Scene(position)
    assert GAME.to_position(scene.stack.states) == position
    assert (scene["scene"], scene["to_move"], scene.legal()) == ("K", MIRROR, ["done", "save"])


@pytest.mark.parametrize(
    ("position", "message"),
    [
        ([], "table of fields"),
        ({"version": 2, "novel": 1}, "version 2 needs a newer"),
        ({"scen": "A"}, "did you mean 'scene'"),
        ({"scene": "11"}, "unknown scene"),
        ({"scene": "2"}, "Blade needs a record"),
        ({"phase": "spin"}, "scene A has no phase 'spin'"),
        ({"phase": "meet"}, "scene A has no phase 'meet'"),
        ({"phase": "bet"}, "flip.theme is missing"),
        ({"phase": "act", "flip": {"theme": "valour"}}, "did you mean 'valor'"),
        ({"phase": "act", "flip": {"theme": "valor", "dj_bet": 1}}, "dj_bet cannot be set yet"),
        ({"rounds": 3}, "rounds must be from 0 to 2"),
        ({"dj": 1}, "dj cannot be 1"),
        ({"to_move": 0}, "belongs to seat 1"),
        ({"scene": "K", "order": [0, 0, 1]}, "played by seats"),
        ({"world_chips": 7}, "only 6 exist"),
        ({"djs": [{}, {"chips": 1}]}, "Mirror can hold at most 0"),
        ({"djs": [{"hope": -1}]}, r"djs\[0\].hope"),
        ({"ending": "palace"}, "dawn comes only after"),
        ({"stream": "ffffffffffffffff"}, "stream"),
        ({"rewards": [0, 0, float("nan")]}, "rewards"),
        (solo(BLADE, "2c - - - 2c"), "2c is in 2 places"),
        (solo(BLADE, "1c - - - 2c"), "unknown card '1c'"),
        (solo(BLADE, "2c - - - -", "3c"), "needs both records"),
        (solo(BLADE, "2c - - - -", phase="spin"), "needs a library"),
        (solo(BLADE, "2c - - - 4c", "3c", returned=["3c"]), "returned to the deck"),
        (solo(BLADE, "2c - - - 4c", put_away=["2s", "3s", "4s", "5s", "6s", "7s"]), "7 were drawn"),
        (solo(JEWEL, "2c 3h - - 4c", phase="trump"), "needs a challenge"),
        (solo(JEWEL, "2c 3c - - 4c", phase="trump", challenge=INERTIA), "DJ's suit"),
        (solo(JEWEL, "2c 3c - - 4c", phase="answer", challenge=INERTIA), "needs a switch"),
        (solo(MIRROR, "2c Ac - - 3c", phase="save", challenge=INERTIA), "about to lose"),
    ],
)
def test_a_bad_position_is_refused_with_its_cause(position, message):
    with pytest.raises(SpinError, match=f"^position: .*{message}"):
        GAME.from_position(position, 0)


def leaves(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from leaves(value[key], (*path, key))


def test_whatever_damaged_position_is_accepted_can_be_played_on():
    chooser, positions = random.Random(0), [GAME.to_position(state) for state in some_states(17)]
    accepted = []
    for _ in range(1500):
        position = json.loads(json.dumps(chooser.choice(positions)))
        donor = json.loads(json.dumps(chooser.choice(positions)))
        path = chooser.choice(sorted(set(leaves(position)) & set(leaves(donor)) - {()}, key=str))
        place = position
        for key in path[:-1]:
            place, donor = place[key], donor[key]
        new = chooser.choice([donor[path[-1]]] * 4 + [None, [], 2, 4, 12])
        if new != place[path[-1]]:
            place[path[-1]] = new
            with contextlib.suppress(SpinError):
                accepted.append(GAME.from_position({**position, "to_move": None}, 0))
    assert 100 < len(accepted) < 1000
    stack = Stack(GAME, np.concatenate(accepted))
    for row in range(0, len(stack), 5):
        assert GAME.text(stack.state(row), 0)
    for step in range(600):
        rows = np.flatnonzero(stack.running)
        assert (stack.legal[rows, -1] > 0).all()
        if step < 30:
            seen = Views(GAME, stack.states).observations
            assert (seen >= GAME.observation_low).all() and (seen <= GAME.observation_high).all()
        stack.step(stack.legal[rows, step % stack.legal[rows, -1]].astype(np.int64), rows)
    assert not stack.running.any()
