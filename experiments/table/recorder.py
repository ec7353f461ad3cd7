"""Where `--record` puts games."""

import itertools
import sys
import tempfile
import threading
from pathlib import Path

from spin_env.core.errors import SpinError
from spin_env.replay import Replay


class Recorder:
    """Saves to `path`, or beside it as NAME-2, NAME-3 and so on: no file is overwritten."""

    def __init__(self, path: Path) -> None:
        try:
            if path.is_dir():
                raise SpinError(f"--record takes a file's name, and {path} is a folder")
            path.parent.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=path.parent).close()
        except OSError as error:
            raise SpinError(f"cannot write {path}: {error.strerror}") from error
        self._path = path
        self._saving = threading.Lock()

    def free_path(self) -> Path:
        numbered = (self._path.with_stem(f"{self._path.stem}-{number}") for number in itertools.count(2))
        return next(path for path in itertools.chain([self._path], numbered) if not path.exists())

    def save(self, replay: Replay) -> None:
        with self._saving:
            path = self.free_path()
            replay.save(path)
        print(f"Recorded {path}", file=sys.stderr)
