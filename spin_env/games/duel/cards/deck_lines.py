"""One line of a deck list: a card, its count, and what deck builders write around them."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from spin_env.core.errors import SpinError, unknown
from spin_env.games.duel.cards.saved_files import whole_number_in
from spin_env.games.duel.cards.spellings import COLOR_ALIASES
from spin_env.games.duel.cards.vocabulary import Card, built_in_cards, card_id

MAX_CRATE = 60

_COUNT, _TIMES = r"(?P<count>[-+]?\d[\d.]*)", "[x\N{MULTIPLICATION SIGN}*]"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_COUNT} ?{_TIMES}[ ,;](?P<name>.+)",
        rf"{_COUNT}[ ,;](?P<name>.+)",
        rf"{_TIMES}{_COUNT} (?P<name>.+)",
        rf"(?P<name>.+)[ ,;]\(?{_TIMES} ?{_COUNT}\)?",
        rf"(?P<name>.+) {_COUNT}{_TIMES}",
        rf"(?P<name>.+)[,;:] ?{_COUNT}",
        rf"(?P<name>.+) \({_COUNT}\)",
    )
]
_COMMENT = re.compile("#|//")
_NOT_A_CODE = r"(?![xXvV]?\d{1,2}[xX]?[)\]])"  # (x2) is a count, and [v2] another card
_NUMBER = r"(?![xX]\d|\d+[xX]\b)[A-Za-z]{0,4}-?\d[\w/\N{BLACK STAR}-]{0,12}"
_MARKS = re.compile(
    "|".join(
        (
            rf"\({_NOT_A_CODE}(?:[A-Z\d]{{1,5}}|[a-z\d]{{3,5}})\)(?: {_NUMBER})?",  # Arena: (SPN) 9
            rf"\[{_NOT_A_CODE}[^\[\]]{{0,200}}\]",  # Deckstats and XMage: [SPN#9]; Archidekt's categories
            r"\*[A-Z]{1,4}\*|\^[^^]{0,200}\^|<[^<>]{0,200}>",  # foils, labels and variants
            rf" [A-Z][A-Z\d-]{{1,6}} {_NUMBER}(?: PH)?(?= ?(?:$|#|//))",  # Pokemon: SPN 9
            r"\|[A-Za-z\d]{2,6}(?:\|\w{1,6})?",  # Forge: |SPN|1
            r"(?<=\dx) \(\d+\)(?= )",  # Hearthstone: 2x (3) Clap
            r"^[*\N{BULLET}-] ",
        )
    )
)
_FOREIGN_CODES = {
    r"AAE[A-Za-z\d+/]{12,}=*": "a deck code from another game (Hearthstone)",
    r"C[A-Z2-7]{24,}": "a deck code from another game (Legends of Runeterra)",
    r"ydke://\S+": "a deck code from another game (Yu-Gi-Oh!)",
    r"\d{7,9}": "a card's number from another game, as in a Yu-Gi-Oh! deck file",
    r"https?://\S+": "a link, and links are not followed",
    r"(?=.+[A-Z])(?=.*[\d=])(?=.*[A-Za-z\d]{16})[A-Za-z\d+/_-]{24,}=*": "a deck code from another game",
}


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
        if found is None and isinstance(name, str) and (removed := CardNames(built_in_cards()).find(name)):
            raise SpinError(f"{removed} is removed by this game's cards")
        if found is None:
            raise SpinError(unknown("card", name, self.titles))
        return found


def _recolored(written: str) -> str:
    return "-".join(COLOR_ALIASES.get(word, word) for word in written.split("-"))


def tidy_line(line: str) -> str:
    """Without the quotes and tabs of a list that was saved from a spreadsheet."""
    return ",".join(" ".join(cell.split()) for cell in line.replace('"', "").split("\t") if cell.strip())


def without_comment(line: str) -> str:
    return _COMMENT.split(line, maxsplit=1)[0].strip(" ,;")


def read_line(line: str, names: CardNames) -> tuple[Copies | None, list[str]]:
    """The copies in a tidy line, if it names a card, and the marks that had to be passed over to see that."""
    if copies := _reading(line, names):
        return copies, []
    marks, bare = [mark.strip() for mark in _MARKS.findall(line)], _without_marks(line)
    copies = _reading(bare, names) if marks else None
    if copies and names.find(without_comment(bare)) and any(re.search(r" \d+$", mark) for mark in marks):
        raise SpinError(f"in {line!r:.80}, is the last number a count? Put the count first")
    return copies, [mark for mark in marks if len(mark) > 1]


def why_unread(line: str, names: CardNames) -> str:
    """For a line in which `read_line` found no card."""
    text = without_comment(_without_marks(line)) or line
    options = list(splits(text))
    count, name = next((split for split in options if names.find(split[1])), options[0])
    if count_in(count) is None and not names.find(name):
        name = text  # the number is more likely a part of the title, as in 808 Cowbell
    try:
        names.require(name.strip(" ,;"))
        required_count(count)
    except SpinError as fault:
        return f"{fault}{'; if it is a heading, put # before it' * text.endswith(':')}"
    return f"cannot tell the card and its count in {line!r:.80}"


def foreign_code(text: str) -> str:
    """What to say if this is a code or a link where a card should be, or else ""."""
    what = next((what for form, what in _FOREIGN_CODES.items() if re.fullmatch(form, text[:2000])), "")
    return what and f"{text[:24]!r} is {what}; a crate lists the duel's cards by name, as in '2 Clap'"


def _without_marks(line: str) -> str:
    return " ".join(_MARKS.sub(" ", line).split())


def _reading(line: str, names: CardNames) -> Copies | None:
    """Every way to read the line is tried, since titles too may hold numbers and a `#`."""
    ends = [*(found.start() for found in islice(_COMMENT.finditer(line), 3)), len(line)]
    texts = [line[:end].strip(" ,;") for end in ends]
    if not texts[0]:
        return None
    readings = {
        Copies(card, number)
        for marks, text in enumerate(texts)
        for count, name in splits(text)
        if (card := names.find(name)) and (number := count_in(count)) is not None
        if marks <= len(_COMMENT.findall(names.titles[card]))
    }
    if len(readings) == 1:
        return readings.pop()
    if readings:
        choices = " or ".join(f"'{number}x {card}'" for card, number in sorted(readings))
        raise SpinError(f"{texts[-1]!r:.80} can be read in more than one way; write {choices}")
    return None


def splits(text: str) -> Iterator[tuple[str, str]]:
    for form in _FORMS:
        if found := form.fullmatch(text):
            yield found["count"], found["name"]
    yield "1", text


def count_in(text: str) -> int | None:
    count = whole_number_in(text)
    return count if count is not None and 0 <= count <= MAX_CRATE else None


def required_count(text: str) -> int:
    """The count in a cell, which may be written `2x`."""
    count = count_in(re.sub(f"(?i)^{_TIMES}|{_TIMES}$", "", text))
    if count is None:
        raise SpinError(f"a count must be a whole number from 0 to {MAX_CRATE}, not {text!r:.60}")
    return count
