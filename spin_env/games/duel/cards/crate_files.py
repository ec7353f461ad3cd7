"""The lines of a deck list, or of a CSV with a name and a count column."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from spin_env.core.errors import SpinError, unknown
from spin_env.games.duel.cards.saved_files import Faults, SavedFile, Table, find_table, whole_number_in
from spin_env.games.duel.cards.spellings import COLOR_ALIASES
from spin_env.games.duel.cards.vocabulary import Card, card_id

MAX_CRATE = 60

_COLUMNS = dict.fromkeys(("name", "title", "card", "id", "card-name", "card-title", "card-id"), "name")
_COLUMNS |= dict.fromkeys(("count", "copies", "quantity", "qty", "number", "amount"), "count")
_COUNT, _TIMES = r"(?P<count>[-+]?\d[\d.]*)", "[x\N{MULTIPLICATION SIGN}*]"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_COUNT} ?{_TIMES}[ ,;](?P<name>.+)",
        rf"{_COUNT}[ ,;](?P<name>.+)",
        rf"{_TIMES}{_COUNT} (?P<name>.+)",
        rf"(?P<name>.+)[ ,;]\(?{_TIMES} ?{_COUNT}\)?",
        rf"(?P<name>.+) {_COUNT}{_TIMES}",
        rf"(?P<name>.+)[,;] ?{_COUNT}",
        rf"(?P<name>.+) \({_COUNT}\)",
    )
]
_COMMENT = re.compile("#|//")
_HEADING = re.compile(r"(crate|deck|songs|synths|samples|effects|loops)(-\d+)?")


class Copies(NamedTuple):
    card: str
    number: int


class CardNames:
    """Finds cards by title or id, however they are capitalised and punctuated."""

    def __init__(self, cards: Sequence[Card]) -> None:
        self.titles = {card.id: card.title for card in cards}

    def find(self, name: str) -> str | None:
        written = card_id(name.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
        return next((id_ for id_ in (written, _recolored(written)) if id_ in self.titles), None)

    def require(self, name: object) -> str:
        found = self.find(name) if isinstance(name, str) else None
        if found is None:
            raise SpinError(unknown("card", name, self.titles))
        return found


def _recolored(written: str) -> str:
    return "-".join(COLOR_ALIASES.get(word, word) for word in written.split("-"))


def read_crate(file: SavedFile, names: CardNames) -> dict[str, int]:
    """Card id to count. A card that is listed twice adds up."""
    counts: dict[str, int] = {}
    faults = Faults()
    for line, read in _readers(file, names):
        try:
            copies = read()
        except SpinError as fault:
            faults.add(f"{file.at(line)}: {fault}")
            continue
        if copies:
            counts[copies.card] = counts.get(copies.card, 0) + copies.number
            if sum(counts.values()) > MAX_CRATE:
                faults.add(f"{file.at(line)}: this takes the crate past the limit of {MAX_CRATE} cards")
                break
    faults.raise_any()
    return counts


def _readers(file: SavedFile, names: CardNames) -> Iterator[tuple[int, Callable[[], Copies | None]]]:
    table = find_table(file, lambda cells: _rate_header(cells, names))
    if table is not None:
        _check_columns(table, names)
        for row in table.rows:
            yield row.line, partial(_read_row, table.cells_by_column(row), names)
        return
    for line, text in enumerate(file.lines, 1):
        if text.strip() and not file.is_version_line(line):
            yield line, partial(_read_line, text, names)


def _read_line(line: str, names: CardNames) -> Copies | None:
    """Every way to read the line is tried, since titles too may hold numbers and a `#`."""
    line = ",".join(" ".join(cell.split()) for cell in line.replace('"', "").split("\t") if cell.strip())
    ends = [*(found.start() for found in islice(_COMMENT.finditer(line), 3)), len(line)]
    texts = [line[:end].strip(" ,;") for end in ends]
    if not texts[0]:
        return None
    readings = {
        Copies(card, number)
        for marks, text in enumerate(texts)
        for count, name in _splits(text)
        if (card := names.find(name)) and (number := _count_in(count)) is not None
        if marks <= len(_COMMENT.findall(names.titles[card]))
    }
    if len(readings) == 1:
        return readings.pop()
    if readings:
        choices = " or ".join(f"'{number}x {card}'" for card, number in sorted(readings))
        raise SpinError(f"{texts[-1]!r:.80} can be read in more than one way; write {choices}")
    if _HEADING.fullmatch(card_id(texts[0])):
        return None
    splits = list(_splits(texts[0]))
    count, name = next((split for split in splits if names.find(split[1])), splits[0])
    if _count_in(count) is None and not names.find(name):
        name = texts[0]  # the number is more likely a part of the title, as in 808 Cowbell
    return Copies(names.require(name.strip(" ,;")), _required_count(count))


def _splits(text: str) -> Iterator[tuple[str, str]]:
    for form in _FORMS:
        if found := form.fullmatch(text):
            yield found["count"], found["name"]
    yield "1", text


def _count_in(text: str) -> int | None:
    count = whole_number_in(text)
    return count if count is not None and 0 <= count <= MAX_CRATE else None


def _required_count(text: str) -> int:
    count = _count_in(text)
    if count is None:
        raise SpinError(f"a count must be a whole number from 0 to {MAX_CRATE}, not {text!r:.60}")
    return count


def _rate_header(cells: Sequence[str], names: CardNames) -> int:
    if any(names.find(name) for cell in cells[:1] for _, name in _splits(_COMMENT.split(cell)[0].strip())):
        return 0  # a deck list's line, whatever its comment says
    if any(_count_in(cell) is not None or names.find(cell) for cell in cells) or len(cells) < 2:
        return 0
    return len({_COLUMNS[card_id(cell)] for cell in cells if card_id(cell) in _COLUMNS})


def _check_columns(table: Table, names: CardNames) -> None:
    where = table.file.at(table.header.line)
    headings = [heading for heading in table.header.cells if heading]
    for heading in headings:
        if card_id(heading) not in _COLUMNS:
            raise SpinError(f"{where}: {unknown('column', heading, ['name', 'count'])}")
    if sorted(_COLUMNS[card_id(heading)] for heading in headings) != ["count", "name"]:
        raise SpinError(f"{where}: a crate has one name column and one count column")
    for row in table.above:
        if any(names.find(name) for cell in row.cells for _, name in _splits(cell)):
            raise SpinError(
                f"{table.file.at(row.line)}: a card stands above the header (line {table.header.line})"
            )


def _read_row(cells: Mapping[str, str], names: CardNames) -> Copies:
    values = {_COLUMNS[card_id(heading)]: cell for heading, cell in cells.items()}
    if "name" not in values:
        raise SpinError("the card's name is missing")
    card = names.require(values["name"])
    if "count" not in values:
        raise SpinError(f"the count of {names.titles[card]} is missing; write 0 to leave the card out")
    return Copies(card, _required_count(re.sub(f"(?i)^{_TIMES}|{_TIMES}$", "", values["count"])))
