"""A user's modules as they were when a run began, so that every process of the run imports the same code."""

import os
import sys
import sysconfig
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import NamedTuple


class Source(NamedTuple):
    path: str
    text: bytes


class SourceKeeper:
    """An import hook. It serves modules from `sources`, and adds each other module of the user's to them."""

    def __init__(self, sources: dict[str, Source]) -> None:
        self.sources = sources

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self.sources:
            others = (finder.find_spec(name, path, target) for finder in sys.meta_path if finder is not self)
            found = next(filter(None, others), None)
            if found is None and any(kept.startswith(f"{name}.") for kept in self.sources):
                return ModuleSpec(name, None, is_package=True)  # a bare folder that this machine lacks
            if found is None or type(found.loader) is not SourceFileLoader or _is_installed(found):
                return found
            self.sources[name] = Source(found.loader.path, Path(found.loader.path).read_bytes())
        source = self.sources[name]
        return spec_from_file_location(name, source.path, loader=_KeptLoader(name, source))


class _KeptLoader(SourceFileLoader):
    """It skips `.pyc` files too, which miss an edit that keeps a file's size within one second."""

    def __init__(self, name: str, source: Source) -> None:
        super().__init__(name, source.path)
        self._text = source.text

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self._text, self.path)


def _is_installed(found: ModuleSpec) -> bool:
    origin = str(found.origin)
    return (
        found.name.partition(".")[0] == "spin_env"
        or origin.startswith(sysconfig.get_path("stdlib") + os.sep)
        or not {"site-packages", "dist-packages"}.isdisjoint(Path(origin).parts)
    )
