"""A GPU twin of any kernel, made from the same Python function. So the rules are written once."""

import dis
import functools
from collections.abc import Callable
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba
from numba import cuda
from numba.extending import is_jitted

from spin_env.core.compiler.numba_internals import copy_words, widen_integer_arguments
from spin_env.core.kernel import copy_state, fetch_ahead, scratch, scratch_moves

_jit = cuda.jit  # the simulator swaps `cuda` for a stand-in while a kernel runs, and twins are made even then


@functools.cache
def entry_for(kernel: Callable[..., None]) -> Callable[[int, tuple[Any, ...]], None]:
    """What each thread of a GPU runs: the kernel, over a range of one game."""
    body = _twin(kernel)

    def entry(count: int, arguments: tuple[Any, ...]) -> None:
        game = cuda.grid(1)
        if game < count:
            body(game, game + 1, *arguments)

    return entry


@functools.cache
def _twin(kernel: Any) -> Any:
    function = kernel.py_func
    code = function.__code__
    read = {step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"}
    names = dict(function.__globals__)
    names |= {name: _for_gpu(names[name]) for name in read if name in names}
    cells = tuple(CellType(_for_gpu(cell.cell_contents)) for cell in function.__closure__ or ())
    twin = _jit(device=True)(FunctionType(code, names, function.__name__, function.__defaults__, cells))
    if not numba.config.ENABLE_CUDASIM:
        widen_integer_arguments(twin)
    return twin


def _for_gpu(value: Any) -> Any:
    """What a twin sees in place of something that its kernel names."""
    if is_jitted(value) and value not in _OWN_WAYS:
        return _twin(value)
    if isinstance(value, ModuleType):
        return _twin_module(value) if any(map(is_jitted, vars(value).values())) else value
    return next((theirs for ours, theirs in _OWN_WAYS.items() if value is ours), value)


@functools.cache
def _twin_module(module: ModuleType) -> ModuleType:
    twin = ModuleType(module.__name__)
    vars(twin)["__getattr__"] = lambda name: _for_gpu(getattr(module, name))
    return twin


def _local_array_maker(element: Any) -> Any:
    def make(length: int) -> Any:
        return cuda.local.array(length, element)

    return cuda.jit(device=True, inline="always")(make)  # so that the array lives in the caller's frame


def _fetch_nothing(array: Any, start: int, stop: int) -> None:
    pass


def _copy_by_words(into: Any, row: int, state: Any) -> None:
    copy_words(into[row], state)


# The few things that a GPU does in its own way.
_OWN_WAYS: dict[Any, Any] = {
    scratch: _local_array_maker(numba.int64),
    scratch_moves: _local_array_maker(numba.int16),
    fetch_ahead: cuda.jit(device=True)(_fetch_nothing),
}
if not numba.config.ENABLE_CUDASIM:  # the simulator runs Python, and no intrinsic
    _OWN_WAYS[copy_state] = cuda.jit(device=True)(_copy_by_words)
