"""Named parts of a flat observation."""

import numpy as np

from spin_env.core.records import Floats


class Layout:
    """Hands out consecutive parts of an observation, and keeps their names and bounds."""

    def __init__(self) -> None:
        self.slices: dict[str, slice] = {}
        self._bounds: list[tuple[float, float]] = []

    def add(self, name: str, length: int, low: float = 0.0, high: float = 1.0) -> int:
        """Append a part, and return where it starts."""
        start = len(self._bounds)
        self.slices[name] = slice(start, start + length)
        self._bounds += [(low, high)] * length
        return start

    def bounds(self) -> tuple[Floats, Floats]:
        low, high = np.array(self._bounds, dtype=np.float32).T
        return low.copy(), high.copy()
