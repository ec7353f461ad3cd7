"""The tactics of Spin til Dawn."""

import functools

import numpy as np
import pytest

from spin_env.agents.tactics.til_dawn import v0 as tactics
from spin_env.agents.tactics.til_dawn.v0 import action_features as dawn_features
from spin_env.core.records import copy_states, dtype_of
from spin_env.core.stack import Stack
from spin_env.core.stream import Stream
from spin_env.games.til_dawn.game import TilDawn
from tests.games.til_dawn.scenes import BLADE, GAME, JEWEL, MIRROR, Scene, solo, some_states
from tests.playing import redraw

WORK = np.zeros(2, GAME.state_dtype)


def choose(s, seed=0, game=GAME):
    return tactics.choose(s, game.rules[0], WORK, np.array([(seed,)], dtype_of(Stream))[0])


def candidates(s):
    out = np.zeros(GAME.action_count, np.int16)
    return out[: tactics.candidates(s, GAME.rules[0], out)].tolist()


def describe(s, actions):
    out = np.zeros((len(actions), tactics.ACTION_FEATURES), np.float32)
    tactics.describe(s, GAME.rules[0], np.array(actions, np.int16), WORK, out)
    return out


def choice(position, game=GAME, seed=0):
    return GAME.action_names[choose(game.from_position(position, 0)[0], seed, game)]


@functools.cache
def games(count, heuristic_seats):
    """The final states of games in which the other seats play at random, and some states on the way."""
    chooser, stack, met = np.random.default_rng(0), Stack.deal(GAME, np.arange(count)), []
    while len(rows := np.flatnonzero(stack.running)):
        actions = stack.legal[rows, chooser.integers(stack.legal[rows, -1])].astype(np.int64)
        for i, row in enumerate(rows):
            if stack.states[row].to_move in heuristic_seats:
                actions[i] = choose(stack.states[row], chooser.integers(2**62))
        met += [stack.state(row) for row in rows[:4]]
        stack.step(actions, rows)
    return stack.states, met


def test_the_tactics_are_legal_change_nothing_and_read_only_what_the_mover_knows():
    states = np.concatenate(some_states(2) + games(100, (0, 1, 2))[1])
    stack, others, pruned = Stack(GAME, states), copy_states(states), 0
    redraw(GAME, others, stack.to_move, stack.rows)
    untouched = states.tobytes()
    for row in np.flatnonzero(stack.running):
        s, other, legal = states[row], others[row], stack.legal_actions(row)
        assert choose(s, row) == choose(other, row) in candidates(s)
        assert candidates(s) == candidates(other) and set(candidates(s)) <= set(legal)
        features = describe(s, legal)
        assert (features == describe(other, legal)).all() and np.abs(features).max() < 8
        pruned += len(candidates(s)) < len(legal)
    assert states.tobytes() == untouched and pruned > len(states) / 5


def test_three_heuristics_usually_raise_the_palace():
    assert 0.75 < GAME.measures(games(100, (0, 1, 2))[0])["palace_rate"].mean() < 0.98


@pytest.mark.parametrize("seat", range(3))
def test_one_heuristic_has_more_hope_than_two_random_djs(seat):
    assert GAME.measures(games(20, (seat,))[0])["most_hope"][:, seat].mean() >= 0.95


@pytest.mark.parametrize(
    ("position", "expected"),
    [
        (solo(BLADE, "Ac Kc Qc Ks 3c", "Kd"), "spin 5"),
        (solo(BLADE, "4c Kc Qc Ks 3c", "5d 6d 2d"), "cut 2"),
        (solo(BLADE, "3s Kc 4c Ad 5c"), "move 1 3"),
        (solo(BLADE, "- Kc - As 5c", chips=2), "buy 3"),
        (solo(BLADE, "- Kc Ac As 5c", chips=2), "ready"),
        (solo(JEWEL, "9c Kc Qc Ks 8c", "2d 3d 4d"), "redraw"),
        (solo(JEWEL, "9c Kc Qc Ks 8c", "Ad 3h Kd"), "spin 5"),
        (solo(JEWEL, "- 3h Kh - 8c", phase="trump", challenge={"inertia": ["2s", "As", "5s"]}), "trump 3"),
        (solo(MIRROR, "Kc 3c - - 8c", phase="answer", challenge={"inertia": ["9s", "As", "5s"]}), "switch 1"),
        (solo(MIRROR, "2c 3c - - 8c", phase="save", challenge={"inertia": ["9s", "As", "5s"]}), "save"),
    ],
)
def test_the_heuristic_makes_the_plain_move(position, expected):
    assert choice(position) == expected


def test_the_world_helps_a_rival_only_when_the_palace_is_in_doubt():
    opening = {"djs": [{"chips": 3}], "world_chips": 3}
    assert {choice(opening, TilDawn(threshold=195), seed) for seed in range(40)} == {"theme valor"}
    themes = [choice(opening, TilDawn(threshold=100), seed) for seed in range(200)]
    assert len(set(themes)) == 3 and themes.count("theme valor") < 50


def test_the_narrator_gives_the_chips_to_the_lesser_threat():
    meeting = {"scene": "7", "phase": "divide", "dj": MIRROR, "meeting": ["valor", "valor"]}
    for hopes, expected in (((16, 4, 15), "divide 0"), ((4, 16, 15), "divide 3")):
        assert (
            choice({**meeting, "djs": [{"hope": hope} for hope in hopes]}, TilDawn(threshold=100)) == expected
        )


def test_features_tell_a_good_move_from_a_bad_one():
    scene = Scene(solo(BLADE, "Ac Kc - As 3c", chips=1))
    good, bad, buy = describe(
        scene.stack.states[0], [GAME.action_index(n) for n in ("move 1 3", "move 5 2", "buy 3")]
    )
    assert good[dawn_features.KEEPS_GAIN] == pytest.approx(11 / 13) and bad[dawn_features.KEEPS_GAIN] < 0
    assert (good[dawn_features.CHOSEN], bad[dawn_features.CHOSEN]) == (1, 0)
    assert bad[dawn_features.GIVEN_UP] == pytest.approx(11 / 13) and buy[dawn_features.CHIPS] > 0
