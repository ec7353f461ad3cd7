"""Standings from games that nobody played, for fields too large or too odd to play."""

from itertools import combinations
from types import SimpleNamespace

import numpy as np

from spin_env.experiments.evaluation.arena.records import LOSS, NOBODY, WIN, record_dtype
from spin_env.experiments.evaluation.ratings.schedule import Schedule, pairings_of
from spin_env.experiments.evaluation.ratings.standings import Standings
from spin_env.experiments.evaluation.statistics.intervals import score_of
from spin_env.games import make_game


def invented_standings(names, lead, games, rungs=None, game="duel"):
    """`lead(a, b)` is in Elo. With `rungs`, their ratings, the first name runs a gauntlet."""
    game, chance = make_game(game), np.random.default_rng(0)
    pairs = [pair for pair in combinations(range(len(names)), 2) if not (rungs and pair[0])]
    pairings = [pairing for pair in pairs for pairing in pairings_of(game, *pair, games)]
    pinned = dict(enumerate(rungs, 1)) if rungs else {0: 0.0}
    dtype = record_dtype(game.seats, game.measures(np.zeros(0, game.state_dtype)))

    def records(a, b, deals):
        played = np.zeros(deals * game.seats, dtype)
        played["deal"], played["seat"] = np.divmod(np.arange(len(played)), game.seats)
        played["result"] = np.where(chance.random(len(played)) < score_of(lead(a, b)), WIN, LOSS)
        played["rewards"] = chance.uniform(-1, 1, (len(played), game.seats))
        played["ending"] = chance.integers(2, size=len(played))
        played["moves"] = chance.integers(10, 60, (len(played), 2))
        played["forfeiter"], played["seconds"] = NOBODY, 0.01 * (1 + np.array([a, b]))
        return played

    schedule = Schedule(SimpleNamespace(game=game), names, pairings, 0, pinned, "a-ladder" if rungs else None)
    return Standings(schedule, (records(*pairing) for pairing in pairings))
