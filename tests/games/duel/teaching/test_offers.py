"""What each move and each choice says before it is made."""

import re

import numpy as np
import pytest

from spin_env.core.stack import Stack
from spin_env.core.view import Views
from spin_env.games import make_game
from spin_env.games.duel.display.board import board
from spin_env.games.duel.engine import actions as verbs
from spin_env.games.duel.engine.state import PHASES
from spin_env.games.duel.teaching.flying import why_binned
from spin_env.games.duel.teaching.move_text import prompt, purpose
from spin_env.games.duel.teaching.offers import offers

GAME = make_game("duel")


def after(position, *names):
    stack = Stack.resume(GAME, position)
    for name in names:
        stack.step(np.array([GAME.action_index(name)]))
    return stack


def offers_in(position, *names):
    listed = offers(GAME, Views.of(after(position, *names))[0])
    return {", ".join([offer["action"], *offer["picks"]]): offer for offer in listed}


def prompt_in(position, *names):
    return prompt(board(GAME, after(position, *names).state(0), 0))


def in_play(*cards):
    return [{"card": card, "owner": 1} for card in cards]


def test_an_offer_gives_its_cost_and_what_it_does_to_the_mix():
    offered = offers_in({"djs": [{"queue": ["e-ride", "clap"], "parallel": {"any": 3}}, {}]})
    ride = offered["play e-ride tail"]
    assert (ride["seconds"], ride["ends_turn"], ride["subjects"]) == (3, True, ["queue:0:e-ride"])
    assert ride["changes"] == ["soprano 0 → 1", "volume 0 → 2", "parallel a turn 0 → 3", "dice 3+3 → 0+3"]
    assert offered["play e-ride tail parallel"]["ends_turn"] is False
    assert "cannot be paid for with parallel" in offered["play clap tail parallel"]["why"]
    assert offered["draw 1"]["why"] == "the crate is empty"
    assert "play digitom tail" not in offered


def test_an_offer_warns_of_spoiling_and_tells_of_closing():
    held = in_play("trance-kick", "digitom", "808-cowbell", "e-ride", "supportive-loop")
    offered = offers_in({"countdown": 2, "djs": [{"hand": ["focal-loop"]}, {}], "in_play": held})
    loud = offered["play focal-loop"]
    assert loud["spoils"]
    assert loud["alerts"] == [
        "Leaves the mix distorted, with player_0 as the culprit.",
        "Breaks the countdown.",
    ]
    assert offered["tempo 1 6"]["alerts"] == ["The night closes: a draw, 0 to 0."]


def test_a_move_with_a_choice_to_come_says_how_the_turn_ends_unless_the_choice_could_change_it():
    held = in_play("trance-kick", "digitom", "808-cowbell", "e-ride", "supportive-loop")
    own = {"dice": [6, 6], "crate": ["clap", "rewind"], "bin": ["drive-the-crowd"]}
    rewind = {"card": "rewind", "owner": 0}
    offered = offers_in({"countdown": 2, "djs": [own, {}], "in_play": [*held, rewind]})
    assert offered["dig"]["alerts"] == ["A choice follows.", "The night closes: a draw, 0 to 0."]
    assert offered["activate rewind"]["alerts"] == ["A choice follows."]


def test_every_move_but_a_choice_says_what_it_does():
    for action in GAME.actions:
        assert bool(purpose(GAME, action)) != (action.verb in (verbs.PICK, verbs.COLOR, verbs.DONE)), action


def test_borrowing_is_previewed():
    position = {"djs": [{"crate": ["clap"]}, {"dice": [2, 5]}]}
    [preview] = offers_in(position)["borrow"]["alerts"]
    assert (
        "of 2s would then leave your dice at 3+3 and the opponent's at 6+5, in place of 1+3 and 2+5"
        in preview
    )
    draw = offers_in(position, "borrow")["draw 1"]
    assert draw["changes"] == ["hand 0 → 1", "opponent's dice 2+5 → 6+5"]
    assert "Borrows from the opponent" in draw["alerts"][0]


def test_a_color_is_previewed_by_the_songs_that_would_lose_it():
    own = {"hand": ["lowpass-riser"], "queue": ["digitom"], "parallel": {"any": 3}}
    offered = offers_in({"djs": [own, {}], "in_play": in_play("e-ride")}, "play lowpass-riser parallel")
    assert offered["color cyan"]["changes"] == ["E-Ride, DigiTom lose cyan"]
    assert offered["color scarlet"]["changes"] == ["E-Ride loses scarlet"]
    assert offered["color grey"]["alerts"] == ["No song in play or in a queue would lose grey now."]


@pytest.mark.parametrize(
    ("top", "dice", "fate"),
    [
        ("clap", [3, 3], "It needs 6s on the dice once the fly is paid for, and they hold 4s"),
        ("poppy-snare", [6, 6], "It is scarlet, which matches neither playlist's tail, nor a loop"),
        ("extra-hands", [6, 6], "It is barred while a brown card is in play"),
        ("clap", [6, 6], "Clap is on top, and enters play"),
    ],
)
def test_a_known_card_that_cannot_be_flown_says_why(top, dice, fate):
    position = {"djs": [{"crate": [top], "known": 1, "dice": dice}, {}]}
    position["in_play"] = [{"card": "808-cowbell", "owner": 0}]
    assert fate in offers_in(position)["fly tail"]["alerts"][0]
    binned = board(GAME, after(position, "fly tail").state(0), 0).djs[0].bin
    assert bool(binned) == bool(why_binned(GAME, after(position).state(0), GAME.action_index("fly tail")))


def test_an_unknown_card_is_flown_at_odds_that_its_place_does_not_change():
    crate = ["focal-loop", "clap", "clap", "bass-loop"]
    held = in_play("trance-kick", "digitom", "808-cowbell", "e-ride")
    for order in crate, crate[::-1], crate[1:] + crate[:1]:
        [odds] = offers_in({"djs": [{"crate": order}, {}], "in_play": held})["fly tail"]["alerts"]
        assert re.findall(r"\d", odds) == ["2", "4", "1", "4"]


def too_loud(spoiled, crate, **more):
    """The mover is the culprit. Of the cards used here, only Drive the Crowd mends the mix."""
    held = in_play("trance-kick", "digitom", "808-cowbell", "e-ride", "supportive-loop")
    own = {"crate": crate, "dice": [6, 6], "parallel": {"any": 6}}
    return {
        "spoiled": spoiled,
        "djs": [own, {}],
        "in_play": [*held, {"card": "focal-loop", "owner": 0}],
        **more,
    }


def test_a_blind_fly_on_the_last_turn_of_patience_warns_of_as_many_losses_as_the_rules_give():
    crate = ["drive-the-crowd", "featured-alpha", "featured-alpha", "poppy-snare"]
    offered = offers_in(too_loud(4, crate))
    ends = [after(too_loud(4, crate[top:] + crate[:top]), "fly tail").states[0] for top in range(4)]
    assert sum(end["rewards"][0] < 0 for end in ends) == 3
    assert offered["fly tail"]["warning"] == "May lose the game: with 3 of the 4 cards, at once."
    assert "With 3 of the 4, the mix would be spoiled" in offered["fly tail"]["alerts"][0]
    assert offered["fly tail parallel"]["warning"] == ""


@pytest.mark.parametrize(
    ("spoiled", "clock", "warning"),
    [
        (4, 0, "Loses the game at once."),
        (3, 0, "Loses the game unless the opponent mends the mix."),
        (1, 180, "Loses the game if the curfew die shows 1."),
        (1, 0, ""),
    ],
)
def test_ending_a_turn_as_the_culprit_warns_of_what_can_follow(spoiled, clock, warning):
    assert offers_in(too_loud(spoiled, [], night_clock=clock))["tempo 1 6"]["warning"] == warning


def test_closing_the_night_warns_only_the_dj_who_is_behind():
    held = in_play("trance-kick", "digitom", "808-cowbell", "e-ride", "supportive-loop")
    for leader, warning in (0, ""), (1, "Loses the game at once."):
        position = {"countdown": 2, "in_play": [*held, {"card": "formant-filter", "owner": leader}]}
        assert offers_in(position)["tempo 1 6"]["warning"] == warning


def test_the_log_of_a_sort_agrees_with_its_buttons():
    position, moves = {"djs": [{"crate": ["clap", "808-cowbell", "e-ride"], "dice": [6, 6]}, {}]}, ["sort"]
    for pick, button, told in (
        ("pick 808-cowbell", "Draw 808 Cowbell", "player_0 chooses to draw 808 Cowbell."),
        ("pick clap", "Put Clap next", "player_0 puts Clap next in the crate. Drawn: 808 Cowbell."),
    ):
        assert offers_in(position, *moves)[pick]["label"] == button
        before, then = after(position, *moves).state(0), after(position, *moves, pick).state(0)
        assert GAME.tell(before, GAME.action_index(pick), then, 0) == told
        moves.append(pick)


def test_a_swap_does_not_ask_again_for_the_song_that_was_clicked():
    offered = offers_in({"djs": [{"queue": ["clap"], "hand": ["e-ride", "digitom"]}, {}]})
    assert {name: one["subjects"] for name, one in offered.items() if name.startswith("swap")} == {
        "swap": [],
        "swap, pick clap": ["queue:0:clap"],
        "swap, pick clap, pick e-ride": ["hand:0:e-ride"],
        "swap, pick clap, pick digitom": ["hand:0:digitom"],
    }


def test_a_sort_asks_first_for_the_card_to_draw():
    position = {"djs": [{"crate": ["clap", "rewind", "e-ride", "digitom"]}, {}]}
    moves = ["sort", "pick e-ride", "pick rewind"]
    assert [prompt_in(position, *moves[:made]).question for made in (1, 2, 3)] == [
        "Choose the card to draw",
        "Choose the card to stay on top of your crate",
        "Choose the card to go under Rewind",
    ]
    assert offers_in(position, "sort")["pick clap"]["label"] == "Draw Clap"
    own = board(GAME, after(position, *moves, "pick clap").state(0), 0).djs[0]
    assert [card.id for card in (*own.hand, *own.crate_top)] == ["e-ride", "rewind", "clap", "digitom"]


def test_every_choice_has_a_prompt_of_its_own_and_is_free():
    own = {"dice": [6, 6], "parallel": {"any": 9}, "crate": ["clap", "e-ride"], "bin": ["double-time"]}
    own |= {"queue": ["clap"], "hand": ["e-ride", "lowpass-riser"]}
    mine = [{"card": card, "owner": 0} for card in ("rewind", "kill-switch", "bass-loop")]
    position = {"djs": [own, {}], "in_play": mine}
    ways = ["sort", "dig", "swap", "swap/pick clap", "play lowpass-riser parallel"]
    ways += ["activate rewind", "activate kill-switch"]
    stacks = [Stack.deal(GAME, [0]), *(after(position, *way.split("/")) for way in ways)]
    boards = [board(GAME, stack.state(0), 0) for stack in stacks]
    assert {table.phase for table in boards} == set(PHASES) - {"main"}
    assert len({prompt(table).question for table in boards}) == len(boards)
    assert {offer["seconds"] for stack in stacks for offer in offers(GAME, Views.of(stack)[0])} == {0}
