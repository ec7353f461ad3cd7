"""From a kernel to a GPU's machine code. None of this needs a GPU or its driver."""

import importlib.metadata
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np
from cuda.core import Linker, LinkerOptions, ObjectCode
from numba import cuda

from spin_env.core.compiler import cache
from spin_env.core.compiler.fingerprint import fingerprint
from spin_env.core.compiler.numba_internals import compiling_for_gpu
from spin_env.core.devices import twins
from spin_env.core.errors import say_once


class Kind(NamedTuple):
    """The type of a kernel's argument: a contiguous array, or with no axes a number."""

    dtype: np.dtype[Any]
    axes: int


def machine_code(
    kernel: Callable[..., None], kinds: tuple[Kind, ...], capability: tuple[int, int]
) -> tuple[str, bytes]:
    """The name of a kernel's entry and its cubin, from the disk cache if it is there."""
    recipe = [Path(module.__file__ or "").read_bytes() for module in (twins, sys.modules[__name__])]
    key = repr((fingerprint(kernel), kinds, capability, importlib.metadata.version("numba-cuda"), recipe))
    stored = cache.load(key)
    if stored is None:
        say_once("compiling for the GPU, which takes a minute or two the first time")
        ptx = to_ptx(kernel, kinds, capability)
        stored = re.findall(r"\.entry\s+([\w$]+)", ptx)[0].encode() + b"\0" + assemble(ptx, capability)
        cache.store(key, stored)
    name, _, cubin = stored.partition(b"\0")
    return name.decode(), cubin


def assemble(ptx: str, capability: tuple[int, int]) -> bytes:
    return _link(ObjectCode.from_ptx(ptx.encode()), capability, "cubin")


def to_ptx(kernel: Callable[..., None], kinds: tuple[Kind, ...], capability: tuple[int, int]) -> str:
    elements = [numba.from_dtype(kind.dtype) for kind in kinds]
    types = [
        numba.types.Array(element, kind.axes, "C") if kind.axes else element
        for element, kind in zip(elements, kinds, strict=True)
    ]
    signature = (numba.int64, numba.types.Tuple(types))
    with compiling_for_gpu(capability):
        entry = twins.entry_for(kernel)
        code, _ = cuda.compile(entry, signature, device=False, abi="numba", cc=capability, output="ltoir")
    ptx = _link(ObjectCode.from_ltoir(bytes(code)), capability, "ptx").decode().rstrip("\0")
    # Numba copies a table into constant memory for each use, and that holds only 64 kB.
    return re.sub(r"\.const\b", ".global", ptx)


def _link(code: ObjectCode, capability: tuple[int, int], target: str) -> bytes:
    # A fused multiply-add rounds once where the CPU rounds twice, so observations would differ.
    options = LinkerOptions(arch="sm_{}{}".format(*capability), fma=False)
    if target == "ptx":
        options.link_time_optimization = options.ptx = True
    return bytes(Linker(code, options=options).link(target).code)
