"""Every use of a name that Numba does not promise to keep. Each has a test of its own."""

import contextlib
import functools
import operator
import pickle
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import numba
import numpy as np
from llvmlite import binding as llvm
from llvmlite.ir import Constant, FloatType, FunctionType, VectorType, VoidType
from numba.core import (
    caching,
    cgutils,
    codegen,
    compiler,
    compiler_machinery,
    event,
    ir,
    serialize,
    sigutils,
    typed_passes,
    types,
)
from numba.extending import intrinsic

from spin_env.core.compiler import cache
from spin_env.core.compiler.fingerprint import fingerprint
from spin_env.core.errors import say_once


def compile_lazily(function: Callable[..., Any], unsigned: bool = False) -> Any:
    """A dispatcher for `function`. Other kernels call a twin of it, which is only a part of their code."""
    entry, part = _dispatcher(function, unsigned, False), _dispatcher(function, unsigned, True)
    widen_integer_arguments(part)
    entry.get_call_template, entry.get_overload = part.get_call_template, part.get_overload
    entry._compiling_counter = part._compiling_counter  # by which Numba knows a kernel that calls itself
    return entry


def _dispatcher(function: Callable[..., Any], unsigned: bool, is_part: bool) -> Any:
    """It cannot allocate, which spares all reference counting."""
    options = {"nogil": True, "no_cfunc_wrapper": True, "error_model": "numpy", "_nrt": False}
    if is_part:
        options["no_cpython_wrapper"] = True
    compiled = numba.njit(pipeline_class=_UnsignedCompiler if unsigned else _Compiler, **options)(function)
    compiled.own_passes = (_unsign_indexes,) if unsigned else ()  # for its fingerprint
    compiled._cache = _DiskCache(compiled)
    return compiled


class _Part(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Code that is only ever linked into a caller's, where it is optimised and made into machine code.

    Numba would do both for each kernel, and again for each of its callers and for theirs.
    """

    _final_module: Any

    def _optimize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._shared_module = whole = self._final_module
        for function in whole.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = "linkonce_odr"  # two of a caller's parts may both bring it
        environments = [str(each) for each in whole.global_variables if "NumbaEnv" in each.name]
        self._final_module = llvm.parse_assembly("\n".join(environments))  # Numba writes to these
        self._final_module.triple = whole.triple


class _Compiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        if self.state.flags.no_cpython_wrapper:
            self.state.library = _Part(self.state.targetctx.codegen(), function.__qualname__)
            self.state.library.enable_object_caching()
        return super().compile_extra(function)


def _unsign_indexes(signatures: Any) -> None:
    """Retype the variable in each `array[i]`, so that no code is made to count from the end."""
    for access, signature in list(signatures.items()):
        if isinstance(access, ir.SetItem) or getattr(access, "op", "") == "getitem":
            array, index, *rest = signature.args
            if isinstance(array, types.Array) and isinstance(index, types.Integer):
                del signatures[access]
                signatures[access] = signature.replace(args=(array, types.uintp, *rest))


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedPass(compiler_machinery.FunctionPass):  # type: ignore[misc]
    _name = "spin_env_unsigned_indexes"

    def __init__(self) -> None:  # abstract in Numba's class
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        _unsign_indexes(state.calltypes)
        return True


class _UnsignedCompiler(_Compiler):
    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_UnsignedPass, typed_passes.NoPythonSupportedFeatureValidation)
        passes.finalize()
        return [passes]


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


def prefetcher() -> Any:
    """A function for kernels that asks the CPU for the memory some bytes past the start of an array."""
    if numba.config.DISABLE_JIT:
        return lambda array, offset: None

    def prefetch(_typing: Any, array: Any, offset: Any) -> Any:
        def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            start = context.make_array(array)(context, builder, arguments[0]).data
            address = builder.gep(builder.bitcast(start, cgutils.voidptr_t), [arguments[1]])
            hints = [cgutils.int32_t(hint) for hint in (0, 2, 1)]  # to read, into the second level, as data
            kind = FunctionType(VoidType(), [address.type, *(hint.type for hint in hints)])
            call = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
            builder.call(call, [address, *hints])
            return context.get_dummy_value()

        return types.none(array, types.intp), build

    return intrinsic(prefetch)


def row_adder(width: int) -> Any:
    """A function for kernels that does what `add_rows` below does, with the `width` sums in registers.

    All but `places` are contiguous float32. It checks no bounds.
    """

    def add_rows(sums: Any, factors: Any, rows: Any, places: Any) -> None:
        for place in places:
            sums[:width] += factors[place] * rows[place]

    if numba.config.DISABLE_JIT:
        return add_rows
    row_type = VectorType(FloatType(), width)  # LLVM splits it into whatever registers the processor has
    first_lane = Constant(VectorType(cgutils.int32_t, width), None)

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums, factors, rows, places = (
            context.make_array(kind)(context, builder, array)
            for kind, array in zip(signature.args, arguments, strict=True)
        )
        stored_sums, first_row = (builder.bitcast(each.data, row_type.as_pointer()) for each in (sums, rows))
        total = cgutils.alloca_once_value(builder, builder.load(stored_sums, align=4))
        with cgutils.for_range(builder, places.nitems) as loop:
            place = builder.load(builder.gep(places.data, [loop.index]))
            factor = builder.load(builder.gep(factors.data, [place]))
            in_one_lane = builder.insert_element(Constant(row_type, None), factor, cgutils.int32_t(0))
            in_all_lanes = builder.shuffle_vector(in_one_lane, in_one_lane, first_lane)
            row = builder.load(builder.gep(first_row, [place]), align=4)
            builder.store(builder.fadd(builder.load(total), builder.fmul(in_all_lanes, row)), total)
        builder.store(builder.load(total), stored_sums, align=4)
        return context.get_dummy_value()

    def typed(_typing: Any, sums: Any, factors: Any, rows: Any, places: Any) -> Any:
        floats = all(each.dtype == types.float32 for each in (sums, factors, rows))
        contiguous = all(each.layout == "C" for each in (sums, factors, rows, places))
        return (types.none(sums, factors, rows, places), build) if floats and contiguous else None

    return intrinsic(typed)


def uncached_writer() -> Any:
    """For kernels: `write(array, index, value)` for int64s, straight to memory and past the CPU's caches."""
    if numba.config.DISABLE_JIT:
        return operator.setitem

    def write(_typing: Any, array: Any, _index: Any, _value: Any) -> Any:
        def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            start = context.make_array(array)(context, builder, arguments[0]).data
            store = builder.store(arguments[2], builder.gep(start, [arguments[1]]))
            store.set_metadata("nontemporal", builder.module.add_metadata([cgutils.int32_t(1)]))
            return context.get_dummy_value()

        return types.none(array, types.intp, types.int64), build

    return intrinsic(write)


def _copy_words(_typing: Any, target: Any, source: Any) -> Any:
    def build(context: Any, builder: Any, _signature: Any, records: Any) -> Any:
        into, of = (builder.bitcast(record, cgutils.intp_t.as_pointer()) for record in records)
        with cgutils.for_range(builder, cgutils.intp_t(source.size // 8)) as loop:
            builder.store(builder.load(builder.gep(of, [loop.index])), builder.gep(into, [loop.index]))
        return context.get_dummy_value()

    return types.none(target, source), build


# For kernels: copy a state eight bytes at a time. Each has a stream, so its size is a multiple of that.
copy_words: Callable[[Any, Any], None] = intrinsic(_copy_words)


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

    def on_start(self, started: Any) -> None:
        if isinstance(getattr(started.data["dispatcher"], "_cache", None), _DiskCache):
            say_once("compiling, which takes up to a minute the first time")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
