"""Borrowing what all the threads of a process share, and giving it back as it was."""

import contextlib
import random
import sys
import threading
from collections.abc import Iterator
from types import ModuleType

import numpy as np
from threadpoolctl import threadpool_limits

_generators = threading.RLock()
_pools = threading.Lock()  # held by the one call that has limited the process's pools, and will restore them
_torch_counts = threading.Lock()
_usual_torch_count: list[int] = []  # once for each `one_thread` that is open


def seed_global_generators(seed: int) -> None:
    """Make a user's code repeatable even if it draws from a global generator."""
    random.seed(seed)
    np.random.seed(seed % 2**32)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)


@contextlib.contextmanager
def global_generators_kept(alone: bool = True) -> Iterator[None]:
    """Leave the caller's global generators as they were. If `alone`, other threads wait for them."""
    with _generators if alone else contextlib.nullcontext(), contextlib.ExitStack() as restore:
        restore.callback(random.setstate, random.getstate())
        restore.callback(np.random.set_state, np.random.get_state(legacy=False))
        if torch := sys.modules.get("torch"):
            restore.callback(torch.set_rng_state, torch.get_rng_state())
        yield


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """Hold BLAS and torch to one thread: workers fill the cores, and sums keep one order."""
    with contextlib.ExitStack() as restore:
        if torch := sys.modules.get("torch"):
            restore.enter_context(_one_torch_thread(torch))
        if _pools.acquire(blocking=False):
            restore.callback(_pools.release)
            restore.enter_context(threadpool_limits(1))
        yield


@contextlib.contextmanager
def _one_torch_thread(torch: ModuleType) -> Iterator[None]:
    """A new thread inherits the last count that was set, so the last to leave sets what the first found."""
    with _torch_counts:
        own = torch.get_num_threads()
        _usual_torch_count.append(_usual_torch_count[0] if _usual_torch_count else own)
        torch.set_num_threads(1)
    try:
        yield
    finally:
        with _torch_counts:
            usual = _usual_torch_count.pop()
            torch.set_num_threads(own if _usual_torch_count else usual)
