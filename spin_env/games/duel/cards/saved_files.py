"""Reading text and tables as editors and spreadsheets save them."""

import csv
import itertools
import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from spin_env.core.errors import SpinError
from spin_env.files.formats import check_format
from spin_env.files.phrases import listed
from spin_env.files.reading import decode

FORMAT_VERSION = 1
MAX_FILE_BYTES = 256 * 1024
MAX_LINE_LENGTH = 2000
MAX_FAULTS_SHOWN = 10

_SEPARATORS = ",;\t"
_HEADER_WITHIN = 50  # rows that are not empty
_CODE_FENCE = re.compile(r" *```\w* *")  # which comes along when a list is copied from a chat or a README
_VERSION_LINE = re.compile(r'[\s"]*version\s*=\s*(.*?)[\s",;]*(#.*)?', re.IGNORECASE)


@dataclass(frozen=True)
class SavedFile:
    """The lines of a text file, whatever its encoding and line ends were."""

    name: str
    lines: tuple[str, ...]
    notes: list[str] = field(default_factory=list)  # what its reader left out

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


@dataclass(frozen=True)
class Row:
    line: int
    cells: tuple[str, ...]


@dataclass(frozen=True)
class Table:
    """A header, the rows below it, and whatever stands above it. Empty rows are left out."""

    file: SavedFile
    above: Sequence[Row]
    header: Row
    rows: Sequence[Row]
    comments: Sequence[Row]  # those below the header

    def cells_by_column(self, row: Row) -> dict[str, str]:
        """The cells of a row that are not empty, by their heading."""
        headings = self.header.cells
        for column, cell in enumerate(row.cells):
            is_row_number = column == 0 and cell.isdecimal()  # as pandas and R write them
            if cell and not is_row_number and (column >= len(headings) or not headings[column]):
                raise SpinError(
                    f"{self.file.at(row.line)}: {cell!r:.60} is in column {column + 1}, which has no heading;"
                    " a cell that holds the separator needs quotes around it"
                )
        return {heading: cell for heading, cell in zip(headings, row.cells, strict=False) if cell and heading}


def read_file(path: str | os.PathLike[str]) -> SavedFile:
    name = _printable(os.fspath(path))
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
    name = _printable(name)
    if len(content) > MAX_FILE_BYTES:
        raise SpinError(f"{name}: larger than the limit of {MAX_FILE_BYTES // 1024} KiB")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise SpinError(f"{name}: this is a workbook or an archive; save it as CSV or plain text")
    text = unicodedata.normalize("NFC", decode(content, name))
    text = re.sub("[\ufeff\u200b\u200e\u200f\x1a]", "", re.sub("[\xa0\u2009\u202f\u3000]", " ", text))
    lines = re.split(r"\r*\n|\r", text)
    file = SavedFile(name, tuple("" if _CODE_FENCE.fullmatch(line) else line for line in lines))
    for number, line in enumerate(file.lines, 1):
        if len(line) > MAX_LINE_LENGTH:
            raise SpinError(f"{file.at(number)}: longer than the limit of {MAX_LINE_LENGTH:,} characters")
    return file


def _printable(name: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in name)


def quoted(texts: Sequence[str], most: int = 15) -> str:
    """Users' words for a note, made short and safe to print."""
    rest = [f"{len(texts) - most} more"] if len(texts) > most else []
    return listed([repr(text[:60]) for text in texts[:most]] + rest)


def columns(headings: Sequence[str]) -> str:
    return f"the column{'s' * (len(headings) > 1)} {quoted(headings)}"


def find_table(file: SavedFile, rate_header: Callable[[Sequence[str]], int]) -> Table | None:
    """The table under the row, and with the separator, that `rate_header` rates highest above 0."""
    best, separator, header = 0, "", Row(0, ())
    filled = [number for number, line in enumerate(file.lines, 1) if line.strip(f' "{_SEPARATORS}')]
    for number in [number for number in filled if _may_be_header(file.lines[number - 1])][:_HEADER_WITHIN]:
        for candidate in _SEPARATORS:
            cells = _tidy(
                next(csv.reader([file.lines[number - 1]], delimiter=candidate, skipinitialspace=True))
            )
            if (rating := rate_header(cells)) > best:
                best, separator, header = rating, candidate, Row(number, cells)
    if not best:
        return None
    above = [
        Row(number, _tidy(file.lines[number - 1].replace('"', "").split(separator)))
        for number in filled
        if number < header.line
        and not _is_comment(file.lines[number - 1])
        and not file.is_version_line(number)
    ]
    rows, comments = _rows_below(file, header.line, separator)
    return Table(file, above, header, [row for row in rows if row.cells != header.cells], comments)


def _rows_below(file: SavedFile, header_line: int, separator: str) -> tuple[list[Row], list[Row]]:
    """The rows, and the comments between them. Within a quoted cell, a line is never a comment."""
    rows, comments = [], []
    numbered = enumerate(file.lines[header_line:], header_line + 1)
    for number, line in numbered:
        if _is_comment(line):
            comments.append(Row(number, _tidy(line.split(separator))))
            continue
        # The reader takes further lines only to finish a cell. It is strict, to catch a lost quote,
        # and so would be upset by spaces after a closing one.
        lines = itertools.chain([line], (text for _, text in numbered))
        trimmed = (re.sub(rf'" +(?={separator}|$)', '"', text) + "\n" for text in lines)
        try:
            cells = _tidy(next(csv.reader(trimmed, delimiter=separator, skipinitialspace=True, strict=True)))
        except csv.Error as error:
            raise SpinError(f"{file.at(number)}: a quotation mark is misplaced or never closed") from error
        if cells:
            rows.append(Row(number, cells))
    return rows, comments


def _tidy(cells: Sequence[str]) -> tuple[str, ...]:
    tidy = [" ".join(cell.split()) for cell in cells]
    while tidy and not tidy[-1]:
        tidy.pop()
    return tuple(tidy)


def _is_comment(line: str) -> bool:
    return bool(re.match(r"\s*(#(?!\d)|//)", line))  # `#1 Hit` is meant as a title: never drop it unseen


def _may_be_header(line: str) -> bool:
    return not _is_comment(line) or bool(re.match(rf"\s*# *[{_SEPARATORS}]", line))  # a column headed `#`


def whole_number_in(text: str) -> int | None:
    """The number in `3`, `+3`, or a spreadsheet's `3.0`, `3,00` and `3E+00`. `1,000` is ambiguous."""
    found = re.fullmatch(r"([+-]?\d{1,9})(?:[.,]00?)?(?:[eE]\+?00?)?", text.strip())
    return int(found[1]) if found else None


def check_version(value: object, where: str) -> None:
    check_format({"version": whole_number_in(str(value)) or value}, where, FORMAT_VERSION)


class Faults:
    """Gathers the faults of one file, so that a single run shows what there is to mend."""

    def __init__(self) -> None:
        self._messages: list[str] = []

    def __len__(self) -> int:
        return len(self._messages)

    def add(self, fault: object) -> None:
        if len(self._messages) == MAX_FAULTS_SHOWN:
            raise SpinError("\n".join([*self._messages, "and more"]))
        self._messages.append(str(fault))

    def raise_any(self) -> None:
        if self._messages:
            raise SpinError("\n".join(self._messages))
