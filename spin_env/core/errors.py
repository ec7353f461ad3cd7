"""The errors that bad input raises, and the wording they share."""

import difflib
import importlib
import operator
from collections.abc import Iterable
from types import ModuleType
from typing import Any


class SpinError(ValueError):
    """Bad input. The message names the cause, and is fit to show without a traceback."""


class IllegalAction(SpinError):
    """An action that the rules do not allow now. The game is unchanged."""


class MissingExtra(SpinError, ImportError):
    """An optional dependency is not installed."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> str:
    """Say that `name` is no known `kind`, and offer the nearest valid name."""
    names = list(valid)
    text = str(name)[:80]
    message = f"unknown {kind} {text!r}"
    nearest = difflib.get_close_matches(text.lower(), names, n=1, cutoff=0.5 if len(names) <= 12 else 0.0)
    if nearest:
        return f"{message}; did you mean {nearest[0]!r}?"
    return f"{message}; choose from {', '.join(names)}" if names else f"{message}; none is accepted here"


def need(condition: object, complaint: str) -> None:
    if not condition:
        raise SpinError(complaint)


def one_of(kind: str, name: object, valid: Iterable[str]) -> str:
    """Return `name` if it is among `valid`."""
    names = list(valid)
    if not isinstance(name, str) or name not in names:
        raise SpinError(unknown(kind, name, names))
    return name


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    """Return `value` as an int from `low` to `high`. Floats and bools are refused."""
    try:
        number = operator.index(value)
    except TypeError:
        number = None
    if number is None or isinstance(value, bool) or not low <= number <= high:
        raise SpinError(f"{name} must be a whole number from {low} to {high}, not {value!r}")
    return number


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"{error.name} is not installed; it comes with the {extra!r} extra. "
            f"In a clone of spin-env, run: pip install '.[{extra}]'"
        ) from error
