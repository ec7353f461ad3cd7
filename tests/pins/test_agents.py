"""A released agent never changes under its full name. See `add.py` before you touch a pin.

Every agent is asked about the same recorded games, so one changed move cannot alter the positions after it.
A network's sums round differently on different processors. So its numbers have a tolerance, and an answer
that a slight shake of its weights would change is stored as null, and not checked.
"""

import functools
import hashlib
import json
import tempfile
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import spin_env
from spin_env.agents import built_in_names, load
from spin_env.agents.scripted import HeuristicAgent
from spin_env.core.view import Views
from tests.pins.stored import GAMES, Signature, expected, read
from tests.pins.test_rules import CUSTOM, any_legal, luck

ROOT = Path(__file__).parents[2]
SEED = 21
SIMS = 24
TOLERANCE = 1e-3  # far more than rounding, and less than one visit of a search
SHAKE = 1e-5  # of each weight: about a hundred times the rounding of a float32
SHAKES = 4

# The options of each recorded game.
DEALS = {
    "spin/duel-v0": [
        *[{}] * 4,
        {"crates": "printed"},
        {"crates": "random", "match": "identical"},
        {"crates": ("warehouse", "filter-sweep"), "curfew": 90, "patience": 2},
        CUSTOM,
    ],
    "spin/til_dawn-v0": [{}, {}, {"threshold": 140}, {"reward": "hope"}],
}


STYLES = "closer", "builder", "saboteur", "trickster"
# Specs with settings, which are frozen as their networks are.
TUNED = {
    "spin/duel-v0": [
        f"champion-v0:sims={SIMS},search=rollouts",
        *(f"{name}:style={style}" for name in ("champion-v1", "champion-v2") for style in STYLES),
        "champion-v2:careful=yes",
    ],
    "spin/til_dawn-v0": [],
}


def network_files():
    return {path.name: path for path in sorted((ROOT / "agents").rglob("*.safetensors"))}


def network_file(game, spec):
    short = game.removeprefix("spin/").rpartition("-v")[0]
    return network_files().get(f"{short}-{spec.partition(':')[0]}.safetensors")


def takes_sims(game, name):
    try:
        load(f"{name}:sims={SIMS}", game)
    except spin_env.SpinError:
        return False
    return True


def record_deals(game):
    """The actions of each game: the heuristic's, with enough random ones to reach odd positions."""
    agent, chance, games = load("heuristic-v0", game, seed=SEED), luck(SEED), []
    for seed, options in enumerate(DEALS[game]):
        env, actions = spin_env.env(game, **options), []
        env.reset(seed=seed)
        while not any(env.terminations.values()):
            view = env.unwrapped.view()
            strays = chance.random_sample() < 0.15
            actions.append(int(any_legal(view.action_mask[None], chance)[0]) if strays else agent.act(view))
            env.step(actions[-1])
        games.append(actions)
    return games


@functools.cache
def positions(game):
    """A view of every position of the recorded games that has a choice."""
    views = []
    for seed, (options, actions) in enumerate(zip(DEALS[game], expected("deals", game), strict=True)):
        env = spin_env.env(game, **options)
        env.reset(seed=seed)
        for action in actions:
            views.append(env.unwrapped.view())
            env.step(action)
    return [view for view in views if np.count_nonzero(view.action_mask) > 1]


def opinion(agent, view):
    """Its weights before any temperature, and its own value as a chance. A script's weight is on its move."""
    if isinstance(agent, HeuristicAgent):
        return np.arange(len(view.action_mask)) == agent.act(view), None
    weights, values = agent.predict(view.views, agent.seed, temperature=1)
    if values is None:
        return weights[0], None
    return weights[0], float(np.clip((values[0, view.seat] / view.views.game.reward_unit + 1) / 2, 0, 1))


def answers(game, spec, stride):
    """An agent's move at every `stride`th position, and its weights and value at about 30 positions."""
    agent, views = load(spec, game, seed=SEED), positions(game)
    moves, few = [agent.act(view) for view in views[::stride]], views[1 :: len(views) // 30]
    weights, chances = zip(*(opinion(agent, view) for view in few), strict=True)
    return {
        "moves": moves,
        "preferences": [
            {str(action): round(float(weight), 5) for action, weight in enumerate(row) if weight >= 1e-5}
            for row in weights
        ],
        "win_chance": [None if value is None else round(value, 5) for value in chances],
    }


def agrees(pinned, found, tolerance=TOLERANCE):
    if isinstance(pinned, dict):
        return all(abs(pinned.get(key, 0) - found.get(key, 0)) <= tolerance for key in pinned | found)
    return pinned is None or (found is not None and abs(pinned - found) <= tolerance)


def shake(source, target, seed):
    chance = luck(seed)
    with safe_open(source, "numpy") as file:
        metadata = file.metadata()
    weights = {
        name: (array * (1 + SHAKE * chance.standard_normal(array.shape))).astype(np.float32)
        for name, array in sorted(load_file(source).items())
    }
    save_file(weights, target, metadata)


def safe_answers(game, spec):
    """The answers that rounding cannot change. Only a network goes through BLAS, so others keep all."""
    name, colon, settings = spec.partition(":")
    file = network_file(game, spec)
    searches = bool(sims := "sims=" in settings) or (file is None and takes_sims(game, name))
    stride = (3 if sims else 7) if searches else 1
    pin = answers(game, spec, stride)
    for seed in range(SHAKES if file else 0):
        with tempfile.TemporaryDirectory() as folder:
            shaken = Path(folder) / "shaken.safetensors"
            shake(file, shaken, seed)
            other = answers(game, f"{shaken}{colon}{settings}", stride)
        for part, values in pin.items():
            pairs = zip(values, other[part], strict=True)
            pin[part] = [ours if agrees(ours, theirs, TOLERANCE / 4) else None for ours, theirs in pairs]
    assert pin["moves"].count(None) < len(pin["moves"]) / 10, f"{spec} is too unsteady to pin this way"
    return {"stride": stride, **pin}


def self_play(game, name):
    """Many more moves, for the agents that are both fast and exact."""
    batch, agent = spin_env.Batch(game, size=40, seed=SEED), load(name, game)
    chance, signature = luck(SEED), Signature()
    for _ in range(250):
        seeds = chance.randint(2**31, size=40, dtype=np.int64)
        actions = agent.act_batch(Views(batch.game, batch.stack.states), seeds)
        signature.add(moves=np.asarray(actions, np.int64))
        batch.step(actions)
    return signature.result()


def file_hash(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def ladder_files():
    return {path.stem: path for path in sorted((ROOT / "experiments").rglob("pinned/*-v*[0-9].json"))}


def ratings(path):
    pinned = json.loads(path.read_text(encoding="utf-8"))
    return {"ladder": pinned["ladder"], "elo": pinned["elo"]}


BUILT_IN = [(game, name, takes_sims(game, name)) for game in GAMES for name in built_in_names(game)]
MAKERS = {
    "deals": {game: functools.partial(record_deals, game) for game in GAMES},
    "agents": {
        f"{game} {spec}": functools.partial(safe_answers, game, spec)
        for game, name, searches in BUILT_IN
        for spec in ([name, f"{name}:sims={SIMS}"] if searches else [name])
    }
    | {
        f"{game} {spec}": functools.partial(safe_answers, game, spec)
        for game in TUNED
        for spec in TUNED[game]
    },
    "strengths": {
        path.name: functools.partial(json.loads, path.read_bytes())
        for path in sorted((ROOT / "agents").rglob("*.strengths.json"))
    },
    "self_play": {
        f"{game} {name}": functools.partial(self_play, game, name)
        for game, name, searches in BUILT_IN
        if not searches
    },
    "networks": {name: functools.partial(file_hash, path) for name, path in network_files().items()},
    "ladders": {name: functools.partial(ratings, path) for name, path in ladder_files().items()},
}


@pytest.mark.parametrize("case", read("agents"))
def test_an_agent_plays_as_released(case):
    pin = expected("agents", case)
    changed = {}
    for part, values in answers(*case.split(), pin["stride"]).items():
        pairs = enumerate(zip(pin[part], values, strict=True))
        wrong = [(index, pinned, found) for index, (pinned, found) in pairs if not agrees(pinned, found)]
        if wrong:
            changed[part] = f"{len(wrong)} of {len(values)}; the first (index, pinned, found) is {wrong[0]}"
    assert not changed


@pytest.mark.parametrize("case", read("self_play"))
def test_a_scripted_agent_plays_itself_as_released(case):
    assert self_play(*case.split()) == expected("self_play", case)


@pytest.mark.parametrize("name", read("networks"))
def test_a_network_file_is_as_released(name):
    assert [file_hash(path) for path in (ROOT / "agents").rglob(name)] == [expected("networks", name)]


@pytest.mark.parametrize("name", read("strengths"))
def test_a_rating_asks_for_the_same_opponent_as_released(name):
    assert MAKERS["strengths"][name]() == expected("strengths", name)


@pytest.mark.parametrize("name", read("ladders"))
def test_a_ladder_has_its_released_ratings(name):
    assert ratings(ladder_files()[name]) == expected("ladders", name)


@pytest.mark.parametrize("topic", MAKERS)
def test_all_that_is_shipped_is_pinned_and_all_that_is_pinned_is_shipped(topic):
    assert set(MAKERS[topic]) == set(read(topic)), "to pin something new, run: python -m tests.pins.add"
