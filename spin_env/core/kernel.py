"""`@kernel`: a function that is compiled on first use, and kept on disk from then on."""

import zlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from spin_env.core.compiler.numba_internals import compile_lazily, prefetcher, stack_array_maker

Function = TypeVar("Function", bound=Callable[..., Any])

if numba.config.DISABLE_JIT:
    np.seterr(over="ignore")  # the random stream wraps around on purpose


def kernel(function: Function) -> Function:
    """It may not allocate. It may be a closure over modules, other kernels and constants."""
    return _compile(function, unsigned=False)


def unsigned_kernel(function: Function) -> Function:
    """A `kernel` in which the variable in `array[i]` is never negative. Not testing that saves a tenth."""
    return _compile(function, unsigned=True)


def _compile(function: Function, unsigned: bool) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    if function.__closure__:  # machine code is linked by name, so each binding needs its own
        bound = [_full_name(cell.cell_contents) for cell in function.__closure__]
        function.__qualname__ += f"_{zlib.crc32(repr(bound).encode()):x}"
    return cast(Function, compile_lazily(function, unsigned))


def _full_name(value: Any) -> Any:
    return (value.__module__, value.__qualname__) if callable(value) else getattr(value, "__name__", value)


# `scratch(CONSTANT)` is an unset int64 array on a kernel's stack. It must not outlive that kernel.
scratch: Callable[[int], Any] = stack_array_maker("int64")
scratch_moves: Callable[[int], Any] = stack_array_maker("int16")

_prefetch: Callable[[Any, int], None] = prefetcher()
_CACHE_LINE = 64


@kernel
def fetch_ahead(array: Any, start: int, stop: int) -> None:
    """Have the CPU fetch those bytes, counted from the array's start. They need not exist."""
    for offset in range(start, stop, _CACHE_LINE):
        _prefetch(array, offset)


@kernel
def copy_state(into: Any, row: int, state: Any) -> None:
    """`into[row] = state`, which a GPU would do a byte at a time."""
    into[row] = state
