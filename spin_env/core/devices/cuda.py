"""Kernels on an NVIDIA GPU, over memory that torch owns and on torch's current stream."""

import contextlib
import functools
from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from cuda import core
from numpy.typing import DTypeLike, NDArray
from torch.utils.dlpack import from_dlpack

from spin_env.core.devices.cpu import CPU
from spin_env.core.devices.device import Device, Shape
from spin_env.core.devices.ptx import Kind, machine_code
from spin_env.core.errors import SpinError
from spin_env.core.records import Array, as_bytes, dtype_of
from spin_env.core.stream import Stream

BLOCK = 32  # threads: games branch apart, so nothing is gained from more than a warp
OLDEST_GPU = (7, 5)  # the compute capability that CUDA 13 starts at

Words = list[Any]  # a launch's arguments, eight bytes each

_NUMBERS = ("bool", "uint8", "int8", "int16", "int32", "int64", "float32", "float64")
_TO_TORCH = {np.dtype(name): getattr(torch, name) for name in _NUMBERS}
_TO_NUMPY = {kind: dtype for dtype, kind in _TO_TORCH.items()}


@dataclass(frozen=True)
class RecordTensor:
    """Records on a GPU, which only kernels can read. torch has no such type, so it holds them as bytes."""

    bytes: torch.Tensor  # one axis longer than the records
    dtype: np.dtype[Any]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.bytes.shape[:-1])

    def __len__(self) -> int:
        return len(self.bytes)

    def __getitem__(self, rows: Any) -> "RecordTensor":
        return RecordTensor(self.bytes[rows], self.dtype)


def open_gpu(index: int | None) -> "Cuda":
    """The GPU of that number, or torch's current one. The driver is known to work."""
    if torch.version.cuda is None:
        raise SpinError(
            "cuda cannot be used: this torch is built for the CPU alone; see pytorch.org for another"
        )
    if not torch.cuda.is_available():
        raise SpinError(f"cuda cannot be used: update the NVIDIA driver to one for CUDA {torch.version.cuda}")
    index = torch.cuda.current_device() if index is None else index
    if index >= torch.cuda.device_count():
        raise SpinError(
            f"there is no cuda:{index}; the last GPU here is cuda:{torch.cuda.device_count() - 1}"
        )
    if torch.cuda.get_device_capability(index) < OLDEST_GPU:
        raise SpinError(f"{torch.cuda.get_device_name(index)} is too old: it takes a T4, an RTX 20 or newer")
    return Cuda(f"cuda:{index}")


@dataclass(frozen=True)
class TensorDevice(Device):
    """Its arrays are torch tensors, and `RecordTensor`s for records."""

    name: str
    is_gpu = True

    def launch(self, kernel: Callable[..., None], count: int, *arguments: Any) -> None:
        kinds, words = [], [int(count)]
        for argument in arguments:
            kind, parts = self._flatten(argument)
            kinds.append(kind)
            words += parts
        if count:
            self._run(kernel, tuple(kinds), -(-int(count) // BLOCK), words)

    def _flatten(self, argument: Any) -> tuple[Kind, Words]:
        """An argument's type, and the eight-byte words that Numba's kernels take it as."""
        if isinstance(argument, int | np.integer):
            return Kind(np.dtype(np.int64), 0), [int(argument)]
        if isinstance(argument, float | np.floating):
            return Kind(np.dtype(np.float64), 0), [float(argument)]
        records = isinstance(argument, RecordTensor)
        tensor = argument.bytes if records else argument
        if not self._holds(tensor) or not argument.shape:
            raise TypeError(
                f"a kernel on {self.name} takes numbers and its own contiguous arrays: {argument!r:.80}"
            )
        dtype, shape = argument.dtype if records else _TO_NUMPY[tensor.dtype], argument.shape
        strides: list[int] = []
        size = 1
        for length in reversed(shape):
            strides.insert(0, size * dtype.itemsize)
            size *= length
        no_owner = [0, 0]
        return Kind(dtype, len(shape)), [*no_owner, size, dtype.itemsize, tensor.data_ptr(), *shape, *strides]

    @abstractmethod
    def _run(
        self, kernel: Callable[..., None], kinds: tuple[Kind, ...], blocks: int, words: Words
    ) -> None: ...

    def empty(self, shape: Shape, dtype: DTypeLike) -> Array:
        return self._make(torch.empty, shape, np.dtype(dtype))

    def zeros(self, shape: Shape, dtype: DTypeLike) -> Array:
        return self._make(torch.zeros, shape, np.dtype(dtype))

    def _make(self, maker: Callable[..., torch.Tensor], shape: Shape, dtype: np.dtype[Any]) -> Array:
        shape = shape if isinstance(shape, tuple) else (shape,)
        with self._allocating():
            if dtype.names:
                return RecordTensor(
                    maker((*shape, dtype.itemsize), dtype=torch.uint8, device=self.name), dtype
                )
            return maker(shape, dtype=_TO_TORCH[dtype], device=self.name)

    def row_numbers(self, count: int) -> Array:
        with self._allocating():
            return torch.arange(count, device=self.name)

    def put(self, array: Any) -> Array:
        if isinstance(array, RecordTensor):
            return array
        if isinstance(array, np.ndarray) and array.dtype.names:
            return RecordTensor(self.put(as_bytes(array)), array.dtype)
        with self._allocating():
            tensor = array if isinstance(array, torch.Tensor) else torch.from_numpy(np.array(array))
            return tensor.to(self.name).contiguous()

    def get(self, array: Array) -> NDArray[Any]:
        if isinstance(array, RecordTensor):
            return np.ndarray(array.shape, array.dtype, self.get(array.bytes))
        return array.to("cpu", copy=True).numpy() if isinstance(array, torch.Tensor) else np.asarray(array)

    def take(self, array: Array, rows: Array) -> Array:
        with self._allocating():
            return array[self.put(rows)]

    def assign(self, array: Array, rows: Array | slice, values: NDArray[Any]) -> None:
        if isinstance(array, RecordTensor):
            array, values = array.bytes, as_bytes(values)
        array[rows] = self.put(values)

    def integers(self, values: Any) -> Array | None:
        if isinstance(values, np.ndarray) or not hasattr(values, "__dlpack__"):
            array = CPU.integers(values)
            return None if array is None else self.put(array)
        tensor = values if isinstance(values, torch.Tensor) else from_dlpack(values)
        if tensor.is_floating_point() or tensor.is_complex() or tensor.dtype == torch.bool:
            return None
        return tensor.to(self.name, torch.int64, copy=True).contiguous()

    def streams(self, seeds: Array) -> RecordTensor:
        words = self.put(seeds).to(torch.int64, copy=True)
        return RecordTensor(words.reshape(-1, 1).view(torch.uint8), dtype_of(Stream))

    def fits(self, array: Any, shape: tuple[int, ...], dtype: DTypeLike) -> bool:
        return self._holds(array) and (array.shape, array.dtype) == (shape, _TO_TORCH[np.dtype(dtype)])

    def _holds(self, array: Any) -> bool:
        is_here = isinstance(array, torch.Tensor) and str(array.device) == self.name
        return is_here and array.is_contiguous() and array.dtype in _TO_NUMPY

    def wipe(self, *arrays: Array) -> int:
        for array in arrays:
            array.zero_()
        return 1

    @contextlib.contextmanager
    def _allocating(self) -> Iterator[None]:
        try:
            yield
        except torch.OutOfMemoryError as error:
            free, total = torch.cuda.mem_get_info(self.name)
            raise SpinError(
                f"{self.name} has too little memory: {free / 2**30:.1f} of {total / 2**30:.1f} GiB is free. "
                "Play fewer games at once, or stop what else uses the GPU"
            ) from error


@dataclass(frozen=True)
class Cuda(TensorDevice):
    """A real card."""

    captures_graphs = True

    def _run(self, kernel: Callable[..., None], kinds: tuple[Kind, ...], blocks: int, words: Words) -> None:
        index = torch.device(self.name).index
        with torch.cuda.device(index):
            core.Device(index).set_current()  # a new thread has no context until somebody asks for one
            stream = core.Stream.from_handle(torch.cuda.current_stream(index).cuda_stream)
            loaded = _load(kernel, kinds, torch.cuda.get_device_capability(index))
            core.launch(stream, core.LaunchConfig(grid=blocks, block=BLOCK), loaded, *words)

    @contextlib.contextmanager
    def as_current(self) -> Iterator[None]:
        with torch.cuda.device(self.name), torch.random.fork_rng([torch.cuda.current_device()]):
            yield

    def has_bfloat16(self) -> bool:
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))

    def is_capturing(self) -> bool:
        return torch.cuda.is_current_stream_capturing()

    def wait(self) -> None:
        torch.cuda.synchronize(self.name)


@functools.cache
def _load(kernel: Callable[..., None], kinds: tuple[Kind, ...], capability: tuple[int, int]) -> Any:
    name, cubin = machine_code(kernel, kinds, capability)
    return core.ObjectCode.from_cubin(cubin).get_kernel(name)
