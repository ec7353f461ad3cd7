"""Holds a batch on the device "cuda" against one on the CPU: on a real GPU, or run under the simulator."""

import sys

import numpy as np
import pytest
import torch

import spin_env
from spin_env import Batch
from spin_env.agents.agent import Agent


class FirstLegal(Agent):
    """It can only run on the CPU."""

    def choose(self, views, seeds):
        return np.argmax(views.masks.view(np.bool_), axis=1)


def same(tensors, arrays):
    assert all(isinstance(tensor, torch.Tensor) for tensor in tensors)
    for tensor, array in zip(tensors, arrays, strict=True):
        copy = tensor.cpu().numpy()
        assert (copy.dtype, copy.shape, copy.tobytes()) == (array.dtype, array.shape, array.tobytes())


def pair(game, size, **settings):
    return (Batch(game, size, seed=7, device=device, **settings) for device in ("cuda", "cpu"))


def play_alike(gpu, cpu, steps, agent=None):
    """Return how many games ended."""
    ended = 0
    for step in range(steps):
        same(gpu.observe(), cpu.observe())
        actions = [
            agent.act_batch(b.views(), b.stack.rows + step) if agent else b.random_actions()
            for b in (gpu, cpu)
        ]
        same(actions[:1], actions[1:])
        theirs, ours = gpu.step(actions[0]), cpu.step(actions[1])
        same(theirs[:3], ours[:3])
        assert gpu.endings[theirs.ending.cpu().numpy()].tolist() == ours.ending.tolist()
        ended += ours.done.sum()
    assert gpu.device.get(gpu.stack.states).tobytes() == cpu.stack.states.tobytes()
    return ended


def check_every_method(name):
    """33 games, so that the second block of threads has only one."""
    gpu, cpu = pair(name, 33, history=True)
    late = Batch(name, 33, seed=1)
    for _ in range(60 if name == "duel" else 200):
        late.step(late.random_actions())
    for batch in (gpu, cpu):
        batch.reset(positions=[late.position(row) for row in range(33)])
    play_alike(gpu, cpu, 6)
    play_alike(gpu, cpu, 1, spin_env.agents.load("heuristic-v0", name))
    play_alike(gpu, cpu, 1, FirstLegal("first", cpu.game, 0))
    assert gpu.position(32) == cpu.position(32)

    theirs, ours = gpu.views(slice(30, 33)), cpu.views(slice(30, 33))
    same((theirs.observations, theirs.masks, theirs.seats), (ours.observations, ours.masks, ours.seats))
    assert theirs[2].history == ours[2].history and theirs[2].resample(3) == ours[2].resample(3)
    assert np.isin(theirs.on_cpu().ids, theirs.live_ids).all()

    same([gpu.scores()], [cpu.scores()])
    check_forks(theirs, ours)

    actions = cpu.random_actions()
    assert gpu.random_actions().tolist() == actions.tolist()
    actions[32] = (1 - cpu.observe()[1][32]).argmax()
    with pytest.raises(spin_env.IllegalAction) as expected:
        cpu.step(actions)
    for given in (actions, actions.tolist(), torch.as_tensor(actions, dtype=torch.int32)):
        with pytest.raises(spin_env.IllegalAction) as raised:
            gpu.step(given)
        assert str(raised.value) == str(expected.value)
    with pytest.raises(spin_env.IllegalAction, match="whole numbers"):
        gpu.step(torch.zeros(33))
    before = gpu.views().ids
    result = gpu.advance(gpu.device.put(actions))
    same(result, cpu.advance(actions))
    assert gpu.endings[int(result.ending[32])] == "forfeit" and gpu.views().ids[32] not in before
    assert int(before[32]) in gpu.views(slice(0, 1)).ended_ids

    out = [torch.ones_like(tensor) for tensor in gpu.observe()]
    same(gpu.observe(out=out), cpu.observe())
    with pytest.raises(spin_env.SpinError, match=r"out\[0\] must be .* float32 tensor"):
        gpu.observe(out=(out[0].half(), *out[1:]))
    if name == "duel":
        same([gpu.spectrum()], [cpu.spectrum()])
        for batch in (gpu, cpu):
            batch.mix_deals(batch.game.training_mix())
    play_alike(gpu, cpu, 2)
    if name == "duel":
        check_invented_cards()


def check_invented_cards():
    gpu, cpu = pair("duel", 3, invented=True, curfew=1)
    assert play_alike(gpu, cpu, 14) > 0
    play_alike(gpu, cpu, 1, spin_env.agents.load("heuristic-v0"))
    play_alike(gpu, cpu, 1, FirstLegal("first", cpu.game, 0))
    assert gpu.position(2) == cpu.position(2)
    theirs, ours = gpu.views(), cpu.views()
    same(theirs.cards.as_dict().values(), ours.cards.as_dict().values())
    assert np.array_equal(theirs[1].cards.rules, ours.cards.rules[1])
    check_forks(theirs, ours, steps=14)


def check_forks(on_gpu, on_cpu, steps=3):
    theirs, ours = (views.fork(2, seed=4).copy([5, 0, 0, 2]) for views in (on_gpu, on_cpu))
    for _ in range(steps):
        actions = ours.observe()[1].argmax(axis=1)
        theirs.step(actions[1:], slice(1, None)), ours.step(actions[1:], slice(1, None))
        same([theirs.running, theirs.returns], [ours.running, ours.returns])
    same(theirs.observe([3, 1]), ours.observe([3, 1]))
    going = theirs.views(theirs.running).select([0]), ours.views(ours.running).select([0])
    same([going[0].observations], [going[1].observations])
    with pytest.raises(spin_env.IllegalAction, match=r"game 0: .* is not legal"):
        theirs.step([(1 - ours.observe()[1][0]).argmax()], [0])


class OnlyDlpack:
    """Another library's array, as far as we may rely on it: it has DLPack's two methods and no more."""

    def __init__(self, tensor):
        self.__dlpack__, self.__dlpack_device__ = tensor.__dlpack__, tensor.__dlpack_device__


def check_dlpack(name="duel"):
    gpu, cpu = pair(name, 3)
    ours = gpu.observe()[1]
    masks = torch.from_dlpack(OnlyDlpack(ours))
    assert masks.data_ptr() == ours.data_ptr()
    with pytest.raises(spin_env.IllegalAction, match="whole numbers"):
        gpu.step(OnlyDlpack(masks.argmax(1).float()))
    gpu.step(OnlyDlpack(masks.argmax(1).int()))
    cpu.step(cpu.observe()[1].argmax(axis=1))
    same(gpu.observe(), cpu.observe())


if __name__ == "__main__":
    check_every_method(sys.argv[1])
    check_dlpack(sys.argv[1])
