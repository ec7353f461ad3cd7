import dataclasses
import pickle
from pathlib import Path

import numpy as np
import pytest

import spin_env
from spin_env.core.cards import Cards
from spin_env.core.stack import Stack
from spin_env.core.view import Views
from spin_env.games.duel.cards.card_schema import check_card
from spin_env.games.duel.cards.spellings import FIELDS, CardFault
from spin_env.games.duel.cards.vocabulary import ABILITIES, BANDS, COLORS, KINDS, TALLIES, built_in_cards
from spin_env.games.duel.game import Duel
from tests.adapters.support import assert_same

EXPANSION = Path(__file__).parents[4] / "docs" / "examples" / "expansion"
OPTIONS = {
    "built-in": {},
    "invented": {"invented": 4},
    "expansion": {"cards": EXPANSION / "cards.toml", "crates": EXPANSION / "back-to-back.txt"},
}


def moments(options, steps=120, every=6):
    batch = spin_env.Batch("duel", 32, seed=3, **options)
    for step in range(steps):
        if step % every == 0:
            yield batch
        batch.step(batch.random_actions())


def rules_of(cards):
    """The features of any valid cards, with no game to check their titles."""
    rows = []
    for start in range(0, len(cards), 120):
        whole = dataclasses.replace(spin_env.invent(0), cards=tuple(cards[start : start + 120]))
        rows += list(Views.of(Stack.deal(Duel("random", whole), [0])).cards.rules[0])
    return rows


def other_values(card, field):
    """All that a field could be changed to: any number, any word, or one name more or less."""
    now = getattr(card, field)
    if isinstance(now, bool):
        return [not now]
    if isinstance(now, int):
        return range(121 if field == "life" else 19)
    if isinstance(now, tuple):
        names = BANDS if field == "bands" else TALLIES if field.endswith("_per") else COLORS
        return [tuple(sorted(set(now) ^ {name})) for name in names]
    return ["", *KINDS, *COLORS, *ABILITIES, "playlist", "mixer", "own", "all", "songs", "synths", "samples"]


def test_any_one_changed_field_changes_a_cards_features():
    fields = [field for field in FIELDS if field not in ("title", "clave", "source")]
    pool = [*built_in_cards(), *(card for seed in range(12) for card in spin_env.invent(seed).cards)]
    tried = set()
    for field in fields:
        # Cards that have the field are the ones with the neighbours to be confused with.
        for card in sorted(pool, key=lambda card: field not in card.to_dict())[:40:8]:
            changed = {getattr(card, field): card}
            for value in other_values(card, field):
                try:
                    valid = check_card(dataclasses.replace(card, **{field: value}).to_dict())
                except CardFault:
                    continue
                changed[getattr(valid, field)] = valid
            assert len({row.tobytes() for row in rules_of(list(changed.values()))}) == len(changed), field
            tried |= {field} if len(changed) > 1 else set()
    assert tried == set(fields)


def test_cards_look_alike_only_if_they_play_alike():
    def playing(card):
        fields = dataclasses.replace(card, title="", clave="", source="").to_dict()
        return repr({name: sorted(v) if isinstance(v, list) else v for name, v in fields.items()})

    cards = [card for seed in range(60) for card in spin_env.invent(seed).cards]
    pairs = {(playing(card), row.tobytes()) for card, row in zip(cards, rules_of(cards), strict=True)}
    assert len(pairs) == len({rules for rules, _ in pairs}) == len({row for _, row in pairs}) > 2500


def test_the_rules_columns_say_what_their_names_say():
    written = {"title": "Hum", "kind": "synth", "bands": ["alto"], "volume": 3, "colors": ["cyan"], "dice": 6}
    written |= {"vp": 2, "vp_per": ["bass"], "coins": 6, "coins_per": ["bin-song"], "coins_color": "grey"}
    written |= {"coins_if_satb": 3, "gain": ["brown"], "gain_whose": "all", "gain_songs": "samples"}
    written |= {"ability": "draw", "ability_parallel": 2, "ability_cards": 5}
    cards = spin_env.Batch(size=1, cards=[written]).views()[0].cards
    ones = "kind:synth bands:alto volume colors:cyan dice:any vp:any vp_per:bass coins:any coins_per:bin-song"
    ones += " coins_color:grey coins_if_satb gain:brown gain_reach:all gain_reach:samples ability:draw"
    expected = dict.fromkeys([*ones.split(), "ability_parallel:any", "ability_cards"], 1)
    expected |= {"dice:size": 0.5, "vp:size": 0.5, "coins:size": 0.75, "ability_parallel:size": 0.5}
    assert {name: x for name, x in zip(cards.columns.rules, cards.rules[48], strict=True) if x} == expected


def test_the_table_and_the_effects_say_what_their_names_say():
    env = spin_env.env(start_die=2)
    env.reset(seed=0)
    for name in ("done", "done", "tempo 2 6", "tempo 1 1"):
        env.step(env.action_index(name))
    cards = env.view().cards
    table = dict(zip(cards.columns.table, cards.table, strict=True))
    ones = ("phase:main", "turn:is_player_0", "dice:own:2:seconds", "dice:opponent:1:low", "affords:own:6")
    assert [table[name] for name in ones] == [1] * 5
    assert table["dice:own:2:low"] == table["affords:opponent:12"] == table["sizes:own:hand"] == 0
    effects = dict(zip(cards.columns.effects, cards.action_effects[env.action_index("draw 3")], strict=True))
    expected = {"ends_turn": 1, "seconds": 4 / 6, "change:own_dice": -4 / 6, "change:hand": 1}
    assert {name: value for name, value in effects.items() if value} == pytest.approx(expected)


@pytest.mark.parametrize("case", OPTIONS)
def test_all_of_the_observation_is_there_under_its_own_names(case):
    for batch in moments(OPTIONS[case]):
        views, game = batch.views(), batch.game
        cards, expected = views.cards, np.zeros_like(views.cards.zones)
        parts = [name.split(":")[0] for name in cards.columns.table]
        for name, place in game.observation_slices.items():
            if name in game.card_planes:
                expected[:, game.card_planes[name], cards.columns.zones.index(name)] = views.observations[
                    :, place
                ]
            else:
                assert parts[place] == [name] * (place.stop - place.start)
        assert np.array_equal(cards.zones, expected)
        assert np.array_equal(cards.table, views.observations[:, : len(parts)])
        assert np.array_equal(cards.action_effects.any(axis=2) & (views.masks == 0), 0 * views.masks)


@pytest.mark.parametrize("case", OPTIONS)
def test_each_action_is_its_form_with_its_card_and_no_size_depends_on_the_set(case):
    batch = spin_env.Batch("duel", 4, seed=0, **OPTIONS[case])
    cards, ids = batch.views().cards, [card.id for card in batch.game.cards]
    assert cards.sizes == (225, 130, 21, 52, 16, 2) and cards.rules.shape == (4, len(ids), 130)
    assert [len(set(names)) for names in cards.columns] == list(cards.sizes[:5])
    for named, forms in zip(cards.action_cards, cards.action_forms, strict=True):
        names = [
            cards.columns.forms[form].replace("_", ids[card]) for card, form in zip(named, forms, strict=True)
        ]
        assert tuple(names) == batch.game.action_names and (named[:40] == -1).all()


@pytest.mark.parametrize("case", OPTIONS)
def test_redrawing_the_hidden_cards_changes_nothing(case):
    differed = 0
    for batch in moments(OPTIONS[case], every=3):
        views, true = batch.views(), batch.stack
        states = views.resample(np.arange(32) + 1)
        redrawn = Stack(batch.game, states, rules=true.rules, variants=(true.games, true.variants))
        differed += np.count_nonzero(states["djs"] != true.states["djs"])
        for stack in (true, redrawn):  # views are redrawn themselves, so the true games are read too
            assert_same(Cards(stack, views.seats).as_dict(), views.cards.as_dict())
    assert differed > 1000


def test_a_seat_that_waits_is_not_told_the_movers_actions():
    env = spin_env.env(inputs="cards")
    env.reset(seed=0)
    for name in ("done", "done"):
        env.step(env.action_index(name))
    mover, waiter = (env.observe(agent)["observation"]["action_effects"] for agent in env.agents)
    assert mover.any() and not waiter.any()


def test_cards_are_of_their_moment_and_one_view_has_its_own():
    batch, twin = (spin_env.Batch("duel", 6, seed=1, invented=True, curfew=4) for _ in range(2))
    views = batch.views()
    for _ in range(80):
        batch.step(batch.random_actions())
    assert batch.position(0)["invented"] != twin.position(0)["invented"]
    arrays = twin.views().cards.as_dict()
    assert_same(views.cards.as_dict(), arrays)
    assert_same(pickle.loads(pickle.dumps(views)).cards.as_dict(), arrays)
    assert_same(views.select(np.array([4, 1])).cards.as_dict(), {k: v[[4, 1]] for k, v in arrays.items()})
    assert_same(views[5].cards.as_dict(), {name: array[5] for name, array in arrays.items()})
    assert np.array_equal(views.cards.set_rules[views.cards.sets], arrays["rules"])
    assert len({rules.tobytes() for rules in arrays["rules"]}) == 6


def test_spin_til_dawn_has_no_card_arrays():
    views = spin_env.Batch("til_dawn", 2).views()
    for read in (
        lambda: views.cards,
        lambda: views[0].cards,
        lambda: spin_env.env("til_dawn", inputs="cards"),
    ):
        with pytest.raises(spin_env.SpinError, match="only the duel has cards as arrays"):
            read()
