"""A crate in a spreadsheet: which columns hold the name, the count and the sideboard."""

from collections.abc import Iterator, Mapping, Sequence

from spin_env.core.errors import SpinError, nearest
from spin_env.games.duel.cards.card_names import CardNames
from spin_env.games.duel.cards.faults import columns
from spin_env.games.duel.cards.headings import COUNT_HEADINGS
from spin_env.games.duel.cards.importers.deck_lines import (
    count_in,
    is_like_a_title,
    is_remark_line,
    splits,
    without_comment,
)
from spin_env.games.duel.cards.importers.sections import REMARKS, Listed, Sections, aside_named
from spin_env.games.duel.cards.spellings import KEYS, field_name, is_remark, to_flag
from spin_env.games.duel.cards.spreadsheets import Spreadsheet
from spin_env.games.duel.cards.vocabulary import card_id

# Each role's headings, then those that serve only in their absence: beside Quantity, Number is no count.
_HEADINGS = {
    "name": (("name", "title", "card", "card-name", "card-title"), ("id", "card-id")),
    "count": (COUNT_HEADINGS, ("number", "main", "mainboard", "maindeck")),
}
_ROLES = {heading: role for role, (sure, unsure) in _HEADINGS.items() for heading in sure + unsure}
_SECTION_HEADINGS = ("board", "section", "zone", "category", "categories", "deck", "location", "list")


class CrateSheet:
    def __init__(self, sheet: Spreadsheet, names: CardNames) -> None:
        sheet = sheet.without_repeats(_role_meant)
        self.file, self.names, headings = sheet.file, names, sheet.headings
        self.where = self.file.at(sheet.header.line)
        for heading in headings:
            self._refuse_near_miss(heading)
        self.name, self.count = (self._column(role, headings) for role in _HEADINGS)
        sheet.refuse_cards_above(lambda cells: any(_names_a_card(cell, names) for cell in cells))
        self.rows = {row.line: sheet.cells_by_column(row) for row in sheet.rows}
        self.sections = [heading for heading in headings if card_id(heading) in _SECTION_HEADINGS]
        self.flags = {heading: aside for heading in headings if (aside := self._flagged_aside(heading))}
        read = (self.name, self.count, *self.sections, *self.flags)
        if skipped := [heading for heading in headings if heading not in read]:
            self.file.note(sheet.header.line, f"skipped {columns(skipped)}")

    def __iter__(self) -> Iterator[Listed]:
        sections = Sections()
        for line, cells in self.rows.items():
            place, name, count = self.file.at(line), cells.get(self.name, ""), cells.get(self.count, "")
            if not self.names.find(name):
                if not (name or count) or sections.enter(name or count):
                    continue
                if self._is_remark(line, name, count):
                    yield Listed(place, count, name, REMARKS)
                    continue
            sections.pass_card()
            yield Listed(place, count, name, self._aside(cells) or sections.aside)

    def _is_remark(self, line: int, name: str, count: str) -> bool:
        """A remark with no count, a row of units, or the sum in the last row."""
        if name:
            return not count and is_remark_line(name, self.names)
        if not any(letter.isdecimal() for letter in count):
            return not is_like_a_title(count, self.names)
        if len(self.rows) < 3 or line != next(reversed(self.rows)):
            return False
        *above, last = (count_in(cells.get(self.count, "")) or 0 for cells in self.rows.values())
        return sum(above) == last

    def _aside(self, cells: Mapping[str, str]) -> str:
        asides = [
            self.flags[name] for name, cell in cells.items() if name in self.flags and to_flag(cell) is True
        ]
        parts = (part for name, cell in cells.items() if name in self.sections for part in cell.split(","))
        return next(filter(None, (*asides, *map(aside_named, parts))), "")

    def _refuse_near_miss(self, heading: str) -> None:
        ours = card_id(heading) in (*_ROLES, *_SECTION_HEADINGS) or field_name(heading) in KEYS
        if not ours and not is_remark(heading):
            meant = nearest(heading, ("name", "title", *COUNT_HEADINGS, "sideboard"))
            if meant and "sideboard" not in card_id(heading).replace("-", ""):
                raise SpinError(f"{self.where}: unknown column {heading[:80]!r}; did you mean {meant!r}?")

    def _column(self, role: str, headings: Sequence[str]) -> str:
        sure = [
            heading for heading in headings if card_id(heading) in _HEADINGS[role][0] and "#" not in heading
        ]
        found = sure or [heading for heading in headings if _ROLES.get(card_id(heading)) == role]
        if len(found) != 1:
            raise SpinError(
                f"{self.where}: a crate has one name column and one count column;"
                f" {f'{columns(found)} could each be' if found else 'none here is'} the {role}"
            )
        return found[0]

    def _flagged_aside(self, heading: str) -> str:
        """Sideboarded or is_sideboard flags rows. A plain Sideboard may count further copies instead."""
        word = card_id(heading).removeprefix("is-").removeprefix("in-").removesuffix("ed")
        if not aside_named(word) or word != card_id(heading):
            return aside_named(word)
        most = max(
            (count_in(cells[heading]) or 0 for cells in self.rows.values() if heading in cells), default=0
        )
        if most == 1 and card_id(self.count) in COUNT_HEADINGS:
            raise SpinError(
                f"{self.where}: does a 1 under {heading!r} mark the row or count another copy?"
                " Write yes to leave a row out, or delete the column"
            )
        return "" if most else aside_named(word)


def _role_meant(heading: str) -> str | None:
    return _ROLES.get(nearest(card_id(heading), _ROLES) or "")


def _names_a_card(cell: str, names: CardNames) -> bool:
    return any(names.find(name) for _, name in splits(without_comment(cell)))


def rate_header(cells: Sequence[str], names: CardNames) -> int:
    if len(cells) < 2 or _names_a_card(cells[0], names):
        return 0  # a deck list's line, whatever its comment says
    if any(count_in(cell) is not None or names.find(cell) for cell in cells):
        return 0
    headings = [card_id(cell) for cell in cells if "]" not in cell and not card_id(cell).startswith("main")]
    return len({_ROLES[heading] for heading in headings if heading in _ROLES})
