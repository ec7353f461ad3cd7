"""A list with one card on each line, as people type it and deck builders export it."""

import re
from collections.abc import Iterator, Sequence

from spin_env.core.errors import SpinError
from spin_env.files.phrases import counted
from spin_env.games.duel.cards.card_names import MAX_CRATE, CardNames
from spin_env.games.duel.cards.deck_codes import code_complaint
from spin_env.games.duel.cards.faults import quoted
from spin_env.games.duel.cards.importers.deck_lines import (
    has_a_count,
    is_like_a_title,
    is_remark_line,
    likeliest_split,
    read_line,
    tidy_line,
    without_comment,
)
from spin_env.games.duel.cards.importers.sections import (
    MAX_LEFT_OUT,
    REMARKS,
    Listed,
    Sections,
    aside_marked,
    begins_like_a_sideboard,
    heads_the_crate,
)
from spin_env.games.duel.cards.saved_files import SavedFile
from spin_env.games.duel.cards.vocabulary import card_id

_MAX_SIDEBOARD = 15  # in the lists that mark it by an empty line alone
_ABOUT = re.compile(r"(?i)((deck )?name|deck|title|author|format|class|description|layout \w+) ?[:=]")


class DeckList:
    def __init__(self, file: SavedFile, names: CardNames) -> None:
        self.file, self.names = file, names
        self.lines = ["", *map(tidy_line, self.file.lines), ""]  # so that each has one above and below
        self.filled = [number for number, line in enumerate(self.lines) if line.strip(",;")]
        written = [number for number in self.filled if without_comment(self.lines[number])]
        self.first_card = next(filter(self._names_a_card, written[:MAX_LEFT_OUT]), None)
        self.above_deck = self._above_deck_heading()
        self.in_about = False  # from `About` down to an empty line or the next heading
        self.sections = Sections()
        self.marks: dict[int, list[str]] = {}
        tags = re.findall(r"\[([^\[\]]{1,200})\]", "\n".join(self.lines))
        self.categories = {card_id(name.partition("{")[0]) for tag in tags for name in tag.split(",")}

    def __iter__(self) -> Iterator[Listed]:
        unmarked_sideboard = self._unmarked_sideboard()
        for number in self.filled:
            line = self.lines[number]
            if self.file.is_version_line(number):
                continue
            if number == unmarked_sideboard:
                self.sections.enter("sideboard")
            if self.first_card is None and (complaint := code_complaint(line)):
                raise SpinError(f"{self.file.at(number)}: {complaint}")
            try:
                yield from self._read(number, line)
            except SpinError as fault:
                yield Listed(self.file.at(number), "", line, fault=str(fault))
        if self.marks:
            number, marks = next(iter(self.marks.items()))
            lines = counted(len(self.marks), "line")
            self.file.note(number, f"ignored the set codes or tags on {lines}, such as {quoted(marks)}")

    def _read(self, number: int, line: str) -> Iterator[Listed]:
        copies, marks = read_line(line, self.names)
        text, place = without_comment(line), self.file.at(number)
        self.in_about &= bool(card_id(self.lines[number - 1]))
        if not copies and self.sections.enter(text or line):
            self.in_about = card_id(line) in ("about", "metadata")
            return
        if not copies and self._is_layout(number, text):
            return
        if not copies and self._is_remark(number, text):
            yield Listed(place, "", line, REMARKS)
            return
        self.sections.pass_card()
        marked = "" if copies and aside_marked(self.names.titles[copies.card]) else aside_marked(line)
        if aside := marked or self.sections.aside:
            yield Listed(place, "", line, aside)
        elif copies:
            yield Listed(place, str(copies.number), copies.card)
            if marks:
                self.marks[number] = marks
        else:
            yield Listed(place, *likeliest_split(line, self.names))

    def _is_layout(self, number: int, text: str) -> bool:
        """Whether this is a comment, a heading of the list's own or a rule of dashes."""
        if not text:
            if begins_like_a_sideboard(self.lines[number]) and not self.sections.aside:
                self.file.note(
                    number, "this is only a comment; for a sideboard, write Sideboard on a line alone"
                )
            return True
        if card_id(text) in self.categories and "[" not in text:  # Archidekt heads each category
            self.sections.enter("main")
            return True
        return not card_id(text)

    def _is_remark(self, number: int, text: str) -> bool:
        if _ABOUT.match(text) or is_remark_line(text, self.names) or code_complaint(self.lines[number]):
            return True
        if self.in_about and text.lower().startswith("name "):  # a deck may be named after a card
            return True
        # One sign is enough for a line without a count. `Round: 2` needs two.
        signs = self.in_about + (number in self.above_deck or self._is_title(number))
        return signs > has_a_count(text) and not is_like_a_title(text, self.names)

    def _names_a_card(self, number: int) -> bool:
        text = without_comment(self.lines[number])
        return bool(self.names.find(likeliest_split(text, self.names)[1]))

    def _above_deck_heading(self) -> range:
        """The lines above a heading such as `Deck`, if that comes before the first card."""
        headings = (number for number in range(self.first_card or 0) if heads_the_crate(self.lines[number]))
        return range(next(headings, 0))

    def _is_title(self, number: int) -> bool:
        """A first line that stands apart from the list."""
        below = self.lines[number + 1]
        apart = not card_id(below) or (Sections().enter(below) and not self.names.find(below))
        return number == self.filled[0] and len(self.filled) > 1 and apart

    def _unmarked_sideboard(self) -> int | None:
        """Magic Online and Cockatrice put only an empty line before a sideboard. People do so to group cards.

        So the last block is left out only where the crate could not hold it. Otherwise a note says so.
        """
        starts = [number for number in self.filled if not self.lines[number - 1]]
        if len(starts) != 2:
            return None
        first, second = self._size(self.lines[: starts[1]]), self._size(self.lines[starts[1] :])
        if not 0 < second <= min(_MAX_SIDEBOARD, first // 2):
            return None
        if first + second > MAX_CRATE:
            return starts[1]
        self.file.note(
            starts[1],
            f"the crate includes the {counted(second, 'card')} below the empty line;"
            " to leave them out, write Sideboard above them",
        )
        return None

    def _size(self, block: Sequence[str]) -> int:
        """How many cards a block holds, or 0 if it holds anything else but for the heading `Deck`."""
        lines = [line for line in block if line and line.lower() != "deck"]
        try:
            found = [read_line(line, self.names)[0] for line in lines[: 2 * MAX_CRATE]]
        except SpinError:
            return 0
        plain = all(found) and not any(map(aside_marked, lines))
        return sum(copies.number for copies in found if copies) if plain else 0
