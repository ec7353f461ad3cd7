"""The conditions under which a run calls a user's code."""

import contextlib
import numbers
import random
import signal
import sys
import threading
import time
from collections.abc import Iterator

import numpy as np

from spin_env.core.errors import SpinError

MOVE_SECONDS = 60.0
_LONGEST = 1e6  # seconds: more than this overflows some systems' timers
_INSIST_SECONDS = 0.1


class OutOfTime(BaseException):
    """No `Exception`, so that an agent's own error handling lets it pass."""


def checked_seconds(seconds: float | None) -> float | None:
    """A caller's time limit for a move. None means no limit."""
    if seconds is None:
        return None
    if isinstance(seconds, bool) or not isinstance(seconds, numbers.Real) or not seconds > 0:
        raise SpinError(f"move_seconds must be a number above 0, or None, not {seconds!r:.60}")
    return min(float(seconds), _LONGEST)


def too_slow(seconds: float | None) -> str:
    return f"no move within {seconds:g} seconds"


def cause_of(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}".removesuffix(": ")[:500]
    except Exception:  # it has no words
        return type(error).__name__


@contextlib.contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Raise `OutOfTime` if the block takes longer: at once where a signal can, or else when it ends."""
    if seconds is None:
        yield
        return
    started = time.monotonic()
    with _alarm(seconds) if _can_alarm() else contextlib.nullcontext():
        yield
    if time.monotonic() - started > seconds:
        raise OutOfTime


def _can_alarm() -> bool:
    return (
        hasattr(signal, "setitimer")
        and threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGALRM) is not None  # one set from C could not be put back
    )


@contextlib.contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    """Borrow the process's one timer, and give it back with what it had left."""
    armed = True

    def ring(*_: object) -> None:
        if armed:
            raise OutOfTime

    started = time.monotonic()
    left, interval = signal.setitimer(signal.ITIMER_REAL, 0)
    handler = signal.signal(signal.SIGALRM, ring)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds, _INSIST_SECONDS)
        yield
    finally:
        armed = False
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
        if left:
            signal.setitimer(signal.ITIMER_REAL, max(left - (time.monotonic() - started), 1e-6), interval)


def seed_global_generators(seed: int) -> None:
    """Make an agent repeatable even if it ignores its seed and draws from a global generator."""
    random.seed(seed)
    np.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)


@contextlib.contextmanager
def global_generators_kept() -> Iterator[None]:
    """Leave the caller's global generators as they were."""
    with contextlib.ExitStack() as restore:
        restore.callback(random.setstate, random.getstate())
        restore.callback(np.random.set_state, np.random.get_state(legacy=False))
        if torch := sys.modules.get("torch"):
            restore.callback(torch.set_rng_state, torch.get_rng_state())
        yield
