"""Bad input names its cause, and leaves the game as it was."""

import copy
import json
import random
from pathlib import Path

import numpy as np
import pytest

import spin_env
from tests.games.duel.scenes import Scene, mine
from tests.playing import positions, random_action


@pytest.mark.parametrize(
    ("action", "reason"),
    [
        ("tempo 3 1", "no third die"),
        ("borrow", "no die at 1 or 2"),
        ("draw 2", "holds only 1"),
        ("dig", "no song"),
        ("done", "no choice is pending"),
        ("fade head", "costs 12 dice seconds, and you can pay 7"),
        ("play e-ride tail", "matches neither playlist's tail"),
        ("play clap tail parallel", "cannot be paid for with parallel"),
        ("play digitom tail", "not in your queue"),
        ("play extra-hands parallel", "barred while a brown card"),
        ("activate hot-cue", "needs a cyan song"),
        ("activate rewind", "no Rewind in play"),
        ("fly head parallel", "costs 2 parallel seconds, and you can pay 1"),
    ],
)
def test_an_illegal_action_says_why(action, reason):
    me = {"dice": [1, 6], "crate": ["rewind"], "queue": ["e-ride", "clap"], "hand": ["extra-hands"]}
    scene = Scene("clap", "hot-cue", me={**me, "parallel": {"any": 1}})
    before = scene.position
    with pytest.raises(spin_env.IllegalAction, match=f"{action}.*{reason}"):
        scene.play(action)
    assert scene.position == before


def test_no_refusal_blames_a_price_that_could_be_paid():
    env = spin_env.env()
    for position in list(positions("duel", 3))[::12]:
        env.reset(options={"position": position})
        for action in np.flatnonzero(env.view().action_mask == 0):
            words = env.stack.refusal(0, action).split()
            if "costs" in words:
                assert int(words[words.index("costs") + 1]) > int(words[-1])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"curfue": 10}, "did you mean 'curfew'"),
        ({"match": "identicle"}, "did you mean 'identical'"),
        ({"crates": "printd"}, "printed"),
        ({"crates": ["printed"] * 3}, "a pair"),
        ({"crates": {"clap": 61}}, "60"),
        ({"start_die": 7}, "from 0 to 6"),
        ({"curfew": 1.5}, "whole number"),
        ({"patience": -1}, "patience"),
        ({"render_mode": "ascii"}, "ansi"),
        ({"illegal": "forfit"}, "did you mean 'forfeit'"),
        ({"game": "dual"}, "did you mean 'duel'"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(spin_env.SpinError, match=cause):
        spin_env.env(**options)


@pytest.mark.parametrize(
    ("position", "cause"),
    [
        ("clap", "table of fields"),
        ({"nightclock": 3}, "did you mean 'night_clock'"),
        ({"to_move": 2}, "to_move"),
        ({"version": 3}, "newer spin-env"),
        ({"game": "spin/til_dawn-v0"}, "til_dawn"),
        ({"djs": [{"hnad": []}]}, "did you mean 'hand'"),
        ({"djs": [{"hand": ["clapp"]}]}, r"djs\[0\].hand.*did you mean 'clap'"),
        ({"djs": [{"dice": [7, 1]}]}, r"dice\[0\]"),
        ({"djs": [{"dice": [1, 1, 1]}]}, "third die"),
        ({"djs": [{"queue": ["rewind"]}]}, "not a song"),
        ({"djs": [{"queue": ["clap"] * 5}]}, "at most 4"),
        ({"djs": [{"known": 1}]}, "known"),
        ({"djs": [{"shown": ["clap"]}]}, "not in the hand"),
        ({"djs": [{"parallel": {"gray": 1}}]}, "did you mean 'grey'"),
        ({"djs": [{}, {"parallel": {"any": 1}}]}, "waiting"),
        ({"djs": [{"crate": ["clap"] * 60}], "in_play": [mine("clap")]}, "61 cards"),
        ({"in_play": [mine("clap", clock=3)]}, "no inner clock"),
        ({"in_play": [mine("rewind", clock=0)]}, "from 1 to 36"),
        ({"in_play": [mine("lowpass-riser")]}, "needs the color"),
        ({"in_play": [mine("clap", end="middle")]}, "head"),
        ({"phase": "sort"}, "unsorted"),
        ({"phase": "color"}, "must ask for a color"),
        ({"phase": "remove-loop"}, "nothing to choose"),
    ],
)
def test_malformed_positions(position, cause):
    scene = Scene("clap")
    before = scene.position
    with pytest.raises(spin_env.SpinError, match=cause):
        scene.env.reset(options={"position": position})
    assert scene.position == before


def test_a_mangled_position_is_refused_or_plays_to_its_end():
    env, rng, moves = spin_env.env(curfew=30), random.Random(0), np.random.default_rng(0)
    pool = list(positions("duel", 6, crates="random"))
    accepted = 0
    for _ in range(1500):
        position, donor = copy.deepcopy(rng.choice(pool)), copy.deepcopy(rng.choice(pool))
        for _ in range(rng.randint(1, 4)):
            target, source = rng.choice([(position, donor), (rng.choice(position["djs"]), donor["djs"][0])])
            key = rng.choice([key for key in source if key != "djs"])
            target[key] = source[key] if rng.random() < 0.9 else rng.choice([-1, 6, 2**70, None, [], "sort"])
        try:
            env.reset(options={"position": position})
        except spin_env.SpinError:
            continue
        accepted += 1
        while env.stack.running[0]:
            env.view()
            env.step(random_action(env, moves))
    assert 300 < accepted < 1400


def test_the_stored_position_opens_whole():
    stored = json.loads((Path(__file__).parents[2] / "samples" / "position-duel-v1.json").read_text())
    env = spin_env.env()
    env.reset(options={"position": stored})
    assert env.position() == stored
