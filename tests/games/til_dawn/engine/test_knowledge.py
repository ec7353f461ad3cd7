"""No leak and no blind spot."""

import copy

import numpy as np
import pytest

from spin_env.core.game import ALL_SEATS
from spin_env.core.records import as_bytes, copy_states
from spin_env.core.stack import Stack
from spin_env.games.til_dawn.display.board import board
from spin_env.games.til_dawn.engine.cards import CARD_NAMES, STRENGTH
from tests.games.til_dawn.scenes import BLADE, GAME, JEWEL, MIRROR, Scene, booth, random_games, some_states
from tests.playing import redraw

KING = {
    "scene": "K",
    "phase": "prepare",
    "order": [0, 1, 2],
    "djs": [
        booth("2c 3c 4c - 6c", "7c 8c", hope=30),
        booth("2d 3d 4d 5d 6d", "7d 8d 9d", hope=31),
        booth("2h 3h 4h 5h 6h", "7h 8h 9h 10h", hope=32, redrawn=True),
    ],
    "put_away": ["As"],
    "returned": ["Ks", "Qs"],
    "returned_earlier": ["Js", "10s", "9s", "8s", "7h"],
}
BETTING = {
    "scene": "7",
    "phase": "match",
    "djs": [{"chips": 1}],
    "world_chips": 2,
    "flip": {"theme": "valor", "act": "wisdom", "dj_bet": 2},
}
INERTIA = {**KING, "dj": MIRROR, "phase": "answer", "challenge": {"inertia": ["Jc", "Qc", "Ac"]}}
SAVING = {**INERTIA, "phase": "save", "challenge": {"inertia": ["Jc", "Qc", "Ac"], "trump": 3}}
DIVIDING = {"scene": "7", "phase": "divide", "dj": MIRROR, "meeting": ["valor", "valor"]}


def resampled(states, seat, seed):
    states = copy_states(states)
    seeds = np.broadcast_to(seed, len(states)).astype(np.int64)
    redraw(GAME, states, np.full(len(states), seat), seeds)
    return states


def observed(states, seat):
    return Stack(GAME, states).observe(np.full(len(states), seat))


def changed(position, path, value):
    position = place = copy.deepcopy(position)
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    return GAME.from_position(position, 0)


@pytest.mark.parametrize("seat", range(3))
def test_resampling_depends_only_on_the_seed_and_on_what_the_seat_knows(seat):
    states = np.concatenate(some_states(1))
    others = resampled(states, seat, 1)
    assert (others["deck"] != states["deck"]).any() and (others["flip"] != states["flip"]).any()
    assert (as_bytes(resampled(others, seat, 2)) == as_bytes(resampled(states, seat, 2))).all()
    assert (observed(others, seat) == observed(states, seat)).all()
    assert (Stack(GAME, others).legal == Stack(GAME, states).legal).all()
    for row in range(0, len(states), 47):
        true, other = states[row : row + 1], others[row : row + 1]
        assert GAME.text(true, seat) == GAME.text(other, seat)
        assert GAME.text(true, ALL_SEATS) == GAME.text(other, ALL_SEATS)
        assert GAME.from_position(GAME.to_position(other), 0).tobytes() == other.tobytes()


@pytest.mark.parametrize(
    ("position", "path", "value", "knower"),
    [
        (BETTING, ["flip", "theme"], "wisdom", MIRROR),
        (KING, ["djs", BLADE, "library"], ["8c", "7c"], BLADE),
        (KING, ["djs", MIRROR, "library", 2], "Ad", MIRROR),
        (KING, ["djs", JEWEL, "library", 0], "Js", JEWEL),
        (KING, ["stream"], "0000000000000007", None),
    ],
)
def test_a_secret_reaches_only_the_seat_that_knows_it(position, path, value, knower):
    one, other = GAME.from_position(position, 0), changed(position, path, value)
    for seat in (*range(3), ALL_SEATS):
        same = [GAME.text(one, seat) == GAME.text(other, seat)]
        same.append((GAME.picture(one, seat) == GAME.picture(other, seat)).all())
        if seat != ALL_SEATS:
            same.append((observed(one, seat) == observed(other, seat)).all())
            same.append(resampled(one, seat, 5).tobytes() == resampled(other, seat, 5).tobytes())
        assert same == [seat != knower] * len(same)


def test_telling_a_move_gives_away_nothing_that_stays_hidden():
    for before, action, after in random_games(3):
        for seat in range(3):
            if GAME.action_names[action].startswith("theme") and seat != before["to_move"][0]:
                assert GAME.tell(before, action, after, seat) == GAME.tell(before, 0, after, ALL_SEATS)
            other = resampled(after, seat, 1)
            assert GAME.tell(before, action, after, seat) == GAME.tell(before, action, other, seat)
    scene = Scene(
        {**KING, "dj": JEWEL, "returned_earlier": [], "djs": [*KING["djs"][:2], booth("2h - - - 6h", "7h")]}
    )
    before, drawn = scene.stack.state(0), scene.play("redraw").library(JEWEL)
    drawn = drawn.translate(str.maketrans("sdhc", "♠♦♥♣"))
    assert drawn not in scene.told and "7♥" in scene.told
    assert drawn in GAME.tell(before, GAME.action_index("redraw"), scene.stack.states, JEWEL)


@pytest.mark.parametrize(
    ("position", "path", "value"),
    [
        (KING, ["rounds"], 1),
        (KING, ["phase"], "spin"),
        (KING, ["dj"], 1),
        (KING, ["order"], [0, 2, 1]),
        (KING, ["put_away"], ["Ad"]),
        (KING, ["returned"], ["Ks"]),
        (KING, ["djs", 0, "just_cut"], True),
        (KING, ["djs", 1, "switched"], [True, False]),
        (KING, ["djs", 1, "switched"], [False, True]),
        ({**KING, "returned_earlier": []}, ["djs", 2, "redrawn"], False),
        (KING, ["returned_earlier"], ["Js"]),
        (KING, ["djs", 0, "slots"], ["2c", "4c", "3c", None, "6c"]),
        (KING, ["djs", 1, "library"], ["7d", "8d"]),
        *((KING, ["djs", dj, "hope"], 40) for dj in range(3)),
        *((KING, ["djs", dj, "chips"], 2) for dj in range(3)),
        (INERTIA, ["challenge", "inertia"], ["Qc", "Jc", "Ac"]),
        (SAVING, ["challenge", "trump"], 4),
        (SAVING, ["challenge", "compared"], [{"card": "3d", "outcome": "kept"}] * 2),
        (BETTING, ["scene"], "A"),
        (BETTING, ["rounds"], 1),
        (BETTING, ["world_chips"], 3),
        (BETTING, ["flip", "act"], "benevolence"),
        (BETTING, ["flip", "dj_bet"], 1),
        (DIVIDING, ["meeting", 0], "wisdom"),
        (DIVIDING, ["meeting", 1], "wisdom"),
    ],
)
def test_each_public_fact_changes_every_seats_observation(position, path, value):
    one, other = GAME.from_position(position, 0), changed(position, path, value)
    for seat in range(3):
        assert (observed(one, seat) != observed(other, seat)).any()


@pytest.mark.parametrize("seat", range(3))
def test_the_observed_deck_is_each_cards_chance_of_being_there(seat):
    state = GAME.from_position(KING, 0)
    decks = resampled(np.repeat(state, 20_000), seat, np.arange(20_000))["deck"]
    chances = observed(state, seat)[0, GAME.observation_slices["deck"]]
    certain = ["Ks", "Qs"] + ["Js", "10s", "9s", "8s"] * (seat == JEWEL)
    for card, name in enumerate(CARD_NAMES):
        suit = 3 if card >= 39 else (card // 13 - seat) % 3
        chance, share = chances[13 * suit + STRENGTH[12, card] - 1], (decks >> card & 1).mean()
        assert share == pytest.approx(chance, abs=0.015), name
        assert (share == 1) == (name in certain)


def test_cards_seen_going_back_are_never_resampled_into_a_library_until_jewel_redraws():
    position = {
        **KING,
        "returned_earlier": [],
        "dj": JEWEL,
        "djs": [*KING["djs"][:2], booth("2h - - - 6h", "7h")],
    }
    scene, king = Scene(position), CARD_NAMES.index("Ks")

    def holders():
        libraries = resampled(np.repeat(scene.stack.states, 500), BLADE, np.arange(500))["booths"]["library"]
        return (libraries == king).any(axis=(0, 2)).tolist()

    assert holders() == [False, False, False]
    scene.play("redraw")
    assert holders() == [False, False, True]


@pytest.mark.parametrize("seat", range(3))
def test_the_board_that_is_drawn_from_holds_no_secret(seat):
    for state in some_states(7):
        other = resampled(state, seat, 1)
        for viewer in (seat, ALL_SEATS):
            assert board(state, viewer).tobytes() == board(other, viewer).tobytes()
