"""Kernels on the CPU, on one thread or several."""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite.binding import get_host_cpu_features
from numpy.typing import DTypeLike, NDArray

from spin_env.core.compiler.numba_internals import uncached_writer
from spin_env.core.devices.device import Device, Shape
from spin_env.core.kernel import unsigned_kernel
from spin_env.core.records import Array, Ints, Records, as_bytes, copy_states, dtype_of
from spin_env.core.stream import Stream

SMALLEST_SHARE = 256  # games: fewer are done before another thread has woken
_PLAIN = (np.ndarray, int)
_OUTGROWS_CACHE = 2**21  # bytes
_write_uncached = uncached_writer()


@dataclass(frozen=True)
class Cpu(Device):
    """Its arrays are numpy's. torch's CPU tensors are accepted too, and share their memory."""

    threads: int = 1
    is_gpu = False
    name = "cpu"

    def launch(self, kernel: Callable[..., None], count: int, *arguments: Any) -> None:
        plain = [
            item if type(item) in _PLAIN or not hasattr(item, "numpy") else item.numpy() for item in arguments
        ]
        if self.threads == 1 or count < 2 * SMALLEST_SHARE:
            kernel(0, count, *plain)
            return
        parts = min(self.threads, count // SMALLEST_SHARE)
        edges = [count * part // parts for part in range(parts + 1)]
        helpers = _helpers(self.threads - 1, os.getpid())
        others = [helpers.submit(kernel, *edges[part : part + 2], *plain) for part in range(1, parts)]
        try:
            kernel(0, edges[1], *plain)
        finally:
            wait(others)
        for other in others:
            other.result()

    def empty(self, shape: Shape, dtype: DTypeLike) -> Array:
        return np.empty(shape, dtype)

    def zeros(self, shape: Shape, dtype: DTypeLike) -> Array:
        return np.zeros(shape, dtype)

    def row_numbers(self, count: int) -> Ints:
        return np.arange(count, dtype=np.int64)

    def put(self, array: Any) -> Array:
        return np.ascontiguousarray(array)

    def get(self, array: Array) -> NDArray[Any]:
        return np.asarray(array)

    def take(self, array: Array, rows: Array) -> Array:
        return copy_states(array, rows) if array.dtype.names else array[rows]

    def repeat(self, array: Array, rows: Array) -> Array:
        row_bytes = array[0].nbytes
        if len(rows) * row_bytes < _OUTGROWS_CACHE or row_bytes % 8:
            return array[rows]
        repeated = np.empty((len(rows), *array.shape[1:]), array.dtype)
        source, out = (each.reshape(len(each), -1).view(np.int64) for each in (array, repeated))
        self.launch(_repeat_uncached, len(rows), source, rows, out)
        return repeated

    def assign(self, array: Array, rows: Array | slice, values: NDArray[Any]) -> None:
        as_bytes(array)[rows] = as_bytes(values)

    def integers(self, values: Any) -> Ints | None:
        try:
            array = np.asarray(values)
        except (ValueError, TypeError, RuntimeError):  # ragged, or a tensor that numpy cannot read
            return None
        whole = array.dtype.kind in "iu" or not array.size  # numpy takes an empty list for floats
        return np.array(array, dtype=np.int64, order="C") if whole else None

    def streams(self, seeds: Array) -> Records:
        return np.asarray(seeds).astype(np.int64).view(dtype_of(Stream))

    def has_bfloat16(self) -> bool:
        return bool(get_host_cpu_features().get("avx512bf16"))

    def fits(self, array: Any, shape: tuple[int, ...], dtype: DTypeLike) -> bool:
        try:
            array = array.numpy() if hasattr(array, "numpy") else array
        except (TypeError, RuntimeError):
            return False
        return (
            isinstance(array, np.ndarray)
            and (array.shape, array.dtype) == (shape, dtype)
            and array.flags.carray
        )


@unsigned_kernel
def _repeat_uncached(first: int, stop: int, source: Ints, rows: Ints, out: Ints) -> None:
    """A plain write first reads the memory that it replaces, which takes nearly as long again."""
    for i in range(first, stop):
        row, copy = source[rows[i]], out[i]
        for place in range(len(row)):
            _write_uncached(copy, place, row[place])


@functools.cache
def _helpers(count: int, process: int) -> ThreadPoolExecutor:
    """Kept for each process, since a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(count, "spin-env")


CPU = Cpu()
