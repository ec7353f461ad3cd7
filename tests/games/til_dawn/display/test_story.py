"""The story, in words and pictures."""

import numpy as np

from spin_env.core.game import ALL_SEATS
from spin_env.core.stack import Stack
from spin_env.games.til_dawn.display import prompts
from tests.games.til_dawn.scenes import GAME, JEWEL, MIRROR, Scene, random_games, solo, some_states


def night(story):
    """One deal and the same moves, under a given story: the telling, and the last state."""
    stack, told = Stack.deal(GAME, [4]), []
    stack.states["story"] = story
    while stack.running[0]:
        before, legal = stack.state(0), stack.legal_actions(0)
        action = legal[len(told) % len(legal)]
        stack.step(np.array([action]))
        told.append(GAME.tell(before, action, stack.state(0), ALL_SEATS))
    return " ".join(told), stack.states


def test_the_story_changes_the_words_and_nothing_else():
    (one, first), (other, second) = night(1), night(2)
    assert one != other and one == night(1)[0]
    second["story"] = first["story"]
    assert first.tobytes() == second.tobytes()


def test_the_story_is_too_small_to_hold_the_seed():
    stories = Stack.deal(GAME, np.arange(2000) * 7**20).states["story"]
    assert stories.min() >= 0 and stories.max() < 2**16 and len(set(stories)) > 1900


def test_a_night_tells_every_scene_with_its_own_trouble_people_and_place():
    told = night(7)[0]
    assert told.count("Scene ") == 13 and told.count(" meet at ") == 3 and told.count("Dawn") == 1
    for table, used in (
        (prompts.TROUBLES, 9),
        (prompts.PEOPLE, 18),
        (prompts.PLACES, 9),
        (prompts.VENUES, 7),
    ):
        assert sum(prompt[1:] in told for prompt in table) == used


def test_every_move_is_told_in_sentences_that_name_the_mover_or_the_world():
    for before, action, after in random_games(3):
        told = GAME.tell(before, action, after, ALL_SEATS)
        assert told.endswith(".") and "--" not in told and "None" not in told
        assert ("Blade", "Mirror", "Jewel")[before["to_move"][0]] in told or "The World" in told


def test_a_challenge_is_told_card_by_card_with_its_hope_and_chips():
    position = solo(JEWEL, "2c 3h 6c 9c 7c", chips=5, rounds=3, phase="trump")
    told = Scene({**position, "challenge": {"inertia": ["As", "Ks", "9s"]}}).play("trump 2").told
    assert "3♥ trumps A♠. 6♣* beats K♠. 9♣ only ties with 9♠, and is lost." in told
    assert "Jewel earns 2 hope. Jewel spends 4 chips for 2 hope. Scene 7, prelude." in told


def test_the_text_shows_the_table():
    text = GAME.text(GAME.from_position(solo(MIRROR, "2c 3h - 4c 7c", "Ks Qs", put_away=["Ad"]), 0), MIRROR)
    assert "Mirror    2♣     3♥     --     4♣*    7♣     K♠ Q♠ (top first)" in text
    assert "Put away: A♦" in text and text.endswith("Mirror spins a new record.")


def test_each_phase_and_dawn_draw_a_different_picture_of_one_size():
    states = {(int(state["phase"][0]), int(state["ending"][0])): state for state in some_states(1)}
    pictures = [GAME.picture(state, MIRROR) for state in states.values()]
    assert {(picture.shape, picture.dtype.name) for picture in pictures} == {((720, 1280, 3), "uint8")}
    assert len({picture.tobytes() for picture in pictures}) == len(states) > 14


def test_in_the_text_an_outcome_stands_under_the_djs_own_card():
    position = solo(JEWEL, "2c 3h 6c 9c 7c", phase="trump", challenge={"inertia": ["As", "Ks", "9s"]})
    text = GAME.text(Scene(position).play("trump 2").stack.state(0), JEWEL)
    rows = [line.split() for line in text.splitlines()]
    at = rows.index(["with", "3♥", "6♣*", "9♣"])
    assert (rows[at - 1][-3:], rows[at + 1]) == (["A♠", "K♠", "9♠"], ["trump", "kept", "lost"])
