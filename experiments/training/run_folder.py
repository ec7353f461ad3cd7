"""A training run's folder: what the run is, how far it has got, and that no other run writes there."""

import json
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from spin_env.core.errors import SpinError
from spin_env.core.version import VERSION
from spin_env.files.schema import Schema, parse
from spin_env.files.writing import write_atomically

FORMAT = "spin-env run"
FORMAT_VERSION = 1

PLAN = "run.json"
AGENT = "agent.safetensors"
TRAINER = "trainer.safetensors"
SB3_MODEL = "model.zip"
CURVE = "curve.png"
SNAPSHOTS = "snapshots"
LOGS = "tensorboard"
_LOCK = ".lock"


class Plan(Schema):
    """What a run was asked to do: all that `--resume` needs besides the latest checkpoint."""

    format: str = FORMAT
    version: int = FORMAT_VERSION
    package: str = VERSION
    algo: str
    game: str
    options: dict[str, Any]
    mixed: bool  # whether it trains on the game's mix of variants
    seed: int
    minutes: float | None
    steps: int | None
    settings: dict[str, Any]
    start_from: str | None = None  # the spec of the network whose weights it began with
    inherited: dict[str, Any] = {}  # that network's history
    target: str | None = None  # for a best response, the spec of the frozen agent
    opponents: list[str] = []  # the specs of agents that the user added to the league
    commands: list[str]


class Progress(Schema):
    decisions: int = 0
    games: int = 0
    updates: int = 0
    seconds: float = 0.0
    curve: list[dict[str, float]] = []

    def share_of(self, plan: Plan) -> float:
        """How much of the run's budget is spent."""
        return min(
            1.0, self.decisions / plan.steps if plan.steps else self.seconds / (60 * (plan.minutes or 1))
        )


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(path / _LOCK, timeout=0)

    def claim(self, plan: Plan, overwrite: bool) -> None:
        """Start a new run here. Only an earlier run's own files are ever removed, and only if asked."""
        present = self._contents()
        if present and not self._is_a_run():
            raise SpinError(f"{self.path} is not empty, and is not a training run; choose another --out")
        if present and not overwrite:
            raise SpinError(
                f"{self.path} already holds a run; pass --resume or --overwrite, or choose another --out"
            )
        for spec in filter(None, (plan.start_from, plan.target, *plan.opponents)):
            source = Path(spec.partition(":sims=")[0]).expanduser()
            if source.exists() and source.resolve().is_relative_to(self.path.resolve()):
                raise SpinError(f"{spec} is in {self.path}, and would be overwritten; choose another --out")
        self._hold()
        for name in (AGENT, TRAINER, SB3_MODEL, CURVE):
            (self.path / name).unlink(missing_ok=True)
        for name in (SNAPSHOTS, LOGS):
            shutil.rmtree(self.path / name, ignore_errors=True)
        self.write_plan(plan)

    def reopen(self) -> Plan:
        file = self.path / PLAN
        if not file.is_file():
            raise SpinError(f"there is no run to resume in {self.path}")
        self._hold()
        try:
            fields = json.loads(file.read_bytes())
        except ValueError as error:
            raise SpinError(f"{file} is damaged: {error}") from error
        if (
            isinstance(fields, dict)
            and isinstance(fields.get("version"), int)
            and fields["version"] > FORMAT_VERSION
        ):
            raise SpinError(f"{file} has format version {fields['version']}, which needs a newer spin-env")
        if (self.path / AGENT).exists() and not (self.path / TRAINER).exists():
            raise SpinError(
                f"{self.path} has lost its {TRAINER}; use --start-from {self.path} with a new --out"
            )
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
            raise SpinError(f"{self.path} is a file; --out takes a folder")
        return [entry for entry in self.path.glob("*") if not entry.name.startswith(".")]

    def _hold(self) -> None:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
        except Timeout:
            raise SpinError(f"another process is training in {self.path}") from None
        except OSError as error:
            raise SpinError(f"cannot write to {self.path}: {error.strerror}") from error


@contextmanager
def stop_requests() -> Iterator[threading.Event]:
    """Turn Ctrl-C and SIGTERM into a flag, so that a run stops between updates, with a checkpoint."""
    asked = threading.Event()
    signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    earlier = {number: signal.signal(number, lambda *_: asked.set()) for number in signals}
    try:
        yield asked
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
