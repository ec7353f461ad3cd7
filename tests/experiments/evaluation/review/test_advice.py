"""Hints."""

import numpy as np
import pytest

from spin_env import agents
from spin_env.core.stack import Stack
from spin_env.core.view import Views
from spin_env.experiments.evaluation.review.advice import advise, likings
from spin_env.experiments.evaluation.review.judge import chances_of
from tests.agents.search.endgames import GAME, SURE_WINS, after, only_defence

ADVISERS = ["champion", "heuristic", "random"]


def hint(stack, adviser):
    view = Views.of(stack)[0]
    return advise(view, likings(agents.load(adviser), view))


@pytest.mark.parametrize("adviser", ADVISERS)
@pytest.mark.parametrize("case", SURE_WINS)
def test_hints_lead_through_a_sure_win_and_call_it_certain(case, adviser):
    stack = after(case["seed"], case["before"])
    seat = stack.to_move[0]
    for _ in case["line"]:
        advice = hint(stack, adviser)
        assert (advice.chance, advice.heading) == (1, "You have a sure win")
        stack.step(np.array(advice.actions[:1]))
    assert stack.states["rewards"][0, seat] == 1


@pytest.mark.parametrize("adviser", ADVISERS[:2])
def test_a_hint_gives_the_only_defence(adviser):
    advice = hint(only_defence(), adviser)
    assert [GAME.action_name(action) for action in advice.actions] == ["tempo 2 6"]
    assert 0 < advice.chance < 1 and advice.weights is None and "sure loss" in advice.remark


def test_a_hint_knows_no_hidden_card():
    case = SURE_WINS[0]
    stack = after(case["seed"], case["before"][:40])
    other = Stack(GAME, Views.of(stack).resample(np.array([7])))
    assert other.states.tobytes() != stack.states.tobytes()
    assert hint(stack, "champion") == hint(other, "champion")


def test_the_chance_to_headline_allows_for_the_palace_falling():
    """It rises one time in two, and the first DJ then headlines three times in four."""
    rewards = np.array([0.375, 0.125, 0]) - 0.5
    assert chances_of(rewards) == pytest.approx([0.375, 0.125, 0])
