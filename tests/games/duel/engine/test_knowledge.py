"""No leak and no blind spot. Positions are edited by hand here, so these tests do not lean on `resample`."""

import copy
import random
from collections import Counter

import numpy as np
import pytest

import spin_env
from spin_env.games.duel.engine.state import PHASES
from tests.games.duel.scenes import Scene, mine, theirs
from tests.playing import positions

BUSY = {
    "rewind": 6,
    "kill-switch": 6,
    "highpass-riser": 6,
    "double-time": 8,
    "e-ride": 6,
    "clap": 4,
    "cyan-loop": 6,
}


def with_other_secrets(position, seat, rng):
    changed = copy.deepcopy(position)
    changed["random"] = f"{rng.getrandbits(62):016x}"
    own, other = changed["djs"][seat], changed["djs"][1 - seat]
    own["crate"][own["known"] :] = rng.sample(own["crate"][own["known"] :], len(own["crate"]) - own["known"])
    hidden = list((Counter(other["hand"]) - Counter(other["shown"])).elements())
    pool = rng.sample(hidden + other["crate"], len(hidden) + len(other["crate"]))
    other["hand"], other["crate"] = other["shown"] + pool[: len(hidden)], pool[len(hidden) :]
    if position["phase"] != "sort":
        other["known"] = rng.randint(0, len(other["crate"]))
    return changed


def all_that_is_seen(env, position, seat):
    env.reset(options={"position": position})
    agent, state = f"player_{seat}", env.stack.states
    seen = env.observe(agent)
    facts = [
        seen["observation"].tobytes(),
        seen["action_mask"].tobytes(),
        env.infos[agent],
        env.game.text(state, seat),
    ]
    if seat == position["to_move"]:
        refusals = [env.stack.refusal(0, action) for action in np.flatnonzero(seen["action_mask"] == 0)[::17]]
        facts += [env.render(), env.view().views.states.tobytes(), env.view().resample(5), refusals]
    return facts


def test_nothing_hidden_reaches_a_seat_in_any_phase():
    env, rng, checked = spin_env.env(render_mode="ansi"), random.Random(0), Counter()
    for position in (*positions("duel", 4), *positions("duel", 12, crates=BUSY)):
        for seat in range(2):
            if checked[position["phase"], seat == position["to_move"]] >= 15 and rng.random() > 0.05:
                continue
            try:
                other = all_that_is_seen(env, with_other_secrets(position, seat, rng), seat)
            except spin_env.SpinError:  # the redeal left a dig or swap without its song
                continue
            assert other == all_that_is_seen(env, position, seat)
            checked[position["phase"], seat == position["to_move"]] += 1
    assert set(checked) == {(phase, moving) for phase in PHASES for moving in (True, False)}


@pytest.mark.parametrize("moves", [("dig", "pick {}"), ("sort", "pick {}", "pick rewind")])
def test_private_picks_are_not_seen_or_told(moves):
    def seen_by_opponent(song):
        scene = Scene(me={"crate": ["clap", "e-ride", "rewind"]})
        game, facts = scene.env.game, []
        for name in moves:
            before, action = scene.env.stack.state(0), game.action_index(name.format(song))
            scene.env.step(action)
            facts += [game.tell(before, action, scene.env.stack.states, 1)]
            facts += [scene.env.observe("player_1")["observation"].tobytes()]
        return facts

    assert seen_by_opponent("clap") == seen_by_opponent("e-ride")


def test_resampling_reaches_every_hidden_hand_equally():
    them = {"hand": ["clap", "rewind"], "shown": ["clap"], "crate": ["e-ride", "hot-cue"]}
    view = Scene(me={"crate": ["clap", "rewind", "e-ride"], "known": 1}, them=them).env.view()
    samples = [view.resample(seed) for seed in range(600)]
    hands = Counter(tuple(sorted(sample["djs"][1]["hand"])) for sample in samples)
    assert (
        set(hands) == {("clap", card) for card in ("rewind", "e-ride", "hot-cue")}
        and min(hands.values()) > 160
    )
    assert {tuple(sample["djs"][0]["crate"]) for sample in samples} == {
        ("clap", "rewind", "e-ride"),
        ("clap", "e-ride", "rewind"),
    }
    assert len({sample["random"] for sample in samples}) == 600


def variants(key, *values, **fixed):
    return [((), {key: value, **fixed}) for value in values]


def tables(*lists):
    return [(entries, {}) for entries in lists]


def for_both(field, *values, **fixed):
    return [((), {who: {field: value, **fixed}}) for who in ("me", "them") for value in values]


LINE = ["clap", "e-ride", "digitom", "techno-kick", "neon-hook", "vinyl-crackle"]
RISERS = ("highpass-riser", "lowpass-riser")
# Within each group, every position differs from the others in a fact that player_0 may know.
FACTS = {
    "to move": variants("to_move", 0, 1),
    "night clock": variants("night_clock", 0, 1, 179, 180, 181, 358, 359),
    "countdown": [*variants("countdown", 0, 1, 2), *variants("countdown", 2, 3, wobbling=True)],
    "spoiled turns": variants("spoiled", *range(5)) + variants("spoiled", 7, 8, options={"patience": 20}),
    "borrowing": variants("borrowing", False, True),
    "cue": variants("cue", False, True),
    "options": variants("options", {}, {"curfew": 100}, {"patience": 3}, {"match": "identical"}),
    "dice": for_both("dice", [0, 6], [6, 0], [1, 6], [2, 6], [5, 6], [3, 4], [4, 3]),
    "third die": [(("third-deck",), {"me": {"dice": [6, 6, die]}}) for die in range(7)],
    "parallel": variants(
        "me", *({"parallel": {kind: n}} for kind in ("any", "grey", "cyan") for n in (1, 300, 301))
    ),
    "their parallel": variants("them", {"parallel": {"any": 1}}, {"parallel": {"any": 2}}, to_move=1),
    "queues": for_both("queue", ["clap"], ["e-ride"], ["clap", "clap"]),
    "bins": for_both("bin", ["clap"], ["rewind"], ["rewind"] * 2),
    "crates": for_both("crate", ["clap"], ["rewind"], ["clap"] * 59, ["clap"] * 60),
    "own hand": variants("me", {"hand": ["clap"]}, {"hand": ["rewind"]}, {"hand": ["clap"] * 2}),
    "their hand's size": variants(
        "them", {"hand": LINE[:1], "crate": LINE[1:]}, {"hand": LINE[:2], "crate": LINE[2:]}
    ),
    "shown cards": for_both("shown", [], ["clap"], ["e-ride"], hand=["clap", "e-ride"])[1:],
    "known cards": variants("me", *({"crate": LINE, "known": known} for known in range(7))),
    "sorted order": variants("me", *({"crate": [*LINE[:i], *LINE[i:][::-1]], "known": 6} for i in range(6))),
    "playlist order": tables(
        *(
            [
                whose("clap"),
                whose("e-ride", end=a),
                whose("digitom", end=b),
                whose("neon-hook", end="head"),
                whose("lush-pluck"),
            ]
            for whose in (mine, theirs)
            for a in ("head", "tail")
            for b in ("head", "tail")
        )
    ),
    "owners": tables(["bass-loop"], [theirs("bass-loop")]),
    "which copy is newest": tables(["cyan-loop", theirs("cyan-loop")], [theirs("cyan-loop"), "cyan-loop"]),
    "who would be the culprit": tables(
        ["focal-loop", theirs("bass-loop")], [theirs("bass-loop"), "focal-loop"]
    ),
    "clocks": tables(*([whose("double-time", clock=n)] for whose in (mine, theirs) for n in (1, 2, 47, 48))),
    "clocks of copies": tables(
        *([mine("rewind", clock=n), mine("rewind", clock=10 - n)] for n in range(1, 6))
    ),
    "chosen colors": tables(
        *(
            [mine(riser, color=a), theirs(riser, color=b)]
            for riser in RISERS
            for a in ("grey", "cyan")
            for b in ("grey", "cyan")
        )
    ),
    "which riser has which color": tables(
        *(
            [mine(RISERS[0], color=a, clock=2), mine(RISERS[0], color=b)]
            for a, b in (("grey", "cyan"), ("cyan", "grey"))
        )
    ),
    "pending choice": [
        (
            (),
            {
                "me": {"crate": LINE, "known": 6, "hand": ["clap"], "queue": LINE[:2], "bin": ["rewind"]},
                **choice,
            },
        )
        for choice in (
            {},
            {"phase": "dig"},
            {"phase": "replay"},
            {"phase": "replay", "paid_with_dice": True},
            {"phase": "swap-out"},
            *({"phase": "swap-in", "swapping": song} for song in LINE[:2]),
            *({"phase": "sort", "unsorted": count} for count in (2, 3, 6)),
        )
    ],
}


@pytest.mark.parametrize("fact", FACTS)
def test_each_public_fact_changes_the_observation(fact):
    scenes = [Scene(*in_play, **fields) for in_play, fields in FACTS[fact]]
    assert (
        len({scene.env.observe("player_0")["observation"].tobytes() for scene in scenes}) == len(scenes) > 1
    )


def test_named_slices_hold_what_they_say():
    scene = Scene(
        "clap", mine("e-ride", end="head"), me={"hand": ["rewind"] * 2}, them={"queue": ["digitom"]}
    )
    seen, parts = scene.env.observe("player_0")["observation"], scene.env.observation_slices
    ids = [card.id for card in scene.env.game.cards]

    def listed(name):
        return {ids[card]: value for card, value in enumerate(seen[parts[name]]) if value}

    assert listed("hand") == {"rewind": 2}
    assert listed("opponent_queue") == {"digitom": 1}
    assert listed("from_head") == {"e-ride": 1, "clap": 0.5}
    assert seen[parts["end_colors"]][:10].tolist() == [0, 0, 1, 0, 1, 0, 1, 0, 0, 0]
