"""Reading text as editors and spreadsheets save them."""

import os
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from spin_env.core.errors import SpinError
from spin_env.files.formats import check_format
from spin_env.files.plain_text import plain_line
from spin_env.files.reading import decode
from spin_env.games.duel.cards.spellings import whole_number_in

FORMAT_VERSION = 1
MAX_FILE_BYTES = 256 * 1024
MAX_LINE_LENGTH = 2000

_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\x1a]")
_ODD_SPACES = re.compile("[\xa0\u2009\u202f\u3000]")
_CODE_FENCE = re.compile(r" *```\w* *")  # which comes along when a list is copied from a chat or a README
_VERSION_LINE = re.compile(r'[\s"]*version\s*=\s*(.*?)[\s",;]*(#.*)?', re.IGNORECASE)


@dataclass(frozen=True)
class SavedFile:
    """The lines of a text file, whatever its encoding and line ends were."""

    name: str
    lines: tuple[str, ...]
    notes: list[str]  # how it was read, and what was left out

    def note(self, line: int, text: str) -> None:
        self.notes.append(f"{self.at(line)}: {text}")

    def at(self, line: int) -> str:
        return f"{self.name}, line {line}"

    def is_version_line(self, line: int) -> bool:
        """Whether this line says `version = N`. A version that we cannot read is refused."""
        found = _VERSION_LINE.fullmatch(self.lines[line - 1])
        if found:
            check_version(found[1], self.at(line))
        return bool(found)


def read_file(path: str | os.PathLike[str]) -> SavedFile:
    name = plain_line(os.fspath(path))
    try:
        location = Path(path).expanduser()
        if not location.is_file():
            raise SpinError(f"{name}: {'not a file' if location.exists() else 'no such file'}")
        with location.open("rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
    except (OSError, RuntimeError) as error:
        raise SpinError(f"{name}: cannot be read: {getattr(error, 'strerror', error)}") from error
    return from_bytes(content, name)


def from_bytes(content: bytes, name: str) -> SavedFile:
    name = plain_line(name)
    if len(content) > MAX_FILE_BYTES:
        raise SpinError(f"{name}: larger than the limit of {MAX_FILE_BYTES // 1024} KiB")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise SpinError(f"{name}: this is a workbook or an archive; save it as CSV or plain text")
    notes: list[str] = []
    text = unicodedata.normalize("NFC", decode(content, name, notes.append))
    text = _INVISIBLE.sub("", _ODD_SPACES.sub(" ", text))
    lines = re.split(r"\r*\n|\r", text)
    file = SavedFile(name, tuple("" if _CODE_FENCE.fullmatch(line) else line for line in lines), notes)
    for number, line in enumerate(file.lines, 1):
        if len(line) > MAX_LINE_LENGTH:
            raise SpinError(f"{file.at(number)}: longer than the limit of {MAX_LINE_LENGTH:,} characters")
    return file


def check_version(value: object, where: str) -> None:
    check_format({"version": whole_number_in(str(value)) or value}, where, FORMAT_VERSION)
