"""Agent specs: the one place where such a string is taken apart."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from spin_env.core.errors import SpinError, one_of

RUN_FILES = ("agent.safetensors", "model.zip")  # what a training run's folder stands for
MAX_SIMS = 1_000_000


@dataclass(frozen=True)
class Spec:
    kind: Literal["built_in", "file", "factory"]
    base: str  # a name, a path, or `package.module:factory`
    settings: dict[str, Any]

    def named(self, base: str) -> str:
        """The spec as results record it, once its base is known in full."""
        settings = ",".join(f"{key}={value}" for key, value in self.settings.items())
        return f"{base}:{settings}" if settings else base

    def file(self) -> Path:
        """The checkpoint that a spec of the kind `file` stands for."""
        path = Path(self.base).expanduser()
        if path.is_dir():
            found = [path / name for name in RUN_FILES if (path / name).is_file()]
            if not found:
                raise SpinError(f"{self.base} holds no checkpoint: neither {' nor '.join(RUN_FILES)}")
            return found[0]
        if not path.is_file():
            raise SpinError(f"no checkpoint at {self.base}: there is no such file or folder")
        return path


def parse_spec(spec: object) -> Spec:
    """Take a spec apart. This loads nothing, and imports nothing."""
    if isinstance(spec, os.PathLike):
        spec = str(Path(spec).absolute())
    if not isinstance(spec, str) or not spec.strip():
        raise SpinError(f"an agent spec is a string such as 'heuristic', not {spec!r:.60}")
    if spec.startswith("py:"):
        return Spec("factory", spec.removeprefix("py:"), {})
    base, colon, setting = spec.rpartition(":")
    if not colon or "/" in setting or os.sep in setting or Path(spec).exists():
        base, settings = spec, {}
    else:
        key, _, value = setting.partition("=")
        one_of(f"setting in {spec!r}:", key, ["sims"])
        if not (value.isdecimal() and len(value) < 10 and 1 <= int(value) <= MAX_SIMS):
            raise SpinError(f"{spec!r}: sims must be a whole number from 1 to {MAX_SIMS:,}, not {value!r}")
        settings = {key: int(value)}
    return Spec("file" if "/" in base or os.sep in base or "." in base else "built_in", base, settings)
