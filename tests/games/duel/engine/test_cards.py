"""A scenario for each card. The numbers are typed from the rules, not read from cards.toml."""

import pytest

from spin_env.games.duel.cards.vocabulary import built_in_cards
from tests.games.duel.scenes import AT_TEN, BANDS, FILLER, Scene, mine, theirs

# id: spectrum, colors, dice cost, parallel cost, grant, VP and coins when alone in play
SONGS = {
    "background-beta": ([0, 1, 0, 0, 1], "brown", 6, None, {}, [0, 0]),
    "supportive-omega": ([0, 0, 1, 0, 2], "brown", 6, None, {}, [1, 0]),
    "featured-alpha": ([1, 0, 0, 0, 3], "brown", 6, None, {}, [1, 1]),
    "lush-pluck": ([0, 0, 1, 0, 1], "cyan brown", 3, 6, {}, [0, 0]),
    "subtle-bassline": ([1, 0, 0, 0, 1], "scarlet", 3, 6, {}, [0, 0]),
    "hypnotic-stab": ([0, 1, 0, 0, 2], "chartreuse cyan scarlet", 3, 3, {}, [1, 0]),
    "string-pad": ([0, 0, 0, 1, 2], "chartreuse brown", 6, 3, {}, [1, 0]),
    "digibrass": ([0, 1, 1, 0, 2], "cyan brown", 3, 3, {}, [0, 1]),
    "trance-kick": ([1, 0, 0, 0, 2], "cyan grey", 3, 3, {"any": 3}, [0, 0]),
    "digitom": ([0, 1, 0, 0, 2], "cyan chartreuse", 3, 3, {"any": 3}, [0, 0]),
    "808-cowbell": ([0, 0, 1, 0, 2], "cyan brown", 3, 3, {"any": 3}, [0, 0]),
    "e-ride": ([0, 0, 0, 1, 2], "cyan scarlet", 3, 3, {"any": 3}, [0, 0]),
    "dnb-hi-hats": ([0, 0, 0, 1, 1], "chartreuse", 6, None, {"chartreuse": 6}, [0, 0]),
    "techno-kick": ([1, 0, 0, 0, 1], "grey", 6, None, {"grey": 6}, [0, 0]),
    "poppy-snare": ([0, 1, 0, 0, 1], "scarlet", 6, None, {"scarlet": 6}, [0, 0]),
    "digital-cowbell": ([0, 0, 1, 0, 1], "cyan", 6, None, {"cyan": 6}, [0, 0]),
    "clap": ([0, 0, 1, 0, 1], "brown", 6, None, {"brown": 6}, [0, 0]),
    "neon-hook": ([0, 0, 0, 1, 2], "scarlet", 6, 6, {}, [0, 0]),
    "warehouse-drone": ([1, 0, 0, 0, 2], "grey", 9, 6, {}, [1, 0]),
    "headliner-break": ([1, 1, 0, 0, 3], "grey scarlet", 18, None, {"any": 3}, [6, 0]),
    "vinyl-crackle": ([0, 0, 0, 1, 0], "", 3, None, {"any": 2}, [0, 0]),
}
# id: dice cost, parallel cost, life, whether brown bars it
EFFECTS = {
    "highpass-riser": (None, 3, 12, False),
    "lowpass-riser": (None, 3, 12, False),
    "hard-cut-tremolo": (None, 4, 16, False),
    "dirty-distortion": (None, 2, 8, True),
    "formant-filter": (None, 2, 8, False),
    "hands-on-edge": (None, 3, 12, False),
    "well-tempered-timing": (12, None, 6, True),
    "extra-hands": (None, 6, 24, True),
    "drive-the-crowd": (6, None, 12, False),
    "third-deck": (6, None, None, False),
    "double-time": (3, None, 48, False),
    "sync-button": (3, 3, 36, False),
    "rewind": (3, 3, 36, False),
    "kill-switch": (2, 2, 24, False),
    "hot-cue": (2, 2, 36, False),
}
SOUND_LOOPS = {
    "background-loop": [0, 0, 0, 0, 1],
    "supportive-loop": [0, 0, 0, 0, 2],
    "focal-loop": [0, 0, 0, 0, 3],
    "bass-loop": [1, 0, 0, 0, 0],
    "tenor-loop": [0, 1, 0, 0, 0],
    "alto-loop": [0, 0, 1, 0, 0],
    "soprano-loop": [0, 0, 0, 1, 0],
}
COLOR_LOOPS = {
    "grey-loop": "techno-kick",
    "brown-loop": "clap",
    "cyan-loop": "digital-cowbell",
    "chartreuse-loop": "dnb-hi-hats",
    "scarlet-loop": "poppy-snare",
}
RICH = {"parallel": {"any": 20}}


def costs(make_scene, action):
    """What an action takes with dice and with parallel seconds, or None where that way is closed."""
    names = (action, f"{action} parallel")
    return tuple(make_scene().cost(name) if name in make_scene().legal else None for name in names)


def test_every_card_has_a_scenario():
    assert [card.id for card in built_in_cards()] == [*SONGS, *EFFECTS, *SOUND_LOOPS, *COLOR_LOOPS]


@pytest.mark.parametrize("song", SONGS)
def test_song(song):
    spectrum, colors, dice, parallel, grant, points = SONGS[song]

    def ready():
        return Scene("third-deck", me={"dice": [6, 6, 6], "queue": [song], **RICH})

    assert costs(ready, f"play {song} tail") == (dice, parallel)
    scene = ready().play(f"play {song} tail").pass_turns(1)
    assert (scene.spectrum, scene.colors(song), scene.scores[0]) == (spectrum, set(colors.split()), points)
    assert scene.me["parallel"] == {"any": 0, **grant}


@pytest.mark.parametrize("effect", EFFECTS)
def test_effect(effect):
    dice, parallel, life, barred = EFFECTS[effect]
    me, action = {"hand": [effect], **RICH}, f"play {effect}" if dice else f"play {effect} parallel"
    assert costs(lambda: Scene(me=me), f"play {effect}") == (dice, parallel)
    assert Scene(me=me).play(action).position["in_play"][0].get("clock") == life
    assert (action not in Scene(theirs("brown-loop"), me=me).legal) == barred


@pytest.mark.parametrize("loop", SOUND_LOOPS)
def test_sound_loop(loop):
    me = {"hand": [loop], **RICH}
    assert costs(lambda: Scene(me=me), f"play {loop}") == (3, 3)
    assert Scene(me=me).play(f"play {loop}").spectrum == SOUND_LOOPS[loop]


@pytest.mark.parametrize("loop", COLOR_LOOPS)
def test_color_loop(loop):
    song = COLOR_LOOPS[loop]
    me = {"hand": [loop], "queue": [song], **RICH}
    assert costs(lambda: Scene(me=me), f"play {loop}") == (2, 2)
    scene = Scene("vinyl-crackle", me=me)
    assert f"play {song} head" not in scene.legal
    assert f"play {song} head" in scene.play(f"play {loop} parallel").legal


def test_supportive_omega_pays_a_coin_at_satb_two():
    assert Scene("supportive-omega", *BANDS).scores[0] == [1, 0]
    assert Scene("supportive-omega", *BANDS, *BANDS).scores[0] == [1, 1]


def test_featured_alpha_pays_for_all_bass():
    assert Scene("featured-alpha", theirs("bass-loop"), theirs("trance-kick")).scores[0] == [1, 3]


@pytest.mark.parametrize(
    ("giver", "color"), [("lush-pluck", "cyan"), ("subtle-bassline", "scarlet"), ("hypnotic-stab", "scarlet")]
)
def test_synths_of_both_djs_gain_a_color(giver, color):
    scene = Scene(giver, theirs("background-beta"), theirs("clap"))
    assert (scene.colors("background-beta", 1), scene.colors("clap", 1)) == ({"brown", color}, {"brown"})


def test_string_pad_discounts_own_brown_songs():
    me = {"queue": ["clap", "dnb-hi-hats"]}
    assert Scene("string-pad", me=me).cost("play clap tail") == 4
    assert Scene("string-pad", me=me).cost("play dnb-hi-hats tail") == 6
    assert Scene(theirs("string-pad"), me=me).cost("play clap tail") == 6


def test_digibrass_counts_own_brown_cards_and_tints_own_synths():
    scene = Scene("digibrass", "background-beta", "formant-filter", "brown-loop", theirs("featured-alpha"))
    assert scene.scores[0] == [1, 3 + 2]  # three brown cards, and two brown songs for Formant Filter
    assert scene.colors("background-beta") == {"brown", "cyan"}
    assert scene.colors("featured-alpha", 1) == {"brown"}


def test_neon_hook_needs_both_colors():
    assert Scene("neon-hook", theirs("lush-pluck")).scores[0] == [2, 0]
    assert Scene("neon-hook", theirs("lush-pluck"), theirs("highpass-riser", color="scarlet")).scores[0] == [
        0,
        0,
    ]


def test_warehouse_drone_counts_grey_songs_in_both_playlists():
    assert Scene("warehouse-drone", "grey-loop", theirs("techno-kick"), theirs("clap")).scores[0] == [2, 0]


def test_headliner_break_grants_by_dice_and_cannot_be_faded():
    scene = Scene("headliner-break", them={"dice": [2, 2]}).pass_turns(2)
    assert scene.me["parallel"] == {"any": 2}
    assert "fade tail" not in scene.legal


@pytest.mark.parametrize(("riser", "hit", "spared"), [("highpass", 0, 1), ("lowpass", 1, 0)])
def test_riser_filters_the_chosen_color(riser, hit, spared):
    songs = ["digibrass", "808-cowbell"]
    scene = Scene(*map(theirs, songs), me={"hand": [f"{riser}-riser"], **RICH})
    assert len(scene.play(f"play {riser}-riser parallel").legal) == 5
    scene.play("color cyan")
    assert (scene.colors(songs[hit], 1), scene.colors(songs[spared], 1)) == ({"brown"}, {"brown", "cyan"})
    assert (scene.scores[0], scene.position["to_move"]) == ([2, 0], 0)


def test_hard_cut_tremolo():
    scene = Scene("hard-cut-tremolo", "clap", theirs("string-pad"))
    assert (scene.colors("clap"), scene.colors("string-pad", 1)) == ({"grey"}, {"grey", "chartreuse"})


def test_dirty_distortion():
    scene = Scene("dirty-distortion", "e-ride", "poppy-snare", theirs("digitom"))
    assert scene.scores[0] == [0, 1]
    assert "grey" in scene.colors("poppy-snare") and "grey" not in scene.colors("digitom", 1)


def test_formant_filter():
    scene = Scene("formant-filter", "techno-kick", "e-ride", "poppy-snare", theirs("digitom"))
    assert scene.scores[0] == [1, 2]
    assert "brown" not in scene.colors("poppy-snare") | scene.colors("digitom", 1)


def test_hands_on_edge():
    assert Scene("hands-on-edge", me={"queue": ["clap"] * 3}, them={"queue": ["clap"]}).scores[0] == [0, 3]


def test_well_tempered_timing():
    zones = {"me": {"bin": ["clap", "rewind"]}, "them": {"bin": ["clap"]}}
    assert Scene("well-tempered-timing", "e-ride", theirs("digitom"), **zones).scores[0] == [0, 3]


def test_extra_hands():
    scene = Scene("extra-hands", me={"crate": ["clap"], **RICH})
    assert scene.cost("activate extra-hands") == 2
    assert (scene.me["hand"], scene.scores[0]) == (["clap"], [1, 0])
    assert "activate extra-hands" not in scene.legal


def test_drive_the_crowd():
    scene = Scene(*AT_TEN, "featured-alpha", theirs("drive-the-crowd")).pass_turns(1)
    assert (scene.spectrum[4], scene.scores[0], scene.position["countdown"]) == (13, [1, 2], 1)


def test_third_deck():
    scene = Scene(me={"hand": ["third-deck"] * 2})
    assert "tempo 3 6" not in scene.legal
    assert scene.play("play third-deck").me["dice"] == [0, 6, 0]
    assert scene.pass_turns(1).play("tempo 3 5").pass_turns(1).play("play third-deck").me["dice"] == [0, 5, 0]


def test_double_time():
    assert Scene("double-time").pass_turns(2).me["parallel"] == {"any": 3}


def test_sync_button_leaves_one_second_and_spares_parallel_costs():
    me = {"queue": ["e-ride"], **RICH}
    assert costs(lambda: Scene("sync-button", me=me), "play e-ride tail") == (2, 3)
    assert Scene(*["sync-button"] * 5, me=me).cost("play e-ride tail") == 1


def test_rewind_brings_back_an_effect_that_is_not_barred():
    scene = Scene("rewind", "clap", me={"bin": ["highpass-riser", "extra-hands", "e-ride"]})
    assert scene.cost("activate rewind") == 3
    assert scene.legal == {"pick highpass-riser"}
    scene.play("pick highpass-riser", "color grey")
    assert scene.position["in_play"][-1] == mine("highpass-riser", clock=12, color="grey")
    assert scene.position["to_move"] == 1
    assert "activate rewind" not in Scene("rewind", "clap", me={"bin": ["extra-hands"]}).legal


def test_rewind_may_pick_itself():
    scene = Scene(mine("rewind", clock=3), me={"bin": ["hot-cue"]}).play("activate rewind")
    assert scene.legal == {"pick rewind", "pick hot-cue"}


def test_a_choice_that_time_has_emptied_is_skipped():
    """Paying bins the Tremolo, so Clap is brown again and bars all that is in the bin."""
    tremolo = theirs("hard-cut-tremolo", clock=1)
    scene = Scene("rewind", "clap", tremolo, me={"bin": ["extra-hands"]}).play("activate rewind")
    assert (scene.position["to_move"], scene.me["bin"]) == (1, ["extra-hands"])


def test_kill_switch_takes_the_newest_copy_whoever_owns_it():
    scene = Scene("kill-switch", "bass-loop", theirs("bass-loop"), me=RICH)
    assert scene.cost("activate kill-switch") == 2
    scene.play("pick bass-loop")
    assert (scene.me["bin"], scene.them["bin"]) == ([], ["bass-loop"])
    assert "activate kill-switch" not in Scene("kill-switch", me=RICH).legal


def test_hot_cue():
    def cued():
        me = {"queue": ["clap"], "crate": ["clap", *FILLER], **RICH}
        return Scene("hot-cue", "e-ride", me=me).play("activate hot-cue")

    assert {"play clap tail", "activate hot-cue"} & cued().legal == {"play clap tail"}
    assert cued().cost("play clap tail") == 3
    assert cued().play("play clap tail").colors("clap") == {"brown"}
    flown = cued().play("fly tail parallel")
    assert (flown.me["bin"], flown.position["cue"]) == (["clap"], True)
    assert not cued().pass_turns(1).position["cue"]
    assert "activate hot-cue" not in Scene("hot-cue", "clap", theirs("e-ride"), me=RICH).legal


def test_a_parallel_play_uses_up_the_cue_for_its_scarlet_alone():
    me = {"queue": ["digitom"], "parallel": {"scarlet": 6}}
    scene = Scene("hot-cue", "e-ride", me=me, cue=True)
    assert scene.cost("play digitom tail parallel") == 3
    assert not scene.position["cue"]
