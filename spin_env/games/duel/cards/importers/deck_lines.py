"""One line of a deck list: a card, its count, and what deck builders write around them."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from spin_env.core.errors import SpinError, nearest
from spin_env.games.duel.cards.card_names import MAX_CRATE, CardNames
from spin_env.games.duel.cards.headings import COUNT_HEADINGS, is_prose
from spin_env.games.duel.cards.spellings import whole_number_in
from spin_env.games.duel.cards.vocabulary import card_id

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
_COUNTED = re.compile(r"(?i)^\W*x?\d{1,2}(?!\d|[/:-]\d|\.\d+\.)|(\bx ?|[(,;:] ?)\d{1,2}x?\)?$")
_SIZE_OR_HEADER = {*COUNT_HEADINGS, "card", "cards", "name", "title", "total", "in", "deck", "unique"}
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


class Copies(NamedTuple):
    card: str
    number: int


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


def likeliest_split(line: str, names: CardNames) -> tuple[str, str]:
    """The count and the name that were probably meant, for a line in which `read_line` found no card."""
    text = without_comment(_without_marks(line)) or line
    options = list(splits(text))
    count, name = next((split for split in options if names.find(split[1])), options[0])
    if count_in(count) is None and not names.find(name):
        return "1", text  # the number is more likely a part of the title, as in 808 Cowbell
    return count, name.strip(" ,;")


def has_a_count(text: str) -> bool:
    return bool(_COUNTED.search(text))


def is_like_a_title(text: str, names: CardNames) -> bool:
    return any(nearest(name, names.titles) for _, name in splits(_without_marks(text)))


def is_remark_line(text: str, names: CardNames) -> bool:
    """Whether this is plainly no card, wherever it stands: `Pilot: A Player`, `Qty Name`, `60 cards`."""
    words = {word for word in card_id(text).split("-") if word and not word.isdecimal()}
    if words and words <= _SIZE_OR_HEADER:
        return True
    if not is_prose(text) or has_a_count(text):
        return False
    holds_a_title = any(f"-{card}-" in f"-{card_id(text)}-" for card in names.titles)
    parts = re.split("[,;:]", text, maxsplit=9)
    return not holds_a_title and not any(is_like_a_title(part, names) for part in parts)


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
    """The count of a card, which may be written `2x`."""
    count = whole_number_in(re.sub(f"(?i)^{_TIMES}|{_TIMES}$", "", text))
    return count if count is not None and 0 <= count <= MAX_CRATE else None
