"""Extra cards from a TOML file, a CSV file or dicts."""

import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from spin_env.core.errors import SpinError, unknown
from spin_env.games.duel.cards.saved_files import Faults, SavedFile, check_version, find_table, read_file
from spin_env.games.duel.cards.spellings import FIELDS, field_name
from spin_env.games.duel.cards.vocabulary import KINDS, MAX_CARDS, Card, built_in_cards

_ACTION_WORDS = ("head", "tail", "parallel")  # these follow a card's id in an action's name
_TOML_TABLE = re.compile(r"""\s*\[\[?[\s"']*\w+[\s"']*\]\]?\s*(#.*)?$""")
_TOML_CARD = re.compile(r"""\s*\[\[[\s"']*cards?[\s"']*\]\]""", re.IGNORECASE)
_TOML_KEY = re.compile(r"""\s*["']?([\w -]+)["']?\s*=""")
_TOML_FLAG = re.compile(r"^([\w\s-]+=\s*)(true|false)\b", re.IGNORECASE)


@dataclass(frozen=True)
class _Entry:
    """One card as it was written, and where."""

    fields: Mapping[Any, Any]
    place: str
    field_places: Mapping[str, str] = field(default_factory=dict)


def load_cards(source: Any) -> tuple[Card, ...]:
    """The extra cards in `source`: the path of a file, or a list of dicts as `Card.to_dict` gives."""
    if isinstance(source, str | os.PathLike):
        file = read_file(source)
        entries = _toml_entries(file) if _is_toml(file) else _csv_entries(file)
        if not entries:
            raise SpinError(f"{file.name}: holds no cards")
    elif isinstance(source, list | tuple):
        entries = [_dict_entry(fields, f"cards[{index}]") for index, fields in enumerate(source[:MAX_CARDS])]
    else:
        raise SpinError(
            f"cards must be the path of a TOML or CSV file, or a list of dicts, not {source!r:.60}"
        )
    return _checked(entries) if entries else ()


def defines_cards(file: SavedFile) -> bool:
    """Whether this is meant as a file of cards rather than as a crate."""
    return _is_toml(file) or find_table(file, _rate_header) is not None


def _checked(entries: Sequence[_Entry]) -> tuple[Card, ...]:
    room = MAX_CARDS - len(built_in_cards())
    if len(entries) > room:
        raise SpinError(f"{entries[room].place}: more than the limit of {room} extra cards")
    from spin_env.games.duel.cards.card_schema import CardFault, check_card

    cards, faults = [], Faults()
    taken = {card.id: f"the built-in {card.title}" for card in built_in_cards()}
    for entry in entries:
        try:
            card = check_card(entry.fields)
            if clash := _clash(card, taken):
                raise CardFault("title", f"title: {clash}; choose another title")
        except CardFault as fault:
            faults.add(f"{entry.field_places.get(fault.field, entry.place)}: {fault}")
        else:
            taken[card.id] = f"{card.title} ({entry.place})"
            cards.append(card)
    faults.raise_any()
    return tuple(cards)


def _clash(card: Card, taken: Mapping[str, str]) -> str:
    if card.id in taken:
        return f"{card.title!r} has the same id, {card.id}, as {taken[card.id]}"
    if card.id in _ACTION_WORDS:
        return f"{card.id!r} is a word of the actions, as in 'play clap head parallel'"
    for other, owner in taken.items():
        short, long = sorted((card.id, other), key=len)
        if long.startswith(f"{short}-") and set(long[len(short) + 1 :].split("-")) <= set(_ACTION_WORDS):
            return f"'play {long.replace('-', ' ')}' could mean this card or {owner}"
    return ""


def _dict_entry(fields: Any, place: str) -> _Entry:
    if isinstance(fields, Card):
        fields = fields.to_dict()
    if not isinstance(fields, Mapping):
        raise SpinError(f"{place}: a card is a table of fields, not {fields!r:.60}")
    return _Entry(fields, place)


def _is_toml(file: SavedFile) -> bool:
    return file.name.lower().endswith(".toml") or any(_TOML_CARD.match(line) for line in file.lines)


def _toml_entries(file: SavedFile) -> list[_Entry]:
    tables: list[Any] = []
    document = _parse_toml(file)
    for key in sorted(document, key=lambda key: key.lower() != "version"):  # a newer format explains the rest
        value, where = document[key], file.at(_line_of(file, key))
        if key.lower() == "version":
            check_version(value, where)
        elif field_name(key) in FIELDS:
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
        return [_dict_entry(table, f"{file.name}, card {n}") for n, table in enumerate(tables[:MAX_CARDS], 1)]
    return [
        _Entry(table, file.at(start), _key_places(file, start))
        for table, start in zip(tables[:MAX_CARDS], starts, strict=False)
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
    known = {field_name(cell) for cell in cells} & set(FIELDS)
    return len(known) if len(known) > 1 or ("kind" in known and len(cells) > 1) else 0


def _csv_entries(file: SavedFile) -> list[_Entry]:
    table = find_table(file, _rate_header)
    if table is None:
        raise SpinError(
            f"{file.at(1)}: found no cards; expected TOML with a line [[card]] above each card,"
            " or CSV with a header row such as title,kind,dice"
        )
    headings = [heading for heading in table.header.cells if heading]
    names = [field_name(heading) for heading in headings]
    for heading, name in zip(headings, names, strict=True):
        if name not in FIELDS:
            raise SpinError(f"{file.at(table.header.line)}: {unknown('field', heading, FIELDS)}")
        if names.count(name) > 1:
            raise SpinError(f"{file.at(table.header.line)}: two columns are both {name}")
    for row in table.above:
        if len(row.cells) > 2 and any(cell.lower() in KINDS for cell in row.cells):
            raise SpinError(f"{file.at(row.line)}: a card stands above the header (line {table.header.line})")
    for row in table.comments:
        if (
            len(row.cells) > 2
            and any(cell.lower() in KINDS for cell in row.cells[1:])
            and row.cells[0][1:2].isalpha()
        ):
            raise SpinError(
                f"{file.at(row.line)}: is this a card or a comment? A title cannot start with #;"
                " to leave the card out, put a space after the #"
            )
    return [_Entry(table.cells_by_column(row), file.at(row.line)) for row in table.rows[:MAX_CARDS]]
