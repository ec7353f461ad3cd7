"""The modes and generators under which our networks, and users', run in torch."""

import contextlib
from collections.abc import Iterator

import torch

from spin_env.core.devices import Device
from spin_env.core.global_state import global_generators_kept, seed_global_generators


@contextlib.contextmanager
def plain_torch() -> Iterator[None]:
    """Set aside this thread's `no_grad`, `inference_mode`, `autocast` and default device.

    The default dtype belongs to all threads, and is left alone: our tensors name their own.
    """
    with contextlib.ExitStack() as modes:
        modes.enter_context(torch.inference_mode(False))  # which turns gradients on too
        for kind in filter(torch.is_autocast_enabled, ("cpu", "cuda")):
            modes.enter_context(torch.autocast(kind, enabled=False))
        if torch.empty(0).device.type != "cpu":  # only then, since it slows every call
            modes.enter_context(torch.device("cpu"))
        yield


@contextlib.contextmanager
def seeded_torch(seed: int, device: Device) -> Iterator[None]:
    """For code that draws from global generators, such as a user's dropout. The caller's come back."""
    with global_generators_kept(), device.as_current():
        seed_global_generators(seed)
        if device.is_gpu:
            torch.cuda.manual_seed(seed)
        yield


def half_precision(device: Device) -> torch.autocast:
    """bfloat16 on the GPUs that have it. It has float32's range, so the loss needs no scaling."""
    halved = device.is_gpu and device.has_bfloat16()
    return torch.autocast("cuda", torch.bfloat16, enabled=halved, cache_enabled=False)
