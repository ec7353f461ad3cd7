"""A fingerprint of the very objects that Numba compiles for a kernel, so that no edit can slip past it."""

import hashlib
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np


def fingerprint(kernel: Any) -> str:
    """A hash of the kernel's bytecode, and of every kernel and constant that it can reach."""
    digest = hashlib.sha256()
    for part in _describe(kernel, (), set()):
        digest.update(part.encode() + b"\0")
    return digest.hexdigest()


def _describe(value: Any, names: tuple[str, ...], seen: set[Any]) -> Iterator[str]:
    """`names` are those in the code that holds `value`: all that it could ask of a module."""
    if isinstance(value, ModuleType):
        yield value.__name__
        if (value, names) not in seen:
            seen.add((value, names))
            yield from _describe_members(vars(value), names, seen)
    elif isinstance(value, CodeType):
        yield repr((value.co_code, value.co_names, value.co_varnames, value.co_freevars, value.co_argcount))
        yield from _describe(value.co_consts, names, seen)
    elif isinstance(value, tuple):
        yield repr((len(value), getattr(value, "_fields", ())))
        for item in value:
            yield from _describe(item, names, seen)
    elif isinstance(value, np.ndarray):
        yield repr((value.dtype, value.shape, value.tobytes()))
    elif isinstance(value, type):
        yield repr((value, getattr(value, "_fields", ())))
    elif isinstance(function := getattr(value, "__wrapped__", value), FunctionType):
        options = getattr(value, "targetoptions", None)
        yield repr((function.__module__, function.__qualname__, options))
        # Other libraries' functions are covered by their versions.
        if function not in seen and (options or function.__module__.startswith("spin_env.")):
            seen.add(function)
            yield from _describe_function(function, seen)
            for own_pass in getattr(value, "own_passes", ()):
                yield from _describe(own_pass, names, seen)
    else:  # at worst this shows an address, which costs a recompile
        yield repr(value)


def _describe_function(function: FunctionType, seen: set[Any]) -> Iterator[str]:
    names = _names_in(function.__code__)
    bound = tuple(cell.cell_contents for cell in function.__closure__ or ())
    yield from _describe((function.__code__, function.__defaults__, bound), names, seen)
    yield from _describe_members(function.__globals__, names, seen)


def _describe_members(members: dict[str, Any], names: tuple[str, ...], seen: set[Any]) -> Iterator[str]:
    for name in names:
        if name in members:
            yield name
            yield from _describe(members[name], names, seen)


def _names_in(code: CodeType) -> tuple[str, ...]:
    inner = (name for item in code.co_consts if isinstance(item, CodeType) for name in _names_in(item))
    return (*code.co_names, *inner)
