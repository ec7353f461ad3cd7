"""The search that knows its opponent. How much it finds is measured outside the tests."""

import numpy as np
import pytest

import spin_env
from spin_env.agents import as_agent, batched, load
from spin_env.agents.opponents.response import SearchingResponse, can_be_modelled, can_guide
from spin_env.core.stack import Stack
from spin_env.core.view import Views
from spin_env.games import make_game

GUIDES = {"duel": "resident", "til_dawn": "champion"}


def under_way(game, count, moves=40):
    batch, player = spin_env.Batch(game, count, seed=1), load("heuristic", game)
    for _ in range(moves):
        batch.step(player.act_batch(batch.views()))
    return batch.views()


@pytest.mark.parametrize("game", GUIDES)
def test_a_move_is_legal_and_fixed_by_its_view_and_seed(game):
    views, seeds = under_way(game, 6), np.arange(6)
    response = SearchingResponse("", load(GUIDES[game], game), load("heuristic", game))
    actions = response.act_batch(views, seeds)
    assert views.masks[np.arange(6), actions].all()
    redrawn = Views.of(Stack(views.game, views.resample(seeds + 9)))
    assert np.array_equal(response.act_batch(redrawn.select([4, 1]), seeds[[4, 1]]), actions[[4, 1]])


@pytest.mark.parametrize(("game", "moves"), [("duel", 40), ("til_dawn", 0)])
def test_the_target_plays_the_other_seats_and_may_fail(game, moves):
    views, guide, asked = under_way(game, 8, moves), load(GUIDES[game], game), set()

    def failing(views):
        asked.update(views.seats.tolist())
        raise RuntimeError

    own = views.select(views.seats == 1)
    actions = SearchingResponse("", guide, as_agent(batched(failing), guide.game)).act_batch(own)
    assert own.masks[np.arange(len(own)), actions].all() and asked == set(range(guide.game.seats)) - {1}


def loses_at_once(views, actions):
    games = views.fork(4, seed=0)
    movers = games.seats
    games.step(np.repeat(actions, 4))
    return (games.returns[np.arange(len(games)), movers] < 0).reshape(-1, 4).all(axis=1)


def test_it_avoids_a_loss_that_its_guide_walks_into():
    game = make_game(patience=1)  # the guide does not know that spoiling the mix now ends the night
    guide, batch, found = load("resident", game), spin_env.Batch(game, 64, seed=0), 0
    for _ in range(45):
        views = batch.views()
        probabilities = guide.predict(views, temperature=1)[0]
        first, second = np.argsort(-probabilities, axis=1)[:, :2].T
        second = np.where(probabilities[np.arange(len(views)), second] > 0.01, second, first)
        if len(risky := views.select(loses_at_once(views, first) & ~loses_at_once(views, second))):
            found += len(risky)
            assert not loses_at_once(risky, SearchingResponse("", guide, guide).act_batch(risky)).any()
        batch.step(first)
    assert found >= 3


def test_who_can_be_modelled_and_who_can_guide():
    game = make_game()
    agents = {spec: load(spec) for spec in ("heuristic", "rookie", "ismcts", "rookie:sims=2")}
    agents["one view"] = as_agent(lambda view: 0, game)
    agents["many views"] = as_agent(batched(lambda views: views.masks.argmax(axis=1)), game)
    assert {name for name in agents if can_be_modelled(agents[name])} == {"heuristic", "rookie", "many views"}
    assert {name for name in agents if can_guide(agents[name])} == {"rookie"}
