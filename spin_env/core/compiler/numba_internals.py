"""Every use of a name that Numba does not promise to keep. Each has a test of its own."""

import contextlib
import functools
import pickle
import sys
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import numba
import numpy as np
from numba.core import caching, cgutils, compiler, event, serialize, sigutils, types
from numba.extending import intrinsic

from spin_env.core.compiler import cache
from spin_env.core.compiler.fingerprint import fingerprint


def compile_lazily(function: Callable[..., Any]) -> Any:
    """A dispatcher for `function`. It cannot allocate, which spares all reference counting."""
    compiled = numba.njit(nogil=True, no_cfunc_wrapper=True, error_model="numpy", _nrt=False)(function)
    widen_integer_arguments(compiled)
    compiled._cache = _DiskCache(compiled)
    return compiled


def widen_integer_arguments(compiled: Any) -> None:
    """Compile once for int64, not once for each width and each constant that a caller passes."""
    resolve = compiled.get_call_template

    def resolve_widened(arguments: Any, keywords: Any) -> Any:
        wide = [
            types.int64 if isinstance(kind, types.Integer) else types.unliteral(kind) for kind in arguments
        ]
        return resolve(tuple(wide), keywords)

    compiled.get_call_template = resolve_widened


class _DiskCache(caching.NullCache):  # type: ignore[misc]
    """In place of Numba's own, which misses an edit to a callee and trusts a damaged file."""

    def __init__(self, compiled: Any) -> None:
        self._compiled = compiled

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        code = cache.load(self._key(signature))
        return None if code is None else compiler.CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # such code holds addresses of this process
            cache.store(self._key(signature), serialize.dumps(result._reduce()))

    def _key(self, signature: Any) -> str:
        arguments = [_spell(kind) for kind in sigutils.normalize_signature(signature)[0]]
        return repr(
            (fingerprint(self._compiled), arguments, self._compiled.targetctx.codegen().magic_tuple())
        )


def _spell(kind: Any) -> Any:
    """A type in full: the name of a named tuple's type leaves out its fields."""
    if isinstance(kind, types.BaseTuple):
        return getattr(kind, "instance_class", None), getattr(kind, "fields", ()), [*map(_spell, kind)]
    return str(kind)


def stack_array_maker(name: str) -> Any:
    """A function for kernels, from a constant length to an unset array of that numpy type on their stack."""
    if numba.config.DISABLE_JIT:
        return functools.partial(np.empty, dtype=name)
    element = getattr(types, name)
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


@contextlib.contextmanager
def compiling_for_gpu(capability: tuple[int, int]) -> Iterator[None]:
    """Tell numba-cuda which GPU a callee is for. It would ask the driver, and so need a GPU."""
    from numba.cuda import dispatcher

    ask = dispatcher.get_current_device
    dispatcher.get_current_device = lambda: SimpleNamespace(compute_capability=capability)
    try:
        yield
    finally:
        dispatcher.get_current_device = ask


class _Announcer(event.Listener):  # type: ignore[misc]
    """Says once why the first call is slow. It hears of other people's functions and classes too."""

    said = False

    def on_start(self, started: Any) -> None:
        if not self.said and isinstance(getattr(started.data["dispatcher"], "_cache", None), _DiskCache):
            self.said = True
            print("spin-env: compiling, which takes up to a minute the first time", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
