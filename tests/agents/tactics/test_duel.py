"""What the duel's newer networks are told."""

import numpy as np
import pytest

import spin_env
from spin_env.agents.networks.choices import list_choices, read_inputs
from spin_env.agents.tactics.duel import v1


@pytest.mark.parametrize("patience", [0, 2, 5])
def test_the_last_turns_of_patience_are_counted_whatever_the_option(patience):
    batch = spin_env.Batch("duel", 300, seed=0, patience=patience)
    for _ in range(60):
        batch.step(batch.random_actions())
    views = batch.views()
    seen = read_inputs(views.stack, views.seats, "v1")[:, v1.OVERVIEW - 4 : v1.OVERVIEW]
    left = patience - views.states["spoiled"]
    assert np.array_equal(seen, left[:, None] == np.arange(1, 5)) and seen.any() == bool(patience)

    # A move is marked as leaving one turn if the mix is then spoiled for all but the last of them.
    counts, actions, effects = list_choices(views.stack, "v1")
    rows = np.repeat(np.arange(len(views)), counts)
    after = views.select(rows).fork(1, seed=0)
    after.step(actions.astype(np.int64))
    passed = np.flatnonzero(after.running & (after.seats != views.seats[rows]) & ~is_a_gamble(views, actions))
    on_the_brink = after.views(passed).states["spoiled"] == patience - 1
    assert np.array_equal(effects[passed, -4:-2].any(axis=1), on_the_brink)
    assert on_the_brink.any() == bool(patience)


def is_a_gamble(views, actions):
    return np.array([views[0].action_name(action).startswith("fly") for action in actions.tolist()])
