"""A tryout finds the best player, and spends few games on the others."""

import numpy as np

from spin_env.experiments.evaluation.statistics.tryout import Tryout


def try_out(players, deals, play, slow=()):
    tryout = Tryout(players, deals, slow)
    while tryout.next_deals:
        tryout.add(play(tryout.left, tryout.next_deals))
    return tryout


def coins(chances, seed=0):
    """Players that win each of a deal's two games by chance."""
    rng = np.random.default_rng(seed)
    return lambda players, deals: {name: rng.binomial(2, chances[name], len(deals)) / 2 for name in players}


def test_the_best_is_found_and_the_worst_drops_out_early():
    chances = {"poor": 0.1, "fair": 0.4, "good": 0.5, "best": 0.7, "weak": 0.3}
    tryouts = [try_out(list(chances), 512, coins(chances, seed)) for seed in range(50)]
    assert {tryout.best for tryout in tryouts} == {"best"}
    assert {tryout.scores["poor"].count for tryout in tryouts} == {16}


def test_a_tie_goes_to_the_earlier_player_and_no_one_plays_past_the_limit():
    tryout = try_out(["b", "a"], 100, coins({"a": 1, "b": 1}))
    assert tryout.best == "b" and tryout.scores["a"].count == 100


def test_a_slow_player_wins_only_if_it_is_clearly_the_best():
    level = try_out(["quick", "slow"], 512, coins({"quick": 1, "slow": 1}), slow=["slow"])
    assert level.best == "quick" and level.scores["slow"].count == 16
    close = [
        try_out(["slow", "quick"], 32, coins({"quick": 0.5, "slow": 0.5}, n), ["slow"]) for n in range(20)
    ]
    assert {tryout.best for tryout in close} == {"quick"}
    assert try_out(["quick", "slow"], 512, coins({"quick": 0.2, "slow": 0.8}), slow=["slow"]).best == "slow"
