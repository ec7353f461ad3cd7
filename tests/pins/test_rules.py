"""An id always means the same rules, observation and actions. See `add.py` before you touch a pin.

Only what the public interface returns is hashed, so a state's layout is free to change.
"""

import functools
import tomllib

import gymnasium
import numpy as np
import pytest

import spin_env
from spin_env.agents import load
from spin_env.core.view import Views
from tests.pins.stored import FOLDER, GAMES, Signature, expected, read

CARDS = FOLDER / "cards.toml"
CRATE = {card["title"]: 3 for card in tomllib.loads(CARDS.read_text(encoding="utf-8"))["card"]}
CUSTOM = {"cards": str(CARDS), "crates": CRATE}

# For each id and case: how many games each player finishes in a batch, and the options.
OPTIONS = {
    "spin/duel-v0": {
        "default": (400, {}),
        **{
            f"crates={crate}": (80, {"crates": crate})
            for crate in ("standard", "printed", "deep-house", "warehouse", "filter-sweep", "random")
        },
        "crates=pair": (40, {"crates": ("warehouse", "deep-house")}),
        "crates=tiny": (40, {"crates": {"Trance Kick": 2, "Featured Alpha": 1, "Rewind": 1}}),
        "start_die=0": (40, {"start_die": 0}),
        "start_die=6": (40, {"start_die": 6}),
        "match=identical": (80, {"match": "identical"}),
        "curfew=30": (40, {"curfew": 30}),
        "curfew=400": (20, {"curfew": 400}),
        "patience=0": (40, {"patience": 0}),
        "patience=1": (40, {"patience": 1}),
        "cards=custom": (120, CUSTOM),
        "cards=custom,crates=random": (80, CUSTOM | {"crates": "random"}),
    },
    "spin/til_dawn-v0": {
        "default": (800, {}),
        "threshold=0": (100, {"threshold": 0}),
        "threshold=140": (200, {"threshold": 140}),
        "threshold=300": (100, {"threshold": 300}),
        "reward=hope": (300, {"reward": "hope"}),
    },
}


def luck(seed):
    return np.random.RandomState(seed)  # unlike a Generator's, its stream is the same in every numpy


def any_legal(masks, chance):
    """A random legal action for each row, drawn here so that these pins rest on no agent."""
    counts = np.count_nonzero(masks, axis=1)
    picks = np.cumsum(counts) - counts + (chance.random_sample(len(masks)) * counts).astype(np.int64)
    return np.flatnonzero(masks != 0)[picks] % masks.shape[1]


def play_batch(game, games, options, player):
    """Many games, as the seat to move sees them. Slots restart, so the sequence of deals counts too."""
    batch, chance = spin_env.Batch(game, size=games // 2, seed=11, **options), luck(12)
    agent = load(player, game) if player.startswith("heuristic") else None
    signature, finished, steps = Signature(), 0, 0
    while finished < games:
        observations, masks, to_move = batch.observe()
        if agent:
            seeds = chance.randint(2**31, size=len(masks), dtype=np.int64)
            actions = agent.act_batch(Views(batch.game, batch.stack.states), seeds)
        elif player == "random_actions":
            actions = batch.random_actions()
        else:
            actions = any_legal(masks, chance)
        if player == "clumsy":
            blind = chance.randint(masks.shape[1], size=len(masks), dtype=np.int64)
            actions = np.where(chance.random_sample(len(masks)) < 0.02, blind, actions)
        result = batch.step(actions)
        signature.add(observations=observations, masks=masks, to_move=to_move, rewards=result.rewards)
        signature.add(done=result.done, scores=result.scores, ending=result.ending)
        finished, steps = finished + int(result.done.sum()), steps + len(masks)
    return {"games": finished, "steps": steps, **signature.result()}


def play_every_seat(game, options):
    """One game with random moves and one with the heuristic's, as every seat sees them to the very end."""
    env, chance, signature = spin_env.env(game, **options), luck(13), Signature()
    for seed, agent in enumerate([None, load("heuristic-v0", game, seed=14)]):
        env.reset(seed=seed)
        for _ in env.agent_iter():
            seen, reward, terminated, truncated, info = env.last()
            for seat in map(env.observe, env.possible_agents):
                signature.add(observations=seat["observation"], masks=seat["action_mask"])
            signature.add(rewards=float(reward), done=[terminated, truncated])
            signature.add(state=env.state(), scores=np.asarray(env.unwrapped.scores(), np.int64))
            if terminated:
                signature.add(info=[info["score"], info["ending"]])
                env.step(None)
            elif agent:
                env.step(agent.act(env.unwrapped.view()))
            else:
                env.step(any_legal(seen["action_mask"][None], chance)[0])
    return signature.result()


def layout(game, options):
    """What each index of an action and of an observation means."""
    env, signature = spin_env.env(game, **options), Signature()
    seat = env.possible_agents[0]
    box, actions = env.observation_space(seat)["observation"], int(env.action_space(seat).n)
    names = "\n".join(env.unwrapped.action_name(index) for index in range(actions))
    signature.add(action_names=np.frombuffer(names.encode(), np.uint8), bounds=[box.low, box.high])
    parts = {name: [int(at.start), int(at.stop)] for name, at in env.unwrapped.observation_slices.items()}
    return {"actions": actions, **signature.result(), "observation_slices": parts}


def _cases():
    for game, cases in OPTIONS.items():
        for case, (games, options) in cases.items():
            for player in ("random", "heuristic-v0"):
                yield f"{game} {case} {player}", functools.partial(play_batch, game, games, options, player)
            yield f"{game} {case} every seat", functools.partial(play_every_seat, game, options)
            if case in ("default", "cards=custom"):
                yield f"{game} {case} layout", functools.partial(layout, game, options)
        yield f"{game} random_actions", functools.partial(play_batch, game, 20, {}, "random_actions")
        forfeit = {"illegal": "forfeit"}
        yield f"{game} illegal=forfeit", functools.partial(play_batch, game, 60, forfeit, "clumsy")


CASES = dict(_cases())
MAKERS = {"rules": CASES}


@pytest.mark.parametrize("case", CASES)
def test_the_rules_are_as_released(case):
    assert CASES[case]() == expected("rules", case)


def test_every_id_is_pinned_and_no_pin_is_left_unchecked():
    assert {name for name in gymnasium.registry if name.startswith("spin/")} == set(GAMES) == set(OPTIONS)
    assert set(read("rules")) == set(CASES)
