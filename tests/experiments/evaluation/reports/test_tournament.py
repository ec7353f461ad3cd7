import csv
import io
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

from spin_env.experiments.evaluation.arena.lineup import Lineup
from spin_env.experiments.evaluation.arena.records import LOSS, WIN
from spin_env.experiments.evaluation.arena.resuming import Runner
from spin_env.experiments.evaluation.ratings.schedule import round_robin
from spin_env.experiments.evaluation.ratings.standings import Standings
from spin_env.experiments.evaluation.reports import tournament as report
from spin_env.experiments.evaluation.reports.results import TournamentResult
from spin_env.games import make_game

NAMES = ['=1+1,"x"', "<script>$\\frac$</script>", "夜\x1b[2J"]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    lineup = Lineup(make_game("duel"))
    schedule = round_robin(lineup, [lineup.enter("heuristic"), lineup.enter("greedy")], 20, seed=0)
    return schedule, list(schedule.play(tmp_path_factory.mktemp("played"), Runner(workers=1)))


def test_names_stay_text_in_a_self_contained_page(played):
    schedule, games = played
    page = Page(report.to_html(Standings(replace(schedule, entrants=NAMES), games)))
    assert "script" not in page.tags
    assert page.tags.count("svg") == 2 * 4  # wide and narrow
    assert all(link.startswith("#") for link in page.links)
    for name in (*NAMES[:2], "夜\\x1b[2J"):
        assert page.texts.count(name) >= 4 + 4  # in each wide plot, and as a row or a column of the tables
    headings = {
        "Ratings",
        "Cross-table",
        "Results by seat",
        "How games ended",
        "Game lengths",
        "Time per move",
    }
    assert headings <= set(page.texts)


def test_names_stay_text_in_the_csv_and_the_terminal(played):
    schedule, games = played
    standings = Standings(replace(schedule, entrants=NAMES), games)
    rows = list(csv.DictReader(io.StringIO(report.to_csv(standings).removeprefix("\ufeff"))))
    assert [row["agent"] for row in rows] == [NAMES[1], "'" + NAMES[0], "夜\\x1b[2J"]
    assert [float(row["elo"]) for row in rows] == pytest.approx(sorted(standings.ratings.elo)[::-1], abs=0.05)
    assert float(rows[0][f"score vs {NAMES[0]}"]) == pytest.approx(
        1 - standings.summary()["pairings"][0]["score"]
    )
    assert "script" not in Page(TournamentResult(standings, {})._repr_html_()).tags
    assert "\x1b" not in str(TournamentResult(standings, {}))


def test_results_by_seat_credit_each_side_with_its_own_seat(played):
    schedule, games = played
    games = [records.copy() for records in games]
    for records in games:
        records["result"] = np.where(records["seat"] == 0, WIN, LOSS)
    texts = Page(report.to_html(Standings(schedule, games))).texts
    assert [text for text in texts if text.count(" / ") == 2][1:] == ["20 / 0 / 0", "0 / 0 / 20"] * 3


@pytest.mark.parametrize(("swept", "significant"), [(20, True), (11, False)])
def test_a_non_transitive_triple_is_pointed_out(played, swept, significant):
    schedule, games = played
    games = [records.copy() for records in games]
    for records, (first, rest) in zip(games, [(WIN, LOSS), (LOSS, WIN), (WIN, LOSS)], strict=True):
        records["result"] = np.where(np.arange(20) < swept, first, rest)
    standings = Standings(schedule, games)
    agents = ["greedy-v0", "heuristic-v0", "random-v0"]
    assert standings.summary()["non_transitive"] == [
        {"agents": agents, "scores": [swept / 20] * 3, "significant": significant}
    ]
    assert "Non-transitive: greedy-v0 beat heuristic-v0" in str(TournamentResult(standings, {}))
    assert ("may be chance" in str(TournamentResult(standings, {}))) != significant
