"""A training run's folder: its files, and that no other run writes there."""

import contextlib
import json
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from spin_env.agents.built_in import NETWORKS
from spin_env.agents.specs import parse_spec
from spin_env.core.errors import SpinError
from spin_env.experiments.training.plan import FORMAT, FORMAT_VERSION, Plan
from spin_env.experiments.training.run_files import (
    AGENT,
    DRAFT,
    PLAN,
    SNAPSHOTS,
    TRAINER,
    names_taken,
    written_by,
)
from spin_env.files.formats import check_format
from spin_env.files.schema import parse
from spin_env.files.writing import keep_current, newest, write_atomically

_LOCK = ".lock"


def file_of(name: str) -> Path | None:
    """The file that an agent of this name came from, if it came from one that is still there."""
    with contextlib.suppress(SpinError):
        if (spec := parse_spec(name)).kind == "file":
            return spec.file()
    return None


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(path / _LOCK, timeout=0)

    def claim(self, plan: Plan, overwrite: bool) -> None:
        """Start a new run here. Only an earlier run's own files are ever removed, and only if asked."""
        present = self._contents()
        if present and not self.peek():
            raise SpinError(f"{self.path} is not empty, and is not a training run; choose another folder")
        if present and not overwrite:
            raise SpinError(
                f"{self.path} already holds a run; resume or overwrite it, or choose another folder"
            )
        self._hold()
        earlier = self._own_files(plan.algo)
        for spec in filter(None, (plan.start_from, plan.target, *plan.opponents)):
            if (source := file_of(spec)) and any(map(source.samefile, earlier)):
                raise SpinError(f"{spec} is in {self.path}, and would be overwritten; choose another folder")
        for path in earlier:
            try:
                path.unlink()
            except OSError as error:
                raise SpinError(f"cannot remove {path}: {error.strerror}") from error

    def _own_files(self, algo: str) -> list[Path]:
        """Those of the run that is here. No other file may have a name that a run of `algo` takes."""
        own = list(written_by(self.path, self.peek()))
        for path in names_taken(self.path, algo):
            if path not in own:
                raise SpinError(
                    f"{path} was not written by the run there, which needs that name; move it away"
                )
        return own

    def reopen(self) -> Plan:
        file = newest(self.path / PLAN)
        if not file.is_file():
            raise SpinError(f"there is no run to resume in {self.path}")
        self._hold()
        try:
            fields = json.loads(file.read_bytes())
        except ValueError as error:
            raise SpinError(f"{file} is damaged: {error}") from error
        check_format(fields, file, FORMAT_VERSION)
        if (self.path / AGENT).exists() and not (self.path / TRAINER).exists():
            raise SpinError(f"{self.path} has lost its {TRAINER}; start from it in a new folder")
        plan = parse(Plan, fields, str(file))
        self._own_files(plan.algo)
        if plan.version == 1 and plan.settings:
            added = {"optimizer": "adam", "weight_decay": 0.0, "blocks": 0, "action_features": True}
            plan = plan.model_copy(update={"settings": added | plan.settings})
        name, colon, settings = (plan.start_from or "").partition(":")
        if plan.version == 1 and f"{name}-v0" in NETWORKS:  # stored as typed, when v0 was the only one
            plan = plan.model_copy(update={"start_from": f"{name}-v0{colon}{settings}"})
        return plan.model_copy(update={"version": FORMAT_VERSION})

    def write_plan(self, plan: Plan) -> None:
        text = plan.model_dump_json(indent=2) + "\n"
        keep_current(self.path / PLAN, lambda path: write_atomically(path, text))

    def close(self) -> None:
        self._lock.release()

    def peek(self) -> dict[str, Any]:
        """The plan as it is stored, or nothing if this is no run."""
        with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
            fields: dict[str, Any] = json.loads(newest(self.path / PLAN).read_bytes())
            if fields["format"] == FORMAT:
                return fields
        return {}

    def _contents(self) -> list[Path]:
        if self.path.exists() and not self.path.is_dir():
            raise SpinError(f"{self.path} is a file, not a folder")
        return [entry for entry in self.path.glob("*") if not entry.name.startswith(".")]

    def _hold(self) -> None:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
            for draft in (*self.path.glob(".*.tmp"), *self.path.glob(f"{SNAPSHOTS}/.*.tmp")):
                if DRAFT.fullmatch(draft.name):  # of a run that was killed as it wrote
                    draft.unlink()
        except Timeout:
            raise SpinError(f"another process is training in {self.path}") from None
        except OSError as error:
            raise SpinError(f"cannot write to {self.path}: {error.strerror}") from error
