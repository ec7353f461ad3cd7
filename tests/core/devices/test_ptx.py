"""Every kernel compiles for a GPU. This needs none, so a rule that a GPU cannot run fails here."""

import re
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pytest

import spin_env
from spin_env.agents import scripted
from spin_env.agents.tactics import tactics_for
from spin_env.core.devices.cpu import CPU, Cpu
from spin_env.core.errors import say_once
from spin_env.core.kernel import kernel
from spin_env.core.stack import Stack
from spin_env.games import GAME_IDS, make_game

pytest.importorskip("numba_cuda")
torch = pytest.importorskip("torch")

from spin_env.agents.networks import actor_critic  # noqa: E402
from spin_env.agents.networks.choices import choice_loops, input_loop  # noqa: E402
from spin_env.core.devices import ptx  # noqa: E402
from spin_env.core.devices.cuda import Cuda  # noqa: E402
from spin_env.experiments.training.league.playouts import judge_loop  # noqa: E402

pytestmark = pytest.mark.slow


@dataclass(frozen=True)
class Noting(Cpu):
    launched: dict = field(default_factory=dict)

    def launch(self, kernel, count, *arguments):
        self.launched[kernel] = arguments
        super().launch(kernel, count, *arguments)


def all_launches(name):
    device = Noting()
    batch = spin_env.Batch(name, 2, seed=0, device=device, history=True)
    batch.observe(), batch.step(batch.random_actions()), batch.views().observations, batch.views().masks
    batch.scores(), batch.views().fork(seed=0).step(batch.random_actions())
    for script in ("heuristic", "greedy") if name == "duel" else ("heuristic",):
        spin_env.agents.load(script, name).act_batch(batch.views())
    if name == "duel":
        batch.spectrum()
        spin_env.Batch(name, 2, seed=0, device=device, invented=2).views().cards.as_dict()
    return device.launched


H100 = (9, 0)
ROUNDS_OTHERWISE = r"\b(fma|mad)\.[a-z.]*f(32|64)|\b(add|sub|mul)\.f(32|64)|\.approx\."
CALL_EXP = {("til_dawn", name) for name in ("play_script", "describe_choices", "judge")}  # tactics, not rules


def compile_ptx(launched, *examples):
    """From arguments that it takes on the CPU."""
    arrays = [np.asarray(item + 0 if isinstance(item, bool) else item) for item in examples]
    return ptx.to_ptx(launched, tuple(ptx.Kind(array.dtype, array.ndim) for array in arrays), H100)


def check(name, launched, arguments):
    """It assembles, rounds as the CPU does, and takes just the words that a launch passes."""
    code = compile_ptx(launched, *arguments)
    assert (name, launched.__name__) in CALL_EXP or not re.search(ROUNDS_OTHERWISE, code), launched
    assert ptx.assemble(code, H100).startswith(b"\x7fELF")
    here = Cuda("cpu")
    flat = [here._flatten(here.put(item) if np.ndim(item) else item)[1] for item in arguments]
    widths = re.findall(r"\.param \.[usbf](\d+)", re.search(r"\.entry [^)]*", code)[0])
    assert widths == ["64"] * (1 + sum(map(len, flat)))


@pytest.mark.parametrize("name", GAME_IDS)
def test_the_rules_and_the_scripted_opponents_compile(name):
    launches = all_launches(name)
    assert {"advance", "look", "deal", "redraw", "play_script"} <= {
        launched.__name__ for launched in launches
    }
    for launched, arguments in launches.items():
        check(name, launched, arguments)


def blank(dtype, axes):
    return np.zeros((1,) * axes, dtype)


@pytest.mark.parametrize("name", GAME_IDS)
def test_the_action_features_and_the_trainers_kernels_compile(name):
    game = make_game(name)
    tactics, stack = tactics_for(game), Stack.deal(game, [0])
    work, moves, floats = blank(game.state_dtype, 2), blank(np.int16, 2), partial(blank, np.float32)
    launches = {
        choice_loops(tactics)[0]: (*stack.tables, moves, 1, stack.rows, stack.rows, moves[0]),
        choice_loops(tactics)[1]: (*stack.tables, work, 1, stack.rows, stack.rows, moves[0], floats(2)),
        input_loop(game.kernels, tactics): (*stack.tables, stack.rows, work, 1, floats(2)),
        scripted._draw_due: (moves, blank(bool, 1), CPU.streams(stack.rows), stack.rows),
        actor_critic._draw_luck: (stack.rows, floats(1)),
    }
    if tactics.trial:
        launches[judge_loop(game.kernels, tactics)] = (*stack.tables, work, moves, 1, stack.rows, floats(2))
    for launched, arguments in launches.items():
        check(name, launched, arguments)


def weigh(first, stop, values, weight):
    for i in range(first, stop):
        values[i] = values[i] * weight + 1


def test_machine_code_is_announced_made_once_and_remade_if_damaged(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SPIN_ENV_CACHE", str(tmp_path))
    compiled, to_ptx = [], ptx.to_ptx
    monkeypatch.setattr(ptx, "to_ptx", lambda *what: compiled.append(what[2]) or to_ptx(*what))
    say_once.cache_clear()
    wanted = kernel(weigh), (ptx.Kind(np.dtype(float), 1), ptx.Kind(np.dtype(float), 0))
    name, cubin = ptx.machine_code(*wanted, (9, 0))
    assert cubin.startswith(b"\x7fELF") and name.encode() + b"\0" in cubin
    assert ptx.machine_code(*wanted, (9, 0)) == (name, cubin) and compiled == [(9, 0)]
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:999])
    ptx.machine_code(*wanted, (9, 0)), ptx.machine_code(*wanted, (7, 5))
    assert compiled == [(9, 0), (9, 0), (7, 5)]
    assert capsys.readouterr().err.count("compiling for the GPU") == 1


def test_a_rule_that_a_gpu_cannot_run_is_caught():
    def sort_rows(first, stop, values):
        for i in range(first, stop):
            values[i, 0] = np.argsort(values[i])[0]

    with pytest.raises(Exception, match="argsort"):
        compile_ptx(kernel(sort_rows), np.zeros((2, 2)))
