"""A training run's folder: its files, and that no other run writes there."""

import contextlib
import json
import shutil
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from spin_env.agents.built_in import NETWORKS
from spin_env.agents.specs import parse_spec
from spin_env.core.errors import SpinError
from spin_env.experiments.training.plan import FORMAT, FORMAT_VERSION, Plan
from spin_env.files.formats import check_format
from spin_env.files.schema import parse
from spin_env.files.writing import write_atomically

PLAN = "run.json"
AGENT = "agent.safetensors"
TRAINER = "trainer.safetensors"
SB3_MODEL = "model.zip"
CURVE = "curve.png"
SNAPSHOTS = "snapshots"
LOGS = "tensorboard"
OPPONENTS = "opponents"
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
        for spec in filter(None, (plan.start_from, plan.target, *plan.opponents)):
            if (source := file_of(spec)) and source.resolve().is_relative_to(self.path.resolve()):
                raise SpinError(f"{spec} is in {self.path}, and would be overwritten; choose another folder")
        self._hold()
        for name in (AGENT, TRAINER, SB3_MODEL, CURVE):
            (self.path / name).unlink(missing_ok=True)
        for name in (SNAPSHOTS, LOGS, OPPONENTS):
            shutil.rmtree(self.path / name, ignore_errors=True)

    def reopen(self) -> Plan:
        file = self.path / PLAN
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
        if plan.version == 1 and plan.settings:
            added = {"optimizer": "adam", "weight_decay": 0.0, "blocks": 0, "action_features": True}
            plan = plan.model_copy(update={"settings": added | plan.settings})
        name, colon, settings = (plan.start_from or "").partition(":")
        if plan.version == 1 and f"{name}-v0" in NETWORKS:  # stored as typed, when v0 was the only one
            plan = plan.model_copy(update={"start_from": f"{name}-v0{colon}{settings}"})
        return plan.model_copy(update={"version": FORMAT_VERSION})

    def write_plan(self, plan: Plan) -> None:
        write_atomically(self.path / PLAN, plan.model_dump_json(indent=2) + "\n")

    def close(self) -> None:
        self._lock.release()

    def peek(self) -> dict[str, Any]:
        """The plan as it is stored, or nothing if this is no run."""
        with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
            fields: dict[str, Any] = json.loads((self.path / PLAN).read_bytes())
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
            for name in (
                PLAN,
                AGENT,
                TRAINER,
                SB3_MODEL,
                CURVE,
            ):  # drafts of a run that was killed as it wrote
                for draft in self.path.glob(f".{name}.*.tmp"):
                    draft.unlink()
        except Timeout:
            raise SpinError(f"another process is training in {self.path}") from None
        except OSError as error:
            raise SpinError(f"cannot write to {self.path}: {error.strerror}") from error
