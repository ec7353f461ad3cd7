import copy
import pickle

import numpy as np
import pytest

import spin_env
from spin_env import Batch
from spin_env.core.game import ALL_SEATS
from spin_env.core.stack import Stack
from spin_env.core.view import Views
from spin_env.games import GAME_IDS, make_game


def play(stack, *names):
    for name in names:
        stack.step(np.array([stack.game.action_index(name)]))
    return stack


def told(stack, seat):
    names = (*stack.game.action_names, "?")
    return [(mover, names[action]) for mover, action in stack.history.seen_by(0, seat)]


def test_the_opponent_sees_a_dig_but_not_what_was_dug():
    stack = play(
        Stack.deal(make_game(), [0], history=True), "pick clap", "done", "done", "dig", "pick e-ride"
    )
    public = [(0, "pick clap"), (0, "done"), (1, "done"), (0, "dig")]
    assert told(stack, 0) == [*public, (0, "pick e-ride")]
    assert told(stack, 1) == told(stack, ALL_SEATS) == [*public, (0, "?")]
    assert Views.of(stack)[0].history == stack.history.seen_by(0, 1)
    assert stack.history.actions(0)[-1] == stack.game.action_index("pick e-ride")


def test_only_the_world_sees_its_theme():
    stack = play(Stack.deal(make_game("til_dawn"), [0], history=True), "theme wisdom", "act valor")
    assert told(stack, 1) == [(1, "theme wisdom"), (0, "act valor")]
    assert told(stack, 0) == told(stack, 2) == [(1, "?"), (0, "act valor")]


@pytest.mark.parametrize("name", GAME_IDS)
def test_an_action_is_hidden_from_a_seat_just_where_the_table_hides_it(name):
    """The observation is the judge: a seat saw an action if another choice would have looked different."""
    batch, met = Batch(name, size=16, seed=3, history=True), set()
    seats = range(batch.game.seats)
    for _ in range(200):
        one, other = batch.stack.copy(), batch.stack.copy()
        movers, actions, others = one.to_move, batch.random_actions(), batch.random_actions()
        one.step(actions), other.step(others)
        for seat in seats:
            asked = np.full(len(batch), seat)
            looks_alike = (one.observe(asked) == other.observe(asked)).all(axis=1)
            for row in np.flatnonzero(actions != others):
                mover, seen = one.history.seen_by(row, seat)[-1]
                verb = batch.action_name(actions[row]).split()[0]
                assert mover == movers[row] and seen in (actions[row], -1)
                if seen == -1:
                    assert seat != mover and looks_alike[row]
                    met.add(verb)
                elif seat != mover and verb in ("pick", "theme"):
                    assert not looks_alike[row]
        batch.step(actions)
    assert met == {"pick" if name == "duel" else "theme"}


@pytest.mark.parametrize(
    ("name", "before", "secrets"),
    [
        ("duel", ["done", "done", "dig"], ["pick clap", "pick e-ride"]),
        ("til_dawn", [], ["theme valor", "theme wisdom"]),
    ],
)
def test_no_byte_of_a_view_tells_two_secret_actions_apart(name, before, secrets):
    start = play(Stack.deal(make_game(name), [4], history=True), *before)
    first, second = (pickle.dumps(Views.of(play(start.copy(), secret))) for secret in secrets)
    assert first == second and pickle.loads(first)[0].history[-1][1] == -1


def test_a_history_is_the_whole_of_a_long_game_and_starts_again_with_the_next():
    batch = Batch(size=3, seed=0, history=True, curfew=900, patience=0)
    played, longest = [[] for _ in range(3)], 0
    for _ in range(900):
        actions = batch.random_actions()
        for row, done in enumerate(batch.step(actions).done):
            played[row] = [] if done else [*played[row], actions[row]]
            assert batch.stack.history.actions(row) == played[row]
        longest = max(longest, *map(len, played))
    assert longest > 300 and min(map(len, played)) < longest
    assert [len(view.history) for view in batch.views()] == [*map(len, played)]


def test_a_view_keeps_the_history_of_its_moment():
    batch = Batch(size=2, seed=0, history=True)
    batch.step([batch.action_index("done")] * 2)
    view = batch.views()[1]
    batch.step(batch.random_actions())
    assert view.history == ((0, batch.action_index("done")),)
    assert copy.deepcopy(batch).views()[1].history == batch.views()[1].history != view.history


def test_a_batch_without_histories_says_how_to_get_them():
    with pytest.raises(spin_env.SpinError, match="history=True"):
        _ = Batch(size=1).views()[0].history


def test_a_resampled_stack_plays_on_with_the_history_that_its_seat_saw():
    stack = play(Stack.deal(make_game(), [0], history=True), "done", "done", "dig", "pick e-ride")
    for source in (stack, Views.of(stack).stack):
        twin = play(source.resampled(1, seed=5), "draw 1")
        assert told(twin, 0)[-2:] == [(0, "?"), (1, "draw 1")]
    hands = {
        str(stack.game.to_position(stack.resampled(1, seed).states)["djs"][0]["hand"]) for seed in range(9)
    }
    assert len(hands) > 1 and len(stack.history.actions(0)) == 4
