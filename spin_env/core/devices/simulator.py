"""The GPU's launch code with no GPU, under `NUMBA_ENABLE_CUDASIM=1`. It is for tests, and very slow."""

import ctypes
import itertools
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import cuda

from spin_env.core.devices.cuda import BLOCK, TensorDevice, Words
from spin_env.core.devices.ptx import Kind
from spin_env.core.devices.twins import entry_for


@dataclass(frozen=True)
class SimulatedCuda(TensorDevice):
    """Its tensors are in the CPU's memory. Numba's simulator gets the very words that a GPU would."""

    name: str = "cpu"

    def _run(self, kernel: Callable[..., None], kinds: tuple[Kind, ...], blocks: int, words: Words) -> None:
        count, *rest = words
        remaining = iter(rest)
        arguments = tuple(_rebuild(kind, remaining) for kind in kinds)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "overflow encountered")  # the random stream wraps on purpose
            cuda.jit(entry_for(kernel))[blocks, BLOCK](count, arguments)


def _rebuild(kind: Kind, words: Iterator[Any]) -> Any:
    if not kind.axes:
        return next(words)
    _, _, size, itemsize, address, *lengths = itertools.islice(words, 5 + 2 * kind.axes)
    memory = (ctypes.c_char * (size * itemsize)).from_address(address) if size else None
    return np.ndarray(lengths[: kind.axes], kind.dtype, memory, strides=lengths[kind.axes :])
