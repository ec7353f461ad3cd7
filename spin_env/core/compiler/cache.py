"""Machine code on disk, in files named after all that it was made from."""

import contextlib
import hashlib
import os
import sys
from pathlib import Path

import numba
import numpy as np
import platformdirs

from spin_env.core.errors import SpinError
from spin_env.files.writing import write_atomically

_CHECKSUM_BYTES = hashlib.sha256().digest_size


def load(key: str) -> bytes | None:
    """What was stored under `key`, unless it is missing or damaged."""
    try:
        stored = _path(key).read_bytes()
    except (OSError, RuntimeError):
        return None
    checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return code if hashlib.sha256(code).digest() == checksum else None


def store(key: str, code: bytes) -> None:
    with contextlib.suppress(SpinError, RuntimeError):  # a full disk, or no home, only costs the cache
        write_atomically(_path(key), hashlib.sha256(code).digest() + code)


def folder() -> str:
    return os.environ.get("SPIN_ENV_CACHE") or platformdirs.user_cache_dir("spin-env", appauthor=False)


def _path(key: str) -> Path:
    tools = (sys.version, numba.__version__, np.__version__, numba.config.OPT, bool(numba.config.BOUNDSCHECK))
    name = hashlib.sha256(repr((key, tools)).encode()).hexdigest()[:32]
    return Path(folder(), name).expanduser()  # which raises if there is no home
