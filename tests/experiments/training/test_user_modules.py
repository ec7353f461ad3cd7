"""However a module is built or torch is set up, it trains like its plain twin, or is refused for cause."""

import contextlib
import pickle
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import cloudpickle
import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.utils import parametrizations, prune
from torch.utils.checkpoint import checkpoint

import spin_env
from spin_env import SpinError, agents
from tests.experiments.training.support import BRIEF, SMALL, state, train, weights

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning")
WIDTH = 8


class Plain(nn.Module):
    def __init__(self, size, actions, seats):
        super().__init__()
        self.body, self.head = nn.Linear(size, WIDTH), nn.Linear(WIDTH, actions + seats)
        self.actions = actions

    def encode(self, observations):
        return self.body(observations)

    def forward(self, observations, masks):
        outputs = self.head(self.encode(observations).tanh())
        return outputs[:, : self.actions], outputs[:, self.actions :]


def altered(change):
    """A maker of `Plain` modules, which `change` edits or wraps."""

    def make(*sizes):
        module = Plain(*sizes)
        changed = change(module)
        return changed if isinstance(changed, nn.Module) else module

    return make


def encoding(function):
    """`function(module, observations)` is reached through a closure."""
    return altered(lambda module: setattr(module, "encode", lambda seen: function(module, seen)))


def by_columns(module):
    module.body.weight = nn.Parameter(module.body.weight.detach().T.contiguous().T)


def edit_inputs(module):
    module.register_forward_pre_hook(lambda _, given: (given[0].mul_(2) / 2, given[1].zero_()))


def hooked(module):
    module.body.register_forward_hook(
        lambda _, given, __: nn.functional.linear(*given, *module.body.parameters())
    )


def traced(module):
    return torch.jit.trace(module, (torch.zeros(3, module.body.in_features), torch.ones(3, 1).bool()))


def on_two_gpus(module):
    wrapped = nn.DataParallel(module)
    wrapped.device_ids = [0, 1]  # as it finds them on such a machine
    return wrapped


def in_precision(dtype):
    return lambda *sizes: encoding(lambda module, seen: module.body(seen.to(dtype)))(*sizes).to(dtype)


def aliased(module):
    module.again = module.body


def run(folder, make, **keywords):
    return train(folder, network=make, game="til_dawn", **{"steps": 700, "learning_rate": 0.02} | keywords)


def answers(agent):
    views = spin_env.Batch("til_dawn", 3, seed=0).views()
    return np.hstack(agent.predict(views, temperature=1))


@pytest.fixture(scope="module")
def twin(tmp_path_factory):
    agent = run(tmp_path_factory.mktemp("twin"), Plain)
    untrained = run(tmp_path_factory.mktemp("untrained"), Plain, learning_rate=1e-9)
    assert abs(answers(agent) - answers(untrained)).max() > 0.05
    return agent


def assert_loads_again(agent, folder, make):
    for again in (agents.load(folder, "til_dawn", network=make), pickle.loads(cloudpickle.dumps(agent))):
        np.testing.assert_allclose(answers(again), answers(agent), atol=1e-6)


TWINS = {
    "closure": encoding(lambda module, seen: module.body(seen)),
    "columns": altered(by_columns),
    "edits its inputs": altered(edit_inputs),
    "hook": altered(hooked),
    "one layer under two names": altered(aliased),
    "clears its gradients": encoding(lambda module, seen: module.zero_grad() or module.body(seen)),
    "recomputed": encoding(lambda module, seen: checkpoint(module.body, seen, use_reentrant=False)),
    "scripted": altered(torch.jit.script),
    "traced": altered(traced),
    "data parallel": altered(on_two_gpus),
    "double": altered(nn.Module.double),
    "double, with its inputs": in_precision(torch.float64),
    "compiled": pytest.param(
        altered(lambda module: torch.compile(module, backend="aot_eager")), marks=pytest.mark.slow
    ),
}


@pytest.mark.parametrize("make", TWINS.values(), ids=TWINS)
def test_the_same_network_built_another_way_learns_the_same(tmp_path, twin, make):
    agent = run(tmp_path, make)
    np.testing.assert_allclose(answers(agent), answers(twin), atol=1e-4)
    assert_loads_again(agent, tmp_path, make)


def with_body(make_body):
    return altered(lambda module: setattr(module, "body", make_body(module.body)))


class Sparse(nn.Module):
    def __init__(self, body):
        super().__init__()
        self.body, self.table = body, nn.Embedding(2, WIDTH, sparse=True, max_norm=1)

    def forward(self, seen):
        return self.body(seen) + self.table((seen[:, 0] > 0).long())


OTHERS = {
    "lazy": with_body(lambda _: nn.LazyLinear(WIDTH)),
    "weight norm": with_body(parametrizations.weight_norm),
    "old weight norm": with_body(nn.utils.weight_norm),
    "spectral norm": with_body(parametrizations.spectral_norm),
    "pruned": with_body(lambda body: prune.random_unstructured(body, "weight", 0.5)),
    "batch norm and dropout": with_body(
        lambda body: nn.Sequential(body, nn.BatchNorm1d(WIDTH), nn.Dropout())
    ),
    "sparse gradients": with_body(Sparse),
    "noise in play": encoding(lambda module, seen: module.body(seen) + torch.randn(WIDTH) * np.random.rand()),
    "half": altered(nn.Module.half),
    "bfloat16, with its inputs": in_precision(torch.bfloat16),
}


@pytest.mark.parametrize("make", OTHERS.values(), ids=OTHERS)
def test_every_part_of_other_networks_learns_and_resumes(tmp_path, make):
    run(tmp_path, make, steps=1)
    before = state(tmp_path).weights
    agent = run(tmp_path, make, resume=True)
    assert state(tmp_path).snapshots
    for name, _ in agent.module.named_parameters():
        assert not np.array_equal(state(tmp_path).weights[name], before[name]), name
    assert_loads_again(agent, tmp_path, make)


def test_frozen_weights_and_constants_stay_as_they_were_made(tmp_path):
    def freeze(module):
        module.body.requires_grad_(False)
        module.noise = torch.randn(WIDTH) * np.random.rand()  # in no state_dict
        module.encode = lambda seen: module.body(seen) + module.noise

    agent = run(tmp_path, altered(freeze), seed=5)
    torch.manual_seed(5)
    assert torch.equal(agent.module.body.weight, nn.Linear(agent.game.observation_size, WIDTH).weight)
    assert_loads_again(agent, tmp_path, altered(freeze))


@pytest.mark.parametrize("shared", ["module", "layer", "numbers"])
def test_what_the_function_returns_each_time_is_trained_as_a_copy(tmp_path, twin, shared):
    torch.manual_seed(0)
    mine = Plain(twin.game.observation_size, twin.game.action_count, twin.game.seats)
    before = mine.body.weight.detach().clone()

    def make(*sizes):
        module = encoding(lambda module, seen: module.body(seen))(*sizes)
        if shared == "layer":
            module.body = mine.body
        module.body.weight = mine.body.weight if shared == "layer" else nn.Parameter(mine.body.weight.data)
        return mine if shared == "module" else module

    np.testing.assert_allclose(answers(run(tmp_path, make)), answers(twin), atol=1e-4)
    assert torch.equal(mine.body.weight, before)


def in_a_list(module):
    layers = [nn.Linear(WIDTH, WIDTH)]
    module.encode = lambda seen: layers[0](module.body(seen))


def running_mean(module):
    def encode(seen):
        module.mean = seen.mean(0) if module.training else module.mean
        return module.body(seen - module.mean)

    module.mean, module.encode = 0, encode


def unseeded(module):
    noise = torch.tensor(np.random.default_rng().normal(size=WIDTH)).float()
    module.encode = lambda seen: module.body(seen) + noise


class WithNotes(Plain):
    def get_extra_state(self):
        return {"notes": 1}


REFUSED = {
    "not among its parameters": altered(in_a_list),
    "not in its state_dict": altered(running_mean),
    "would load as another network": altered(unseeded),
    "no parameters to train": altered(lambda module: module.requires_grad_(False)),
    "no gradient reaches": altered(
        lambda module: setattr(module, "forward", torch.no_grad()(module.forward))
    ),
    "learning from it raised.*inplace": encoding(lambda module, seen: module.body(seen).sigmoid().mul_(2)),
    "spare.weight is lazy": altered(lambda module: setattr(module, "spare", nn.LazyLinear(2))),
    "real numbers, and turns is": altered(lambda module: module.register_buffer("turns", torch.tensor([1j]))),
    "_extra_state is not one": WithNotes,
    "meta device": altered(lambda module: module.to("meta")),
}


@pytest.mark.parametrize(("cause", "make"), REFUSED.items(), ids=REFUSED)
def test_what_could_not_learn_or_load_is_refused_before_anything_is_written(tmp_path, cause, make):
    with pytest.raises(SpinError, match=cause):
        run(tmp_path / "run", make)
    assert not (tmp_path / "run").exists()


@contextlib.contextmanager
def setting(put, value, usual):
    put(value)
    try:
        yield
    finally:
        put(usual)


def torch_state():
    modes = torch.is_grad_enabled(), torch.is_inference_mode_enabled(), torch.is_autocast_enabled("cpu")
    return modes, torch.empty(0).dtype, torch.empty(0).device, torch.are_deterministic_algorithms_enabled()


SURROUNDINGS = {
    "float64": lambda: setting(torch.set_default_dtype, torch.float64, torch.float32),
    "bfloat16": lambda: setting(torch.set_default_dtype, torch.bfloat16, torch.float32),
    "default device": lambda: setting(torch.set_default_device, "meta", None),
    "deterministic": lambda: setting(torch.use_deterministic_algorithms, True, False),
    "anomalies": lambda: torch.autograd.set_detect_anomaly(True),
    "no_grad": torch.no_grad,
    "inference_mode": torch.inference_mode,
    "autocast": lambda: torch.autocast("cpu"),
}


@pytest.fixture(scope="module")
def our_weights(tmp_path_factory):
    train(folder := tmp_path_factory.mktemp("ours"))
    return weights(folder)


@pytest.mark.parametrize("name", SURROUNDINGS)
def test_torchs_own_settings_change_nothing_and_are_left_as_they_were(tmp_path, twin, our_weights, name):
    with SURROUNDINGS[name]():
        before = torch_state()
        train(tmp_path / "ours")
        agent = run(tmp_path / "theirs", Plain)
        inside = answers(agent)
        assert torch_state() == before
    assert weights(tmp_path / "ours") == our_weights
    np.testing.assert_array_equal(answers(agent), inside)
    if name not in ("float64", "bfloat16"):  # in which the same seed draws other first weights
        np.testing.assert_array_equal(inside, answers(twin))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["float64", "default device", "inference_mode", "autocast"])
def test_sb3_trains_resumes_and_plays_under_those_settings(tmp_path, name):
    with SURROUNDINGS[name]():
        spin_env.train(tmp_path, algo="sb3", steps=1, progress=False)
        agent = spin_env.train(tmp_path, resume=True, steps=9000, progress=False)
        view = spin_env.Batch(size=1, seed=0).views()[0]
        assert view.action_mask[agent.act(view)] and np.isfinite(agent.predict(view.views).values).all()


@pytest.mark.parametrize("kind", ["ours", "theirs", "exploit", pytest.param("sb3", marks=pytest.mark.slow)])
def test_two_seeded_runs_in_two_threads_give_what_they_do_alone(tmp_path, kind):
    def dreamer(view):
        return np.random.choice(np.flatnonzero(view.action_mask))

    def losses(seed, folder, meet=lambda: None):
        seen, make = [], OTHERS["batch norm and dropout"]
        asked = {"out": tmp_path / f"{folder}{seed}", "seed": seed, "steps": 600, "progress": False}
        asked["on_update"] = lambda figures: (
            seen.append(figures["train/value_loss"]) or len(seen) > 1 or meet()
        )
        if kind == "sb3":
            spin_env.train(algo="sb3", **asked | {"steps": 9000})
        elif kind == "exploit":
            seen.append(spin_env.exploit(dreamer, network=make, games=4, **asked, **BRIEF).mean_moves)
        else:
            spin_env.train(**asked, **BRIEF, **SMALL if kind == "ours" else {"network": make})
        return seen

    alone, together = [losses(seed, "alone") for seed in (1, 2)], threading.Barrier(2, timeout=200)
    before = random.getstate(), torch.get_rng_state().tolist()
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda seed: losses(seed, "together", together.wait), (1, 2))) == alone
    assert (random.getstate(), torch.get_rng_state().tolist()) == before and alone[0] != alone[1]
