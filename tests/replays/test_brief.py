import json
from pathlib import Path

import pytest

from spin_env.experiments.evaluation.match import match
from spin_env.games import GAME_IDS, make_game
from spin_env.replays.replay import Replay, ReplayMismatch
from tests.experiments.evaluation.arena import players

SAMPLES = Path(__file__).parents[1] / "samples"


def sample():
    return json.loads((SAMPLES / "replay-duel-v2.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("game", [make_game("duel", curfew=20), make_game("til_dawn", reward="hope")])
def test_a_brief_replay_opens_as_the_full_one_of_its_game(game, tmp_path):
    for full in (False, True):
        folder = tmp_path / str(full)
        match(players.second_seat_only, "heuristic", 2, game=game, workers=1, record=folder, record_full=full)
    briefs = sorted((tmp_path / "False").iterdir())
    assert {Replay.load(path).result["ending"] == "forfeit" for path in briefs} == {False, True}
    for path in briefs:
        whole = json.loads((tmp_path / "True" / path.name).read_text(encoding="utf-8"))
        assert (json.loads(path.read_bytes())["version"], whole["version"]) == (2, 1)
        whole["result"]["rewards"] = pytest.approx(whole["result"]["rewards"], abs=2e-6)
        assert json.loads(Replay.load(path).to_json()) == whole


@pytest.mark.parametrize("name", GAME_IDS)
def test_the_version_2_sample_opens(name):
    replay = Replay.load(SAMPLES / f"replay-{name}-v2.json")
    assert (replay.game.name, replay.checked) == (name, True)
    assert len(list(replay.frames())) == len(replay.moves) + 1 > 20


def test_a_change_that_spares_every_move_and_the_result_is_still_noticed():
    fields = sample()
    fields["options"]["curfew"] += 1  # stands for a corrected rule: this night was closed before the curfew
    with pytest.raises(ReplayMismatch, match=f"fails at move {len(fields['moves'])}: .*digest"):
        Replay.from_json(json.dumps(fields))


def test_a_damaged_move_is_named_and_the_rest_is_still_listed_but_never_saved_as_sound():
    fields = sample()
    fields["moves"][20]["action"] = "done"
    with pytest.raises(ReplayMismatch, match=r"fails at move 21: .*not legal"):
        Replay.from_json(json.dumps(fields))
    replay = Replay.from_json(json.dumps(fields), check=False)
    assert [frame.action for frame in replay.frames()][1:] == [move["action"] for move in fields["moves"]]
    with pytest.raises(ReplayMismatch):
        replay.to_json()
