"""Why a user's agent gave no move."""

from dataclasses import dataclass
from enum import StrEnum


class Fault(StrEnum):
    ERROR = "error"  # it raised, or its answer was no legal action
    TIME = "time"
    CRASH = "crash"  # its process ended


MISHAPS = frozenset({Fault.TIME, Fault.CRASH})  # those that a busy or full machine can cause


@dataclass(frozen=True)
class Forfeit:
    fault: Fault
    cause: str  # in words, for people

    @staticmethod
    def on_time(seconds: float | None) -> "Forfeit":
        return Forfeit(Fault.TIME, f"no move within {seconds:g} seconds")


Answer = int | Forfeit  # the action may be illegal


def cause_of(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}".removesuffix(": ")[:500]
    except Exception:  # it has no words
        return type(error).__name__
