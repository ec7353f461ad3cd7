import functools
import pickle

import pytest

from spin_env.experiments.evaluation.ratings import standings as module
from spin_env.experiments.evaluation.reports.results import GauntletResult, TournamentResult
from tests.experiments.evaluation.ratings.invented_games import invented_standings

RUNGS = {"weak": 0, "fair": 500, "strong": 700}


def placed(elo_against):
    elo, pinned = list(elo_against), list(RUNGS.values())
    lead = lambda _, rung: elo[rung - 1] - pinned[rung - 1]  # noqa: E731
    return GauntletResult(invented_standings(["mine", *RUNGS], lead, 1000, pinned), {})


def test_each_rung_implies_the_rating_of_an_agent_that_is_the_same_against_all():
    result = placed([600] * 3)
    assert [rung.agent for rung in result.rungs] == ["strong", "fair", "weak"]
    assert all(rung.implied_elo_ci[0] < 600 < rung.implied_elo_ci[1] for rung in result.rungs)
    assert result.rungs[0].implied_elo == pytest.approx(600, abs=25)
    assert result.disagreement is None and "Warning" not in str(result)


def test_an_agent_that_beats_a_strong_rung_and_loses_to_a_weak_one_gets_a_warning():
    result = placed([600, 400, 800])
    assert result.to_dict()["disagreement"] == {"lowest": "fair", "highest": "strong"}
    assert "the rungs disagree beyond chance. The games against strong imply at least 7" in str(result)


def test_a_clean_sweep_gives_a_bound_and_no_warning():
    result = placed([9000] * 3)
    assert result.disagreement is None
    assert str(result).count("over ") == 3


def test_a_large_field_keeps_little_and_its_report_stays_short(monkeypatch):
    monkeypatch.setattr(module, "fit_ratings", functools.partial(module.fit_ratings, resamples=20))
    names = [f"agent {number}" for number in range(30)]
    standings = invented_standings(names, lambda a, b: 0, games=400)
    assert len(pickle.dumps(standings)) / 435 < 1500  # bytes a pairing, of which 300 agents have 44,850
    summary = standings.summary()
    assert len(summary["pairings"]) == 435
    assert summary["non_transitive_count"] == len(summary["non_transitive"]) > 500
    narrowest = sorted(min(triple["scores"]) for triple in summary["non_transitive"])
    assert sorted(min(triple["scores"]) for triple in standings.non_transitive(5)) == narrowest[-5:]
    result = TournamentResult(standings, {})
    assert str(result).count("Non-transitive:") == 10
    page = result.to_html()
    assert all(f">{name}<" in page for name in names)
    assert page.count(f">{result.ratings[-1].agent}<") == 1  # in the table of ratings alone
    assert "data:image/png" in page
