"""The champion's review of a game."""

import numpy as np
import pytest

from spin_env import agents
from spin_env.core.stack import Stack
from spin_env.core.view import Views
from spin_env.experiments.evaluation import review as reviewing
from spin_env.experiments.evaluation.review import MOST_PER_SEAT, review
from spin_env.games import make_game
from spin_env.games.duel.teaching.lesson import SCRIPT, lesson_game
from spin_env.replays.replay import Replay
from tests.recorded import record
from tests.table.blunder import game_with_a_blunder


@pytest.mark.parametrize("skip", [0, *(pytest.param(skip, marks=pytest.mark.slow) for skip in (1, 2))])
def test_a_planted_blunder_is_named_first(skip):
    replay, number = game_with_a_blunder(skip)
    judged = review(replay)
    worst = judged.mistakes[0]
    assert (worst.number, worst.seat) == (number, replay.moves[number - 1]["seat"])
    assert replay.game.action_name(worst.played) == replay.moves[number - 1]["action"]
    assert worst.after_best == 1 and worst.cost > 0.5
    assert judged.standings[-1].tolist() == replay.result["rewards"]


def test_a_move_is_judged_on_what_its_player_knew(monkeypatch):
    """The same moves are reviewed with other cards hidden from each mover, and other dice to come."""
    replay, play_through = record(make_game("duel"), limit=40), reviewing._play_through

    def with_other_secrets(game, replay):
        states, actions = play_through(game, replay)
        others = Views.of(Stack(game, states)).resample(np.arange(1, len(states) + 1))
        assert others.tobytes() != states.tobytes()
        return others, actions

    judged = review(replay)
    monkeypatch.setattr(reviewing, "_play_through", with_other_secrets)
    again = review(replay)
    assert judged.mistakes and judged.mistakes == again.mistakes
    assert judged.standings.tolist() == again.standings.tolist()


def test_the_champions_own_favourites_are_never_mistakes():
    game = make_game("duel", curfew=30)
    champion, stack, actions = agents.load("champion", game), Stack.deal(game, [1]), []
    while stack.running[0]:
        actions.append(int(champion.preferences(Views.of(stack)[0]).argmax()))
        stack.step(np.array(actions[-1:]))
    assert review(Replay.record(game, 1, actions, ["a", "b"])).mistakes == []


@pytest.mark.parametrize(
    ("name", "options", "extras"),
    [
        ("duel", {"crates": ["random", "warehouse"], "curfew": 30}, {}),
        ("duel", {}, {"limit": 0}),
        ("duel", {}, {"limit": 0, "forfeit": True}),
        ("duel", {}, {"limit": 15, "forfeit": True}),
        ("til_dawn", {"reward": "hope"}, {"limit": 60}),
    ],
)
def test_any_replay_has_a_review(name, options, extras):
    replay = record(make_game(name, **options), **extras)
    judged = review(replay)
    assert judged.standings.shape == (len(replay.moves) + 1, replay.game.seats)
    assert np.abs(judged.standings).max() <= 1
    costs = [mistake.cost for mistake in judged.mistakes]
    assert costs == sorted(costs, reverse=True) and len(costs) <= MOST_PER_SEAT * replay.game.seats


def test_the_graph_follows_a_game_to_its_winner():
    game = lesson_game()
    actions = [game.action_index(action) for action, _ in SCRIPT]
    standings = review(Replay.record(game, 0, actions, ["a", "b"])).standings
    assert standings[-3:, 0].min() > 0.5 > -0.5 > standings[-3:, 1].max()
