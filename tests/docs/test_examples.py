"""Each program in docs/examples runs briefly, and must get somewhere."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import spin_env
from spin_env.core.global_state import global_generators_kept, seed_global_generators
from tests.experiments.evaluation.arena.support import use_small_ladder

DOCS = Path(__file__).parents[2] / "docs"
LEARNERS = {
    "clone_champion.py": "--lessons 350 --epochs 2 --games 1000",
    "tianshou_ppo.py": "--epochs 2 --games 1000",
    "torchrl_ppo.py": "--updates 10 --games 1000",
}


def output_of(name, flags):
    """In a process of its own, since these libraries change global settings."""
    run = subprocess.run(
        [sys.executable, DOCS / "examples" / name, *flags.split()], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    return run.stdout


def scores_in(output):
    return [float(score) for score in re.findall(r": ([01]\.\d{3}) against", output)]


def test_every_example_is_run_here_and_listed_for_researchers():
    names = {path.name for path in (DOCS / "examples").glob("*.py")}
    assert names == {
        *LEARNERS,
        "batched_search.py",
        "card_network.py",
        "self_play_ppo.py",
        "openspiel_ismcts.py",
        "rate_language_model.py",
    }
    assert names == set(re.findall(r"\(examples/(\w+\.py)\)", (DOCS / "research.md").read_text("utf-8")))


@pytest.mark.slow
@pytest.mark.parametrize("name", LEARNERS)
def test_the_score_rises(name):
    scores = scores_in(output_of(name, LEARNERS[name]))
    assert scores[-1] > scores[0] + 0.1, scores  # over four standard errors in 1,000 games


def test_the_batched_search_overrules_its_network_and_forfeits_no_game(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["batched_search.py", "--games=2", "--deals=2", "--depth=3"])
    ended = runpy.run_path(str(DOCS / "examples" / "batched_search.py"), run_name="__main__")
    output = capsys.readouterr().out
    assert "in 2 games" in output and " 0 forfeits" in output
    batch, network = spin_env.Batch(size=64, seed=0), ended["network"]
    for _ in range(30):
        batch.step(network.act_batch(batch.views()))
    with global_generators_kept():
        seed_global_generators(0)
        agrees = ended["search"](batch.views()) == network.predict(batch.views())[0].argmax(axis=1)
    assert 0.3 < agrees.mean() < 1


@pytest.mark.slow
def test_under_40_lines_define_train_and_rate_a_card_network(tmp_path, monkeypatch, capsys):
    use_small_ladder(monkeypatch, tmp_path, unseen="duel-unseen-v0")
    monkeypatch.chdir(tmp_path)
    code = (DOCS / "examples" / "card_network.py").read_text("utf-8")
    brief = "steps=1, rollout=8, evaluation_games=6, workers=1"
    exec(code.replace("minutes=20", brief), {"__name__": "__main__"})
    assert "on duel-unseen-v0" in capsys.readouterr().out
    assert len(code.splitlines()) < 40
    assert f"in {len(code.splitlines())} lines" in (DOCS / "unseen.md").read_text("utf-8")


@pytest.mark.slow
def test_openspiels_search_finishes_its_games():
    output = output_of("openspiel_ismcts.py", "--simulations 20 --games 2 --curfew 20")
    assert "% of visits" in output and "finished 2 games" in output and "0 forfeits" in output


@pytest.mark.slow
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_the_single_file_ppo_learns_and_ends_with_its_rating(device, tmp_path, monkeypatch, capsys):
    use_small_ladder(monkeypatch, tmp_path)
    monkeypatch.chdir(tmp_path)
    flags = f"--steps 500000 --envs 256 --games 200 --opponent random --device {device}"
    monkeypatch.setattr(sys, "argv", ["self_play_ppo.py", *flags.split()])
    ended = runpy.run_path(str(DOCS / "examples" / "self_play_ppo.py"), run_name="__main__")
    output, rating = capsys.readouterr().out, ended["rating"]
    assert scores_in(output)[-1] > scores_in(output)[0] + 0.15, output
    assert str(rating) in output and rating.elo_ci[0] < rating.elo < rating.elo_ci[1] and not rating.forfeits


def mock_model(prompt):
    """It thinks aloud, and opens with a move from the prompt. Then it rambles."""
    assert "# Winning" in prompt and "# Legal moves" in prompt
    return "I need no samples.\nDONE\n" if "\n- done, pick" in prompt else "I would draw 1."


def test_any_function_from_a_prompt_to_a_reply_is_rated(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "argv", ["rate_language_model.py", "--function", f"{__name__}:mock_model"])
    rating = runpy.run_path(str(DOCS / "examples" / "rate_language_model.py"), run_name="__main__")["rating"]
    assert (rating.ladder, rating.games, rating.forfeits) == ("duel-quick-v0", 100, 100)
    assert "'I would draw 1.' names no move; the nearest legal moves are 'draw 1'" in capsys.readouterr().out
