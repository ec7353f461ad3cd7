import json

import pytest

from spin_env import agents
from spin_env.experiments.cli import main
from spin_env.games import GAME_IDS


@pytest.mark.parametrize("game", GAME_IDS)
def test_every_built_in_is_listed_with_a_rating_and_a_spec_that_loads(game, capsys):
    assert main(["agents", "--game", game, "--json"]) == 0
    listed = json.loads(capsys.readouterr().out)
    assert {entry["name"] for entry in listed["agents"]} == set(agents.built_in_names(game))
    ratings = [entry["elo"] for entry in listed["agents"]]
    assert ratings == sorted(ratings) and len(listed["styles"]) == (4 if game == "duel" else 0)
    assert main(["agents", "--game", game]) == 0
    lines = capsys.readouterr().out.splitlines()
    for entry in listed["agents"] + listed["styles"]:
        assert agents.load(entry["spec"], game).name == entry["spec"]
        assert [entry["spec"], f"{entry['elo']:.0f}", entry["description"]] in [
            x.split(None, 2) for x in lines
        ]
