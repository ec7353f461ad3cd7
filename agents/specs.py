"""Agent specs: the one place where such a string is taken apart."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from spin_env.core.errors import SpinError, one_of
from spin_env.files.writing import newest

RUN_FILES = ("agent.safetensors", "model.zip")  # what a training run's folder stands for
MAX_SIMS = 1_000_000
MAX_TEMPERATURE = 100


class _Setting(NamedTuple):
    wanted: str
    pattern: str
    kind: Callable[[str], Any] = str
    fits: Callable[[Any], bool] = lambda _: True


_SETTINGS = {
    "elo": _Setting("a whole number", r"-?\d{1,9}", int),
    "style": _Setting("a style's name", r"[\w-]+", str.lower),
    "temperature": _Setting(
        f"a number from 0 to {MAX_TEMPERATURE}",
        r"(\d+\.?\d*|\.\d+)(e-?\d+)?",
        float,
        lambda value: value <= MAX_TEMPERATURE,
    ),
    "sims": _Setting(
        f"a whole number from 1 to {MAX_SIMS:,}", r"\d{1,9}", int, lambda value: 1 <= value <= MAX_SIMS
    ),
    "search": _Setting("a search's name", r"\w+", str.lower),
    "careful": _Setting("yes or no", r"(?i)yes|no", str.lower),
    "network": _Setting("py:package.module:function", r"py:[\w.]+:\w+"),
}
# Settings follow the first colon that starts one, or else the last colon. They hold no slash.
_SETTINGS_AT = re.compile(rf":((?:{'|'.join(_SETTINGS)})\s*=[^/\\]*|[^:/\\]*)$")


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
            found = [newest(path / name) for name in RUN_FILES if (path / name).is_file()]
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
    found = None if os.path.exists(spec) else _SETTINGS_AT.search(spec)  # noqa: PTH110  # never raises
    base, settings = (spec[: found.start()], _read_settings(spec, found[1])) if found else (spec, {})
    return Spec("file" if "/" in base or os.sep in base or "." in base else "built_in", base, settings)


def without_version(name: str) -> str:
    """A built-in agent's name as people type it. Any other name stays as it is."""
    return re.sub(r"^(\w+)-v\d+(?=$|:)", r"\1", name)


def _read_settings(spec: str, text: str) -> dict[str, Any]:
    """In one order, so that an agent has one name however it was typed."""
    given: dict[str, Any] = {}
    for part in text.split(","):
        key, _, value = (word.strip() for word in part.partition("="))
        one_of(f"setting in {spec!r}:", key, _SETTINGS)
        if key in given:
            raise SpinError(f"{spec!r}: {key} is given twice")
        setting = _SETTINGS[key]
        if not (re.fullmatch(setting.pattern, value) and setting.fits(setting.kind(value))):
            raise SpinError(f"{spec!r}: {key} must be {setting.wanted}, not {value!r}")
        given[key] = setting.kind(value)
    return {key: given[key] for key in _SETTINGS if key in given}
