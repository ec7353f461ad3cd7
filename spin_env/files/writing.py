"""Writing files so that an interruption loses nothing."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from spin_env.core.errors import SpinError, cannot, note

# Windows replaces no file that a program has open. Most readers, and virus scanners, soon let go.
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.3, 0.5)


class FileInUse(SpinError):
    """The file could not be replaced, though its folder can be written to."""


def write_atomically(path: Path, content: bytes | str) -> None:
    """Replace `path` with `content` in one step: a reader finds the old file or the new, never a part."""
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """For content that is too large to hold: a file that becomes `path` once it is whole."""
    draft = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}.tmp")
    with cannot(f"write {path}"):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            _replace(draft, path)
        finally:
            draft.unlink(missing_ok=True)


def _replace(draft: Path, path: Path) -> None:
    for pause in (*_PAUSES, 0):
        with contextlib.suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    raise FileInUse(f"cannot replace {path}: it is open in another program, or is protected")


def stand_in(path: Path) -> Path:
    return path.with_stem(f"{path.stem}.newer")


def newest(path: Path) -> Path:
    """Where the last `keep_current` left this file."""
    return stand_in(path) if stand_in(path).is_file() else path


def keep_current(path: Path, save: Callable[[Path], None]) -> None:
    """Save a file that long work renews. While a reader holds it, the new one stands beside it."""
    try:
        save(path)
    except FileInUse as error:
        note(f"{error}; until it is free, the latest is {stand_in(path).name}")
        with contextlib.suppress(FileInUse):  # with both held, the next save has to do
            save(stand_in(path))
        return
    try:
        stand_in(path).unlink(missing_ok=True)
    except PermissionError:
        note(f"{stand_in(path)} is out of date, but is open in another program; delete it")
