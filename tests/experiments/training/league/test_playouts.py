"""Judging choices by playouts, and learning from that."""

import numpy as np
import pytest

from spin_env import agents
from spin_env.agents.networks.module import Network
from spin_env.core.devices import CPU
from spin_env.core.stack import Stack
from spin_env.core.view import Views
from spin_env.experiments.cli import main
from spin_env.experiments.training.league.playouts import judge_choices
from tests.games.til_dawn.scenes import GAME, JEWEL, MIRROR, Scene, solo, some_states


def positions():
    return np.concatenate(some_states(7)).astype(GAME.state_dtype)


def judged(states, playouts):
    """Each state's choices, padded with -1, and their gains."""
    stack, network = Stack(GAME, states), Network(agents.load("champion", GAME).checkpoint, GAME)
    seen = network.blank(GAME, len(stack), CPU)
    network.look(stack, stack.to_move, seen)
    gains = np.zeros(seen.actions.shape, np.float32)
    judge_choices(stack, seen.actions, playouts, stack.rows, gains)
    return seen.actions.numpy(), gains


def gains_in(position, playouts):
    actions, gains = judged(Scene(position).stack.states, playouts)
    return {
        GAME.action_names[action]: gain for action, gain in zip(*actions, *gains, strict=True) if action >= 0
    }


def test_a_switch_that_keeps_a_card_in_the_last_round_is_worth_one_hope():
    last = {"rounds": 3, "phase": "answer", "challenge": {"inertia": ["9s", "As", "5s"]}}
    gains = gains_in(solo(MIRROR, "Kc 3c - - 2c", **last), 3)
    assert gains["switch 1"] - gains["done"] == pytest.approx(1) and sum(gains.values()) == pytest.approx(
        0, abs=1e-6
    )


def test_choices_meet_the_same_inertia_even_after_a_buy():
    """The bought card is in a lane of its own, so it could lose hope only by changing the others' luck."""
    states = Scene(solo(JEWEL, "- 8c - 9c 2c", chips=1, rounds=3)).stack.states
    actions, gains = judged(np.repeat(states, 300), 1)
    buy, ready = (gains[actions == GAME.action_index(name)] for name in ("buy 3", "ready"))
    assert (buy > ready).mean() > 0.4 and (buy < ready).mean() < 0.02


def test_a_prelude_is_judged_by_the_heuristics_move():
    gains = gains_in(
        {"djs": [{"chips": 3}], "world_chips": 3, "phase": "bet", "flip": {"theme": "valor", "act": "valor"}},
        2,
    )
    assert gains["bet 3"] > 0 > gains["bet 1"] == gains["bet 2"]


def test_judging_reads_no_hidden_card_and_changes_no_game():
    states = positions()
    before, gains = states.tobytes(), judged(states, 2)[1]
    assert states.tobytes() == before and gains.any()
    np.testing.assert_array_equal(gains, judged(Views(GAME, states).states, 2)[1])


def test_a_short_run_learns_to_prefer_what_the_playouts_do(tmp_path):
    states, expected = positions(), []
    actions, gains = judged(states, 32)
    counts, gains = (actions >= 0).sum(1), gains[actions >= 0]
    starts = np.cumsum(counts) - counts
    flags = "--game til_dawn --playouts 2 --envs 64 --minibatches 8 --entropy 0.01"
    flags += " --evaluations 1 --evaluation-games 6"
    for steps in (1, 30_000):
        assert main(["train", f"--out={tmp_path}", "--overwrite", f"--steps={steps}", *flags.split()]) == 0
        weights = np.exp(agents.load(tmp_path, GAME).evaluate(Views(GAME, states))[1].astype(float))
        expected.append((np.add.reduceat(weights * gains, starts) / np.add.reduceat(weights, starts)).mean())
    assert expected[1] > expected[0] + 0.002
