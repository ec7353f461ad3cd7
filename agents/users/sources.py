"""A user's files as they were when a run began, so that every process of the run plays the same agent."""

import ast
import contextlib
import os
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from spin_env.agents.identity import fingerprint_of
from spin_env.core.compiler import cache
from spin_env.core.errors import say

Stamps = dict[str, tuple[int, int]]  # each file's size and time
_STANDARD_LIBRARY = sysconfig.get_path("stdlib") + os.sep
_CODE = (".py", ".pyc", ".nbi", ".nbc")  # the last two are Numba's cache
_MOST_HASHED = 2**26  # bytes of a data file: an agent may open a whole data set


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
        if name.startswith("spin_env."):
            return None
        if name not in self.sources:
            others = (finder.find_spec(name, path, target) for finder in sys.meta_path if finder is not self)
            found = next(filter(None, others), None)
            if found is None and any(kept.startswith(f"{name}.") for kept in self.sources):
                return ModuleSpec(name, None, is_package=True)  # a bare folder that this machine lacks
            if found is None or type(found.loader) is not SourceFileLoader or _is_library(found.loader.path):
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


class FileWatch:
    """An audit hook. Data cannot be served as code can, so it warns when a file read at the start differs."""

    def __init__(self, agent: str, stamps: Stamps) -> None:
        self.agent, self.stamps = agent, stamps
        self.is_starting = True

    def __call__(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or isinstance(arguments[0], int) or not (self.is_starting or self.stamps):
            return
        path = os.path.abspath(os.fsdecode(arguments[0]))  # noqa: PTH100
        if arguments[2] & (os.O_WRONLY | os.O_RDWR):
            self.stamps.pop(path, None)  # the agent's own notes
        elif (path in self.stamps or (self.is_starting and _is_data(path))) and Path(path).is_file():
            found = Path(path).stat()
            stamp = found.st_size, found.st_mtime_ns
            if self.stamps.setdefault(path, stamp) != stamp:
                del self.stamps[path]
                note = f"{self.agent} reads {path!r}, which has changed since the run began"
                say(f"{note}; the result may mix two agents")


def _is_data(path: str) -> bool:
    """No cache is, since the start that fills it reads less than the next."""
    folders = ("/proc", "/sys", "~/.cache", cache.folder())
    others = tuple(os.path.abspath(os.path.expanduser(folder)) + os.sep for folder in folders)  # noqa: PTH100, PTH111
    return not (path.endswith(_CODE) or path.startswith(others) or _is_library(path))


def _is_library(path: str) -> bool:
    return path.startswith(_STANDARD_LIBRARY) or not {"site-packages", "dist-packages"}.isdisjoint(
        Path(path).parts
    )


def already_imported(module: str) -> dict[str, Source]:
    """The source of a module that this process has, as another could not find one that was loaded by path."""
    spec = getattr(sys.modules.get(module), "__spec__", None)
    path = str(getattr(spec, "origin", ""))
    found = path.endswith(".py") and not _is_library(path) and Path(path).is_file()
    return {module: Source(path, Path(path).read_bytes())} if found else {}


def dependencies_of(sources: dict[str, Source], stamps: Stamps) -> str:
    """A fingerprint of the data that an agent read at its start, and of every module that it may import."""
    texts = {Path(path): text for path, text in sources.values()}
    unread = list(texts)
    while unread:
        path = unread.pop()
        for imported in _imported_files(path, texts[path]):
            if imported not in texts:
                texts[imported] = imported.read_bytes()
                unread.append(imported)
    hashes = [f"{path.name} {fingerprint_of(text)}" for path, text in texts.items()]
    for name, (size, _) in stamps.items():
        with contextlib.suppress(OSError), open(name, "rb") as file:  # noqa: PTH123
            hashes.append(f"{size} {fingerprint_of(file.read(_MOST_HASHED))}")
    return fingerprint_of(ascii(sorted(hashes)).encode())


def _imported_files(path: Path, text: bytes) -> Iterator[Path]:
    """The user's files that a module's import statements name, even those that no move has reached yet."""
    try:
        nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError):
        return
    searched = {Path.cwd(), path.parent, *(Path(root).absolute() for root in sys.path)}
    roots = [root for root in searched if not _is_library(f"{root}{os.sep}")]
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from _files_of(alias.name, roots)
        elif isinstance(node, ast.ImportFrom):
            folders = path.parents[node.level - 1 : node.level] if node.level else roots
            for alias in node.names:
                yield from _files_of(f"{node.module or ''}.{alias.name}".lstrip("."), folders)


def _files_of(module: str, folders: Sequence[Path]) -> Iterator[Path]:
    """Those of the module, and of the packages that hold it."""
    parts = module.split(".")
    for folder in folders if parts[0] != "spin_env" else ():
        for part in parts:
            yield from filter(os.path.isfile, (folder / f"{part}.py", folder / part / "__init__.py"))
            folder /= part
