"""A scenario for each rule of a prelude. In scene A, Blade is DJ, Mirror the World and Jewel the Narrator."""

import pytest

from tests.games.til_dawn.scenes import BLADE, JEWEL, MIRROR, Scene, after


def part(phase="theme", chips=3, world_chips=3, rounds=0, **flip):
    return {
        "phase": phase,
        "djs": [{"chips": chips}],
        "world_chips": world_chips,
        "rounds": rounds,
        "flip": flip,
    }


def flip(dj_card, world_card=None, theme="valor", act="wisdom", rounds=0):
    """The DJ has bet 1, the World bets 2, and cards of these ranks (or names) turn up."""

    def wanted(position):
        dj, world = position["flip"]["dj_card"], position["flip"]["world_card"] or ""
        return dj.startswith(dj_card) and world.startswith(world_card or "")

    return after(part("match", 2, rounds=rounds, theme=theme, act=act, dj_bet=1), ["bet 2"], wanted)


def bonus(card="2s", rounds=0):
    return part("bonus", 2, 1, rounds, theme="wisdom", act="valor", dj_bet=1, world_bet=2, dj_card=card)


def test_the_night_opens_with_blades_part_and_three_chips_each():
    scene = Scene()
    assert (scene["scene"], scene["dj"], scene["to_move"]) == ("A", BLADE, MIRROR)
    assert (scene.each("chips"), scene["world_chips"], scene.each("hope")) == ([3, 0, 0], 3, [0, 0, 0])
    assert scene.legal() == ["theme valor", "theme wisdom", "theme benevolence"]


@pytest.mark.parametrize(("name", "dj"), [("A", BLADE), ("3", MIRROR), ("5", JEWEL)])
def test_the_world_sits_to_the_left_and_the_narrator_to_the_right(name, dj):
    scene, movers = Scene({"scene": name}), []
    for move in ("theme valor", "act wisdom", "bet 0"):
        movers.append(scene["to_move"])
        scene.play(move)
    assert [*movers, scene["to_move"]] == [(dj + 1) % 3, dj, dj, (dj + 1) % 3]
    tie = {"theme": "valor", "act": "wisdom", "dj_card": "9c", "world_card": "9h"}
    assert Scene({"scene": name, "phase": "favor", "flip": tie})["to_move"] == (dj + 2) % 3


@pytest.mark.parametrize(("chips", "bets"), [(0, [0]), (1, [1]), (2, [1, 2]), (6, [1, 2, 3])])
def test_the_dj_bets_one_to_three_of_the_chips_held(chips, bets):
    assert Scene(part("bet", chips, 0, theme="valor", act="valor")).legal() == [f"bet {n}" for n in bets]


@pytest.mark.parametrize(
    ("dj_bet", "chips", "bets"),
    [(1, 3, [1, 2, 3]), (2, 4, [2, 3]), (3, 3, [3]), (3, 2, [2]), (2, 0, [0]), (0, 6, [1, 2, 3])],
)
def test_the_world_matches_as_far_as_its_chips_allow(dj_bet, chips, bets):
    scene = Scene(part("match", 0, chips, theme="valor", act="valor", dj_bet=dj_bet))
    assert scene.legal() == [f"bet {n}" for n in bets]


def test_bad_bets_are_explained():
    scene = Scene(part("bet", 2, theme="valor", act="valor"))
    scene.refuses("bet 3", "holds only 2")
    scene.refuses("bet 0", "at least 1")
    scene.refuses("ready", "Blade bets")
    scene.play("bet 2").refuses("bet 1", "must match")


def test_the_higher_card_takes_both_bets():
    won, lost = flip("K", "Q"), flip("2", "3")
    assert (won.each("chips"), won["world_chips"]) == ([5, 0, 0], 1)
    assert (lost.each("chips"), lost["world_chips"]) == ([2, 0, 0], 4)


def test_the_ace_is_the_highest_plain_card():
    position = {"scene": "3", "phase": "match", "flip": {"theme": "valor", "act": "benevolence"}}
    scene = after(position, ["bet 0"], lambda p: p["flip"]["dj_card"][0] + p["flip"]["world_card"][0] == "AK")
    assert scene["flip"]["dj_won"]


def test_a_card_of_the_scenes_rank_is_wild_for_either_side():
    position = {"scene": "3", "phase": "match", "flip": {"theme": "valor", "act": "benevolence"}}
    for ranks, dj_won in (("3A", True), ("A3", False)):

        def wanted(p, ranks=ranks):
            return p["flip"]["dj_card"][0] + p["flip"]["world_card"][0] == ranks

        scene = after(position, ["bet 0"], wanted)
        assert (scene["phase"], scene["flip"]["dj_won"]) == ("again", dj_won)


def test_an_act_that_matches_the_theme_makes_the_card_wild():
    assert flip("2", "K", theme="wisdom").each("chips")[BLADE] == 5


def test_two_wilds_tie():
    assert flip("2", "A", theme="wisdom")["phase"] == "favor"


@pytest.mark.parametrize(("favor", "chips"), [("favor dj", (5, 1)), ("favor world", (2, 4))])
def test_the_narrator_settles_a_tie(favor, chips):
    scene = flip("9", "9")
    assert (scene["to_move"], scene.legal()) == (JEWEL, ["favor dj", "favor world"])
    scene.play(favor)
    assert (scene.each("chips")[BLADE], scene["world_chips"]) == chips


def test_the_bonus_needs_both_the_djs_virtue_and_the_djs_suit():
    scene = flip("5s", theme="wisdom", act="valor")
    assert (scene["to_move"], scene.legal(), scene["flip"]["world_card"]) == (BLADE, ["trump", "chip"], None)
    assert flip("5h", "2", theme="wisdom", act="valor")["phase"] == "again"
    assert flip("5s", "2", act="wisdom")["phase"] == "again"
    assert flip("5d", "2", act="wisdom")["phase"] == "again"


def test_a_trump_beats_even_a_wild():
    scene = after(bonus(), ["trump"], lambda p: p["flip"]["world_card"][0] == "A")
    assert (scene.each("chips")[BLADE], scene["world_chips"]) == (5, 1)


def test_the_extra_chip_is_kept_even_if_the_flip_is_lost():
    scene = after(bonus(), ["chip"], lambda p: p["flip"]["world_card"][0] == "K")
    assert (scene.each("chips")[BLADE], scene["world_chips"]) == (3, 4)


def test_the_world_flips_any_card_but_the_djs():
    cards = {Scene(bonus(), seed).play("trump")["flip"]["world_card"] for seed in range(400)}
    assert len(cards) == 51 and "2s" not in cards


def test_again_brings_a_new_theme_and_no_new_chips():
    scene = flip("K", "Q")
    assert (scene["to_move"], scene.legal()) == (MIRROR, ["again", "satisfied"])
    scene.play("again")
    assert (scene["phase"], scene.each("chips"), scene["world_chips"]) == ("theme", [5, 0, 0], 1)


def test_the_dj_keeps_chips_into_the_event_and_the_worlds_are_discarded():
    scene = flip("2", "3").play("satisfied")
    assert (scene["scene"], scene.each("chips"), scene["world_chips"]) == ("2", [2, 0, 0], 0)


def test_the_third_flip_ends_the_part():
    assert Scene(bonus(rounds=1)).play("trump")["phase"] == "again"
    assert Scene(bonus(rounds=2)).play("trump")["scene"] == "2"


def test_the_second_part_changes_roles_and_keeps_the_worlds_chips_apart():
    last = {"theme": "valor", "act": "valor", "dj_card": "2c", "world_card": "3c"}
    scene = Scene({"scene": "J", "phase": "again", "rounds": 1, "flip": last, "djs": [{}, {}, {"chips": 6}]})
    scene.play("satisfied")
    assert (scene["dj"], scene["to_move"], scene.each("chips")) == (BLADE, MIRROR, [3, 0, 6])

    scene = Scene({"scene": "7", "dj": MIRROR, "phase": "again", "rounds": 1, "flip": last, "world_chips": 6})
    scene.play("satisfied")
    assert (scene["phase"], scene.each("chips"), scene["world_chips"]) == ("meet", [0, 0, 0], 0)


@pytest.mark.parametrize("share", range(4))
@pytest.mark.parametrize(("name", "first", "second"), [("7", 0, 1), ("9", 1, 2), ("J", 2, 0)])
def test_before_a_duet_the_third_player_divides_three_chips(name, first, second, share):
    scene = Scene({"scene": name, "phase": "meet"})
    assert scene["to_move"] == first
    assert scene.play("act valor")["to_move"] == second
    assert scene.play("act wisdom")["to_move"] == 3 - first - second
    scene.play(f"divide {share}")
    assert (scene.each("chips")[first], scene.each("chips")[second], scene["phase"]) == (
        share,
        3 - share,
        "spin",
    )
    names = ("Blade", "Mirror", "Jewel")
    assert (f"{names[first]}'s valor" if share > 1 else f"{names[second]}'s wisdom") in scene.told
