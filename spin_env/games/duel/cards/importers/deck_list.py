"""A list with one card on each line, as people type it and deck builders export it."""

import re
from collections.abc import Iterator, Sequence

from spin_env.core.errors import SpinError, nearest
from spin_env.files.phrases import counted
from spin_env.games.duel.cards.card_names import MAX_CRATE, CardNames
from spin_env.games.duel.cards.deck_codes import code_complaint
from spin_env.games.duel.cards.faults import quoted
from spin_env.games.duel.cards.importers.deck_lines import (
    likeliest_split,
    read_line,
    tidy_line,
    without_comment,
)
from spin_env.games.duel.cards.importers.sections import (
    Listed,
    Sections,
    aside_marked,
    begins_like_a_sideboard,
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
        self.sections = Sections()
        self.marks: dict[int, list[str]] = {}
        self.skipped: list[int] = []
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
            if (what := code_complaint(line)) and not self.names.find(line):
                raise SpinError(f"{self.file.at(number)}: {what}")
            try:
                yield from self._read(number, line)
            except SpinError as fault:
                yield Listed(self.file.at(number), "", line, fault=str(fault))
        if self.marks:
            number, marks = next(iter(self.marks.items()))
            lines = counted(len(self.marks), "line")
            self.file.note(number, f"ignored the set codes or tags on {lines}, such as {quoted(marks)}")
        if self.skipped:
            self.file.note(self.skipped[0], f"skipped {quoted([self.lines[n] for n in self.skipped])}")

    def _read(self, number: int, line: str) -> Iterator[Listed]:
        copies, marks = read_line(line, self.names)
        text, place = without_comment(line), self.file.at(number)
        if not copies and (self.sections.enter(text or line) or self._is_no_entry(number, text)):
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

    def _is_no_entry(self, number: int, text: str) -> bool:
        """Whether a line that is neither a card nor a known heading may be passed over."""
        if not text:
            if begins_like_a_sideboard(self.lines[number]) and not self.sections.aside:
                self.file.note(
                    number, "this is only a comment; for a sideboard, write Sideboard on a line alone"
                )
            return True
        if card_id(text) in self.categories and "[" not in text:  # Archidekt heads each category
            self.sections.enter("main")
            return True
        if _ABOUT.match(text) or card_id(self.lines[number - 1]) == "about" or self._is_title(number, text):
            self.skipped.append(number)
            return True
        return not card_id(text)  # a rule of dashes

    def _is_title(self, number: int, text: str) -> bool:
        """A first line that stands apart, has no count and is like no card."""
        if number != self.filled[0] or len(self.filled) == 1:
            return False
        below = self.lines[number + 1]
        apart = not card_id(below) or (Sections().enter(below) and not self.names.find(below))
        has_count = re.search(r"(?i)^\W*x?\d|(x ?|[(,;:] ?)\d{1,2}\)?$", text)
        return apart and not has_count and not nearest(text, self.names.titles)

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
