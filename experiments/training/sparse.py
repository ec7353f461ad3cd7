"""Observations times a matrix, skipping the four inputs in five that are zero."""

from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from spin_env.core.kernel import kernel
from spin_env.core.records import Floats, Ints

Indexes = NDArray[np.int32]


class Sparse(NamedTuple):
    """A matrix in compressed rows."""

    starts: Indexes  # (rows + 1,)
    columns: Indexes
    values: Floats
    width: int

    @classmethod
    def of_rows(cls, dense: Floats, rows: Ints) -> "Sparse":
        room = len(rows) * dense.shape[1] + 1
        starts, columns = np.zeros(len(rows) + 1, np.int32), np.empty(room, np.int32)
        values = np.empty(room, np.float32)
        _compress(dense, rows, starts, columns, values)
        return cls(starts, columns[: starts[-1]], values[: starts[-1]], dense.shape[1])

    def transposed(self) -> "Sparse":
        arrays = np.zeros(self.width + 2, np.int32), np.empty_like(self.columns), np.empty_like(self.values)
        _transpose(self.starts, self.columns, self.values, *arrays)
        return Sparse(arrays[0][:-1], arrays[1], arrays[2], len(self.starts) - 1)

    def times(self, matrix: Tensor) -> Tensor:
        """The product, through which gradients reach `matrix`."""
        product: Tensor = _Product.apply(matrix, self)  # type: ignore[no-untyped-call]
        return product


class _Product(torch.autograd.Function):
    """`embedding_bag` both ways, since its own backward pass is slower than a dense product."""

    @staticmethod
    def forward(context: Any, matrix: Tensor, sparse: Sparse) -> Tensor:
        context.sparse = sparse
        return _multiply(sparse, matrix)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return _multiply(context.sparse.transposed(), gradient), None


def _multiply(sparse: Sparse, matrix: Tensor) -> Tensor:
    starts, columns, values = (torch.as_tensor(array, device=matrix.device) for array in sparse[:3])
    return torch.nn.functional.embedding_bag(
        columns,
        matrix.detach().contiguous(),
        starts,
        mode="sum",
        per_sample_weights=values,
        include_last_offset=True,
    )


@kernel
def _compress(dense: Floats, rows: Ints, starts: Indexes, columns: Indexes, values: Floats) -> None:
    count = np.uint64(0)
    for i in range(len(rows)):
        row = dense[rows[i]]
        for column in range(len(row)):
            columns[count], values[count] = column, row[column]
            count += np.uint64(row[column] != 0)
        starts[i + 1] = count


@kernel
def _transpose(
    starts: Indexes, columns: Indexes, values: Floats, ends: Indexes, rows: Indexes, moved: Floats
) -> None:
    """A counting sort. `ends` begins as zeros, two longer than the width, and finishes as the new starts."""
    for column in columns:
        ends[column + 2] += 1
    for column in range(2, len(ends)):
        ends[column] += ends[column - 1]
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            place = ends[columns[entry] + 1]
            ends[columns[entry] + 1] += 1
            rows[place], moved[place] = row, values[entry]
