import numpy as np

SHORT = {"curfew": 6, "opponent": "random"}  # games of a few moves


def pick(masks, rng):
    return (masks * (1 + rng.random(np.shape(masks)))).argmax(axis=-1)


def assert_same(ours, theirs):
    """Equal at every depth of tuples, lists, dicts and arrays."""
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        ours, theirs = [ours[key] for key in theirs], list(theirs.values())
    if isinstance(theirs, list | tuple) or getattr(theirs, "dtype", None) == "O":
        for one, other in zip(ours, theirs, strict=True):
            assert_same(one, other)
    else:
        np.testing.assert_array_equal(ours, theirs)


class Diarist:
    """An agent with memory. It fails unless it was asked for just its own seat's moves of one whole game."""

    made = 0

    def __init__(self, game, seed):
        Diarist.made += 1
        self.played, self.history, self.rng = 0, (), np.random.default_rng(seed)

    def act(self, view):
        assert view.history[: len(self.history)] == self.history
        assert sum(seat == view.seat for seat, _ in view.history) == self.played
        action = self.rng.choice(np.flatnonzero(view.action_mask))
        self.played, self.history = self.played + 1, (*view.history, (view.seat, action))
        return action
