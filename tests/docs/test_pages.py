"""The code on the pages about other libraries runs as it is written, but for its budgets."""

import re
from pathlib import Path

import pytest

from tests.experiments.evaluation.arena.support import use_small_ladder

DOCS = Path(__file__).parents[2] / "docs"
SHORTER = {
    r"minutes=\d+": "steps=2000",
    r"games=1000": "games=20",
    r"total_timesteps=[\d_]+": "total_timesteps=1",
}


def run_page(name):
    code = "\n".join(re.findall(r"```python\n(.*?)```", (DOCS / name).read_text("utf-8"), re.DOTALL))
    for budget, brief in SHORTER.items():
        code = re.sub(budget, brief, code)
    names = {"__name__": "__main__"}
    exec(compile(code, name, "exec"), names)
    return names


def test_environments():
    names = run_page("environments.md")
    assert names["venv"].get_attr("opponent", [0, 63]) == [names["model"], "heuristic-v0"]
    assert names["model"].num_timesteps > 0


def test_openspiel():
    assert run_page("openspiel.md")["state"].returns() == [1, -1]


@pytest.mark.slow
def test_a_researcher_gets_a_rating(tmp_path, monkeypatch, capsys):
    use_small_ladder(monkeypatch, tmp_path)
    monkeypatch.chdir(tmp_path)
    rating = run_page("research.md")["rating"]
    assert f"on {rating.ladder}" in capsys.readouterr().out
    assert rating.elo_ci[0] < rating.elo < rating.elo_ci[1] and not rating.forfeits
