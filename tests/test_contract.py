"""What every game guarantees, whatever its rules."""

import copy
import json
import os
import pickle
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import spin_env
from spin_env.core.records import as_bytes
from spin_env.core.stack import Stack
from spin_env.core.view import Views
from spin_env.games import GAME_IDS, make_game
from tests.playing import playthrough, positions, random_action
from tests.refusals import is_true

pytestmark = pytest.mark.parametrize("name", GAME_IDS)
ROOT = Path(__file__).parents[1]


def mid_game(name, moves=20):
    env, rng = spin_env.env(name), np.random.default_rng(0)
    env.reset(seed=4)
    for _ in range(moves):
        env.step(random_action(env, rng))
    return env


def finish(env):
    rng = np.random.default_rng(1)
    while env.stack.running[0]:
        env.step(random_action(env, rng))
    return env.position(), env.rewards


def test_action_names_are_unique_and_go_both_ways(name):
    game = make_game(name)
    assert [game.action_index(game.action_name(i)) for i in range(game.action_count)] == list(
        range(game.action_count)
    )
    with pytest.raises(spin_env.SpinError, match=f"did you mean '{game.action_names[-1]}'"):
        game.action_index(game.action_names[-1] + "x")


def test_slices_tile_the_observation(name):
    game = make_game(name)
    covered = [index for part in game.observation_slices.values() for index in range(part.start, part.stop)]
    assert covered == list(range(game.observation_size))


def test_a_state_is_under_two_kilobytes(name):
    assert make_game(name).state_dtype.itemsize < 2000


def test_options_rebuild_the_same_game(name):
    game = make_game(name)
    again = make_game(game.id, **json.loads(json.dumps(game.options)))
    assert (again.rules.tobytes(), again.card_hash) == (game.rules.tobytes(), game.card_hash)


@pytest.mark.parametrize(
    "clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))], ids=["deepcopy", "pickle"]
)
def test_a_clone_keeps_the_game_and_shares_nothing(name, clone):
    env = mid_game(name)
    before, twin = env.position(), clone(env)
    ending = finish(twin)
    assert env.position() == before
    assert finish(env) == ending
    env.reset(), twin.reset()
    assert env.position() == twin.position()


def test_every_position_resumes_exactly(name):
    env, other, rng = spin_env.env(name), spin_env.env(name), np.random.default_rng(0)
    for seed in range(3):
        env.reset(seed=seed)
        while True:
            other.reset(options={"position": json.loads(json.dumps(env.position()))})
            assert other.position() == env.position()
            assert np.array_equal(other.state(), env.state()) and env.state_space.contains(env.state())
            if not env.stack.running[0]:
                break
            action = random_action(env, rng)
            env.step(action), other.step(action)
            assert other.position() == env.position()


def test_resampling_keeps_the_view_and_forgets_the_rest(name):
    env, other, differed = spin_env.env(name), spin_env.env(name), 0
    for position in list(positions(name, 2))[::3]:
        env.reset(options={"position": position})
        view, seen = env.view(), env.observe(env.agent_selection)
        other.reset(options={"position": view.resample(1)})
        for key, array in other.observe(other.agent_selection).items():
            assert np.array_equal(array, seen[key]) and np.array_equal(array, getattr(view, key))
        assert other.view().resample(2) == view.resample(2)
        differed += view.resample(1) != view.resample(2) != position
    assert differed > 20


def test_a_view_holds_no_trace_of_the_true_state(name):
    batch = spin_env.Batch(name, size=64, seed=0)
    for _ in range(150):
        views = Views(batch.game, batch.stack.states)
        assert np.array_equal(
            as_bytes(Views(batch.game, views.resample(np.array([9]))).states), as_bytes(views.states)
        )
        batch.step(batch.random_actions())


@pytest.mark.parametrize("action", [-1, 10**30, 2.0, "done", None, True, [0], np.array([0, 1])], ids=repr)
def test_nonsense_is_an_illegal_action(name, action):
    env = mid_game(name)
    before = env.position()
    with pytest.raises(spin_env.IllegalAction):
        env.step(action)
    assert env.position() == before


def test_every_masked_action_is_refused_with_a_reason_that_is_true(name):
    env = mid_game(name)
    before = env.position()
    for action in np.flatnonzero(env.view().action_mask == 0):
        with pytest.raises(spin_env.IllegalAction, match="is not legal: ") as refused:
            env.step(action)
        reason = str(refused.value).partition("is not legal: ")[2]
        assert is_true(name, before, env.action_name(action), reason), refused.value
    assert env.position() == before


@pytest.mark.parametrize(("games", "every"), [(3, 9), pytest.param(16, 5, marks=pytest.mark.slow)])
def test_refusals_agree_with_the_rules_throughout_whole_games(name, games, every):
    """Each illegal action gets a true reason, and no reason that was given is true of a legal action."""
    game, given, seen = make_game(name), defaultdict(set), []
    for position in list(positions(name, games))[::every]:
        stack = Stack.resume(game, position, 0)
        legal = {game.action_names[action] for action in stack.legal_actions(0)}
        seen.append((position, legal))
        for index, action in enumerate(game.action_names):
            if action not in legal:
                reason = game.why_illegal(stack.states, index)
                assert is_true(name, position, action, reason), (action, reason, position)
                given[action].add(reason)
    for position, legal in seen:
        for action in legal:
            assert not [reason for reason in given[action] if is_true(name, position, action, reason)]


def test_the_recorded_playthrough_still_plays_the_same(name):
    """It pins the rules, the deals and the observation. A change to any of them needs a new id."""
    assert playthrough(name) == (ROOT / "tests" / "playthroughs" / f"{name}-v0.txt").read_text()


def test_another_process_without_the_jit_plays_the_same(name):
    code = f"from tests.playing import *; np.random.seed(7); print(playthrough({name!r}), end='')"
    settings = {**os.environ, "NUMBA_DISABLE_JIT": "1", "PYTHONHASHSEED": "5"}
    run = subprocess.run([sys.executable, "-c", code], cwd=ROOT, env=settings, capture_output=True, text=True)
    assert run.stdout == playthrough(name), run.stderr
