"""The difference between two JSON objects, small enough to keep for every move and plain enough to read.

A change maps dotted paths to new values:

    {"night_clock": 9}               sets a value
    {"djs.0.crate.0:2": ["clap"]}    replaces a slice of a list
    {"-pending": null}               removes a key
"""

import json
import re
from typing import Any

from spin_env.core.errors import SpinError

Json = dict[str, Any]
_NAME = re.compile(r"\w[\w -]*")


def change_between(old: Json, new: Json) -> Json:
    """The change that `apply_change` needs to turn `old` into `new`."""
    return _compare(old, new, "")


def apply_change(old: Json, change: Json) -> Json:
    """`old` after `change`. It is left as it was, and shares its unchanged parts with the result."""
    for path, value in change.items():
        try:
            old = _edit(old, path.removeprefix("-").split("."), value, remove=path.startswith("-"))
        except (LookupError, TypeError, ValueError, RecursionError):
            raise SpinError(f"its change names {path!r:.60}, which is not in the position") from None
    return old


def _compare(old: Any, new: Any, path: str) -> Json:
    if old == new:
        return {}
    prefix = f"{path}." if path else ""
    ways: list[Json] = [{path: new}] if path else []
    if isinstance(old, dict) and isinstance(new, dict) and all(map(_NAME.fullmatch, old | new)):
        edits: Json = {f"-{prefix}{key}": None for key in old if key not in new}
        for key, value in new.items():
            edits |= _compare(old[key], value, prefix + key) if key in old else {prefix + key: value}
        ways.append(edits)
    elif isinstance(old, list) and isinstance(new, list):
        start = _shared_start(old, new)
        end = _shared_start(old[start:][::-1], new[start:][::-1])
        ways.append({f"{prefix}{start}:{len(old) - end}": new[start : len(new) - end]})
        if len(old) == len(new):
            parts = (_compare(old[i], new[i], f"{prefix}{i}") for i in range(start, len(old) - end))
            ways.append({where: value for part in parts for where, value in part.items()})
    return min(ways, key=lambda way: len(json.dumps(way)))


def _shared_start(old: list[Any], new: list[Any]) -> int:
    differences = (i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differences, min(len(old), len(new)))


def _edit(old: Any, steps: list[str], value: Any, remove: bool) -> Any:
    step, *rest = steps
    if not isinstance(old, dict | list):
        raise TypeError(step)
    new: Any = old.copy()
    key = step if isinstance(old, dict) or ":" in step else int(step)
    if rest:
        new[key] = _edit(new[key], rest, value, remove)
    elif remove:
        del new[key]
    elif isinstance(old, list) and ":" in step:
        start, stop = map(int, step.split(":"))
        if not 0 <= start <= stop <= len(old) or not isinstance(value, list):
            raise IndexError(step)
        new[start:stop] = value
    else:
        new[key] = value
    return new
