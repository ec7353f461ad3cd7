"""A training run's folder: that it is this run's, and that no other writes there."""

import contextlib
import json
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from spin_env.agents.identity import fingerprint_of
from spin_env.agents.specs import parse_spec
from spin_env.core.errors import SpinError, cannot, need
from spin_env.experiments.training import run_files
from spin_env.experiments.training.config import FORMAT, RunConfig, read_config
from spin_env.experiments.training.run_files import AGENT, CONFIG, OPPONENTS, TRAINER
from spin_env.files.writing import keep_current, newest, write_atomically

_LOCK = ".lock"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(path / _LOCK, timeout=0)

    def claim(self, config: RunConfig, overwrite: bool) -> None:
        """Start a new run here. Only an earlier run's own files are ever removed, and only if asked."""
        need(self.path.is_dir() or not self.path.exists(), f"{self.path} is a file, not a folder")
        if any(self.path.glob("[!.]*")):
            need(self.peek(), f"{self.path} is not empty, and is not a training run; choose another folder")
            need(overwrite, f"{self.path} already holds a run; resume or overwrite it, or choose another")
        self._hold()
        earlier = self._own_files(config.algo)
        for spec in filter(None, (config.start_from, config.target, *config.opponents)):
            if (source := _file_of(spec)) and any(map(source.samefile, earlier)):
                raise SpinError(f"{spec} is in {self.path}, and would be overwritten; choose another folder")
        for path in earlier:
            with cannot(f"remove {path}"):
                path.unlink()

    def _own_files(self, algo: str) -> list[Path]:
        """Those of the run that is here. No other file may have a name that a run of `algo` takes."""
        own = list(run_files.written_by(self.path, self.peek()))
        for path in run_files.names_taken(self.path, algo):
            if path not in own:
                raise SpinError(
                    f"{path} was not written by the run there, which needs that name; move it away"
                )
        return own

    def reopen(self) -> RunConfig:
        file = newest(self.path / CONFIG)
        need(file.is_file(), f"there is no run to resume in {self.path}")
        self._hold()
        try:
            fields = json.loads(file.read_bytes())
        except ValueError as error:
            raise SpinError(f"{file} is damaged: {error}") from error
        config = read_config(fields, str(file))
        if (self.path / AGENT).exists() and not (self.path / TRAINER).exists():
            raise SpinError(f"{self.path} has lost its {TRAINER}; start from it in a new folder")
        self._own_files(config.algo)
        return config

    def record(self, config: RunConfig) -> None:
        """Write `config`, and a copy of each opponent's file, so that a resumed run meets the same agents."""
        text = config.model_dump_json(indent=2) + "\n"
        keep_current(self.path / CONFIG, lambda path: write_atomically(path, text))
        for name, fingerprint in config.fingerprints.items():
            source = _file_of(name)
            if source and fingerprint_of(content := source.read_bytes()) == fingerprint:
                copy = self.path / OPPONENTS / f"{fingerprint}{source.suffix}"
                if not copy.exists():
                    write_atomically(copy, content)

    def close(self) -> None:
        self._lock.release()

    def peek(self) -> dict[str, Any]:
        """The configuration as it is stored, or nothing if this is no run."""
        with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
            fields: dict[str, Any] = json.loads(newest(self.path / CONFIG).read_bytes())
            if fields["format"] == FORMAT:
                return fields
        return {}

    def _hold(self) -> None:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
            for draft in run_files.drafts_in(self.path):
                draft.unlink()
        except Timeout:
            raise SpinError(f"another process is training in {self.path}") from None
        except OSError as error:
            raise SpinError(f"cannot write to {self.path}: {error.strerror}") from error


def _file_of(name: str) -> Path | None:
    """The file that an agent of this name came from, if it came from one that is still there."""
    with contextlib.suppress(SpinError):
        if (spec := parse_spec(name)).kind == "file":
            return spec.file()
    return None
