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


class Record:
    """The base of record declarations."""


@functools.cache
def dtype_of(declaration: type[Record]) -> np.dtype[Any]:
    """The dtype of a declaration. Nested levels are records too, so attributes work with the JIT off."""
    fields = get_type_hints(declaration, include_extras=True)
    for name in fields:
        if hasattr(np.record, name):
            raise TypeError(f"{declaration.__name__}.{name} is hidden by numpy's own attribute")
    return np.dtype((np.record, [(name, _field_type(hint)) for name, hint in fields.items()]))


def _field_type(hint: Any) -> Any:
    if get_origin(hint) is not Annotated:
        return dtype_of(hint)
    _, element, *shape = get_args(hint)
    return (_field_type(element), tuple(shape)) if shape else element
