"""What the table offers, hints, records and replays."""

import json

import numpy as np
import pytest

from spin_env import review
from spin_env.agents.agent import Decision
from spin_env.agents.scripted import RandomAgent
from spin_env.games import make_game
from spin_env.replays.replay import Replay
from spin_env.table.recorder import Recorder
from tests.recorded import duel_fields, record
from tests.table.server.visitor import Visitor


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
                for offer in (
                    offer for offer in before["offers"] if offer["action"] == made and not offer["picks"]
                ):
                    board = after["board"]
                    assert board["night_clock"] - before["board"]["night_clock"] == offer["seconds"]
                    assert offer["mix"] in (None, {"bands": board["bands"], "level": board["level"]})
                    foreseen += offer["mix"] is not None
                before = after
    assert foreseen > 20


def test_a_hint_ranks_moves_and_gives_the_chance_of_winning():
    class Confident(RandomAgent):
        def decide(self, views, seeds):
            logits = np.full(views.masks.shape, -np.inf, np.float32)
            logits[0, [views[0].action_index("done"), views[0].action_index("pick clap")]] = 0, np.log(3)
            return Decision(logits.argmax(axis=1), logits)

    class Certain(RandomAgent):
        def decide(self, views, seeds):
            best = views.masks.argmax(axis=1)
            return Decision(best, np.where(np.arange(views.masks.shape[1]) == best[:, None], 0, -np.inf))

    game = make_game("duel")
    with Visitor(game, [Confident("confident", game, 0), Certain("certain", game, 0)]) as visitor:
        hint = visitor.open().post("hint", agent="confident").json()
        assert [(move["label"], move["weight"]) for move in hint["moves"]] == [
            ("Queue Clap", pytest.approx(0.75)),
            ("Done", pytest.approx(0.25)),
        ]
        assert 0.3 < hint["win_chance"] < 0.7
        assert "how strongly it favors that move" in hint["meaning"]
        assert "share of its search" in visitor.post("hint", agent="ismcts-v0").json()["meaning"]
        single = visitor.post("hint", agent="certain").json()
        assert (single["win_chance"], single["meaning"]) == (hint["win_chance"], "")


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
def test_a_replay_from_a_file_can_be_stepped_through_and_reviewed_if_it_checks(checked):
    replay = Replay.from_json(json.dumps(duel_fields() | {"players": ["Zoë", "\ud800"]}), check=checked)
    client, last = Visitor(replay.game, replay=replay).client, len(replay.moves)
    outline = client.get("/api/games/file/replay").json()
    assert (outline["checked"], outline["players"]) == (checked, replay.players)
    assert [entry["told"] for entry in outline["log"][1:]] == [move["told"] for move in replay.moves]
    assert client.get(f"/api/games/file/replay/{last}").json()["board"]["ending"] == replay.result["ending"]
    for beyond in (f"{last + 1}", "-1", "0?seat=2"):
        assert client.get(f"/api/games/file/replay/{beyond}").status_code == 400
    played_on = client.post("/api/games/file/play-on", json={"step": 9, "agent": "random-v0"})
    for answer in client.get("/api/games/file/review"), played_on:
        assert answer.is_success if checked else "today's rules" in answer.json()["error"]


@pytest.mark.parametrize("name", ["duel", "til_dawn"])
def test_playing_on_takes_over_the_movers_seat_with_the_cards_as_they_lay(name):
    replay = record(make_game(name))
    with Visitor(replay.game, replay=replay) as visitor:
        for number in 0, 20, len(replay.moves) - 1:
            seat = replay.moves[number]["seat"]
            then = visitor.client.get(f"/api/games/file/replay/{number}?seat={seat}").json()["board"]
            game = visitor.enter("/api/games/file/play-on", step=number, agent="heuristic-v0").game
            assert (game["board"], game["step"], game["players"][seat]) == (then, number, "person")
            assert visitor.client.get(f"{visitor.path}/download").status_code == 409
        visitor.finish()
        again = Replay.from_json(json.dumps(visitor.replay()))
        assert again.moves[:number] == replay.moves[:number]
        assert again.players_at(number) == replay.players != again.players_at(number + 1) == game["players"]
        ended = visitor.client.post(
            "/api/games/file/play-on", json={"step": number + 1, "agent": "random-v0"}
        )
        assert "the game is over by then" in ended.json()["error"]


def test_each_move_keeps_its_player_however_often_a_game_is_played_on():
    def play_on(number, agent):
        visitor.enter(f"{visitor.path}/play-on", step=number, agent=agent)
        return [(cast["until"], cast["names"], cast["you"]) for cast in visitor.game["casts"]]

    game = make_game("duel", curfew=8)
    moves = ["done", "done", "tempo 1 6", "tempo 1 6", "tempo 2 6"]
    replay = Replay.record(game, 0, [*map(game.action_index, moves)], ["person", "champion-v1:elo=650"])
    with Visitor(game, replay=replay) as visitor:
        visitor.path = "/api/games/file"
        from_file = (3, ["person", "650 Elo"], -1)  # whose person may be anyone
        assert play_on(3, "random-v0") == [from_file, (None, ["random-v0", "person"], 1)]
        visitor.finish()
        assert play_on(4, "champion-v2:style=saboteur") == [
            from_file,
            (4, ["random-v0", "person"], 1),
            (None, ["person", "saboteur"], 0),
        ]
        visitor.finish()
        assert visitor.client.get(f"{visitor.path}/replay").json()["casts"] == visitor.game["casts"]
        saved = Replay.from_json(json.dumps(visitor.replay()))
        assert play_on(2, "random-v0") == [(2, *from_file[1:]), (None, ["person", "random-v0"], 0)]
    assert saved.seat_label(0) == "player_0 (person to move 3, then random-v0 to move 4, then person)"
    players = [row["player"] for row in review(saved).rows[:5]]
    assert players == ["person", "champion-v1:elo=650", "person", "person", "person"]


def test_a_new_game_leaves_the_review_that_it_was_started_from():
    with Visitor() as visitor:
        visitor.open().do("concede")
        ended, outline = visitor.id, f"{visitor.path}/replay"
        visitor.open(replaces=ended)
        visitor.enter("/api/lessons", replaces=ended)
        assert visitor.client.get(outline).is_success


def test_a_deed_that_is_repeated_for_want_of_an_answer_is_done_once():
    def twice(route, **asked):
        first, again = (visitor.client.post(route, json=asked, headers={"Spin-Ticket": route}) for _ in "12")
        assert first.is_success and again.json() == first.json()

    with Visitor() as visitor:
        twice("/api/games", agents=["random-v0"])
        twice(f"{visitor.open().path}/move", step=0, action="done")
        assert visitor.look()["step"] == 1
        twice(f"{visitor.seat(None, None, None).path}/narrate", step=0, words="Rain.")
        assert visitor.look()["prologue"] == "Rain."


def test_a_swap_is_made_with_its_picks_or_not_at_all():
    with Visitor(make_game("duel", crates={"clap": 1, "e-ride": 1}, start_die=6)) as visitor:
        visitor.open()
        for action in "pick clap", "done", "draw 1":
            visitor.do("move", action=action)
            while not visitor.legal():
                visitor.do("advance")
        assert visitor.post("move", action="swap", picks=["pick clap", "pick clap"]).status_code == 400
        assert visitor.post("move", action="tempo 1 6", picks=["tempo 1 1"]).status_code == 400
        assert visitor.look() == visitor.game
        own = visitor.do("move", action="swap", picks=["pick clap", "pick e-ride"])["board"]["djs"][0]
        assert (own["queue"], own["hand"]) == (["e-ride"], ["clap"])


def test_the_log_says_why_a_flown_card_was_binned():
    with Visitor(make_game("duel", crates={"featured-alpha": 9})) as visitor:
        visitor.open().do("move", action="done")
        visitor.do("advance")
        remark = visitor.do("move", action="fly tail")["log"][-1]["remark"]
        assert "It needs 6s on the dice once the fly is paid for, and they hold 4s" in remark
        visitor.finish()
        assert visitor.client.get(f"{visitor.path}/replay").json()["log"][3]["remark"] == remark


def test_the_guided_game_allows_only_its_own_moves_and_ends_in_a_real_replay():
    with Visitor() as visitor:
        visitor.enter("/api/lessons")
        assert "the guide asks for" in visitor.post("move", action="done").json()["error"]
        while action := visitor.game["lesson"].get("action"):
            visitor.do("move", action=action) if visitor.legal() else visitor.do("advance")
        assert Replay.from_json(json.dumps(visitor.replay())).result["rewards"] == [1, -1]
