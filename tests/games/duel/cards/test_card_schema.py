import re

import pytest

from spin_env.games.duel.cards.card_schema import CardFault, check_card
from spin_env.games.duel.cards.vocabulary import built_in_cards

DRAW = {"ability": "draw", "ability_dice": 1}
CUE = {"ability": "cue", "ability_parallel": 1, "cue_colors": ["grey"]}


def checked(**fields):
    return check_card({"title": "One", "kind": "effect", "dice": 1} | fields)


def test_built_in_cards_pass_unchanged():
    assert tuple(check_card(card.to_dict()) for card in built_in_cards()) == built_in_cards()


@pytest.mark.parametrize(
    ("field", "high", "others"),
    [
        ("volume", 3, {}),
        ("dice", 18, {}),
        ("parallel", 18, {}),
        ("life", 120, {}),
        ("grant", 12, {}),
        ("discount", 18, {}),
        ("vp", 12, {}),
        ("coins", 12, {}),
        ("vp_if_satb", 3, {"vp": 1}),
        ("coins_if_satb", 3, {"coins": 1}),
        ("ability_dice", 18, DRAW),
        ("ability_parallel", 18, CUE),
        ("ability_cards", 5, DRAW),
        ("cue_discount", 18, CUE),
    ],
)
def test_numbers_keep_to_their_range(field, high, others):
    assert getattr(checked(**others | {field: high}), field) == high
    for bad in (-1, high + 1, 1.5, True, "many", float("nan"), [1]):
        with pytest.raises(CardFault, match=f"{field}: must be"):
            checked(**others | {field: bad})


@pytest.mark.parametrize("points", ["coins", "vp"])
@pytest.mark.parametrize("tally", ["hand-song", "crate", "opponent-queue-song", "opponent's bin"])
def test_points_may_not_read_what_is_not_theirs_to_read(points, tally):
    with pytest.raises(CardFault, match="may not read a hand, a crate, or the opponent's queue or bin"):
        checked(**{points: 1, f"{points}_per": [tally]})


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"ability": "draw"}, "an ability that costs nothing is refused"),
        ({"ability": "draw", "ability_dice": 0, "ability_needs": ["cyan"]}, "costs nothing"),
        (DRAW | {"ability_parallel": 1}, "an ability has one price"),
        (CUE | {"cue_colors": []}, "a cue does nothing"),
        (CUE | {"ability_cards": 2}, "ability_cards: does nothing unless ability is 'draw'"),
        (DRAW | {"cue_discount": 2}, "cue_discount: does nothing unless ability is 'cue'"),
        ({"ability_dice": 1}, "ability_dice: does nothing without ability"),
        ({"dice": "-"}, "cannot be paid for"),
        ({"grant_color": "cyan"}, "does nothing without grant"),
        ({"discount_colors": "cyan"}, "does nothing without discount"),
        ({"gain_whose": "all"}, "does nothing without gain"),
        ({"gain": "cyan", "gain_if": "cyan"}, "have it already"),
        ({"lose_songs": "synths"}, "does nothing without lose or lose_chosen"),
        ({"vp_per": "bass"}, "does nothing without vp"),
        ({"coins_if_satb": 1}, "does nothing without coins"),
        ({"vp": 1, "vp_color": "cyan"}, "unless vp_per counts songs or cards"),
        ({"coins": 1, "coins_per": "bass", "coins_color": "cyan"}, "unless coins_per counts songs or cards"),
        ({"vp": 1, "vp_if_colors": "cyan"}, "vp_if_colors: is not for effects"),
        ({"kind": "loop", "vp": 1}, "vp: is not for loops"),
        ({"kind": "loop", "life": 1}, "life: is not for loops"),
        ({"kind": "loop", "zone": "playlist"}, "a loop goes to the mixer"),
        ({"kind": "synth", "zone": "mixer"}, "a synth goes to the playlist"),
        ({"kind": "synth", "excludes": "cyan"}, "excludes: is not for synths"),
        ({"kind": "synth", "clave": "x" * 16}, "clave: is not for synths"),
        ({"kind": "sample", "clave": "x..x"}, "must be 16 steps"),
        ({"bands": ["bass", "Bass"]}, "names bass twice"),
        ({"colors": "grey black"}, "names grey twice"),
        ({"colors": 3}, "takes a list"),
        ({"grant": 1, "grant_color": ["cyan", "grey"]}, "takes one color"),
        ({"extra_die": 2}, "must be true or false"),
        ({"title": "!!"}, "needs a letter or a digit"),
        ({"title": 808}, "title: must be text"),
        ({"title": "x" * 41}, "longer than 40"),
        ({"title": "One\x1b[2J"}, "cannot be printed"),
        ({"flavor": ""}, "unknown field 'flavor'"),
    ],
)
def test_what_is_refused(fields, message):
    with pytest.raises(CardFault, match=re.escape(message)):
        checked(**fields)


def test_a_spreadsheet_may_state_what_goes_without_saying():
    filled = checked(
        kind="loop", zone="mixer", life=0, vp="-", gain_whose="own", extra_die="no", colors="none"
    )
    assert filled == checked(kind="loop")
