"""What the table says of a move, a scene and a night is what the rules then do."""

import itertools
import re
from collections import Counter

import numpy as np
import pytest

from spin_env.core.game import ALL_SEATS
from spin_env.core.stack import Stack
from spin_env.core.view import Views
from spin_env.games.til_dawn.display.board import board
from spin_env.games.til_dawn.display.moments import as_left, ends_stage
from spin_env.games.til_dawn.engine.cards import CARD_NAMES, STRENGTH
from spin_env.games.til_dawn.engine.state import ANSWERING, SPINNING
from spin_env.games.til_dawn.game import TilDawn
from spin_env.games.til_dawn.teaching.ending import explain_ending, explain_flip, recap
from spin_env.games.til_dawn.teaching.glossary import glossary
from spin_env.games.til_dawn.teaching.ledger import ledger, par
from spin_env.games.til_dawn.teaching.lesson import lesson
from spin_env.games.til_dawn.teaching.move_text import prompt
from spin_env.games.til_dawn.teaching.odds import chance_to_win
from spin_env.games.til_dawn.teaching.offers import describe, offers
from tests.games.til_dawn.scenes import BLADE, GAME, JEWEL, MIRROR, Scene, booth, random_games, solo
from tests.recorded import random_game


def offered(scene):
    return {offer["action"]: offer for offer in offers(Views.of(scene.stack)[0])}


def test_every_move_has_words_of_its_own_and_does_what_they_say():
    met, claims = set(), Counter()
    for before, action, after in random_games(4):
        view, mover = Views(GAME, before)[0], int(before["to_move"][0])
        offer, told = describe(view, action), GAME.tell(before, action, after, mover)
        said = " ".join([offer["label"], *offer["changes"], *offer["alerts"]])
        assert "--" not in said and prompt(board(before, mover))[0]
        if action not in met:
            met.add(action)
            labels = [one["label"] for one in offers(view)]
            assert len(set(labels)) == len(labels) == view.action_mask.sum()
        for change in offer["changes"]:
            if found := re.fullmatch(r"(\d) hope in all", change):
                assert f"earns {int(found[1]) or 'no'} hope" in told
            elif found := re.fullmatch(r"new record (\S+)", change):
                assert f"{found[1]} is the new record" in told
            elif found := re.fullmatch(r"(\S+) is next", change):
                assert re.search(rf" {re.escape(found[1])} (\S+ )*\(top first\)", GAME.text(after, mover))
            elif (found := re.fullmatch(r"\S+ (trumps|beats) \S+", change)) and "hope in all" in said:
                assert change in told
            claims[found and found.re] += 1
    assert len(met) > 40 and len(claims) == 5 and min(claims.values()) > 20


def test_a_forecast_names_no_card_that_chance_has_yet_to_deal():
    for before, _, _ in random_games(1)[::3]:
        mover = int(before["to_move"][0])
        seen = set(re.findall(r"\w+[♠♦♥♣]", GAME.text(before, mover)))
        assert set(re.findall(r"\w+[♠♦♥♣]", str(offers(Views(GAME, before)[0])))) <= seen


def test_a_cards_chance_is_how_often_it_beats_the_inertia():
    djs = [booth("2c 9h Jc 4c 7c", "Ks Qs"), booth("2d 3d 4d 5d 6d", "2h 3h 4h 5h 6h"), {}]
    scene = Scene({"scene": "8", "phase": "prepare", "djs": djs, "returned": ["As", "Ad", "Ah", "Kd"]})
    views = Views.of(scene.stack).select(np.zeros(20_000, np.int64))
    dealt = Stack(GAME, views.resample(np.arange(20_000)))
    dealt.step(np.full(20_000, GAME.action_index("ready")))
    strengths = STRENGTH[7]
    for name in "9h", "Jc", "4c":
        card = CARD_NAMES.index(name)
        won = (strengths[dealt.states["challenge"]["inertia"]] < strengths[card]).mean()
        assert chance_to_win(scene.stack.states[0], BLADE, card) == pytest.approx(won, abs=0.007)


def test_preparing_shows_the_odds_the_trump_and_the_price_of_a_last_chip():
    moves = offered(Scene(solo(JEWEL, "Ah 2c - 6c 7c", "Ks", chips=2, rounds=3, phase="prepare")))
    assert next(iter(moves)) == "ready" and moves["ready"]["changes"][:2] == ["2♣ 0%", "slot 3 is empty"]
    assert moves["move 1 3"]["changes"] == ["wins 0% → 100%", "gains a trump", "new record K♠"]
    assert moves["move 1 3"]["subjects"] == ["prompt", "slot:2:1", "slot:2:3"]
    assert moves["buy 2"]["changes"] == ["drops 2♣", "chips 2 → 1", "1 hope less from chips"]


def test_the_only_card_of_a_djs_suit_is_sure_to_win_and_one_of_two_is_not():
    moves = offered(Scene(solo(BLADE, "4s 3s 9c 9d 3h", "Ks", phase="prepare")))
    assert moves["ready"]["changes"][0] == "3♠ 100%"
    assert moves["move 5 2"]["changes"][:2] == ["wins 100% → 0%", "loses the trump"]
    assert "100%" not in moves["move 1 3"]["changes"][0]


def test_a_tie_with_the_inertia_is_foreseen_as_one():
    position = solo(MIRROR, "2c Ac Kc 3c 5c", phase="answer", challenge={"inertia": ["As", "6s", "7s"]})
    assert offered(Scene(position))["done"]["changes"] == ["A♣ only ties A♠", "K♣ beats 6♠", "3♣ falls to 7♠"]


def test_the_world_is_told_when_the_act_has_met_its_theme():
    met, missed = (offered(Scene().play("theme valor", act, "bet 2")) for act in ("act valor", "act wisdom"))
    assert "will be wild" in met["bet 3"]["alerts"][0] and not missed["bet 3"]["alerts"]
    assert met["bet 3"]["changes"] == ["Blade wins: 6 chips", "Blade loses: 1 left"]


def test_a_flip_is_explained_as_it_was_settled():
    kinds = set()
    for _, _, after in random_games(4):
        s = board(after, ALL_SEATS)
        if GAME.to_position(after)["phase"] == "again":
            words = explain_flip(s)
            assert ("The World takes" in words) != bool(s.flip.dj_won)
            assert ("wild because" in words) == (s.flip.act == s.flip.theme and not s.flip.trumped)
            kinds.add(re.search("beats|loses|ties", words)[0])
    assert len(kinds) == 3


@pytest.mark.parametrize("seed", range(3))
def test_the_ledger_adds_up_and_each_scene_is_left_as_it_ended(seed):
    states = random_game(GAME, seed)[1]
    earnings, last = ledger(states), states[-1][0]
    assert [sum(one.hope for one in earnings if one.seat == seat) for seat in range(3)] == list(last.hope)
    assert [len(one.outcomes) for one in earnings] == [12] * 12
    assert (par(states[0][0], 172), par(last, 172)) == (0, 172)
    boards = [board(state, ALL_SEATS) for state in states]
    closings = [(one, other) for one, other in itertools.pairwise(boards) if ends_stage(one, other)]
    assert len(closings) == 9 + 3 + 6
    for before, after in closings:
        untouched = before.tobytes()
        left = as_left(before, after)
        assert (left.scene, list(left.hope), before.tobytes()) == (before.scene, list(after.hope), untouched)
        heading, lines = recap(left, earnings)
        assert heading.endswith("is over") and lines
        if left.phase >= SPINNING:
            assert list(left.booths[before.to_move].slots[1:4]) == list(after.challenge.played)


def test_a_card_switched_in_by_an_events_last_move_lies_in_one_place():
    position = solo(MIRROR, "Ac 2c Kc Qc -", rounds=3, phase="answer")
    scene = Scene({**position, "challenge": {"inertia": ["5s", "6s", "7s"]}})
    before = board(scene.stack.state(0), ALL_SEATS)
    left = as_left(before, board(scene.play("switch 1").stack.state(0), ALL_SEATS))
    assert [CARD_NAMES[card] for card in left.booths[MIRROR].slots[:4]] == ["2c", "Ac", "Kc", "Qc"]


@pytest.mark.parametrize(("threshold", "words"), [(0, "so it rises"), (300, "all three lose")])
def test_the_ending_says_why(threshold, words):
    states = random_game(TilDawn(threshold), 1)[1]
    hope = states[-1]["hope"][0]
    why, sources = explain_ending(board(states[-1], 0), threshold, ledger(states))
    assert f"earned {hope.sum()} hope" in why and words in why
    assert threshold or ("Blade", "Mirror", "Jewel")[hope.argmax()] in why
    cards, chips, slots, *outcomes = map(int, re.findall(r"\d+", sources))
    assert (cards + chips, slots, sum(outcomes)) == (hope.sum(), 144, 144)


def test_the_first_prelude_and_event_teach_every_seat_and_a_djs_own_teach_them_again():
    taught = set()
    for state in random_game(GAME, 0)[1]:
        s = board(state, ALL_SEATS)
        for seat in range(3):
            if told := lesson(s, seat, 172):
                taught.add((int(s.scene), seat))
                assert "{" not in told[1] and (told[0] != "The inertia" or s.phase >= ANSWERING)
            assert told or s.scene > 1
    assert [seat for seat in range(3) if (5, seat) in taught] == [JEWEL]
    assert not any(6 < scene < 12 for scene, _ in taught)


def test_the_help_has_the_games_own_threshold_and_a_word_on_every_kind_of_move():
    terms = {term: text for topic in glossary(TilDawn(99)).values() for term, text in topic.items()}
    assert "99 hope" in terms["The goal"] and "Kusanagi" in terms["Blade"]
    explained = " ".join([*terms, *terms.values()]).lower()
    verbs = {name.split()[0] for name in GAME.action_names} - {"again", "done", "divide"}
    assert [verb for verb in verbs if verb not in explained] == []
