"""Loading an agent from a file that a training run may be replacing."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from spin_env.agents.agent import Agent
from spin_env.core.errors import SpinError

_ATTEMPTS = 5

Loaded = TypeVar("Loaded", bound=Agent)


def fingerprint_of(content: bytes) -> str:
    """The short hash by which results files know an agent."""
    return hashlib.sha256(content).hexdigest()[:16]


def read_unchanged(path: Path, read: Callable[[], Loaded]) -> Loaded:
    """What `read` makes of `path`, with the fingerprint of the very bytes that it read."""
    for _ in range(_ATTEMPTS):
        before = _fingerprint(path)
        try:
            agent = read()
        except SpinError:
            if _fingerprint(path) == before:
                raise
        else:
            if _fingerprint(path) == before:
                agent.fingerprint = before + (agent.fingerprint or "")  # that of any second file
                return agent
    raise SpinError(f"{path} keeps changing while it is read; copy it, and name the copy")


def _fingerprint(path: Path) -> str:
    try:
        return fingerprint_of(path.read_bytes())
    except OSError as error:
        raise SpinError(f"cannot read {path}: {error.strerror}") from error
