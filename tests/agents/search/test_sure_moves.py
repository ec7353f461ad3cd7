"""The exact search of the rest of a turn."""

import copy

import numpy as np
import pytest

from spin_env.agents.search.sure_moves import (
    NO,
    UNSETTLED,
    YES,
    is_sure_loss,
    is_sure_win,
    sound_choices,
    sure_wins,
)
from spin_env.core.errors import IllegalAction
from spin_env.core.stack import Stack
from spin_env.core.view import Views
from spin_env.games import make_game
from tests.agents.search.endgames import GAME, ONLY_DEFENCE, RICH_TURN, SURE_WINS, after, only_defence
from tests.agents.search.slow_search import SlowSearch, check_hints, endgames

SMALL_CRATE = dict.fromkeys(["trance-kick", "e-ride", "digitom", "808-cowbell", "focal-loop"], 2) | {
    "extra-hands": 1,
    "hands-on-edge": 1,
    "drive-the-crowd": 1,
    "featured-alpha": 1,
}


def answer(question, stack, name, **settings):
    return question(Views.of(stack), np.array([stack.game.action_index(name)]), **settings)[0]


@pytest.mark.parametrize("case", SURE_WINS)
def test_each_move_of_a_sure_win_is_one(case):
    for made, name in enumerate(case["line"]):
        stack = after(case["seed"], case["before"] + case["line"][:made])
        assert answer(is_sure_win, stack, name) == YES
        assert sure_wins(Views.of(stack))[0, GAME.action_index(name)]


@pytest.mark.parametrize("case", SURE_WINS)
def test_following_the_choices_wins_whatever_the_hidden_cards_are(case):
    for seed in range(5):
        stack = after(case["seed"], case["before"])
        seat = int(stack.to_move[0])
        stack = Stack(GAME, Views.of(stack).resample(np.array([seed])))
        likings = np.random.default_rng(seed).random((1, GAME.action_count))
        for _ in case["line"]:
            stack.step(np.array(sound_choices(Views.of(stack), likings)[0].actions))
        assert stack.states["rewards"][0, seat] == 1


def test_a_move_that_the_pruning_drops_can_be_the_only_defence():
    stack = only_defence()
    assert answer(is_sure_loss, stack, "tempo 1 6") == YES
    likings = np.zeros((1, GAME.action_count))
    likings[0, GAME.action_index("tempo 1 6")] = 1
    choice = sound_choices(Views.of(stack), likings, count=9)[0]
    assert [GAME.action_name(action) for action in choice.actions] == [f"tempo 2 {n}" for n in range(3, 7)]
    assert (choice.outlook, choice.avoided[0]) == ("holds", GAME.action_index("tempo 1 6"))


def test_a_loss_that_the_curfew_die_may_prevent_is_not_sure():
    """The opponent can close the night and lead on coins, but at curfew only VP count, and those are even."""
    in_play = [{"card": card, "owner": 0} for card in ("focal-loop", "supportive-loop")] + [
        {"card": card, "owner": 0, "end": "tail", "link": "own"}
        for card in ("digibrass", "e-ride", "techno-kick")
    ]
    for clock, expected in ((178, YES), (179, NO)):
        djs = [{"dice": [3, 3], "crate": ["clap"]}] * 2
        stack = only_defence(night_clock=clock, in_play=in_play, djs=djs)
        assert answer(is_sure_loss, stack, "tempo 1 6") == expected


def test_a_win_that_needs_the_curfew_die_is_not_sure():
    lead = copy.deepcopy(ONLY_DEFENCE["in_play"])
    lead[4]["owner"] = 1
    for clock, expected in ((358, NO), (359, YES)):
        stack = only_defence(night_clock=clock, countdown=0, in_play=lead)
        assert answer(is_sure_win, stack, "tempo 1 6") == expected


def test_longer_lines_do_not_hide_a_win_in_four_moves():
    found = sure_wins(Views.of(Stack.resume(GAME, RICH_TURN)), tries=1_000_000)
    assert found[0, GAME.action_index("play rewind parallel")]


def test_too_few_tries_prove_nothing():
    case = SURE_WINS[1]
    stack = after(case["seed"], case["before"])
    found = sure_wins(Views.of(stack), tries=10)
    assert not found.any()
    assert answer(is_sure_win, stack, case["line"][0], tries=10) == UNSETTLED
    assert answer(is_sure_loss, only_defence(), "tempo 1 6", tries=2) == UNSETTLED


def test_an_illegal_action_is_refused():
    with pytest.raises(IllegalAction, match="not legal"):
        answer(is_sure_loss, only_defence(), "draw 5")


def test_nothing_is_sure_in_til_dawn():
    game = make_game("til_dawn")
    views = Views.of(Stack.deal(game, [1]))
    choice = sound_choices(views, np.zeros((1, game.action_count)), count=game.action_count)[0]
    assert (choice.actions, choice.outlook) == (np.flatnonzero(views.masks[0]).tolist(), "holds")


@pytest.mark.parametrize(
    "options", [{}, {"curfew": 20}, {"patience": 2}, {"crates": [SMALL_CRATE] * 2, "curfew": 15}], ids=str
)
def test_a_slow_search_agrees_on_every_move(options):
    game, seen = make_game("duel", **options), set()
    slow = SlowSearch(game, steps=5_000)
    for view in list(endgames(game, ("heuristic", "greedy"), list(range(12))))[-40:]:
        actions = np.flatnonzero(view.action_mask)
        views = view.views.select(np.zeros(len(actions), np.int64))
        wins, losses = is_sure_win(views, actions, 5_000), is_sure_loss(views, actions, 5_000)
        for action, win, loss in zip(actions.tolist(), wins, losses, strict=True):
            assert win == UNSETTLED or slow.wins(view, action) in (None, win == YES)
            assert loss == UNSETTLED or slow.holds(view, action) in (None, loss == NO)
            seen.add((win, loss))
    assert {(YES, NO), (NO, YES), (NO, NO)} <= seen


def test_no_hint_misses_a_sure_win_or_advises_an_avoidable_loss():
    verdicts = check_hints(GAME, ("heuristic", "rookie"), list(range(8)), steps=10_000)
    assert not [verdict for verdict in verdicts if verdict.startswith("WRONG")]
    assert verdicts["win"] >= 5 and verdicts["holds"] >= 20


def test_no_pick_of_the_setup_is_sure_even_where_one_spoiled_turn_ends_the_night():
    views = Views.of(Stack.deal(make_game(patience=1), [0]))
    pick = views.masks.argmax(1)
    assert not sure_wins(views).any() and is_sure_win(views, pick)[0] == is_sure_loss(views, pick)[0] == NO
