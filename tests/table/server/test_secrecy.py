"""Until a game ends, the browser is told no hidden card or theme, no crate's order and no seed."""

import json
import random
import re
from collections import Counter, deque

import numpy as np
import pytest

from spin_env.agents.users.user_agent import InProcessAgent
from spin_env.core.game import ALL_SEATS
from spin_env.core.records import copy_states
from spin_env.core.stack import Stack
from spin_env.games import make_game
from spin_env.games.duel.engine.state import PHASES
from tests.playing import redraw
from tests.table.server.visitor import SEED, Visitor


def secretive(game):
    """An agent that saves up to sort, dig and draw in turn, with random moves between."""

    def factory(game, seed):
        chooser, wishes = random.Random(seed), deque(["sort", "dig", "draw 2", "random", "random"])

        def act(view):
            names = [view.action_name(index) for index in np.flatnonzero(view.action_mask)]
            if "tempo 1 6" not in names:
                return view.action_index(chooser.choice(names))
            wish = chooser.choice(names) if wishes[0] == "random" else wishes[0]
            if wish in names or chooser.random() < 0.1:
                wishes.rotate(-1)
            return view.action_index(wish if wish in names else "tempo 1 6")

        return act

    return InProcessAgent("secretive", game, 0, factory)


def test_no_response_changes_with_what_the_person_cannot_see():
    game, met = make_game("duel"), Counter()
    player = secretive(game)
    for seat in range(2):
        with Visitor(game, seed=SEED + seat) as visitor:
            live = visitor.open(seat=seat).live
            true = live.stack
            while live.running:
                kind = PHASES[true.states["phase"][0]], true.to_move[0] == seat
                met[kind] += 1
                if met[kind] % 16 == 2:
                    other = copy_states(true.states)
                    redraw(game, other, np.array([seat]), np.array([1]))
                    assert other.tobytes() != true.states.tobytes()
                    answers = []
                    for live.stack in (Stack(game, other), true):
                        visitor.game = live.describe()
                        answers.append((visitor.game, visitor.post("hint", agent="heuristic-v0").json()))
                    assert answers[0] == answers[1]
                live.take(player.act(live.view()))
    assert all(met[phase, own] >= 2 for phase in ("setup", "main", "sort", "dig") for own in (True, False))


@pytest.mark.parametrize("watching", [False, True])
def test_a_card_is_never_named_before_it_has_been_face_up(watching):
    cards = make_game("duel").cards
    theirs = cards[1::2]
    game = make_game(
        "duel", crates=[{card.id: 1 for card in half} for half in (cards[::2], theirs)], curfew=45
    )
    with Visitor(game, [secretive(game)]) as visitor:
        visitor.open(*["secretive"] * (1 + watching))
        face_up, held, deeds = set(), set(), ""
        for told in visitor.play_on():
            position = game.to_position(visitor.live.stack.state(0))
            dj = position["djs"][1]
            face_up |= {*dj["queue"], *dj["bin"], *(played["card"] for played in position["in_play"])}
            held |= set(dj["hand"]) - face_up
            probes = [
                visitor.post("hint", agent="secretive"),
                visitor.post("move", action="pick clap", step=-1),
            ]
            text = json.dumps(told) + "".join(response.text for response in probes)
            for card in theirs:
                assert card.id in face_up or (f'"{card.id}"' not in text and card.title not in text)
            assert str(SEED) not in text
            deeds = " ".join(entry["told"] for entry in told["log"])
    assert len(held) >= 3
    assert "player_1 chooses to draw a card" in deeds and "player_1 puts a card next" in deeds
    assert "player_1 digs out a song" in deeds


def test_a_fly_is_foreseen_only_once_the_top_card_is_known():
    def fly():
        return next(offer for offer in visitor.game["offers"] if offer["action"] == "fly tail")

    with Visitor(make_game("duel", start_die=6)) as visitor:
        visitor.open("heuristic-v0").do("move", action="done")
        while not visitor.legal():
            visitor.do("advance")
        assert fly()["mix"] is None
        assert fly()["changes"] == ["dice 6+6 → 4+6"]
        assert fly()["alerts"][0].startswith("The top card is unknown")
        visitor.do("move", action="sort")
        while visitor.game["board"]["phase"] == "sort":
            visitor.do("move", action=visitor.legal()[0])
        while not visitor.legal():
            visitor.do("advance")
        foreseen = fly()["mix"]
        board = visitor.do("move", action="fly tail")["board"]
        assert foreseen == {"bands": board["bands"], "level": board["level"]}


@pytest.mark.parametrize("agents", [["random-v0"], ["random-v0", "random-v0"]])
def test_the_replay_waits_for_the_end(agents):
    routes = ["replay", "replay?seat=1", "replay/0?seat=1", "download", "review"]
    with Visitor() as visitor:
        next(visitor.open(*agents).play_on())
        for route in routes:
            response = visitor.client.get(f"{visitor.path}/{route}")
            assert response.status_code == 409
            assert "when the game has ended" in response.json()["error"]
        assert visitor.post("play-on", agent="random-v0").status_code == 409
        told = [visitor.client.get(route).text for route in ("/api/table", f"{visitor.path}/about")]
        assert str(SEED) not in "".join(told) + visitor.id
        visitor.finish()
        assert all(visitor.client.get(f"{visitor.path}/{route}").is_success for route in routes)
        assert visitor.replay()["seed"] == SEED


def test_a_later_deal_does_not_follow_from_the_seed_in_an_earlier_replay():
    def seeds():
        with Visitor() as visitor:
            for _ in range(2):
                visitor.open().do("concede")
                yield visitor.replay()["seed"]

    (first, second), (same_first, other_second) = seeds(), seeds()
    assert first == same_first == SEED
    assert second != other_second


def test_a_spectator_gets_no_hint_and_no_move():
    with Visitor() as visitor:
        visitor.open("random-v0", "heuristic-v0")
        assert visitor.game["offers"] == []
        assert visitor.post("hint", agent="heuristic-v0").status_code == 409
        assert visitor.post("move", action="done").status_code == 409


def test_the_opponent_is_not_the_one_asked_for_a_hint():
    seats_seen = []

    def factory(game, seed):
        seats_seen.append(seen := set())
        return lambda view: seen.add(view.seat) or int(view.action_mask.argmax())

    game = make_game("duel")
    with Visitor(game, [InProcessAgent("mindful", game, 0, factory)]) as visitor:
        visitor.open("mindful", seat=1).do("advance")
        assert visitor.post("hint", agent="mindful").is_success
    assert [seen for seen in seats_seen if seen] == [{0}, {1}]


def test_a_failing_agent_forfeits_and_its_words_stay_in_the_terminal(capsys):
    def act(view):
        raise KeyError("my secret card")

    game = make_game("duel")
    with Visitor(game, [InProcessAgent("broken", game, 0, lambda game, seed: act)]) as visitor:
        hint = visitor.open("broken").post("hint", agent="broken")
        assert hint.status_code == 502
        visitor.do("move", action="done")
        told = visitor.do("advance")
        assert (told["board"]["ending"], told["board"]["rewards"]) == ("forfeit", [1, -1])
        assert "(KeyError)" in told["log"][-1]["told"]
        assert "secret card" not in json.dumps(told) + hint.text
    assert "my secret card" in capsys.readouterr().err


@pytest.mark.parametrize("people", [(), (1,), (0, 2)])
def test_no_response_of_til_dawn_changes_with_what_its_screen_may_not_hold(people):
    game, met = make_game("til_dawn"), Counter()
    with Visitor(game) as visitor:
        live = visitor.seat(*(None if seat in people else "heuristic-v0" for seat in range(3))).live
        true = live.stack
        for told in visitor.play_on():
            # A shared screen holds a person's secrets only in their turn, once they have asked to see them.
            asked = told["turn"] == "yours" and told["secret"]
            holder = people[0] if len(people) == 1 else live.mover if asked else ALL_SEATS
            other = copy_states(true.states)
            redraw(game, other, np.array([holder]), np.array([1]))
            live.stack = Stack(game, other)
            assert live.describe() == told
            live.stack = true
            met[told["turn"], told["secret"]] += 1
            if len(people) != 1:
                assert not re.search(r"secretly picks (?!a virtue)|\), and draws \w+[♠♦♥♣]", str(told["log"]))
            assert str(SEED) not in json.dumps(told)
    assert all(met["passing", secret] > 5 for secret in ("theme", "library")) == (len(people) > 1)


def test_a_shared_screen_gives_no_secret_hint_or_move_until_it_has_been_passed():
    with Visitor() as visitor:
        orders = set()
        for _ in range(12):
            visitor.seat(None, None, None, replaces=getattr(visitor, "id", None))
            assert (visitor.game["turn"], visitor.game["offers"]) == ("passing", [])
            assert visitor.post("hint", agent="heuristic-v0").status_code == 409
            assert visitor.post("move", action="theme valor").status_code == 409
            assert visitor.post("advance").status_code == 409
            visitor.do("secret", shown=True)
            orders.add(tuple(visitor.legal()))
        assert len(orders) > 1  # or where the pointer was left would tell the theme
        for action in "theme wisdom", "act valor", "bet 1":
            assert visitor.do("move", action=action)["board"]["stage"]["world"]["virtue"] == "secret"
        assert visitor.do("secret", shown=True)["board"]["stage"]["world"]["virtue"] == "wisdom ♦"
        assert visitor.look() == visitor.game
        assert "wisdom" not in json.dumps(visitor.do("secret", shown=False))
