import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import spin_env
from spin_env.core.loops import draw_rows
from spin_env.games import GAME_IDS

pytest.importorskip("numba_cuda")
torch = pytest.importorskip("torch")

from spin_env.core.devices import cuda  # noqa: E402
from tests.core.devices.same_games import check_dlpack, check_every_method, pair, play_alike, same  # noqa: E402

pytestmark = pytest.mark.slow  # only that run installs numba-cuda

ROOT = Path(__file__).parents[3]
CUSTOM = {
    "cards": str(ROOT / "tests/pins/cards.toml"),
    "crates": "random",
    "match": "identical",
    "curfew": 90,
}


@pytest.mark.parametrize("name", GAME_IDS)
def test_the_simulator_plays_the_cpus_games(name):
    command = [sys.executable, "-m", "tests.core.devices.same_games", name]
    subprocess.run(command, cwd=ROOT, env=os.environ | {"NUMBA_ENABLE_CUDASIM": "1"}, check=True)


def test_a_launch_goes_to_torchs_current_stream_on_its_own_gpu(monkeypatch):
    calls = []
    monkeypatch.setattr(torch.cuda, "device", lambda index: torch.no_grad())
    monkeypatch.setattr(torch.cuda, "current_stream", lambda index: SimpleNamespace(cuda_stream=4096 + index))
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda index: (8, index))
    monkeypatch.setattr(
        cuda.core, "Device", lambda index: SimpleNamespace(set_current=lambda: calls.append(index))
    )
    monkeypatch.setattr(cuda.core, "launch", lambda *arguments: calls.append(arguments))
    monkeypatch.setattr(cuda, "machine_code", lambda *key: (key, b""))
    cubin = SimpleNamespace(get_kernel=lambda name: name)
    monkeypatch.setattr(cuda.core, "ObjectCode", SimpleNamespace(from_cubin=lambda code: cubin))
    cuda.Cuda("cuda:3").launch(draw_rows, 65, 5, 0.5)
    index, (stream, config, (kernel, _, capability), *words) = calls
    assert (index, int(stream.handle), kernel, capability) == (3, 4099, draw_rows, (8, 3))
    assert (config.grid, config.block, words) == ((3, 1, 1), (32, 1, 1), [65, 5, 0.5])


def test_a_kernel_is_never_handed_memory_that_it_cannot_use():
    for array in (np.zeros(3), torch.zeros(3)):
        with pytest.raises(TypeError, match="its own contiguous arrays"):
            cuda.Cuda("cuda:0").launch(draw_rows, 3, array)


@pytest.mark.parametrize(
    ("facts", "cause"),
    [
        ({"version": None}, "built for the CPU alone"),
        ({"is_available": False}, "update the NVIDIA driver to one for CUDA 13.0"),
        ({"device_count": 1}, "there is no cuda:1"),
        ({"get_device_capability": (6, 1)}, "GTX 1080 is too old"),
    ],
)
def test_a_gpu_that_cannot_be_used_is_explained(monkeypatch, facts, cause):
    facts = {"is_available": True, "device_count": 2, "get_device_name": "GTX 1080"} | facts
    monkeypatch.setattr(torch.version, "cuda", facts.pop("version", "13.0"))
    for name, answer in facts.items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer: answer)
    with pytest.raises(spin_env.SpinError, match=cause):
        cuda.open_gpu(1)


def test_too_little_memory_is_explained(monkeypatch):
    def refuse(*_, **__):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(torch, "zeros", refuse)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (2**29, 2**33))
    with pytest.raises(spin_env.SpinError, match=r"0\.5 of 8\.0 GiB is free\. Play fewer games"):
        spin_env.Batch(device=cuda.Cuda("cuda:0"))


@pytest.mark.gpu
@pytest.mark.parametrize("name", GAME_IDS)
def test_every_method_agrees_with_the_cpu(name):
    check_every_method(name)


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("name", "options"), [("duel", {}), ("duel", CUSTOM), ("til_dawn", {}), ("til_dawn", {"reward": "hope"})]
)
def test_a_million_steps_are_the_same_bytes_as_on_the_cpu(name, options):
    assert play_alike(*pair(name, 2048, **options), steps=512) > 1000


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("name", "script"),
    [("duel", "random"), ("duel", "greedy"), ("duel", "heuristic"), ("til_dawn", "heuristic")],
)
def test_scripted_opponents_make_the_cpus_moves(name, script):
    play_alike(*pair(name, 256), steps=400, agent=spin_env.agents.load(script, name))


@pytest.mark.gpu
def test_another_librarys_arrays_pass_through_dlpack():
    check_dlpack()


@pytest.mark.gpu
def test_a_cuda_graph_replays_whole_steps():
    gpu, cpu = pair("duel", 1000)
    seen = gpu.observe()

    def step():
        result = gpu.advance(gpu.random_actions())
        gpu.observe(out=seen)
        return result

    step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = step()
    cpu.advance(cpu.random_actions())
    for _ in range(300):
        graph.replay()
        same(result, cpu.advance(cpu.random_actions()))
    same(seen, cpu.observe())
