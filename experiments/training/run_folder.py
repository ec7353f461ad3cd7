"""A training run's folder: its files, and that no other run writes there."""

import json
import shutil
from pathlib import Path

from filelock import FileLock, Timeout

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
_LOCK = ".lock"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(path / _LOCK, timeout=0)

    def claim(self, plan: Plan, overwrite: bool) -> None:
        """Start a new run here. Only an earlier run's own files are ever removed, and only if asked."""
        present = self._contents()
        if present and not self._is_a_run():
            raise SpinError(f"{self.path} is not empty, and is not a training run; choose another folder")
        if present and not overwrite:
            raise SpinError(
                f"{self.path} already holds a run; resume or overwrite it, or choose another folder"
            )
        for spec in filter(None, (plan.start_from, plan.target, *plan.opponents)):
            source = Path(spec.partition(":sims=")[0]).expanduser()
            if source.exists() and source.resolve().is_relative_to(self.path.resolve()):
                raise SpinError(f"{spec} is in {self.path}, and would be overwritten; choose another folder")
        self._hold()
        for name in (AGENT, TRAINER, SB3_MODEL, CURVE):
            (self.path / name).unlink(missing_ok=True)
        for name in (SNAPSHOTS, LOGS):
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
        return parse(Plan, fields, str(file))

    def write_plan(self, plan: Plan) -> None:
        write_atomically(self.path / PLAN, plan.model_dump_json(indent=2) + "\n")

    def release(self) -> None:
        self._lock.release()

    def _is_a_run(self) -> bool:
        try:
            return bool(json.loads((self.path / PLAN).read_bytes())["format"] == FORMAT)
        except (OSError, ValueError, TypeError, KeyError):
            return False

    def _contents(self) -> list[Path]:
        if self.path.exists() and not self.path.is_dir():
            raise SpinError(f"{self.path} is a file, not a folder")
        return [entry for entry in self.path.glob("*") if not entry.name.startswith(".")]

    def _hold(self) -> None:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
        except Timeout:
            raise SpinError(f"another process is training in {self.path}") from None
        except OSError as error:
            raise SpinError(f"cannot write to {self.path}: {error.strerror}") from error
