"""What users are told: errors for bad input, warnings, news of the work, and the wording they share."""

import contextlib
import difflib
import functools
import importlib
import logging
import operator
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any

_MOST_LISTED = 20


class SpinError(ValueError):
    """Bad input. The message names the cause, and is fit to show without a traceback."""


class IllegalAction(SpinError):
    """An action that the rules do not allow now. The game is unchanged."""


class MissingExtra(SpinError, ImportError):
    """An optional dependency is not installed."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C in long work, with the `result` of what was finished."""

    def __init__(self, result: Any) -> None:
        self.result = result


class SpinWarning(UserWarning):
    """Something that the user should know of, such as a part of a file that was left out."""


class _ToStandardError(logging.Handler):
    """`logging.StreamHandler` would keep the stream of import time, and miss a later redirection."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr, flush=True)


_log = logging.getLogger("spin_env")
_log.addHandler(_ToStandardError())
_log.setLevel(_log.level or logging.INFO)
_log.propagate = False  # or a program with its own logging would show each line twice


def say(message: str, prefix: str = "spin-env: ") -> None:
    """Tell the user how the work goes: a line on standard error, through the logger `spin_env`."""
    _log.info("%s%s", prefix, message, stacklevel=2)


@functools.cache
def say_once(message: str) -> None:
    say(message)


def note(message: str) -> None:
    """Warn of something in the user's input, with a `SpinWarning`."""
    warnings.warn(message, SpinWarning, stacklevel=2)


@contextlib.contextmanager
def notes_on_stderr() -> Iterator[None]:
    """For commands: print each `SpinWarning` once, with no file name or line of ours."""
    shown, show_other = set(), warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        if not issubclass(category, SpinWarning):
            show_other(message, category, *place, **more)
        elif str(message) not in shown:
            shown.add(str(message))
            say(f"note: {message}")

    with warnings.catch_warnings():
        warnings.simplefilter("always", SpinWarning)
        warnings.showwarning = show
        yield


def nearest(name: str, valid: Iterable[str]) -> str | None:
    """The valid name that `name` is a slip of the pen for, if there is one."""

    def plain(text: str) -> str:
        return re.sub(r"[\s_-]+", "-", text.strip().lower())

    names = {plain(other): other for other in valid}
    close = difflib.get_close_matches(plain(name[:80]), names, n=1, cutoff=0.7)
    return names[close[0]] if close else None


def unknown(kind: str, name: object, valid: Iterable[str]) -> str:
    """Say that `name` is no known `kind`. Offer a valid name if one is close, or else all if they are few."""
    names = list(valid)
    text = str(name)[:80]
    message = f"unknown {kind} {text!r}"
    begun = [other for other in names if len(text) > 2 and other.lower().startswith(text.lower())]
    if meant := nearest(text, names) or (len(begun) == 1 and begun[0]):
        return f"{message}; did you mean {meant!r}?"
    if len(names) > _MOST_LISTED:
        return message
    return f"{message}; choose from {', '.join(names)}" if names else f"{message}; none is accepted here"


def need(condition: object, complaint: str) -> None:
    if not condition:
        raise SpinError(complaint)


@contextlib.contextmanager
def cannot(deed: str) -> Iterator[None]:
    """Turn an `OSError` into a `SpinError` such as "cannot read FILE: Permission denied"."""
    try:
        yield
    except OSError as error:
        raise SpinError(f"cannot {deed}: {error.strerror or error}") from error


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
