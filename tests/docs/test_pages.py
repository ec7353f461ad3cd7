"""The code on the pages runs as it is written, but for its budgets."""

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
    assert names["state"].returns() == [1, -1]


@pytest.mark.slow
def test_unseen_cards(tmp_path, monkeypatch):
    use_small_ladder(monkeypatch, tmp_path, unseen="duel-unseen-v0")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(DOCS / "examples")
    names = run_page("unseen.md")
    assert "Built-in cards" in str(names["rating"]) and not names["rating"].forfeits
    assert names["cards"].rules.shape == (256, 48, 130) and names["observation"]["zones"].shape == (48, 21)


def test_text():
    assert run_page("text.md")["result"].to_dict()["forfeits"]["a"] == 0


def test_agents():
    names = run_page("agents.md")
    assert (names["trial"].last()[0]["observation"] == names["view"].observation).all()
    assert names["values"].shape == (16, 2) and names["games"].returns.any()


@pytest.mark.slow
def test_the_readme_trains_tests_on_unseen_cards_and_rates(tmp_path, monkeypatch, capsys):
    use_small_ladder(monkeypatch, tmp_path)
    monkeypatch.chdir(tmp_path)
    run_page("../README.md")
    printed = capsys.readouterr().out
    assert "heuristic-v0" in printed and "small-ladder" in printed


@pytest.mark.slow
def test_training(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    run_page("training.md")
    assert "train/policy_loss" in capsys.readouterr().out


@pytest.mark.slow
def test_a_researcher_gets_a_rating(tmp_path, monkeypatch, capsys):
    use_small_ladder(monkeypatch, tmp_path)
    monkeypatch.chdir(tmp_path)
    rating = run_page("research.md")["rating"]
    assert rating.ladder in capsys.readouterr().out
    assert rating.elo_ci[0] < rating.elo < rating.elo_ci[1] and not rating.forfeits
