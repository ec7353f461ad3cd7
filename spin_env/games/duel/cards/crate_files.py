"""A crate from a deck list, a table or a deck builder's XML."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

from spin_env.core.errors import SpinError, nearest
from spin_env.files.phrases import counted
from spin_env.games.duel.cards.crate_tables import CrateTable, find_crate_table
from spin_env.games.duel.cards.deck_lines import (
    MAX_CRATE,
    CardNames,
    Copies,
    foreign_code,
    read_line,
    required_count,
    tidy_line,
    why_unread,
    without_comment,
)
from spin_env.games.duel.cards.headings import Sections, aside_marked, aside_named, begins_like_a_sideboard
from spin_env.games.duel.cards.saved_files import Faults, SavedFile, quoted
from spin_env.games.duel.cards.vocabulary import card_id

_MAX_SIDEBOARD = 15  # in the lists that mark it by an empty line alone
_MAX_LEFT_OUT = 1000
_ABOUT = re.compile(r"(?i)((deck )?name|deck|title|author|format|class|description|layout \w+) ?[:=]")
_XML = re.compile(r"\s*<(\?xml|!doctype|cockatrice_deck|deck[\s>])", re.IGNORECASE)


def read_crate(file: SavedFile, names: CardNames) -> dict[str, int]:
    """Card id to count. A card that is listed twice adds up. What is left out goes into `file.notes`."""
    crate, text = _Crate(file, names), "\n".join(file.lines).strip()
    if re.match(r'\{\s*"|\[\s*[{"]', text) and text.endswith(("}", "]")) and not names.find(text):
        raise SpinError(f"{file.name}: this is JSON; export the list as text or CSV")
    try:
        if _XML.match(text):
            _read_xml(text, crate)
        elif table := find_crate_table(file, names):
            _read_table(table, crate)
        else:
            _DeckList(crate).read()
        crate.faults.raise_any()
    except SpinError as error:
        if crate.counts or len(crate.faults) < 3 or "unknown card" not in str(error):
            raise
        raise SpinError(
            f"{error}\nIs this a list for another game, or for cards that were not loaded?"
        ) from None
    for aside, entries in crate.asides.items():
        places, texts = zip(*entries, strict=True)
        file.notes.append(f"{places[0]}: left out the {aside}: {quoted(texts)}")
    return crate.counts


class _Crate:
    """What has been read so far."""

    def __init__(self, file: SavedFile, names: CardNames) -> None:
        self.file, self.names = file, names
        self.counts: dict[str, int] = {}
        self.asides: dict[str, list[tuple[str, str]]] = defaultdict(list)  # each entry's place and text
        self.faults = Faults()

    @contextlib.contextmanager
    def entry(self, place: str) -> Iterator[None]:
        """A fault in one entry does not stop the next from being read."""
        try:
            yield
        except SpinError as fault:
            self.faults.add(f"{place}: {fault}")
        if sum(self.counts.values()) > MAX_CRATE:
            self.faults.add(f"{place}: this takes the crate past the limit of {MAX_CRATE} cards")
            self.faults.raise_any()
        if sum(map(len, self.asides.values())) > _MAX_LEFT_OUT:
            raise SpinError(f"{place}: more than the limit of {_MAX_LEFT_OUT:,} entries beside the crate")

    def add(self, copies: Copies) -> None:
        self.counts[copies.card] = self.counts.get(copies.card, 0) + copies.number

    def add_written(self, place: str, name: str, count: str, aside: str) -> None:
        with self.entry(place):
            if aside:
                self.asides[aside].append((place, f"{count} {name}".strip()))
            elif not name:
                raise SpinError("the card's name is missing")
            elif not count:
                title = self.names.titles[self.names.require(name)]
                raise SpinError(f"the count of {title} is missing; write 0 to leave the card out")
            else:
                self.add(Copies(self.names.require(name), required_count(count)))


def _read_table(table: CrateTable, crate: _Crate) -> None:
    sections = Sections()
    for line, name, count, aside in table.entries():
        if crate.names.find(name) or not sections.enter(name or count):
            sections.pass_card()
            crate.add_written(crate.file.at(line), name, count, aside or sections.aside)


def _read_xml(text: str, crate: _Crate) -> None:
    """Cockatrice's .cod, Magic Online's .dek and OCTGN's .o8d."""
    name = crate.file.name
    if "<!doctype" in text.lower():  # which could define entities of any size
        raise SpinError(f"{name}: this is a web page or XML with a DOCTYPE; export the list as text or CSV")
    try:
        root = ElementTree.fromstring(text)
    except (ElementTree.ParseError, ValueError) as error:
        raise SpinError(f"{name}: not valid XML: {error}") from None
    cards = [(zone, card) for zone in root.iter() for card in zone if card.tag.lower() in ("card", "cards")]
    for number, (zone, card) in enumerate(cards, 1):
        given = {key.lower(): value.strip() for key, value in card.attrib.items()}
        count = given.get("number") or given.get("quantity") or given.get("qty", "")
        flagged = given.get("sideboard", "").lower() == "true"
        aside = "sideboard" if flagged else aside_named(zone.get("name", "")) if zone is not root else ""
        crate.add_written(f"{name}, card {number}", given.get("name", card.text or "").strip(), count, aside)


class _DeckList:
    def __init__(self, crate: _Crate) -> None:
        self.crate, self.file, self.names = crate, crate.file, crate.names
        self.lines = ["", *map(tidy_line, self.file.lines), ""]  # so that each has one above and below
        self.filled = [number for number, line in enumerate(self.lines) if line.strip(",;")]
        self.sections = Sections()
        self.marks: dict[int, list[str]] = {}
        self.skipped: list[int] = []
        tags = re.findall(r"\[([^\[\]]{1,200})\]", "\n".join(self.lines))
        self.categories = {card_id(name.partition("{")[0]) for tag in tags for name in tag.split(",")}

    def read(self) -> None:
        unmarked_sideboard = self._unmarked_sideboard()
        for number in self.filled:
            line = self.lines[number]
            if self.file.is_version_line(number):
                continue
            if number == unmarked_sideboard:
                self.sections.enter("sideboard")
            if (what := foreign_code(line)) and not self.names.find(line):
                raise SpinError(f"{self.file.at(number)}: {what}")
            with self.crate.entry(self.file.at(number)):
                self._read(number, line)
        if self.marks:
            number, marks = next(iter(self.marks.items()))
            lines = counted(len(self.marks), "line")
            self.file.note(number, f"ignored the set codes or tags on {lines}, such as {quoted(marks)}")
        if self.skipped:
            self.file.note(self.skipped[0], f"skipped {quoted([self.lines[n] for n in self.skipped])}")

    def _read(self, number: int, line: str) -> None:
        copies, marks = read_line(line, self.names)
        text = without_comment(line)
        if not copies and (self.sections.enter(text or line) or self._is_no_entry(number, text)):
            return
        self.sections.pass_card()
        marked = "" if copies and aside_marked(self.names.titles[copies.card]) else aside_marked(line)
        if aside := marked or self.sections.aside:
            self.crate.asides[aside].append((self.file.at(number), line))
        elif copies:
            self.crate.add(copies)
            if marks:
                self.marks[number] = marks
        else:
            raise SpinError(why_unread(line, self.names))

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
