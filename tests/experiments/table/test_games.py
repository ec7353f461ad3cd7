"""What the table offers, hints, records and replays."""

import json

import numpy as np
import pytest
from fastapi.testclient import TestClient

from spin_env.agents.scripted import RandomAgent
from spin_env.core.stack import Stack
from spin_env.core.view import View, Views
from spin_env.experiments.table.app import replay_app
from spin_env.experiments.table.move_choices import offers
from spin_env.experiments.table.recorder import Recorder
from spin_env.games import make_game
from spin_env.replays.replay import Replay
from tests.experiments.table.visitor import Visitor
from tests.recorded import duel_fields


def offers_in(position):
    game = make_game("duel")
    view = View(Views(game, Stack.resume(game, position).states))
    return {offer["action"]: offer for offer in offers(game, view)}


def in_play(*cards):
    return [{"card": card, "owner": 1} for card in cards]


def test_every_legal_move_is_offered_and_does_what_was_foreseen():
    game, foreseen = make_game("duel", curfew=40), 0
    for seed in range(2):
        with Visitor(game, seed=seed) as visitor:
            before = visitor.open(seat=seed % 2).game
            for after in visitor.play_on(seed):
                if after["offers"]:
                    assert visitor.legal() == [
                        game.action_names[a] for a in visitor.live.stack.legal_actions(0)
                    ]
                made = game.action_names[visitor.live.actions[-1]]
                for offer in (offer for offer in before["offers"] if offer["action"] == made):
                    board = after["board"]
                    assert board["night_clock"] - before["board"]["night_clock"] == offer["seconds"]
                    assert offer["mix"] in (None, {"bands": board["bands"], "level": board["level"]})
                    foreseen += offer["mix"] is not None
                before = after
    assert foreseen > 20


def test_an_offer_gives_its_cost_and_what_it_does_to_the_mix():
    offered = offers_in({"djs": [{"queue": ["e-ride", "clap"], "parallel": {"any": 3}}, {}]})
    ride = offered["play e-ride tail"]
    assert (ride["seconds"], ride["ends_turn"], ride["subjects"]) == (3, True, ["queue:0:e-ride"])
    assert ride["changes"] == ["soprano 0 → 1", "volume 0 → 2", "parallel a turn 0 → 3", "dice 3+3 → 0+3"]
    assert offered["play e-ride tail parallel"]["ends_turn"] is False
    assert "cannot be paid for with parallel" in offered["play clap tail parallel"]["why"]
    assert offered["draw 1"]["why"] == "the crate is empty"
    assert "play digitom tail" not in offered


def test_an_offer_warns_of_spoiling_and_tells_of_closing():
    held = in_play("trance-kick", "digitom", "808-cowbell", "e-ride", "supportive-loop")
    offered = offers_in({"countdown": 2, "djs": [{"hand": ["focal-loop"]}, {}], "in_play": held})
    loud = offered["play focal-loop"]
    assert loud["spoils"]
    assert loud["alerts"] == ["Leaves the mix distorted: you are the culprit.", "Breaks the countdown."]
    assert offered["tempo 1 6"]["alerts"] == ["The night closes: a draw, 0 to 0."]


def test_a_move_with_a_choice_to_come_says_how_the_turn_ends_unless_the_choice_could_change_it():
    held = in_play("trance-kick", "digitom", "808-cowbell", "e-ride", "supportive-loop")
    own = {"dice": [6, 6], "crate": ["clap", "rewind"], "bin": ["drive-the-crowd"]}
    rewind = {"card": "rewind", "owner": 0}
    offered = offers_in({"countdown": 2, "djs": [own, {}], "in_play": [*held, rewind]})
    assert offered["dig"]["alerts"] == ["A choice follows.", "The night closes: a draw, 0 to 0."]
    assert offered["activate rewind"]["alerts"] == ["A choice follows."]


def test_a_hint_ranks_moves_and_gives_the_chance_of_winning():
    class Confident(RandomAgent):
        def preferences(self, view):
            weights = np.zeros(self.game.action_count, np.float32)
            weights[[view.action_index("done"), view.action_index("pick clap")]] = 0.25, 0.75
            return weights

        def win_chance(self, view):
            return np.float32(0.625)

    game = make_game("duel")
    with Visitor(game, [Confident("confident", game, 0)]) as visitor:
        hint = visitor.open().post("hint", agent="confident").json()
        assert [(move["label"], move["weight"]) for move in hint["moves"]] == [
            ("Pick Clap", 0.75),
            ("Done", 0.25),
        ]
        assert hint["win_chance"] == 0.625
        assert visitor.post("hint", agent="heuristic-v0").json()["win_chance"] is None


def test_the_champion_gives_a_hint_and_sees_a_new_game_as_open():
    with Visitor() as visitor:
        hint = visitor.open().post("hint", agent="champion-v0").json()
    weights = [move["weight"] for move in hint["moves"]]
    assert weights == sorted(weights, reverse=True) and 0 < sum(weights) < 1.001
    assert 0.3 < hint["win_chance"] < 0.7


def test_a_seed_fixes_the_game_and_hints_do_not_disturb_it():
    def played(hints):
        with Visitor() as visitor:
            for _ in visitor.open(seat=None).play_on():
                if hints:
                    visitor.post("hint", agent="random-v0")
            return visitor.replay()

    assert played(hints=True) == played(hints=False)


def test_ended_conceded_and_abandoned_games_are_recorded_and_nothing_is_overwritten(tmp_path):
    (tmp_path / "night.json").write_text("mine")
    with Visitor(recorder=Recorder(tmp_path / "night.json")) as visitor:
        ending = visitor.open("random-v0", "heuristic-v0").finish()["board"]["ending"]
        visitor.open().do("concede")
        visitor.open().do("move", action="pick clap")
        visitor.open()
        visitor.lobby.close()
    assert (tmp_path / "night.json").read_text() == "mine"
    whole, conceded, left = (Replay.load(path) for path in sorted(tmp_path.glob("night-*.json")))
    assert (whole.players, whole.result["ending"]) == (["random-v0", "heuristic-v0"], ending)
    assert (conceded.players, conceded.result["rewards"]) == (["person", "random-v0"], [-1, 1])
    assert (left.result, len(left.moves)) == (None, 1)


def test_a_game_that_cannot_be_recorded_can_still_be_downloaded(tmp_path):
    with Visitor(recorder=Recorder(tmp_path / "gone" / "night.json")) as visitor:
        (tmp_path / "gone").rmdir()
        (tmp_path / "gone").write_text("a file where the folder was")
        assert "not recorded" in visitor.open().do("concede")["notice"]
        assert visitor.replay()["result"]["ending"] == "forfeit"


@pytest.mark.parametrize("checked", [True, False])
def test_a_replay_from_a_file_can_be_stepped_through_but_not_played(checked):
    replay = Replay.from_json(json.dumps(duel_fields() | {"players": ["Zoë", "\ud800"]}), check=checked)
    client, last = TestClient(replay_app(replay, "127.0.0.1"), "http://127.0.0.1"), len(replay.moves)
    outline = client.get("/api/games/file/replay").json()
    assert (outline["checked"], outline["players"]) == (checked, replay.players)
    assert [entry["told"] for entry in outline["log"][1:]] == [move["told"] for move in replay.moves]
    assert client.get(f"/api/games/file/replay/{last}").json()["board"]["ending"] == replay.result["ending"]
    for beyond in (f"{last + 1}", "-1", "0?seat=2"):
        assert client.get(f"/api/games/file/replay/{beyond}").status_code == 400
    assert client.post("/api/games", json={"agents": ["random-v0"]}).status_code == 404
