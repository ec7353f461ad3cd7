"""Networks that take a sure win and avoid a sure loss."""

import numpy as np
import pytest

import spin_env
from spin_env import SpinError, agents
from spin_env.agents.search.sure_moves import YES, is_sure_loss, is_sure_win, sure_wins
from spin_env.core.view import Views
from tests.agents.search.endgames import GAME, SURE_WINS, after, only_defence

SPECS = ["champion-v1:careful=yes", "rookie:careful=yes,style=closer", "rookie:sims=8,careful=yes"]


@pytest.mark.parametrize("spec", SPECS)
@pytest.mark.parametrize("case", SURE_WINS)
def test_it_plays_a_sure_win_to_its_end(case, spec):
    stack, agent = after(case["seed"], case["before"]), agents.load(spec)
    seat = int(stack.to_move[0])
    while stack.running[0] and stack.to_move[0] == seat:
        stack.step(agent.act_batch(Views.of(stack)))
    assert stack.states["rewards"][0, seat] == 1


@pytest.mark.parametrize("spec", SPECS)
def test_it_finds_a_defence_that_the_pruning_drops(spec):
    views, agent = Views.of(only_defence()), agents.load(spec)
    move = agent.act_batch(views)[0]
    assert GAME.action_name(move).startswith("tempo 2") and agent.predict(views).probabilities[0, move] == 1


def test_it_mends_a_weak_networks_endings_and_changes_nothing_earlier():
    bare, careful = agents.load("rookie"), agents.load("rookie:careful=yes")
    batch, missed, lost = spin_env.Batch("duel", 64, 0), np.zeros(2), np.zeros(2)
    for step in range(60):
        views = batch.views()
        moves, could_win = [agent.act_batch(views, step) for agent in (bare, careful)], sure_wins(views, 999)
        missed += [(could_win.any(1) & (is_sure_win(views, each, 9999) != YES)).sum() for each in moves]
        lost += [(is_sure_loss(views, each, 999) == YES).sum() for each in moves]
        is_calm = (views.states["countdown"] == 0) & (views.states["spoiled"] < 3)
        assert np.array_equal(moves[0][is_calm], moves[1][is_calm])
        batch.step(moves[0])
    assert missed[1] == 0 < missed[0] and lost[1] < lost[0]


@pytest.mark.parametrize(
    ("spec", "game", "cause"),
    [
        ("champion:careful=yes", "til_dawn", "is for the duel"),
        ("champion:careful=1", "duel", "yes or no"),
        ("champion:elo=500,careful=yes", "duel", "no other setting"),
        ("heuristic:careful=yes", "duel", "none of our networks"),
    ],
)
def test_where_it_cannot_apply_it_is_refused(spec, game, cause):
    with pytest.raises(SpinError, match=cause):
        agents.load(spec, game)
