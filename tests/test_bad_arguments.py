"""Whatever is given to a public function or method, it works or raises our own error."""

import inspect
from types import SimpleNamespace

import gymnasium
import pytest

import spin_env

NONSENSE = ["nonsense", None, 1.5, -1, object(), ["nonsense"], {"nonsense": 1}, [[1.5, None]]]


def started(env):
    env.reset(seed=0)
    return env


@pytest.fixture
def made(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    batch, env = spin_env.Batch("duel", 2, 0, history=True), started(spin_env.env())
    batch.mix_deals([(batch.game, 1)])
    return SimpleNamespace(
        spin_env=spin_env,
        agents=spin_env.agents,
        batch=batch,
        views=batch.views(),
        view=env.view(),
        env=env,
        gym=started(gymnasium.make("spin/duel-v0", opponent="random")).unwrapped,
        vector=started(gymnasium.make_vec("spin/duel-v0", 2, opponent="random")),
        agent=spin_env.agents.load("random"),
    )


# Each with good values for the arguments that it needs.
CALLS = {
    "spin_env.env": lambda made: {},
    "spin_env.Batch": lambda made: {"size": 2},
    "spin_env.invent": lambda made: {"seed": 0},
    "spin_env.review": lambda made: {"replays": []},
    "agents.load": lambda made: {"spec": "random"},
    "agents.batched": lambda made: {},
    "agents.mixture": lambda made: {"weights": {"random": 1}},
    "agent.act": lambda made: {"view": made.view},
    "agent.act_batch": lambda made: {"views": made.views},
    "agent.predict": lambda made: {"views": made.views},
    "batch.reset": lambda made: {},
    "batch.observe": lambda made: {},
    "batch.views": lambda made: {},
    "batch.step": lambda made: {},
    "batch.advance": lambda made: {},
    "batch.mix_deals": lambda made: {},
    "batch.replace_variant": lambda made: {"index": 0, "game": made.batch.game},
    "batch.position": lambda made: {},
    "batch.action_name": lambda made: {},
    "batch.action_index": lambda made: {},
    "view.action_name": lambda made: {},
    "view.action_index": lambda made: {},
    "view.resample": lambda made: {},
    "env.reset": lambda made: {},
    "env.step": lambda made: {},
    "env.observe": lambda made: {},
    "env.action_space": lambda made: {},
    "env.observation_space": lambda made: {},
    "env.action_name": lambda made: {},
    "env.action_index": lambda made: {},
    "gym.reset": lambda made: {},
    "gym.step": lambda made: {},
    "vector.reset": lambda made: {},
    "vector.step": lambda made: {},
}


@pytest.mark.parametrize("name", CALLS)
def test_nonsense_in_any_argument_gets_our_own_error(name, made):
    owner, attribute = name.split(".")
    call, good = getattr(getattr(made, owner), attribute), CALLS[name](made)
    parameters = inspect.signature(call).parameters.values()
    strays, refused = [], 0
    for keyword in [each.name for each in parameters if each.kind != each.VAR_KEYWORD]:
        for value in NONSENSE:
            try:
                call(**good | {keyword: value})
            except spin_env.SpinError:
                refused += 1
            except Exception as error:
                strays.append(f"{keyword}={value!r} raises {error!r:.100}")
    assert not strays, "\n".join(strays)
    assert refused


EXPERIMENTS = {
    "match": {"a": "random", "b": "random", "games": 2, "sprt": True},
    "tournament": {"agents": ["heuristic"], "games": 2},
    "balance": {"crates": "printed", "games": 2, "agent": "random", "worth_games": 0},
    "collect": {"agent": "random", "games": 2, "out": "never-written.npz"},
}


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_an_experiment_refuses_a_value_of_the_wrong_kind(name):
    call = getattr(spin_env, name)
    switches = {"sprt", "record_full", "keep_records", "progress", "options"}
    for keyword in inspect.signature(call).parameters.keys() - switches:
        with pytest.raises(spin_env.SpinError):
            call(**EXPERIMENTS[name] | {keyword: object()})
