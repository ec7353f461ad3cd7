"""numpy record types declared as annotated classes, so that mypy catches a misspelt field.

    class Pile(Record):
        count: Int8
        cards: Annotated[list[int], Int8, 60]

`dtype_of(Pile)` is the dtype. The classes are never instantiated: kernels get numpy records.
"""

import functools
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

# Signed only: unsigned fields mix differently with Python ints when the JIT is off.
Int8 = Annotated[int, np.int8]
Int16 = Annotated[int, np.int16]
Int32 = Annotated[int, np.int32]
Int64 = Annotated[int, np.int64]
Float32 = Annotated[float, np.float32]
Flag = Annotated[bool, np.bool_]

Records = NDArray[Any]
Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Masks = NDArray[np.int8]
Moves = NDArray[np.int16]  # a list of actions
Array = Any  # on a device: a numpy array on the CPU, a torch tensor on a GPU


class Record:
    """The base of record declarations."""


@functools.cache
def dtype_of(declaration: type[Record]) -> np.dtype[Any]:
    """The dtype of a declaration. Nested levels are records too, so attributes work with the JIT off.

    Each field starts on a multiple of its widest number, or a GPU would fault. The gaps are fields too,
    since numpy leaves a true gap unset when it copies, and equal states should be equal bytes.
    """
    fields: dict[str, np.dtype[Any]] = {}

    def pad_to(multiple: int) -> None:
        if gap := -sum(kind.itemsize for kind in fields.values()) % multiple:
            fields[f"gap_{len(fields)}"] = np.dtype((np.int8, (gap,)))

    for name, hint in get_type_hints(declaration, include_extras=True).items():
        if hasattr(np.record, name):
            raise TypeError(f"{declaration.__name__}.{name} is hidden by numpy's own attribute")
        kind = np.dtype(_field_type(hint))
        pad_to(_widest(kind))
        fields[name] = kind
    pad_to(max(map(_widest, fields.values())))
    return np.dtype((np.record, {"names": list(fields), "formats": list(fields.values()), "aligned": True}))


def _widest(kind: np.dtype[Any]) -> int:
    """The bytes of the widest number in a type."""
    kind = kind.base
    return max(_widest(kind[name]) for name in kind.names) if kind.names else kind.itemsize


def _field_type(hint: Any) -> Any:
    if get_origin(hint) is not Annotated:
        return dtype_of(hint)
    _, element, *shape = get_args(hint)
    return (_field_type(element), tuple(shape)) if shape else element


def as_bytes(records: Records) -> NDArray[np.uint8]:
    """Contiguous records as rows of bytes, which numpy copies far faster."""
    return np.ndarray((*records.shape, records.itemsize), np.uint8, records)


def copy_states(states: Records, rows: Ints | None = None) -> Records:
    chosen = as_bytes(states).copy() if rows is None else as_bytes(states)[rows]
    return np.ndarray(chosen.shape[:-1], states.dtype, chosen)
