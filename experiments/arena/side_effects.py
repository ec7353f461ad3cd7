"""Keeping agents' code away from standard output, spare cores and the caller's random generators."""

import contextlib
import os
import random
import sys
from collections.abc import Iterator

import numpy as np
from threadpoolctl import threadpool_limits


@contextlib.contextmanager
def prints_to_stderr() -> Iterator[None]:
    """Send all that is printed to standard error, also by compiled code and by processes started here."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """Hold BLAS and torch to one thread: workers fill the cores, and sums keep one order."""
    with contextlib.ExitStack() as restore:
        if torch := sys.modules.get("torch"):
            restore.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        restore.enter_context(threadpool_limits(1))
        yield


@contextlib.contextmanager
def global_generators_seeded(seed: int) -> Iterator[None]:
    """Make an agent repeatable even if it ignores its seed and draws from a global generator."""
    with contextlib.ExitStack() as restore:
        restore.callback(random.setstate, random.getstate())
        restore.callback(np.random.set_state, np.random.get_state())
        random.seed(seed)
        np.random.seed(seed % 2**32)
        if torch := sys.modules.get("torch"):
            restore.callback(torch.set_rng_state, torch.get_rng_state())
            torch.default_generator.manual_seed(seed)
        yield
