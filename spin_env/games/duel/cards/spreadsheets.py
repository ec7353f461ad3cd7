"""Finding the header and the rows in a file that a spreadsheet saved."""

import csv
import itertools
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from spin_env.core.errors import SpinError
from spin_env.games.duel.cards.faults import columns
from spin_env.games.duel.cards.saved_files import SavedFile
from spin_env.games.duel.cards.spellings import field_name, to_number
from spin_env.games.duel.cards.vocabulary import card_id

_SEPARATORS = ",;\t"
_HEADER_WITHIN = 50  # rows that are not empty


@dataclass(frozen=True)
class Row:
    line: int
    cells: tuple[str, ...]

    def plain(self, column: int) -> object:
        """A cell, however it is spelt."""
        value = to_number(self.cells[column] if column < len(self.cells) else "")
        return card_id(value) if isinstance(value, str) else value

    def without(self, dropped: Collection[int]) -> "Row":
        return Row(self.line, tuple(cell for column, cell in enumerate(self.cells) if column not in dropped))


@dataclass(frozen=True)
class Spreadsheet:
    """A header, the rows below it, and whatever stands above it. Empty rows are left out."""

    file: SavedFile
    above: Sequence[Row]
    header: Row
    rows: Sequence[Row]
    comments: Sequence[Row]  # those below the header

    @property
    def headings(self) -> list[str]:
        return [heading for heading in self.header.cells if heading]

    def refuse_cards_above(self, is_card: Callable[[Sequence[str]], bool]) -> None:
        for row in self.above:
            if is_card(row.cells):
                place = self.file.at(row.line)
                raise SpinError(f"{place}: a card stands above the header (line {self.header.line})")

    def without_repeats(self, meaning: Callable[[str], str | None]) -> "Spreadsheet":
        """Without each column that means the same as another, and says nothing else in any row."""
        headings, first, repeats = self.header.cells, dict[str, int](), []
        meanings = {column: meant for column, heading in enumerate(headings) if (meant := meaning(heading))}
        # Of two alike, the one whose heading is spelt as we spell it is kept.
        for column in sorted(meanings, key=lambda column: field_name(headings[column]) != meanings[column]):
            kept = first.setdefault(meanings[column], column)
            rows_with_it = (row for row in self.rows if len(row.cells) > column and row.cells[column])
            if kept != column and all(row.plain(column) == row.plain(kept) for row in rows_with_it):
                repeats.append(column)
        if not (repeats and self.rows):
            return self
        self.file.note(self.header.line, f"skipped {columns([headings[n] for n in repeats])} as a repeat")
        dropped = set(repeats)
        rows = [row.without(dropped) for row in self.rows]
        return replace(self, header=self.header.without(dropped), rows=rows)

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


def find_spreadsheet(file: SavedFile, rate_header: Callable[[Sequence[str]], int]) -> Spreadsheet | None:
    """The table under the row, and with the separator, that `rate_header` rates highest above 0."""
    best, separator, header = 0, "", Row(0, ())
    filled = [number for number, line in enumerate(file.lines, 1) if line.strip(f' "{_SEPARATORS}')]
    for number in [number for number in filled if _may_be_header(file.lines[number - 1])][:_HEADER_WITHIN]:
        for candidate in _SEPARATORS:
            reader = csv.reader([file.lines[number - 1]], delimiter=candidate, skipinitialspace=True)
            cells = _tidy(next(reader))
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
    headings = [cell.lower() for cell in header.cells]
    rows = [row for row in rows if [cell.lower() for cell in row.cells] != headings]
    return Spreadsheet(file, above, header, rows, comments)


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
