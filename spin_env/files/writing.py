"""Writing files so that an interruption loses nothing."""

import os
from pathlib import Path

from spin_env.core.errors import SpinError


def write_atomically(path: Path, content: bytes | str) -> None:
    """Replace `path` with `content` in one step: a reader finds the old file or the new, never a part."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SpinError(f"cannot write {path}: {error.strerror}") from error
