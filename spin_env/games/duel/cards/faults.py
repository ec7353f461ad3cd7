"""Telling users what is wrong with a file, or was left out of it."""

from collections.abc import Sequence

from spin_env.core.errors import SpinError
from spin_env.files.phrases import listed

MAX_FAULTS_SHOWN = 10


class Faults:
    """Gathers the faults of one file, so that a single run shows what there is to mend."""

    def __init__(self) -> None:
        self._messages: list[str] = []
        self.hint = ""  # for all of them

    def add(self, fault: object) -> None:
        if len(self._messages) == MAX_FAULTS_SHOWN:
            raise SpinError("\n".join([*self._messages, "and more"]) + self.hint)
        self._messages.append(str(fault))

    def raise_any(self) -> None:
        if self._messages:
            raise SpinError("\n".join(self._messages) + self.hint)


def quoted(texts: Sequence[str], most: int = 15) -> str:
    """Users' words for a note, made short and safe to print."""
    rest = [f"{len(texts) - most} more"] if len(texts) > most else []
    return listed([repr(text[:60]) for text in texts[:most]] + rest)


def columns(headings: Sequence[str]) -> str:
    return f"the column{'s' * (len(headings) > 1)} {quoted(headings)}"
