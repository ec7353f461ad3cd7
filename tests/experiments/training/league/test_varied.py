"""Training on other options and odd crates."""

import numpy as np
import pytest

import spin_env
from spin_env.experiments.training.league import invented, trainer
from spin_env.experiments.training.league.varied import varied_mix
from spin_env.games import make_game
from tests.experiments.training.support import train


def test_varied_games_span_each_option_and_have_lopsided_crates():
    rng = np.random.default_rng(0)
    options = [game.options for _ in range(50) for game, _ in varied_mix(make_game(), rng)]
    drawn = {name: {each[name] for each in options} for name in ("patience", "curfew", "start_die", "match")}
    assert drawn["patience"] >= {0, 1, 2, 5, 12} and drawn["start_die"] == set(range(7))
    assert min(drawn["curfew"]) < 30 and max(drawn["curfew"]) > 300 and len(drawn["match"]) == 2
    crates = [crate for each in options for crate in each["crates"]]
    assert "standard" in crates and any(max(crate.values()) >= 15 for crate in crates if type(crate) is dict)
    assert not any(each["cards"] for each in options)


def test_varied_games_keep_a_designers_cards():
    game, rng = make_game(cards=spin_env.invent(20_000), crates="random"), np.random.default_rng(0)
    assert {each.card_hash for _ in range(8) for each, _ in varied_mix(game, rng)} == {game.card_hash}


def test_a_run_renews_varied_and_invented_sets_side_by_side(tmp_path, monkeypatch):
    made = []
    monkeypatch.setattr(trainer, "varied_mix", lambda *given: made.append(1) or varied_mix(*given))
    monkeypatch.setattr(invented, "LIFE", 16)
    updates = []
    train(tmp_path, varied=0.4, invented=0.4, opponents=["rookie"], steps=1000, on_update=updates.append)
    assert 2 < len(made) < invented.FEWEST_SETS * len(updates)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [({"varied": 0.6, "invented": 0.6}, "more than 1"), ({"varied": 0.5, "game": "til_dawn"}, "no crates")],
)
def test_shares_that_cannot_be_played_are_refused(tmp_path, keywords, cause):
    with pytest.raises(spin_env.SpinError, match=cause):
        train(tmp_path, **keywords)
