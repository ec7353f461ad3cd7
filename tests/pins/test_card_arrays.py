"""A version of `views.cards` always means the same numbers. See `add.py` before you touch a pin."""

import functools

import numpy as np
import pytest

import spin_env
from spin_env.games.duel.unseen_duel import UnseenDuel
from tests.pins.stored import Signature, expected, read
from tests.pins.test_rules import CUSTOM, any_legal, luck

OPTIONS = {
    "default": {},
    "cards=custom": CUSTOM,
    "invented=4": {"invented": 4, "curfew": 30},
    "invented=True": {"invented": True, "curfew": 30},
    "invented=True,training_sets=16": {"invented": True, "training_sets": 16, "curfew": 30},
}


def play(options):
    """With `invented`, this also pins which sets and crates a seed deals."""
    batch, chance, signature = spin_env.Batch("duel", 8, 11, **options), luck(12), Signature()
    for _ in range(200):
        views = batch.views()
        signature.add(**views.cards.as_dict())
        batch.step(any_legal(views.masks, chance))
    return signature.result()


def unseen(kind):
    """The sets and crates of a match, and so of the ladders that are played on them."""
    game, signature = UnseenDuel(kind), Signature()
    for deal in [*range(12), 499, 9_999]:
        views = spin_env.Batch(game.for_deal(deal), 1, 11).views()
        signature.add(rules=views.cards.rules, zones=views.cards.zones)
    return signature.result()


def layout():
    env, signature = spin_env.env(inputs="cards"), Signature()
    env.reset(seed=0)
    cards = env.view().cards
    signature.add(
        **{
            key: np.frombuffer("\n".join(names).encode(), np.uint8)
            for key, names in cards.columns._asdict().items()
        }
    )
    for name, box in env.observation_space("player_0")["observation"].items():
        signature.add(**{f"bounds of {name}": [box.low, box.high]})
    return {"version": cards.version, "sizes": list(cards.sizes), **signature.result()}


CASES = {f"cards-v0 {case}": functools.partial(play, options) for case, options in OPTIONS.items()}
CASES["cards-v0 layout"] = layout
CASES |= {f"cards-v0 unseen={kind}": functools.partial(unseen, kind) for kind in ("validation", "test")}
MAKERS = {"card_arrays": CASES}


@pytest.mark.parametrize("case", CASES)
def test_the_card_arrays_are_as_released(case):
    assert CASES[case]() == expected("card_arrays", case)


def test_no_pin_is_left_unchecked():
    assert set(read("card_arrays")) == set(CASES)
