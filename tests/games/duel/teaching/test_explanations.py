"""Scores in parts, endings, terms, and the guided game's claims."""

import numpy as np
import pytest

from spin_env.core.stack import Stack
from spin_env.games import make_game
from spin_env.games.duel.display.board import board
from spin_env.games.duel.teaching.ending import explain_ending
from spin_env.games.duel.teaching.glossary import glossary
from spin_env.games.duel.teaching.lesson import SCRIPT, lesson_game
from spin_env.games.duel.teaching.score_parts import score_parts, toll
from tests.recorded import random_game

GAME = make_game("duel")
FULL = ["trance-kick", "digitom", "808-cowbell", "e-ride"]


def owned(owner, *cards):
    return [{"card": card, "owner": owner} for card in cards]


def test_the_parts_add_up_to_each_score():
    game = make_game(
        "duel", crates={"featured-alpha": 9, "hypnotic-stab": 9, "digibrass": 9, "focal-loop": 9}, start_die=6
    )
    scoring = tolled = 0
    for seed in range(3):
        for state in random_game(game, seed)[1][::2]:
            parts, table = score_parts(game, state), board(game, state, 0)
            for dj in table.djs:
                own = [part for part in parts if part.owner == dj.seat]
                assert (sum(part.vp for part in own), sum(part.coins for part in own)) == (dj.vp, dj.coins)
            lost = any((part.vp, part.coins) != (part.clean_vp, part.clean_coins) for part in parts)
            assert toll(table) or not lost
            scoring, tolled = scoring + any(part.vp for part in parts), tolled + lost
    assert scoring > 10 and tolled > 0


def test_a_part_shows_what_the_mix_took():
    position = {"in_play": owned(0, "featured-alpha", "headliner-break", "focal-loop", "focal-loop")}
    state = Stack.resume(GAME, position).state(0)
    parts = [(p.card.id, p.clean_vp, p.vp, p.clean_coins, p.coins) for p in score_parts(GAME, state)]
    assert parts == [("featured-alpha", 1, 0, 2, 0), ("headliner-break", 6, 4, 0, 0)]
    assert "each card loses 2 VP" in toll(board(GAME, state, 0))


@pytest.mark.parametrize(
    ("position", "cause", "verdict"),
    [
        ({"countdown": 2, "in_play": owned(0, *FULL, "supportive-loop")}, "The night closed", "both count"),
        (
            {"spoiled": 4, "night_clock": 200, "in_play": owned(0, *FULL) + owned(1, "focal-loop")},
            "The crowd's patience ran out: the mix was spoiled for 5 turns",
            "played by player_1, the culprit",
        ),
        (
            {"night_clock": 200, "in_play": owned(0, *FULL) + owned(1, "focal-loop")},
            "had reached the curfew of 180s, and the die",
            "played by player_1, the culprit",
        ),
        (
            {"night_clock": 359, "in_play": owned(0, "string-pad") + owned(1, "digibrass", "clap")},
            "twice the curfew",
            "coins do not. Had the night closed with these cards, player_1 would have won, 2 to 1.",
        ),
        ({"night_clock": 200, "in_play": owned(0, "string-pad")}, "The curfew ended", "and coins do not."),
    ],
)
def test_an_ending_says_what_ended_the_night_and_what_counted(position, cause, verdict):
    for seed in range(99):  # until the curfew's die falls
        stack = Stack.resume(GAME, position, seed)
        stack.step(np.array([GAME.action_index("tempo 1 6")]))
        if not stack.running[0]:
            break
    told = explain_ending(board(GAME, stack.state(0), 0))
    assert cause in told[0] and verdict in told[1]
    assert ("Had the night closed" in told[1]) == ("Had the night closed" in verdict)


def test_the_help_has_the_numbers_of_the_game_in_hand():
    topics = glossary(make_game("duel", curfew=77, patience=9, match="identical"))
    assert "From 77s" in topics["Winning"]["Curfew"] and "At 154s" in topics["Winning"]["Curfew"]
    assert "After 9 spoiled turns" in topics["The mix"]["Patience"]
    assert "the same colors" in topics["Cards"]["Attach"]


@pytest.mark.parametrize("seed", range(3))
def test_the_guided_game_does_what_its_guide_says_on_any_deal(seed):
    game = lesson_game()
    stack, before = Stack.deal(game, [seed]), {}
    for action, step in SCRIPT:
        table = board(game, stack.state(0), 0)
        if table.to_move == 0:
            assert action == step.action and step.text not in before
            before[step.text] = table
        stack.step(np.array([game.action_index(action)]))

    def when(words):
        [table] = [table for text, table in before.items() if words in text]
        return table

    assert [dj.vp for dj in when("You lead!").djs] == [1, 0] and when("You lead!").djs[0].dice == (0, 0)
    assert (when("distorts").culprit, when("distorts").djs[0].vp) == (1, 0)
    assert (when("The mix is clean").culprit, when("The mix is clean").countdown) == (None, 2)
    end = board(game, stack.state(0), 0)
    assert (end.ending, end.rewards, end.final_scores) == ("closed", (1, -1), (4, 0))
