"""Entries for cards, as a TOML file, a CSV file or dicts have them."""

import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from spin_env.core.errors import SpinError, note, unknown
from spin_env.games.duel.cards.faults import MAX_FAULTS_SHOWN, columns, quoted
from spin_env.games.duel.cards.headings import COUNT_HEADINGS, is_group_heading, is_prose
from spin_env.games.duel.cards.saved_files import SavedFile, check_version, read_file
from spin_env.games.duel.cards.spellings import (
    BUILT_IN,
    KEYS,
    field_name,
    is_remark,
    meant_field,
    unknown_field,
)
from spin_env.games.duel.cards.spreadsheets import Spreadsheet, find_spreadsheet
from spin_env.games.duel.cards.vocabulary import KINDS, MAX_CARDS, Card

_ENOUGH = MAX_CARDS + 1  # entries, to find that there are too many
_TOML_TABLE = re.compile(r"""\s*\[\[?[\s"']*\w+[\s"']*\]\]?\s*(#.*)?$""")
_TOML_CARD = re.compile(r"""\s*\[\[[\s"']*cards?[\s"']*\]\]""", re.IGNORECASE)
_TOML_KEY = re.compile(r"""\s*["']?([\w -]+)["']?\s*=""")
_TOML_FLAG = re.compile(r"^([\w\s-]+=\s*)(true|false)\b", re.IGNORECASE)


class Entry(NamedTuple):
    """One card as it was written, and where."""

    fields: Mapping[Any, Any]
    place: str
    field_places: Mapping[str, str] = {}


def read_entries(source: Any) -> list[Entry]:
    """The entries of a file or of a list of dicts, unchecked, and without what is plainly not ours."""
    if isinstance(source, list | tuple):
        entries = [_dict_entry(fields, f"cards[{index}]") for index, fields in enumerate(source[:_ENOUGH])]
        return _without_remarks(entries, "cards")
    if not isinstance(source, str | os.PathLike):
        raise SpinError(
            f"cards must be the path of a TOML or CSV file, or a list of dicts, not {source!r:.60}"
        )
    file = read_file(source)
    entries = _without_remarks(_toml_entries(file), file.name) if _is_toml(file) else _csv_entries(file)
    if not entries:
        raise SpinError(f"{file.name}: holds no cards")
    for text in file.notes:
        note(text)
    return entries


def defines_cards(file: SavedFile) -> bool:
    """Whether this is meant as a file of cards rather than as a crate, whose table may have types too."""
    if _is_toml(file):
        return True
    sheet = find_spreadsheet(file, _rate_header)
    names = {field_name(cell) for cell in sheet.headings} if sheet else set()
    return bool(names & {"dice", "parallel", BUILT_IN}) or bool(names and not names & set(COUNT_HEADINGS))


def _without_remarks(entries: Sequence[Entry], where: str) -> list[Entry]:
    """TOML and dicts are written for us alone, so only a known kind of remark is passed over."""
    keys = dict.fromkeys(str(key) for entry in entries for key in entry.fields)
    remarks = [key for key in keys if field_name(key) not in KEYS and is_remark(key)]
    if remarks:
        note(f"{where}: skipped {quoted(remarks)}, which no rule reads")
    return [e._replace(fields={k: v for k, v in e.fields.items() if k not in remarks}) for e in entries]


def _dict_entry(fields: Any, place: str) -> Entry:
    if isinstance(fields, Card):
        fields = fields.to_dict()
    if not isinstance(fields, Mapping):
        raise SpinError(f"{place}: a card is a table of fields, not {fields!r:.60}")
    return Entry(fields, place)


def _is_toml(file: SavedFile) -> bool:
    return file.name.lower().endswith(".toml") or any(_TOML_CARD.match(line) for line in file.lines)


def _toml_entries(file: SavedFile) -> list[Entry]:
    tables: list[Any] = []
    document = _parse_toml(file)
    for key in sorted(document, key=lambda key: key.lower() != "version"):  # a newer format explains the rest
        value, where = document[key], file.at(_line_of(file, key))
        if key.lower() == "version":
            check_version(value, where)
        elif field_name(key) in KEYS and key.lower() != "card":
            raise SpinError(f"{where}: {key!r} belongs to no card; put a line [[card]] above each card")
        elif key.lower() not in ("card", "cards"):
            raise SpinError(f"{where}: {unknown('field', key, ['card', 'version'])}")
        elif not isinstance(value, list):
            raise SpinError(f"{where}: each card starts with a line [[card]], in double brackets")
        elif tables:  # TOML keeps two lists then, and the cards' order is lost
            raise SpinError(f"{where}: spell every [[card]] line the same way")
        else:
            tables = value
    starts = [number for number, line in enumerate(file.lines, 1) if _TOML_CARD.match(line)]
    if len(starts) != len(tables):  # inline tables: tomllib keeps no line numbers
        return [_dict_entry(table, f"{file.name}, card {n}") for n, table in enumerate(tables[:_ENOUGH], 1)]
    return [
        Entry(table, file.at(start), _key_places(file, start))
        for table, start in zip(tables[:_ENOUGH], starts, strict=False)
    ]


def _parse_toml(file: SavedFile) -> dict[str, Any]:
    lines = [_TOML_FLAG.sub(lambda found: found[1] + found[2].lower(), line) for line in file.lines]
    try:
        return tomllib.loads("\n".join(_TOML_CARD.sub("[[card]]", line) for line in lines))
    except RecursionError:
        raise SpinError(f"{file.name}: not valid TOML: lists are nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        cause, _, position = str(error).partition(" (at ")
        found = re.match(r"line (\d+)", position)
        line = int(found[1]) if found else len(lines)
        hint = '; text goes in straight quotes, as in kind = "synth"' if cause == "Invalid value" else ""
        raise SpinError(f"{file.at(line)}: not valid TOML: {cause}{hint}") from error


def _line_of(file: SavedFile, key: str) -> int:
    start = re.compile(rf"""[\s\["']*{re.escape(key)}""")
    return next((number for number, line in enumerate(file.lines, 1) if start.match(line)), 1)


def _key_places(file: SavedFile, start: int) -> dict[str, str]:
    places = {}
    for number, line in enumerate(file.lines[start:], start + 1):
        if _TOML_TABLE.match(line):
            break
        if found := _TOML_KEY.match(line):
            places[field_name(found[1])] = file.at(number)
    return places


def _rate_header(cells: Sequence[str]) -> int:
    known = {field_name(cell) for cell in cells} & set(KEYS)
    return len(known) if len(known) > 1 or ("kind" in known and len(cells) > 1) else 0


def _csv_entries(file: SavedFile) -> list[Entry]:
    sheet = find_spreadsheet(file, _rate_header)
    if sheet is None:
        raise SpinError(
            f"{file.at(1)}: found no cards; expected TOML with a line [[card]] above each card,"
            " or CSV with a header row such as title,kind,dice"
        )
    sheet = sheet.without_repeats(_field_meant)
    skipped = _unread_columns(sheet)
    sheet.refuse_cards_above(_has_a_kind)
    for row in sheet.comments:
        if _has_a_kind(row.cells) and row.cells[0][1:2].isalpha():
            raise SpinError(
                f"{file.at(row.line)}: is this a card or a comment? A title cannot start with #;"
                " to leave the card out, put a space after the #"
            )
    entries: dict[frozenset[tuple[str, str]], Entry] = {}  # so that a row pasted twice is one card
    for row in sheet.rows:
        cells = {name: cell for name, cell in sheet.cells_by_column(row).items() if name not in skipped}
        content = frozenset(cells.items())
        if _is_card(cells) and content not in entries:
            entries[content] = Entry(cells, file.at(row.line))
        elif len(file.notes) < MAX_FAULTS_SHOWN:
            cause = "repeats another" if content in entries else "is no card"
            file.note(row.line, f"skipped the row {quoted([next(filter(None, row.cells))])}, which {cause}")
    return list(entries.values())[:_ENOUGH]


def _field_meant(heading: str) -> str | None:
    return field_name(heading) if field_name(heading) in KEYS else meant_field(heading)


def _has_a_kind(cells: Sequence[str]) -> bool:
    return len(cells) > 2 and any(cell.lower() in KINDS for cell in cells)


def _unread_columns(sheet: Spreadsheet) -> list[str]:
    """The headings that are plainly not ours. One that may be a slip for ours is refused."""
    where, headings = sheet.file.at(sheet.header.line), sheet.headings
    names = [field_name(heading) for heading in headings]
    for heading, name in zip(headings, names, strict=True):
        if name not in KEYS and meant_field(heading):
            raise SpinError(
                f"{where}: {unknown_field(heading)} If it is only a note, add 'notes' to its name"
            )
        if name in KEYS and names.count(name) > 1:
            raise SpinError(f"{where}: two columns are both {name}")
    unread = [heading for heading in headings if field_name(heading) not in KEYS]
    if "title" not in names:
        raise SpinError(f"{where}: no column is headed title or name; there are {quoted(headings)}")
    if unread:
        sheet.file.note(sheet.header.line, f"skipped {columns(unread)}, which no rule reads")
    return unread


def _is_card(cells: Mapping[str, str]) -> bool:
    """A sheet also has rows of remarks, headings such as SYNTHS, units and totals."""
    fields = {field_name(heading): cell for heading, cell in cells.items()}
    title = fields.get("title", "")
    if len(fields) > 1 and "kind" in fields:
        return True
    return bool(title) and not is_group_heading(title) and not (len(fields) == 1 and is_prose(title))
