"""Counts and lists in English."""

from collections.abc import Sequence


def counted(count: int, noun: str, zero: str = "0") -> str:
    return f"{format(count, ',') if count else zero} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if len(names) > 1 else "".join(names)
