"""The maintainers' command that measures the baselines on unseen cards."""

import shutil
from pathlib import Path

import pytest
from PIL import Image

import spin_env
from spin_env.experiments.maintenance import baselines
from spin_env.experiments.maintenance.baseline_rows import DATA, HEADER, PAGE, PLOT, read_rows, table
from spin_env.games.duel.cards.invented import training_seed
from tests.experiments.training.support import BRIEF, state

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(DOCS / "examples", "docs/examples")
    Path("docs", PAGE).write_text(f"Before\n\n{HEADER}\nAfter\n")
    return Path("docs")


@pytest.fixture
def runs(monkeypatch):
    """What `train` was asked. The third run is interrupted after its first update."""
    asked = []

    def interrupt(_):
        raise KeyboardInterrupt

    def train(out, **settings):
        asked.append(settings | {"out": out})
        return spin_env.train(out, on_update=interrupt if len(asked) == 3 else None, **settings | BRIEF)

    monkeypatch.setattr(baselines, "train", train)
    return asked


def measure(words):
    baselines.main([*words.split(), "--workers", "1", "--games", "4"])


def test_it_goes_on_after_an_interruption_and_adds_rows_for_another_budget(docs, runs):
    words = "trainer --seeds 2 --sets 0 1 --steps 300"
    with pytest.raises(KeyboardInterrupt):
        measure(words)
    assert len(read_rows(docs)) == 2
    measure(words)
    measure(words)
    assert [(run["training_sets"], run["resume"]) for run in runs[2:]] == [(0, False), (0, True), (1, False)]
    assert state(runs[3]["out"]).totals.decisions >= 300

    rows = read_rows(docs)
    assert [(row.sets, row.seed) for row in rows] == [(1, 1), (1, 2), (0, 1), (0, 2)]
    assert rows[-1].score == spin_env.match(runs[3]["out"], "heuristic", 4, 2026, unseen="test").score
    assert (docs / PAGE).read_text("utf-8") == f"Before\n\n{table(rows)}\nAfter\n"
    with Image.open(docs / PLOT) as plot:
        assert plot.format == "PNG"

    measure("trainer --seeds 1 --sets 1 --steps 1")
    assert not runs[-1]["resume"] and len(runs) == 6 and len(read_rows(docs)) == 5


def test_a_specialist_practises_on_a_training_set_and_is_scored_there(docs, runs):
    measure("specialists --seeds 1 --steps 1")
    game = runs[0]["game"]
    assert game.cards == spin_env.invent(training_seed(baselines.FIRST_SPECIALISTS_SET)).cards
    assert [row.score for row in read_rows(docs)] == [
        spin_env.match(agent, "heuristic", 4, 2026, game=game).score for agent in ("champion", runs[0]["out"])
    ]


def test_the_example_trains_with_its_own_settings(docs, runs):
    measure("example --seeds 1 --steps 1")
    assert state(runs[0]["out"]).inputs == "cards-v0" and [row.games for row in read_rows(docs)] == [4]


def test_a_wrong_folder_or_part_is_refused_before_any_run(docs, runs):
    for words, cause in {"trainer --docs nowhere": "cannot read", "trainer agent": "agents"}.items():
        with pytest.raises(spin_env.SpinError, match=cause):
            measure(words)
    assert not runs


def test_the_first_version_of_the_data_opens(docs):
    shutil.copy(DOCS.parent / "tests" / "samples" / "baselines-v1.json", docs / DATA)
    assert table(read_rows(docs)).splitlines()[2:] == [
        "| `random-v0` | | 0.100 (0.080 to 0.120) |",
        "| our trainer, 16 sets | 10 min, 2 cores | 0.650, the mean of 0.600, 0.700 (each ± 0.030) |",
    ]


def test_the_manuals_table_is_that_of_its_data():
    assert table(read_rows(DOCS)) + "\n" in (DOCS / PAGE).read_text("utf-8")
