"""Keeping agents' code away from standard output and spare cores."""

import contextlib
import os
import sys
from collections.abc import Iterator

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
