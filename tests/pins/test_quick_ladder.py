"""A shortened ladder has no file of ratings, so its pin is here."""

from spin_env.experiments.evaluation.ratings.ladder import all_ladders

PINS = {
    "duel-quick-v0": {
        "seed": 7_000_000_001,
        "games": {"random-v0": 30, "heuristic-v0": 30, "resident-v0": 20, "champion-v1": 20},
        "elo": {"random-v0": 0, "heuristic-v0": 562, "resident-v0": 745, "champion-v1": 1068},
    }
}


def test_each_shortened_ladder_is_as_released():
    assert {
        name: {
            "seed": ladder.seed,
            "games": {rung.agent: rung.games for rung in ladder.rungs},
            "elo": ladder.pinned_elo(),
        }
        for name, ladder in all_ladders().items()
        if ladder.shortens
    } == PINS
