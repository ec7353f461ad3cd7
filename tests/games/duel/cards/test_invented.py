import functools
import hashlib
from collections import defaultdict
from pathlib import Path

import pytest

import spin_env
from spin_env.core.errors import SpinError
from spin_env.core.stream import MAX_SEED
from spin_env.games.duel.cards.card_sets import card_set, own_cards
from spin_env.games.duel.cards.crates import load_crate
from spin_env.games.duel.cards.invented import (
    TEST_SEEDS,
    TRAINING_SEEDS,
    VALIDATION_SEEDS,
    invent,
    training_seed,
)
from spin_env.games.duel.cards.spellings import FIELDS
from spin_env.games.duel.cards.vocabulary import ABILITIES, BANDS, COLORS, KINDS, TALLIES, built_in_cards
from spin_env.games.duel.game import Duel
from tests.games.duel.cards.saved_forms import saved
from tests.games.duel.cards.test_random_cards import play_to_the_end

EXPANSION = Path(__file__).parents[4] / "docs" / "examples" / "expansion"


@functools.cache
def many_sets():
    return [invent(training_seed(number)) for number in range(300)]


def can_close(crate, cards):
    """Whether some of one crate's cards make a clean, full mix at volume 10."""
    mixes = {(0,) * 5}
    for card in cards:
        sound = (*(band in card.bands for band in BANDS), card.volume)
        for _ in range(crate.get(card.id, 0) * any(sound)):
            louder = (tuple(map(sum, zip(mix, sound, strict=True))) for mix in mixes)
            mixes |= {mix for mix in louder if max(mix[:4]) <= 3 and mix[4] <= 10}
            if any(min(mix) >= 1 and mix[4] == 10 for mix in mixes):
                return True
    return False


def test_the_whole_vocabulary_is_covered():
    values, kinds = defaultdict(set), defaultdict(set)
    for card in (card for invented in many_sets() for card in invented.cards):
        for name in FIELDS:
            value = getattr(card, name)
            values[name].update(value if isinstance(value, tuple) else [value])
        for name in card.to_dict():
            kinds[name].add(card.kind)
    colored = [name for name in FIELDS if "color" in name] + [
        "excludes",
        "gain",
        "gain_if",
        "lose",
        "ability_needs",
    ]
    wanted = dict.fromkeys(colored, COLORS)
    wanted |= {"kind": KINDS, "zone": ("playlist", "mixer"), "bands": BANDS, "ability": ABILITIES}
    wanted |= dict.fromkeys(("vp_per", "coins_per"), TALLIES)
    wanted |= dict.fromkeys(("gain_whose", "lose_whose"), ("own", "all"))
    wanted |= dict.fromkeys(("gain_songs", "lose_songs"), ("songs", "synths", "samples"))
    wanted |= dict.fromkeys(("grant_per_die", "lose_chosen", "extra_die", "caps_volume"), (False, True))
    wanted |= dict.fromkeys(("volume", "vp_if_satb", "coins_if_satb"), range(4))
    wanted |= dict.fromkeys(("dice", "parallel"), range(19))
    wanted |= dict.fromkeys(("grant", "vp", "coins", "discount", "cue_discount"), range(4))
    wanted |= dict.fromkeys(("ability_dice", "ability_parallel"), range(4))
    wanted |= {"ability_cards": range(1, 6), "life": (0, 6, 60)}
    assert set(wanted) == set(FIELDS) - {"title", "clave", "source"}
    assert [(name, value) for name in wanted for value in wanted[name] if value not in values[name]] == []
    assert all(kinds[name] == set(KINDS) for name in ("grant", "discount", "gain", "lose", "bands", "volume"))
    assert {card.kind for seed in range(30) for card in invent(seed, False).cards if card.ability} == set(
        KINDS
    )


@pytest.mark.parametrize("in_place", [True, False])
def test_every_card_is_one_that_a_user_could_write(in_place):
    for seed in range(25):
        invented = invent(training_seed(seed), in_place, kept=seed % 2 / 2)
        assert card_set(invented.changes) == invented.cards


def test_in_place_actions_and_observations_keep_their_places():
    plain = Duel()
    for invented in many_sets()[:10]:
        game = Duel(cards=invented.changes)
        assert (game.action_names, game.observation_slices) == (plain.action_names, plain.observation_slices)
        assert game.card_planes == plain.card_planes and len(own_cards(game.cards)) == 48


def test_otherwise_the_cards_are_added_and_the_crates_hold_only_them():
    invented = invent(3, in_place=False)
    assert invented.cards[:48] == built_in_cards() and len(invented.cards) == 96
    assert not {card.id for card in built_in_cards()} & set().union(*invented.crates.values())


def test_a_share_of_the_built_in_cards_can_be_kept():
    assert invent(1, kept=1).cards == built_in_cards()
    assert 0.2 < sum(len(own_cards(invent(seed, kept=0.75).cards)) for seed in range(20)) / 960 < 0.3


def test_every_crate_can_get_going_and_can_close_the_night():
    for invented in many_sets()[:25]:
        for crate in invented.crates.values():
            assert load_crate(crate, invented.cards) == crate
            held = [card for card in invented.cards if card.id in crate]
            assert sum(c.kind == "sample" and 0 < c.dice <= 4 and c.grant > 1 for c in held) >= 4
            assert can_close(crate, held)


def test_the_crates_make_real_games():
    closed = decided = 0
    for invented, color in zip(many_sets(), COLORS * 2, strict=False):
        game = Duel(cards=invented.changes, crates=invented.crates[color])
        states = play_to_the_end(game, "heuristic", 6)[0].states
        closed, decided = (
            closed + (states["ending"] == 1).sum(),
            decided + states["rewards"].any(axis=1).sum(),
        )
    assert closed > 0 and decided > 45


@pytest.mark.parametrize("in_place", [True, False])
def test_the_files_read_back_the_same(tmp_path, in_place):
    invented = invent(7, in_place)
    paths = {name: saved(tmp_path, name, text) for name, text in invented.files().items()}
    assert card_set(paths["cards.toml"]) == invented.cards
    assert {
        name: load_crate(paths[f"{name}.txt"], invented.cards) for name in invented.crates
    } == invented.crates


def test_a_seed_always_gives_the_same_set():
    """Scores on the test seeds are compared across versions."""
    texts = [
        text for seed in (0, 9_999) for way in (True, False) for text in invent(seed, way).files().values()
    ]
    assert hashlib.sha256("".join(texts).encode()).hexdigest()[:16] == "1c4bbb4793eb9399"
    assert len({invented.cards for invented in many_sets()}) == 300


def test_many_seeds_give_the_released_sets():
    sets = [invent(training_seed(n * 977_001_337), n % 4 > 0, n % 3 / 4) for n in range(60)]
    texts = (text for invented in sets for text in invented.files().values())
    assert hashlib.sha256("".join(texts).encode()).hexdigest()[:16] == "266b5faaa9ca7d80"


def test_the_three_ranges_of_seeds_do_not_meet():
    ranges = (TEST_SEEDS, TRAINING_SEEDS, VALIDATION_SEEDS)
    assert [seeds.start for seeds in ranges] + [MAX_SEED + 1] == [0] + [seeds.stop for seeds in ranges]
    assert len(TEST_SEEDS) == len(VALIDATION_SEEDS) == 10_000
    for number in (0, 1, 9_999, -1, *(MAX_SEED - gap for gap in (20_000, 19_999, 10_000, 9_999, 0)), 2**64):
        assert training_seed(number) in TRAINING_SEEDS
    assert [training_seed(number) for number in (0, 2**40)] == [10_000, 10_000 + 2**40]
    with pytest.raises(SpinError, match="the seed must be"):
        invent(-1)


@pytest.mark.parametrize("tested", [2, 5, 9_999])
def test_training_passes_over_the_large_seeds_that_repeat_a_test_set(tested):
    twin = tested + (tested - 1) * 2**32
    assert invent(twin).cards == invent(tested).cards
    assert invent(training_seed(twin - 10_000)).cards != invent(tested).cards


@pytest.mark.parametrize("in_place", [True, False])
def test_a_set_given_whole_is_the_game_that_its_changes_give(in_place):
    for seed in range(4):
        invented = spin_env.invent(seed, in_place, kept=seed / 4)
        for names, crates in ((None, ["one-of-each"] * 2), (["Cyan", "grey"], ["cyan", "grey"])):
            whole = spin_env.env(cards=invented, crates=names, curfew=9).game
            checked = Duel([invented.crates[name] for name in crates], invented.changes, curfew=9)
            assert (whole.rules.tobytes(), whole.options) == (checked.rules.tobytes(), checked.options)
    with pytest.raises(SpinError, match="unknown crate 'cyna'; did you mean 'cyan'"):
        Duel("cyna", invented)


def test_the_expansion_is_new_and_plays():
    cards = card_set(EXPANSION / "cards.toml")
    assert cards[:48] == built_in_cards() and len(cards) == 48 + 22
    for name in ("afterhours.txt", "back-to-back.txt"):
        assert can_close(load_crate(EXPANSION / name, cards), cards)
        game = Duel(cards=EXPANSION / "cards.toml", crates=EXPANSION / name)
        assert (game.scores(play_to_the_end(game, "heuristic", 8)[0].states) > 0).any()
