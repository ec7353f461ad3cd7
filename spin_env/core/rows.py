"""A caller's choice of some games out of many."""

from numbers import Integral
from typing import Any

import numpy as np

from spin_env.core.devices import Device
from spin_env.core.errors import SpinError
from spin_env.core.records import Array, Ints

Rows = slice | Array  # numbers, or a bool for each game


def checked_rows(rows: Rows | None, count: int, device: Device) -> Ints:
    """The rows as kernels take them. None stands for all `count`."""
    if rows is None:
        return device.row_numbers(count)  # type: ignore[no-any-return]
    numbers: Ints | None = device.integers(rows)
    if numbers is None and (chosen := _pick(rows, count, device)) is not None:
        numbers = device.put(chosen)
    if numbers is None or numbers.ndim != 1 or ((numbers < 0) | (numbers >= count)).any():
        forms = f"a slice, numbers from 0 to {count - 1}, or {count} bools"
        raise SpinError(f"rows must be {forms}, not {rows!r:.80}")
    return numbers


def _pick(rows: Any, count: int, device: Device) -> Ints | None:
    """What a slice or a bool for each game chooses."""
    if isinstance(rows, slice):
        is_whole = all(isinstance(end, Integral | None) for end in (rows.start, rows.stop, rows.step))
        return np.arange(count, dtype=np.int64)[rows] if is_whole and rows.step != 0 else None
    try:
        flags = device.get(rows)
    except (ValueError, TypeError, RuntimeError):  # ragged, or a tensor that numpy cannot read
        return None
    return np.flatnonzero(flags) if flags.dtype == np.bool_ and flags.shape == (count,) else None
