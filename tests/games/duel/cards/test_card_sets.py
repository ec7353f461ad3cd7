import dataclasses
import json
import pickle
import re

import pytest

import spin_env
from spin_env.core.errors import SpinError
from spin_env.games.duel.cards.card_sets import card_set, changes_of
from spin_env.games.duel.cards.crates import BUILT_IN_CRATES, load_crate
from spin_env.games.duel.cards.vocabulary import Card, built_in_cards
from spin_env.games.duel.game import Duel
from tests.games.duel.cards.saved_forms import SAMPLES, saved
from tests.games.duel.cards.test_random_cards import play_to_the_end

EDITS = SAMPLES / "cards-edits-v1.toml"
BUILT_IN = {card.id: card for card in built_in_cards()}
EDITED = BUILT_IN | {
    "clap": dataclasses.replace(BUILT_IN["clap"], dice=4, grant_color=""),
    "rewind": Card("Rewind", "loop", volume=1, dice=2),
    "shaker": Card("Shaker", "sample", dice=3),
}
del EDITED["hot-cue"]


def remove(*titles):
    return [{"title": title, "built_in": "remove"} for title in titles]


def test_changed_cards_keep_their_places_and_new_ones_come_last():
    assert card_set(EDITS) == tuple(EDITED.values())


def test_a_sheet_says_the_same_with_empty_cells_and_dashes(tmp_path):
    sheet = """Name,Built-in,Kind,Volume,Dice,Grant colour
    clap,Change,,,4,-
    Rewind,replace,loop,1,2,
    Hot Cue,REMOVE,effect,,2,
    Shaker,,sample,,3,"""
    assert card_set(saved(tmp_path, "a.csv", sheet)) == card_set(EDITS)


def test_the_games_options_rebuild_it_and_it_plays():
    game = Duel(cards=EDITS, crates=("standard", "random"))
    for again in (Duel(**json.loads(json.dumps(game.options))), pickle.loads(pickle.dumps(game))):
        assert (again.cards, again.rules.tobytes()) == (game.cards, game.rules.tobytes())
    assert game.card_hash != Duel().card_hash and not any("hot-cue" in name for name in game.action_names)
    assert not play_to_the_end(game, "heuristic", 4)[0].running.any()


def test_a_changed_price_is_what_the_rules_charge():
    env = spin_env.env(cards=EDITS)
    env.reset(options={"position": {"djs": [{"dice": [4, 1], "queue": ["clap"]}]}})
    env.step(env.action_index("play clap tail"))
    assert env.position()["night_clock"] == 4
    with pytest.raises(SpinError, match="no card of this game gives one"):
        env.reset(options={"position": {"cue": True}})


def test_an_edit_that_changes_nothing_is_the_built_in_game():
    assert changes_of(card_set([{"title": "Clap", "built_in": "change", "dice": 6}])) == []


def test_built_in_crates_do_without_a_removed_card_but_a_list_may_not_name_it():
    cards = card_set(remove("E-Ride"))
    for name in BUILT_IN_CRATES:
        whole = load_crate(name, built_in_cards())
        assert whole.pop("e-ride") and load_crate(name, cards) == whole
    with pytest.raises(SpinError, match="e-ride is removed by this game's cards"):
        load_crate(["E-Ride"], cards)
    with pytest.raises(SpinError, match="its cards are all removed"):
        Duel(cards=[*remove(*BUILT_IN), EDITED["shaker"]])


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        (remove("Clop"), "unknown built-in card 'Clop'; did you mean 'clap'?"),
        (remove("Clap", "clap"), "cards[1]: title: Clap is already edited (cards[0])"),
        (remove(*BUILT_IN), "every card is removed"),
        ([{"built_in": "remove"}], "title: is missing"),
        ([{"title": "Clap", "built_in": True}], "takes one edit (change, replace, remove)"),
        ([{"title": "Clap", "built_in": "replace", "dice": 3}], "kind: is missing"),
        ([{"title": "Clap", "built_in": "change", "grant": 0}], "grant_color: does nothing without grant"),
        ([{"title": "Clap", "kind": "loop", "dice": 3}], 'or set built_in to "change" or "replace"'),
        (
            [*remove(*BUILT_IN), *({"title": f"L{n}", "kind": "loop", "dice": 1} for n in range(99))],
            "limit of 79",
        ),
    ],
)
def test_what_is_refused(entries, message):
    with pytest.raises(SpinError, match=re.escape(message)):
        card_set(entries)
