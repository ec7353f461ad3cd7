"""`@kernel`: Numba compilation, with a disk cache that notices edits to the functions a kernel calls."""

import contextlib
import functools
import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import cgutils, event, types
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^from spin_env((?:\.\w+)*) import (\([^)]*\)|.*)", re.MULTILINE)

if numba.config.DISABLE_JIT:
    np.seterr(over="ignore")  # the random stream wraps around on purpose


def kernel(function: Function) -> Function:
    """Compile `function` on first use. It may not allocate, which spares all reference counting."""
    return _compile(function, _nrt=False)


def allocating_kernel(function: Function) -> Function:
    """Like `kernel`, for the few functions that make arrays."""
    return _compile(function)


def _compile(function: Function, **flags: bool) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    compiled = numba.njit(nogil=True, no_cfunc_wrapper=True, error_model="numpy", **flags)(function)
    _widen_integer_arguments(compiled)
    bound = [cell.cell_contents for cell in function.__closure__ or ()]
    modules = {function.__module__, *(item.__name__ for item in bound if isinstance(item, ModuleType))}
    folder = _cache_folder(frozenset(modules))
    if folder is not None:
        users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            compiled.enable_caching()
        finally:
            numba.config.CACHE_DIR = users_folder
        _save_in_turns(compiled._cache, folder)
    return cast(Function, compiled)


def _save_in_turns(cache: Any, folder: Path) -> None:
    """Two processes saving different signatures at once would otherwise pick the same file name."""
    save = cache.save_overload

    def save_locked(*arguments: Any) -> None:
        from filelock import FileLock

        with contextlib.suppress(OSError), FileLock(folder / "lock"):  # a full disk only costs the cache
            save(*arguments)

    cache.save_overload = save_locked


def _widen_integer_arguments(compiled: Any) -> None:
    """Compile once for int64, not once for each width and each constant that a caller passes."""
    resolve = compiled.get_call_template

    def resolve_widened(arguments: Any, keywords: Any) -> Any:
        wide = [
            types.int64 if isinstance(kind, types.Integer) else types.unliteral(kind) for kind in arguments
        ]
        return resolve(tuple(wide), keywords)

    compiled.get_call_template = resolve_widened


@functools.cache
def _cache_folder(modules: frozenset[str]) -> Path | None:
    """A folder named after the sources of `modules` and all they import; None if none can be written."""
    sources: dict[str, str] = {}
    pending = list(modules)
    while pending:
        name = pending.pop()
        if name not in sources:
            sources[name], imports = _read_module(name)
            pending += imports
    key = repr((sorted(sources.items()), numba.__version__, bool(numba.config.BOUNDSCHECK)))
    try:
        home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        root = Path(os.environ.get("SPIN_ENV_CACHE") or Path(home) / "spin-env")
        folder = root / hashlib.sha256(key.encode()).hexdigest()[:16]
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError):
        return None
    return folder


@functools.cache
def _read_module(name: str) -> tuple[str, list[str]]:
    """The hash of a module's source, and every name it imports that could be one of our modules."""
    path = _PACKAGE.joinpath(*name.split(".")[1:]).with_suffix(".py")
    if not name.startswith("spin_env.") or not path.is_file():
        return "", []
    source = path.read_text(encoding="utf-8")
    imports = []
    for package, names in _IMPORT.findall(source):
        imports.append(f"spin_env{package}")
        imports += [f"spin_env{package}.{item}" for item in re.findall(r"\b[a-z_]+\b", names)]
    return hashlib.sha256(source.encode()).hexdigest(), imports


def _stack_array_maker(element: Any) -> Any:
    if numba.config.DISABLE_JIT:
        return functools.partial(np.empty, dtype=element.name)
    array_type = types.Array(element, 1, "C")

    def stack_array(_typing: Any, length: Any) -> Any:
        def build(context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
            from numba.np.arrayobj import make_array, populate_array

            array = make_array(array_type)(context, builder)
            count, width = (
                context.get_constant(types.intp, n) for n in (length.literal_value, element.bitwidth // 8)
            )
            memory = cgutils.alloca_once(builder, context.get_data_type(element), size=length.literal_value)
            populate_array(array, data=memory, shape=[count], strides=[width], itemsize=width, meminfo=None)
            return array._getvalue()

        return (array_type(length), build) if isinstance(length, types.IntegerLiteral) else None

    return intrinsic(prefer_literal=True)(stack_array)


# `scratch(CONSTANT)` is an unset int64 array on a kernel's stack. It must not outlive that kernel.
scratch: Callable[[int], Any] = _stack_array_maker(types.int64)
scratch_moves: Callable[[int], Any] = _stack_array_maker(types.int16)


class _Announcer(event.Listener):  # type: ignore[misc]
    """Says once why the first call is slow."""

    said = False

    def on_start(self, started: Any) -> None:
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith("spin_env."):
            self.said = True
            print("spin-env: compiling, which takes up to a minute the first time", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
