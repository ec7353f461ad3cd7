"""The time limit on a move."""

import numbers
import signal
import threading
import time
from collections.abc import Callable
from typing import Self, TypeVar

from spin_env.core.errors import SpinError

_LONGEST = 1e6  # seconds: more than this overflows some systems' timers
_INSIST_SECONDS = 0.1
_Result = TypeVar("_Result")


class OutOfTime(BaseException):
    """No `Exception`, so that an agent's own error handling lets it pass."""


def checked_seconds(seconds: float | None) -> float | None:
    """A caller's time limit for a move. None means no limit."""
    if seconds is None:
        return None
    if isinstance(seconds, bool) or not isinstance(seconds, numbers.Real) or not seconds > 0:
        raise SpinError(f"move_seconds must be a number above 0, or None, not {seconds!r:.60}")
    return min(float(seconds), _LONGEST)


class Stopwatch:
    """Limits the time of calls: at once where a signal can cut them short, or else when they return.

    While it is entered it borrows the process's one timer, which it gives back with what that had left.
    """

    def __init__(self, seconds: float | None) -> None:
        self.seconds = seconds
        self._running = False
        self._rings = (
            seconds is not None
            and hasattr(signal, "setitimer")
            and threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGALRM) is not None  # one set from C could not be put back
        )

    def __enter__(self) -> Self:
        if self._rings:
            self._lent_at, self._timer = time.monotonic(), signal.setitimer(signal.ITIMER_REAL, 0)
            self._handler = signal.signal(signal.SIGALRM, self._ring)
        return self

    def __exit__(self, *_: object) -> None:
        if self._rings:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, self._handler)
            left, interval = self._timer
            if left:
                left -= time.monotonic() - self._lent_at
                signal.setitimer(signal.ITIMER_REAL, max(left, 1e-6), interval)

    def _ring(self, *_: object) -> None:
        if self._running:
            raise OutOfTime

    def run(self, call: Callable[[], _Result]) -> _Result:
        """What `call` returns, or `OutOfTime`."""
        if self.seconds is None:
            return call()
        started = time.monotonic()
        if self._rings:
            signal.setitimer(signal.ITIMER_REAL, self.seconds, _INSIST_SECONDS)
        try:
            self._running = True
            answer = call()
        finally:
            self._running = False
        if time.monotonic() - started > self.seconds:
            raise OutOfTime
        return answer
