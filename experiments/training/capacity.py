"""How much of a run this machine can hold."""

import contextlib
from collections.abc import Iterator

import torch

from spin_env.agents.networks.card_network import CardNetwork
from spin_env.agents.networks.checkpoint import PLAIN_INPUTS
from spin_env.agents.networks.module import MAX_CHOICES
from spin_env.agents.tactics import tactics_for
from spin_env.core.cores import usable_cores, usable_memory
from spin_env.core.devices import Device
from spin_env.core.errors import SpinError
from spin_env.experiments.training.run import Run

FEWEST_UPDATES = 32  # more workers make fewer, larger updates of a budget in steps
_PROCESS_BYTES = 400e6  # torch and the kernels
_COPIES_OF_WEIGHTS = 12  # the average, the gradients, the optimiser's state and a checkpoint being written
_ADVICE = "lower envs, rollout, workers or the network's size"


def worker_count(run: Run, device: Device, asked: int | None) -> int:
    """One for each core, as far as memory and the budget go. Linux kills a process that takes too much."""
    if device.is_gpu and (asked or 1) > 1:
        raise SpinError("workers are for the CPU; for several GPUs, use torchrun")
    if device.is_gpu or run.state is None:
        return 1
    settings, game = run.config.settings, run.game
    rows = settings.envs * settings.rollout
    tactics = tactics_for(game)
    row_bytes = 4 * (tactics.OVERVIEW + game.observation_size + MAX_CHOICES * tactics.ACTION_FEATURES)
    if run.config.inputs != PLAIN_INPUTS:
        row_bytes = sum(part.nbytes for part in CardNetwork(run.network, game).blank(game, 1, device))
    weight_bytes = sum(weight.nbytes for weight in run.state.weights.values())
    each = _PROCESS_BYTES + rows * row_bytes * (1 + 2 / settings.minibatches)
    each += weight_bytes * (_COPIES_OF_WEIGHTS + 2 * settings.snapshots)
    free = usable_memory()
    if (asked or 1) * each > free:
        raise SpinError(
            f"this run needs about {(asked or 1) * each / 1e9:.1f} GB of memory, "
            f"and {free / 1e9:.1f} GB can be had; {_ADVICE}"
        )
    worth_it = run.config.steps // (rows * FEWEST_UPDATES) if run.config.steps else usable_cores()
    return asked or max(1, int(min(usable_cores(), worth_it, free / each)))


@contextlib.contextmanager
def enough_memory() -> Iterator[None]:
    """Turn a failed allocation into a message."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, MemoryError | torch.OutOfMemoryError) or "DefaultCPUAllocator" in str(error):
            raise SpinError(
                f"the run is out of memory; any checkpoint is kept. To go on, {_ADVICE}"
            ) from error
        raise
