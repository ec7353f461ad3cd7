"""A scenario for each ruling in docs/duel.md, then for the actions and options."""

import pytest

import spin_env
from spin_env.games.duel.cards.vocabulary import COLORS, built_in_cards
from tests.games.duel.scenes import AT_NINE, AT_TEN, FILLER, Scene, mine, theirs

SIX = ["clap", "rewind", "e-ride", "hot-cue", "digitom", "bass-loop"]


def dealt(**options):
    scene = Scene(options=options)
    scene.env.reset(seed=0)
    return scene


def test_r1_there_are_five_colors():
    scene = Scene(me={"hand": ["lowpass-riser"], "parallel": {"any": 3}}).play("play lowpass-riser parallel")
    assert scene.legal == {f"color {color}" for color in ("grey", "brown", "cyan", "chartreuse", "scarlet")}
    assert {color for card in built_in_cards() for color in card.colors} == set(COLORS)


def test_r2_samples_are_the_beats_and_setup_offers_only_them():
    beats = {f"pick {card.id}" for card in built_in_cards() if card.clave}
    assert dealt().legal == beats | {"done"} and len(beats) == 11


def test_r3_dice_start_at_three():
    assert dealt().me["dice"] == dealt().them["dice"] == [3, 3]
    assert dealt(start_die=2).me["dice"] == [2, 2]


def test_r4_modifiers_apply_in_a_fixed_order():
    effects = ["formant-filter", "dirty-distortion", mine("lowpass-riser", color="grey")]
    for order in (effects, effects[::-1]):
        assert Scene(*order, "poppy-snare").colors("poppy-snare") == {"scarlet", "brown"}
    assert Scene("formant-filter", "hard-cut-tremolo", "poppy-snare").colors("poppy-snare") == {
        "scarlet",
        "grey",
    }


def test_r4_a_cards_own_ability_starts_in_play():
    assert "play hypnotic-stab tail" not in Scene("poppy-snare", me={"queue": ["hypnotic-stab"]}).legal


def test_r5_a_grant_starts_next_turn_and_is_not_saved():
    scene = Scene(me={"queue": ["e-ride"], "parallel": {"any": 4}}).play("play e-ride tail parallel")
    assert scene.me["parallel"] == {"any": 1}
    assert scene.pass_turns(2).me["parallel"] == {"any": 3}


def test_r6_every_second_ages_every_clock_but_the_new_cards():
    older = [theirs("rewind", clock=2), mine("hot-cue", clock=3), theirs("sync-button", clock=1)]
    scene = Scene(*older, me={"hand": ["kill-switch"], "parallel": {"any": 2}}).play(
        "play kill-switch parallel"
    )
    assert scene.position["in_play"] == [mine("hot-cue", clock=1), mine("kill-switch", clock=24)]
    assert scene.them["bin"] == ["rewind", "sync-button"]


@pytest.mark.parametrize(("before", "after"), [([5, 2], [4, 0]), ([4, 4], [1, 4]), ([0, 6], [0, 3])])
def test_r7_the_lowest_die_pays_first(before, after):
    assert Scene(me={"dice": before, "crate": FILLER}).play("draw 2").me["dice"] == after


def test_r8_tempo_is_always_legal_and_never_borrows():
    scene = Scene(me={"dice": [0, 0]}, them={"dice": [1, 2]}).play("borrow", "tempo 2 5")
    assert (scene.me["dice"], scene.them["dice"], scene.position["night_clock"]) == ([0, 5], [1, 2], 1)


def test_r9_dig_takes_the_topmost_copy_and_keeps_the_order():
    crate = ["rewind", "clap", "e-ride", "clap"]
    scene = Scene(me={"crate": crate, "known": 2}).play("dig")
    assert scene.legal == {"pick clap", "pick e-ride"}
    me = scene.play("pick clap").me
    assert (me["crate"], me["hand"], me["known"], me["shown"]) == (
        ["rewind", "e-ride", "clap"],
        ["clap"],
        1,
        [],
    )
    assert Scene(me={"crate": crate, "known": 2}).play("dig", "pick e-ride").me["known"] == 2


@pytest.mark.parametrize(
    ("top", "dice", "stays"),
    [
        ("808-cowbell", [5, 0], True),
        ("808-cowbell", [4, 0], False),  # judged after paying
        ("e-ride", [6, 6], False),  # does not attach
        ("extra-hands", [6, 6], False),  # barred
        ("hands-on-edge", [2, 0], True),  # a dash counts as 0
        ("focal-loop", [5, 0], True),
    ],
)
def test_r10_fly(top, dice, stays):
    scene = Scene("clap", me={"crate": [top], "dice": dice}).play("fly head")
    assert (scene.in_play, scene.me["bin"]) == ((["clap", top], []) if stays else (["clap"], [top]))
    assert sum(scene.me["dice"]) == sum(dice) - 2


def test_r11_the_two_costs_are_alternatives():
    me = {"queue": ["e-ride"], "parallel": {"any": 3}}
    by_parallel, by_dice = (Scene(me=me).play(f"play e-ride tail{way}") for way in (" parallel", ""))
    assert (by_parallel.me["dice"], by_parallel.position["to_move"]) == ([6, 6], 0)
    assert (by_dice.me["dice"], by_dice.position["to_move"]) == ([3, 6], 1)


def test_r12_heads_match_heads_and_tails_match_tails():
    table = ["techno-kick", theirs("clap"), theirs("poppy-snare")]
    plays = {name for name in Scene(*table, me={"queue": ["digibrass", "e-ride"]}).legal if "play" in name}
    assert plays == {"play digibrass head", "play e-ride tail"}


def test_r12_colorless_songs_match_each_other():
    me = {"queue": ["vinyl-crackle"]}
    assert "play vinyl-crackle tail" in Scene("vinyl-crackle", me=me).legal
    assert "play vinyl-crackle tail" not in Scene("clap", "brown-loop", me=me).legal


def test_r12_identical_matching_leaves_loops_alone():
    setting = {"me": {"queue": ["digibrass", "clap"]}, "options": {"match": "identical"}}
    assert {"play digibrass tail", "play clap tail"} & Scene("808-cowbell", **setting).legal == {
        "play digibrass tail"
    }
    assert "play clap tail" in Scene("808-cowbell", theirs("brown-loop"), **setting).legal


def test_r13_the_turn_that_reaches_ten_is_the_first_of_three():
    scene = Scene(*AT_NINE, "hands-on-edge", me={"hand": ["background-loop"], "queue": ["clap"]})
    assert scene.play("play background-loop").pass_turns(1).outcome == (None, [0, 0])
    assert scene.pass_turns(1).outcome == ("closed", [1, -1])  # by a coin


def test_r13_a_wobble_on_the_third_turn_lets_the_fourth_close():
    def wobbled():
        return Scene(*AT_NINE, countdown=2, them={"hand": ["background-loop"]}).pass_turns(1)

    assert (wobbled().position["countdown"], wobbled().position["wobbling"]) == (3, True)
    assert wobbled().play("play background-loop").outcome == ("closed", [0, 0])
    assert wobbled().pass_turns(1).position["countdown"] == 0


def test_r13_the_mix_must_be_full_and_balanced():
    assert Scene(*AT_TEN[1:], countdown=2).pass_turns(1).position["countdown"] == 0
    assert Scene(*AT_TEN, *["bass-loop"] * 3, countdown=2).pass_turns(1).position["countdown"] == 0
    assert Scene(*AT_NINE).pass_turns(1).position["countdown"] == 0


def test_r14_the_curfew_die():
    def lights(clock, tries):
        scene = Scene()
        count = 0
        for seed in range(tries):
            scene.env.reset(seed=seed, options={"position": {"night_clock": clock}})
            count += scene.pass_turns(1).env.stack.ending(0) == "curfew"
        return count

    assert (lights(178, 60), lights(359, 60)) == (0, 60)
    assert 70 < lights(179, 600) < 130


def test_r14_curfew_scores_vp_alone_and_the_countdown_comes_first():
    table = ["digibrass", "lush-pluck", theirs("hypnotic-stab")]
    assert Scene(*table, night_clock=359).pass_turns(1).outcome == ("curfew", [-1, 1])
    assert Scene(*AT_TEN, countdown=2, night_clock=359).pass_turns(1).outcome[0] == "closed"


def test_r14_the_culprit_owns_the_newest_card_that_feeds_the_fault():
    heavy = [*["bass-loop"] * 3, theirs("bass-loop"), "focal-loop", "tenor-loop"]
    assert Scene(*heavy, night_clock=359).pass_turns(1).outcome == ("curfew", [1, -1])
    loud = [*[theirs("focal-loop")] * 4, "background-loop", theirs("vinyl-crackle")]
    assert Scene(*loud, night_clock=359).pass_turns(1).outcome == ("curfew", [-1, 1])


def test_r15_a_spoiled_mix_takes_its_toll_card_by_card():
    scoring = ["headliner-break", "featured-alpha", theirs("focal-loop")]
    assert Scene(*scoring).scores[0] == [7, 2]
    assert Scene(*scoring, theirs("focal-loop")).scores[0] == [4, 0]
    assert Scene(*scoring, theirs("bass-loop"), theirs("bass-loop")).scores[0] == [0, 0]


def test_r16_low_dice_are_borrowed_only_as_needed_twos_first():
    def drawn(count, *first):
        scene = Scene(me={"dice": [0, 3], "crate": FILLER}, them={"dice": [1, 2]}).play(
            *first, f"draw {count}"
        )
        return scene.me["dice"], scene.them["dice"]

    assert drawn(2) == ([0, 0], [1, 2])
    assert drawn(3) == ([0, 1], [1, 6])
    assert drawn(5) == ([0, 0], [6, 6])
    assert drawn(1, "borrow") == ([0, 3], [1, 6])
    assert drawn(3, "borrow") == ([0, 2], [6, 6])


def test_r16_when_borrow_is_legal():
    assert "borrow" not in Scene(them={"dice": [0, 3]}).legal
    assert "borrow" not in Scene(me={"dice": [0, 0]}, them={"dice": [1, 3]}).legal
    assert "borrow" not in Scene(them={"dice": [1, 3]}).play("borrow").legal


def test_r17_the_mix_distorts_again_when_drive_the_crowd_ends():
    scene = Scene(*AT_TEN, "focal-loop", mine("drive-the-crowd", clock=2))
    assert scene.pass_turns(1).position["spoiled"] == 0
    assert scene.pass_turns(1).position["spoiled"] == 1


def test_r18_the_crowd_leaves_after_five_spoiled_turns():
    loud = ["focal-loop"] * 4
    assert Scene(*loud).pass_turns(4).outcome[0] is None
    assert Scene(*loud).pass_turns(5).outcome == ("curfew", [-1, 1])
    assert Scene(*loud, options={"patience": 0}).pass_turns(20).outcome[0] is None
    assert Scene(spoiled=4).pass_turns(1).position["spoiled"] == 0


def test_setup_ends_at_the_third_pick_or_at_done():
    scene = dealt().play("pick clap", "pick e-ride", "pick digitom")
    assert (scene.position["to_move"], len(scene.me["crate"])) == (1, 45)
    assert (scene.play("done").position["phase"], scene.position["to_move"]) == ("main", 0)
    assert dealt(crates={"clap": 1, "rewind": 1}).play("pick clap").legal == {"done"}


def test_the_opening_shuffle_is_uniform():
    env, orders = spin_env.env(crates={"rewind": 2, "hot-cue": 1, "bass-loop": 1}), {}
    for seed in range(2400):
        env.reset(seed=seed)
        env.step(env.action_index("done"))
        order = tuple(env.position()["djs"][0]["crate"])
        orders[order] = orders.get(order, 0) + 1
    assert len(orders) == 12 and all(150 < count < 250 for count in orders.values())


def test_sort_puts_back_from_the_top_down_and_draws():
    scene = Scene(me={"crate": [*SIX, "third-deck"]}).play("sort")
    assert scene.legal == {f"pick {card}" for card in SIX}
    me = scene.play(*(f"pick {card}" for card in SIX[:0:-1])).me
    assert (me["hand"], me["crate"], me["known"]) == (["bass-loop"], [*SIX[-2::-1], "third-deck"], 5)
    assert Scene(me={"crate": ["clap"]}).play("sort").me["hand"] == ["clap"]


def test_shuffle_forgets_the_order():
    me = Scene(me={"crate": SIX, "known": 6}).play("shuffle").me
    assert (me["known"], len(me["hand"]), sorted(me["crate"] + me["hand"])) == (0, 1, sorted(SIX))


def test_swap_and_what_the_opponent_knows():
    scene = Scene(me={"queue": ["clap"], "hand": ["e-ride", "rewind"]}).play("swap", "pick clap")
    assert scene.legal == {"pick e-ride"}
    me = scene.play("pick e-ride").me
    assert (me["queue"], me["shown"]) == (["e-ride"], ["clap"])
    assert Scene(me={"hand": ["clap", "clap"], "shown": ["clap"]}).play("enqueue clap").me["shown"] == []


def test_the_queue_holds_four():
    assert "enqueue clap" not in Scene(me={"queue": ["clap"] * 4, "hand": ["clap"]}).legal


def test_fade_costs_twice_the_printed_price():
    scene = Scene("sync-button", "clap", mine("808-cowbell", end="head"))
    assert (scene.cost("fade head"), scene.me["bin"]) == (6, ["808-cowbell"])
    assert {"fade head", "fade tail"} <= Scene("clap").legal


def test_tied_seconds_pay_only_for_songs_and_go_first():
    me = {"queue": ["trance-kick"], "hand": ["grey-loop"], "parallel": {"any": 1, "grey": 2, "cyan": 6}}
    assert "play grey-loop parallel" not in Scene(me=me).legal
    assert Scene(me=me).play("play trance-kick tail parallel").me["parallel"] == {"any": 1, "cyan": 5}


def test_totals_can_pass_255():
    scene = Scene(
        *["headliner-break"] * 50, *[theirs("focal-loop")] * 50, *["clap"] * 10, options={"patience": 0}
    )
    assert scene.spectrum[4] == 310
    assert Scene(*["clap"] * 60).pass_turns(2).me["parallel"]["brown"] == 360
