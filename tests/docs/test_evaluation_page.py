"""Follows the examples in docs/evaluation.md, with a short ladder and little training."""

import json
import re
import runpy
import shlex
from pathlib import Path

from spin_env.experiments import cli
from tests.experiments.evaluation.arena.support import use_small_ladder

PAGE = (Path(__file__).parents[2] / "docs" / "evaluation.md").read_text(encoding="utf-8")


def test_the_walk_through_ends_in_a_rating_for_each_agent(tmp_path, monkeypatch, capsys):
    use_small_ladder(monkeypatch, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    walk = PAGE[PAGE.index("## Rate your own") : PAGE.index("## Matches\n")]
    for name, code in re.findall(r"```python\n# (\S+)\n(.*?)```", walk, re.DOTALL):
        Path(name).write_text(re.sub(r"total_timesteps=[\d_]+", "total_timesteps=1", code))
    placed = {}
    for line in "".join(re.findall(r"```sh\n(.*?)```", walk, re.DOTALL)).splitlines():
        program, *words = shlex.split(re.sub(r"--games \d+", "--games 4", line), comments=True)
        capsys.readouterr()
        if program == "python":
            runpy.run_path(words[0], run_name="__main__")
        elif program == "spin-env":
            assert cli.main([*words, "--json", "--workers", "1"]) == 0
            rows = json.loads(capsys.readouterr().out).get("ratings", [])
            placed |= {row["agent"]: row for row in rows if not row["pinned"]}
    assert list(placed) == ["py:my_dj:make", "dj.zip"]
    for row in placed.values():
        assert (row["games"], row["forfeits"]) == (20, 0)
        assert row["elo_ci"][0] < row["elo"] < row["elo_ci"][1]


def test_the_functions_run(tmp_path, monkeypatch, capsys):
    use_small_ladder(monkeypatch, tmp_path)
    monkeypatch.chdir(tmp_path)
    capsys.readouterr()
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1].replace("games=100", "games=8"), {})
    assert re.fullmatch(r"0\.\d+ \[\S+, \S+\] rival\n", capsys.readouterr().out)
