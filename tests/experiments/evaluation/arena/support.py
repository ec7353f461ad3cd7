"""What the tests of matches and tournaments share."""

import json

from spin_env.experiments import cli
from spin_env.experiments.evaluation.ratings import ladder
from spin_env.experiments.maintenance import pin_ladder

SMALL_LADDER = """
[[ladder]]
name = "small-ladder"
game = "duel-v0"
seed = 77
rungs = [{ agent = "random-v0", games = 12 }, { agent = "heuristic-v0", games = 8 }]
"""


def run_json(capture, *words):
    """Run a command in this process, and return all of its standard output as JSON."""
    capture.readouterr()
    assert cli.main([*map(str, words), "--json"]) == 0
    return json.loads(capture.readouterr().out)


def refusal(capture, *words):
    capture.readouterr()
    assert cli.main(list(map(str, words))) == 2
    printed = capture.readouterr()
    assert printed.out == ""
    return printed.err


def use_small_ladder(monkeypatch, folder, pinned=True, unseen=None):
    """With the name `unseen`, it is a ladder on the test sets."""
    text = SMALL_LADDER.replace('"small-ladder"', f'"{unseen}"\nunseen = "test"') if unseen else SMALL_LADDER
    (folder / "ladders.toml").write_text(text)
    monkeypatch.setattr(ladder, "LADDERS", folder / "ladders.toml")
    if pinned:
        pin_ladder.main(
            ["--ladder", unseen or "small-ladder", "--out", str(folder / "rungs"), "--workers", "1"]
        )


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def deals_in(path):
    return [(line["a"], line["b"], line["deal"]) for line in lines_of(path) if "deal" in line]
