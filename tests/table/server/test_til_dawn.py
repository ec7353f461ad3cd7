"""Spin til Dawn at the table: who sits where, forced moves, what is drawn, and people's own words."""

import json
from pathlib import Path

import pytest

from spin_env.games import make_game
from spin_env.replays.replay import Replay
from spin_env.table.recorder import Recorder
from spin_env.table.server.browser_game import MOST_NARRATION
from tests.games.til_dawn.scenes import MIRROR, Scene, solo
from tests.table.server.visitor import Visitor

AGENT = "heuristic-v0"


@pytest.fixture(scope="module")
def visitor():
    """At a table started for the duel."""
    with Visitor() as visitor:
        yield visitor


def test_the_lobby_offers_both_games_and_keeps_the_commands_options_to_its_own():
    with Visitor(make_game("til_dawn", threshold=99)) as visitor:
        offered = visitor.client.get("/api/table").json()
        assert offered["proposal"]["game"] == "til_dawn" and offered["games"]["til_dawn"]["threshold"] == 99
        assert visitor.open().live.game.options == make_game("duel").options
        assert visitor.seat(AGENT, None, "random-v0").game["players"] == [AGENT, "person", "random-v0"]


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"game": "til_dawn", "agents": [AGENT]}, "has 3 seats"),
        ({"game": "til_dawn", "agents": [None] * 4}, "has 3 seats"),
        ({"game": "til_dawn", "agents": [None, "greedy-v0", None]}, "only built-in agents"),
        ({"game": "til_dawn", "agents": [None] * 3, "story": {"setting": "x" * 601}}, "at most 600"),
        ({"game": "til_down", "agents": [None] * 3}, "did you mean 'til_dawn'"),
        ({"game": "duel", "agents": [None, None]}, "from 0 to 1"),
    ],
)
def test_a_bad_seating_is_refused(visitor, asked, words):
    response = visitor.client.post("/api/games", json=asked)
    assert response.status_code == 400 and words in response.json()["error"]


def test_a_forced_move_is_made_for_a_person_and_no_other_is(visitor):
    forced, before = 0, visitor.seat(None, AGENT, AGENT).game
    for game in visitor.play_on():
        made_for_them = before["turn"] == "theirs" and game["log"][-1]["seat"] == 0
        assert ("the only move" in game["log"][-1]["remark"]) == made_for_them
        forced += made_for_them
        if game["board"]["to_move"] == 0 and not game["board"]["ending"]:
            legal = visitor.live.stack.legal_actions(0)
            assert (game["turn"], len(game["offers"])) == (
                ("yours", len(legal)) if legal[1:] else ("theirs", 0)
            )
        before = game
    assert forced > 3
    assert visitor.seat(AGENT, None, AGENT).post("advance").status_code == 409


def test_the_move_that_ends_a_scene_is_shown_live_and_in_the_replay(visitor):
    games = list(visitor.seat(AGENT, AGENT, AGENT).play_on())
    closings = [game for game in games if game["board"]["interlude"]]
    assert len(closings) == 18
    for game in closings:
        left = game["board"]["interlude"]
        assert left["scene"] == games[game["step"] - 2]["board"]["scene"]
        assert visitor.client.get(f"{visitor.path}/replay/{game['step']}").json()["board"] == game["board"]
        assert left["earners"] == [decks["seat"] for decks in left["stage"].get("booths", [])]
        if left["stage"]["kind"] == "event":
            last = left["stage"]["booths"][-1]
            assert last["inertia"] and all(card["outcome"] for card in last["slots"][1:4] if card)


def test_an_outcome_is_on_the_djs_own_card_until_they_move_again(visitor):
    def mixer():
        [decks] = visitor.lobby.pages["til_dawn"].scene(states[-1], MIRROR, states[:-1])["stage"]["booths"]
        cards = [card and (card["rank"], card.get("outcome"), card.get("trump")) for card in decks["slots"]]
        return cards, decks["inertia"] and [card["rank"] for card in decks["inertia"]]

    position = solo(MIRROR, "7c 2c 3d 5c 8c", "Ks Qs", phase="trump")
    scene = Scene({**position, "challenge": {"inertia": ["9s", "As", "Js"]}})
    states = [scene.play(name).stack.state(0) for name in ("trump 3", "save", "done")]
    assert mixer() == (
        [
            ("2", "saved", False),
            ("7", None, None),
            ("3", "kept", True),
            ("5", "lost", False),
            ("8", None, None),
        ],
        ["9", "A", "J"],
    )
    states.append(scene.play("spin 5").stack.state(0))
    assert mixer() == ([(rank, None, None) if rank else None for rank in ("2", "7", "3", "", "K")], None)


def test_peoples_words_are_kept_to_the_last_and_carried_into_a_game_played_on(tmp_path):
    story = {"setting": "Ōsaka <b>", "djs": ["A grandmother", "", ""]}
    with Visitor(recorder=Recorder(tmp_path / "night.json")) as visitor:
        assert (
            visitor.seat(None, AGENT, AGENT, story=story).do("narrate", words="Rain.")["prologue"] == "Rain."
        )
        visitor.do("advance")
        visitor.do("narrate", words="Hard.", step=0)
        assert visitor.do("narrate", words="She waits.")["log"][0]["narration"] == "She waits."
        for bad in {"words": ""}, {"words": "x" * 601}, {"words": "Soon.", "step": 2}:
            assert visitor.post("narrate", **bad).status_code == 400
        visitor.do("concede")
        assert visitor.replay()["notes"]["djs"] == story["djs"]
        visitor.do("narrate", words="The end.")
        notes = story | {"narration": {"0": "Rain.\nHard.", "1": "She waits.", "2": "The end."}}
        assert visitor.replay()["notes"] == Replay.load(tmp_path / "night.json").notes == notes
        assert [path.name for path in tmp_path.iterdir()] == ["night.json"]

        game = visitor.enter(f"{visitor.path}/play-on", step=1, agent=AGENT).game
        assert game["setting"].startswith(story["setting"]) and game["djs"] == story["djs"]
        assert "She waits." in json.dumps(game) and "The end." not in json.dumps(game)
        visitor.live.narrate("x" * MOST_NARRATION, 0)
        assert "characters in all" in visitor.post("narrate", words="More.").json()["error"]
        assert "no story" in visitor.open().post("narrate", words="Hello.").json()["error"]


@pytest.mark.parametrize("version", [1, 2])
def test_a_replay_stored_by_an_earlier_release_is_told_with_suit_signs(version):
    replay = Replay.load(Path(__file__).parents[2] / "samples" / f"replay-til_dawn-v{version}.json")
    client = Visitor(replay.game, replay=replay).client
    told = " ".join(entry["told"] for entry in client.get("/api/games/file/replay").json()["log"])
    assert replay.checked and "♠" in told
    last = client.get(f"/api/games/file/replay/{len(replay.moves)}").json()["board"]
    assert sum(one["cards"] + one["chips"] for one in last["ledger"]) == sum(replay.result["scores"])
