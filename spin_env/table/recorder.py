"""Where `--record` puts games, however they stop."""

import contextlib
import itertools
import signal
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from spin_env.core.errors import SpinError, cannot, say
from spin_env.replays.replay import Replay


class Recorder:
    """Saves to `path`, or beside it as NAME-2, NAME-3 and so on: no file is overwritten."""

    def __init__(self, path: Path) -> None:
        with cannot(f"write {path}"):
            if path.is_dir():
                raise SpinError(f"a game is recorded to a file, and {path} is a folder")
            path.parent.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=path.parent).close()
        self._path = path
        self._saving = threading.Lock()

    def _free_path(self) -> Path:
        numbered = (self._path.with_stem(f"{self._path.stem}-{number}") for number in itertools.count(2))
        return next(path for path in itertools.chain([self._path], numbered) if not path.exists())

    def save(self, replay: Replay, earlier: Path | None = None) -> Path:
        """`earlier` is where this same game was saved before, which it then replaces."""
        with self._saving:
            path = earlier or self._free_path()
            replay.save(path)
        say(f"Recorded {path}", prefix="")
        return path


@contextlib.contextmanager
def endings_as_interrupts() -> Iterator[None]:
    """Make `kill` and a closed terminal unwind as Ctrl-C does, so that games in progress are saved."""
    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    heeded = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]  # as under `nohup`
    usual = {number: signal.signal(number, signal.default_int_handler) for number in heeded}
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
