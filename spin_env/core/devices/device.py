"""Where arrays live and kernels run."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar

from numpy.typing import DTypeLike, NDArray

from spin_env.core.records import Array

Shape = int | tuple[int, ...]


class Device(ABC):
    """The CPU, whose arrays are numpy's, or a GPU, whose arrays are torch's."""

    is_gpu: ClassVar[bool]
    captures_graphs: ClassVar[bool] = False
    name: str  # for torch, to say where a tensor goes. It does not tell a GPU: the simulator's is "cpu"

    @abstractmethod
    def launch(self, kernel: Callable[..., None], count: int, *arguments: Any) -> None:
        """Run `kernel(first, stop, *arguments)` over ranges that together cover `range(count)`.

        The ranges may run at once: one for each thread of a CPU, and one for each game on a GPU. So a
        kernel writes only to its own rows, and row `first` of an array is its own to use for scratch.
        The arguments are numbers, and contiguous arrays of this device.
        """

    @abstractmethod
    def empty(self, shape: Shape, dtype: DTypeLike) -> Array: ...

    @abstractmethod
    def zeros(self, shape: Shape, dtype: DTypeLike) -> Array: ...

    @abstractmethod
    def row_numbers(self, count: int) -> Array:
        """0, 1, 2 and so on, as int64."""

    @abstractmethod
    def put(self, array: Any) -> Array:
        """The array on this device. It is not copied if it is there already."""

    @abstractmethod
    def get(self, array: Array) -> NDArray[Any]:
        """The array in numpy. It is not copied if it is there already."""

    @abstractmethod
    def take(self, array: Array, rows: Array) -> Array:
        """A copy of some rows."""

    def repeat(self, array: Array, rows: Array) -> Array:
        """`take` for a few rows of numbers, each many times over. `rows` are not checked."""
        return self.take(array, rows)

    @abstractmethod
    def assign(self, array: Array, rows: Array | slice, values: NDArray[Any]) -> None:
        """Overwrite some rows in place."""

    @abstractmethod
    def integers(self, values: Any) -> Array | None:
        """A caller's whole numbers as a new int64 array here, or None if they are anything else."""

    @abstractmethod
    def streams(self, seeds: Array) -> Array:
        """A random stream for each seed."""

    @abstractmethod
    def fits(self, array: Any, shape: tuple[int, ...], dtype: DTypeLike) -> bool:
        """Whether a kernel here may write to a caller's array as one of that shape and type."""

    def wipe(self, *arrays: Array) -> int:
        """Zero arrays that a kernel will fill, and return 1; or return 0 to leave each row to the kernel.

        A GPU zeroes an array far faster as a whole. A CPU had better zero a row while it is in its cache.
        """
        return 0

    def as_current(self) -> AbstractContextManager[None]:
        """In here torch takes "cuda" for this GPU. Its generator is put back afterwards."""
        return nullcontext()

    def has_bfloat16(self) -> bool:
        return False

    def is_capturing(self) -> bool:
        """Whether launches are being recorded in a CUDA graph, which replays no work of the host."""
        return False

    def wait(self) -> None:
        """Return once all that was launched is done."""
        return
