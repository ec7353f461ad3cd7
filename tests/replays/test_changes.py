import copy
import json
import random

import pytest

from spin_env.core.errors import SpinError
from spin_env.replays.changes import apply_change, change_between


def some_value(chooser, depth):
    kind = chooser.randrange(4 if depth else 2)
    if kind < 2:
        return chooser.choice([None, 2, 3, "clap", "a rather long name, to make replacing dear"])
    if kind == 2:
        return [some_value(chooser, depth - 1) for _ in range(chooser.randrange(5))]
    keys = chooser.sample(["a", "b", "0", "1", "c-d", "e.f", "-g", "1:2"], chooser.randrange(3))
    return {key: some_value(chooser, depth - 1) for key in keys}


def nudged(chooser, value):
    if chooser.random() < 0.15:
        return some_value(chooser, 2)
    if isinstance(value, list):
        return [nudged(chooser, item) for item in value if chooser.random() < 0.9]
    if isinstance(value, dict):
        return {key: nudged(chooser, item) for key, item in value.items() if chooser.random() < 0.9}
    return value


def test_a_change_leads_from_any_object_to_any_other_and_leaves_the_old_alone():
    chooser = random.Random(0)
    for _ in range(1000):
        old = {key: some_value(chooser, 3) for key in "abc"}
        new = {key: nudged(chooser, old.get(key)) for key in chooser.sample("abcd", 3)}
        kept = copy.deepcopy(old)
        assert apply_change(old, json.loads(json.dumps(change_between(old, new)))) == new
        assert old == kept


def test_a_card_taken_from_a_long_pile_is_a_slice():
    crate = [f"card-{number}" for number in range(40)]
    old, new = {"djs": [{"crate": crate}], "pending": 1}, {"djs": [{"crate": crate[:7] + crate[8:]}]}
    assert change_between(old, new) == {"djs.0.crate.7:8": [], "-pending": None}


@pytest.mark.parametrize("path", ["x.y", "pile.5", "pile.0.a", "pile.1:9", "pile.a", "pile.0:1.0", "-x"])
def test_a_path_that_leads_nowhere_is_refused(path):
    with pytest.raises(SpinError, match="not in the position"):
        apply_change({"pile": [1, 2]}, {path: []})
