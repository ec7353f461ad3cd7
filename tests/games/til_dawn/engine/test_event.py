"""A scenario for each rule of an event, each power, and dawn."""

import pytest

from spin_env.core.errors import SpinError
from spin_env.games.til_dawn.game import TilDawn
from tests.games.til_dawn.scenes import BLADE, GAME, JEWEL, MIRROR, Scene, after, booth, solo

LIBRARY = "9c 10c Jc Qc Kc"


def facing(seat, slots, inertia, phase="trump", **more):
    return Scene(solo(seat, slots, phase=phase, challenge={"inertia": inertia.split()}, **more))


def last_challenge(hopes, game=GAME, chips=0):
    """The king's event ends with Jewel keeping one card, for 2 hope."""
    slots = ("2c - - - -", "3c - - - -", "4c 2h - - -")
    djs = [booth(cards, hope=hope) for cards, hope in zip(slots, hopes, strict=True)]
    djs[BLADE]["chips"] = chips
    position = {"scene": "K", "order": [0, 1, 2], "dj": JEWEL, "rounds": 3, "djs": djs}
    return Scene(position, game=game).play("ready", "trump 2")


def test_the_schedule_gives_each_dj_a_solo_two_duets_and_four_rounds_in_each():
    scene, orders, challenges = Scene(), {}, {}
    while scene.legal():
        name = scene["scene"]
        orders.setdefault(name, scene["order"])
        if "ready" in scene.legal():
            challenges.setdefault(name, []).append(scene["to_move"])
        scene.play("ready" if "ready" in scene.legal() else scene.legal()[0])
    assert list(orders) == ["A", *map(str, range(2, 11)), "J", "Q", "K"]
    bills = [[0], [1], [2], [0, 1], [1, 2], [2, 0]]
    assert list(orders.values())[:12] == [bill for bill in bills for _ in range(2)]
    assert challenges == {name: orders[name] * 4 for name in ("2", "4", "6", "8", "10", "Q", "K")}


@pytest.mark.parametrize(
    ("hopes", "order"),
    [((9, 5, 7), [1, 2, 0]), ((5, 5, 5), [0, 1, 2]), ((6, 5, 5), [1, 2, 0]), ((5, 6, 5), [0, 2, 1])],
)
def test_the_kings_event_goes_by_lowest_hope_then_by_seat(hopes, order):
    djs = [booth("2c - - - -"), {}, booth("3c - - - -")]
    djs = [{**dj, "hope": hope} for dj, hope in zip(djs, hopes, strict=True)]
    scene = Scene({"scene": "Q", "dj": BLADE, "rounds": 3, "djs": djs}).play("ready")
    assert (scene["scene"], scene["order"], scene["to_move"]) == ("K", order, order[0])
    cards = [card for dj in scene["djs"] for card in dj["slots"] + dj["library"]]
    assert len(set(cards) - {None}) == 30 and scene["put_away"] == scene["returned"] == []


def test_a_challenge_starts_with_a_new_record():
    scene = Scene(solo(JEWEL, "2c 3c 4c 5c 7c", LIBRARY))
    assert scene.legal() == ["spin 1", "spin 5", "redraw"]
    scene.refuses("ready", "spins a new record")
    scene.play("spin 5")
    assert (scene.slots(JEWEL), scene.library(JEWEL)) == ("2c 3c 4c 5c 9c", "10c Jc Qc Kc")
    assert scene["put_away"] == ["7c"]
    scene.refuses("spin 1", "only one new record")


def test_there_is_no_new_record_once_the_library_is_empty():
    scene = Scene(solo(JEWEL, "2c - - - 7c", "9c")).play("spin 1", "ready")
    assert (scene["rounds"], scene["phase"]) == (1, "prepare")


def test_a_move_replaces_a_mixer_card_and_the_library_refills_the_record():
    scene = Scene(solo(JEWEL, "2c 3c - 5c 7c", "9c 10c", phase="prepare")).play("move 5 2")
    assert scene.slots(JEWEL) == "2c 7c - 5c 9c"
    assert scene.in_deck("3c") and scene["returned"] == ["3c"]
    assert scene.play("move 1 3").slots(JEWEL) == "10c 7c 2c 5c 9c"


def test_the_last_record_cannot_be_moved():
    scene = Scene(solo(JEWEL, "2c - - - 7c")).play("move 1 2")
    assert (scene.slots(JEWEL), scene.legal()) == ("- 2c - - 7c", ["ready"])
    scene.refuses("move 5 3", "last record")
    scene.refuses("move 1 3", "slot 1 is empty")


def test_a_chip_buys_a_card_for_an_empty_or_a_filled_slot():
    scene = Scene(solo(JEWEL, "2c 3c - - 7c", chips=2)).play("buy 3")
    assert scene["djs"][JEWEL]["slots"][2] is not None and scene.each("chips")[JEWEL] == 1
    scene.play("buy 2")
    assert scene.in_deck("3c") and scene.each("chips")[JEWEL] == 0
    scene.refuses("buy 4", "costs a chip")


def test_a_buy_draws_from_the_deck_before_the_old_card_goes_back():
    position = solo(JEWEL, "2c 3c - - 7c", "9c", chips=1, phase="prepare", put_away=["Ah"])
    bought = {Scene(position, seed).play("buy 2")["djs"][JEWEL]["slots"][1] for seed in range(400)}
    assert len(bought) == 47 and not bought & {"2c", "3c", "7c", "9c", "Ah"}


def test_inertia_is_three_cards_which_go_back_into_the_deck():
    scene = Scene(solo(JEWEL, "2c - - - 7c")).play("ready")
    assert len(set(scene["challenge"]["inertia"])) == 3
    assert sorted(scene["returned"]) == sorted(scene["challenge"]["inertia"])
    assert scene.each("hope") == [0, 0, 0]


def test_one_mixer_card_of_the_djs_suit_must_become_the_trump():
    scene = Scene(solo(JEWEL, "2h 3h Ac 4h 7h")).play("ready")
    assert scene.legal() == ["trump 2", "trump 4"]
    scene.refuses("trump 3", "no card of hearts")
    assert Scene(solo(JEWEL, "2h 3s Ac 4d 7h")).play("ready")["rounds"] == 1


def test_a_trump_beats_a_wild_and_only_one_card_is_a_trump():
    scene = facing(JEWEL, "2c 3h 4h - 7c", "6s 5s 2s").play("trump 2")
    assert (scene.slots(JEWEL), scene.each("hope")) == ("2c 3h - - 7c", [0, 0, 1])
    assert scene.in_deck("4h")


def test_a_trump_lasts_for_one_challenge():
    scene = facing(JEWEL, "2c 3h - - 7c", "6s 5s 2s").play("trump 2", "ready")
    assert (scene["challenge"]["trump"], scene.legal()) == (None, ["trump 2"])


@pytest.mark.parametrize(
    ("card", "inertia", "kept"),
    [
        ("9c", "8s", 1),
        ("9c", "9s", 0),
        ("9c", "10s", 0),
        ("Ac", "Ks", 1),
        ("6c", "As", 1),
        ("Ac", "6s", 0),
        ("6c", "6s", 0),
    ],
)
def test_a_card_stays_and_earns_only_if_it_beats_the_inertia(card, inertia, kept):
    scene = facing(JEWEL, f"2c 3h {card} - 7c", f"2s {inertia} 3s").play("trump 2")
    assert (scene.each("hope")[JEWEL], scene.in_deck(card)) == (1 + kept, not kept)


@pytest.mark.parametrize(("chips", "hope"), [(0, 0), (1, 0), (2, 1), (7, 3)])
def test_chips_become_hope_when_the_event_ends(chips, hope):
    scene = Scene(solo(BLADE, "3c - - - 7c", chips=chips, rounds=2)).play("ready")
    assert (scene.each("hope")[BLADE], scene.each("chips")[BLADE]) == (0, chips)
    scene.play("ready")
    assert (scene["scene"], scene.each("hope")[BLADE], scene.each("chips")[BLADE]) == ("3", hope, 0)


def test_blade_cuts_before_a_spin_or_while_preparing_but_never_twice_in_a_row():
    scene = Scene(solo(BLADE, "3c 4c 5c 6c 7c", LIBRARY))
    assert scene.legal("cut") == ["cut 1", "cut 2", "cut 3", "cut 4"]
    assert scene.play("cut 2").library(BLADE) == "Jc Qc Kc 9c 10c"
    scene.refuses("cut 1", "twice in a row")
    assert scene.play("spin 1").legal("cut") == ["cut 1", "cut 2", "cut 3"]
    scene.refuses("cut 4", "library holds, which is 4")
    assert scene.play("cut 3", "move 5 2").slots(BLADE) == "Jc 7c 5c 6c 10c"


def test_blade_cannot_cut_one_card_or_after_the_inertia():
    assert Scene(solo(BLADE, "3c - - - 7c", "9c")).legal("cut") == []
    assert Scene(solo(BLADE, "3c 4s - - 7c", LIBRARY)).play("spin 1", "ready").legal() == ["trump 2"]


def test_each_power_belongs_to_one_spirit():
    for seat, own in ((BLADE, "cut"), (MIRROR, "switch"), (JEWEL, "redraw")):
        scene = Scene(solo(seat, "3c 8c 5c Ac 7c", LIBRARY))
        assert {name.split()[0] for name in scene.legal()} == {"spin", own}
    scene.refuses("cut 1", "only Blade")


def test_mirror_switches_each_side_once_a_challenge():
    scene = Scene(solo(MIRROR, "2c 3c 5c 6c 7c", LIBRARY)).play("switch 1")
    assert scene.slots(MIRROR) == "3c 2c 5c 6c 7c"
    scene.play("spin 1").refuses("switch 1", "already been switched")
    assert scene.play("switch 5").slots(MIRROR) == "9c 2c 5c 7c 6c"
    assert scene.legal("switch") == []


def test_mirrors_switches_return_with_the_next_challenge():
    position = solo(MIRROR, "4c 3c - 6c 4s")
    scene = after(position, ["switch 1", "switch 5", "ready"], lambda p: p["djs"][MIRROR]["hope"] == 2)
    assert scene.legal("switch") == ["switch 1", "switch 5"]


def test_mirror_needs_both_slots_filled_to_switch():
    scene = Scene(solo(MIRROR, "- 3c 5c - 7c"))
    scene.refuses("switch 1", "both be filled")
    scene.refuses("switch 5", "both be filled")


def test_mirror_may_switch_after_the_inertia_until_done_or_unable():
    assert Scene(solo(MIRROR, "2c 3c 5c 6c 7c")).play("ready").legal() == ["switch 1", "switch 5", "done"]
    scene = facing(MIRROR, "Kc 3c - 6c Qc", "9s 9h 9d", "answer").play("switch 1")
    assert scene.legal() == ["switch 5", "done"]
    assert scene.play("switch 5").each("hope")[MIRROR] == 2


def test_a_card_that_mirror_switches_in_can_be_the_trump():
    scene = facing(MIRROR, "2d 3c - - 7c", "As 9h 9d", "answer").play("switch 1")
    assert scene.play("trump 2").each("hope")[MIRROR] == 1


def test_mirror_may_save_a_card_which_earns_nothing():
    scene = facing(MIRROR, "Kc 3c 5c 6c 7c", "9s 9h 9d", "answer").play("done")
    assert scene.legal() == ["done", "save"]
    assert scene.play("save").slots(MIRROR) == "3c Kc - 6c 7c"  # slot 3 has no switch
    assert scene.play("done").slots(MIRROR) == "3c Kc - - 7c"
    assert (scene.each("hope")[MIRROR], scene["rounds"]) == (0, 1)


def test_mirror_cannot_save_with_a_spent_switch():
    scene = facing(MIRROR, "2c 3c - - 7c", "9s 9h 9d", "answer").play("switch 1")
    assert (scene.slots(MIRROR), scene["rounds"]) == ("3c - - - 7c", 1)


def test_jewel_redraws_as_many_cards_once_an_event():
    scene = Scene(solo(JEWEL, "2c - - - 7c", "9c 10c Jc")).play("redraw")
    assert scene["put_away"] == ["9c", "10c", "Jc"]
    assert len(set(scene["djs"][JEWEL]["library"]) - {"9c", "10c", "Jc"}) == 3
    scene.play("spin 1", "ready").refuses("redraw", "already redrawn")
    Scene(solo(JEWEL, "2c - - - 7c")).refuses("redraw", "library is empty")


def test_jewels_redraw_returns_with_the_next_event():
    djs = [booth("2c - - - -"), {}, booth("3c - - - -", redrawn=True, hope=0)]
    djs[BLADE]["hope"], djs[MIRROR]["hope"] = 9, 9
    assert "redraw" in Scene({"scene": "Q", "dj": BLADE, "rounds": 3, "djs": djs}).play("ready").legal()


@pytest.mark.parametrize(
    ("hopes", "ending", "rewards"),
    [
        ((60, 55, 55), "palace", [1, 0, 0]),
        ((60, 55, 54), "dark_message", [-1, -1, -1]),
        ((60, 55, 58), "palace", [0.5, 0, 0.5]),
        ((60, 60, 58), "palace", [1 / 3] * 3),
        ((60, 55, 59), "palace", [0, 0, 1]),
    ],
)
def test_dawn(hopes, ending, rewards):
    scene = last_challenge(hopes)
    assert scene.each("hope")[JEWEL] == hopes[JEWEL] + 2
    assert (scene["ending"], scene.rewards, scene.legal()) == (ending, pytest.approx(rewards), [])


def test_the_threshold_is_an_option():
    assert last_challenge((5, 3, 0), TilDawn(threshold=10))["ending"] == "palace"
    assert last_challenge((5, 3, 0), TilDawn(threshold=11))["ending"] == "dark_message"


def test_the_hope_reward_pays_each_seat_what_it_earned_and_nothing_for_dawn():
    assert last_challenge((5, 3, 0), TilDawn(reward="hope"), chips=6).rewards == [3, 0, 2]


def test_matches_compare_hope_and_a_forfeit_comes_last():
    states = last_challenge((9, 3, 7)).stack.states
    assert GAME.scores(states).tolist() == GAME.merit(states).tolist() == [[9, 3, 9]]
    measures = {name: values.tolist() for name, values in GAME.measures(states).items()}
    assert measures == {
        "most_hope": [[0.5, 0, 0.5]],
        "headline_share": [[0, 0, 0]],
        "palace_rate": [[0, 0, 0]],
    }
    assert GAME.measures(last_challenge((90, 90, 0)).stack.states)["palace_rate"].tolist() == [[1, 1, 1]]
    GAME.forfeit(states, 0, BLADE)
    assert GAME.merit(states).tolist() == [[-1, 3, 9]]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"threshold": -1}, "from 0 to 300"), ({"threshold": 1.5}, "whole"), ({"reward": "hop"}, "mean 'hope'")],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(SpinError, match=message):
        TilDawn(**options)
