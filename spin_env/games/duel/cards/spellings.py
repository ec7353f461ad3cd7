"""The ways in which people spell a card's fields and values."""

import dataclasses
import functools
import re
import unicodedata
from collections.abc import Sequence

from spin_env.core.errors import SpinError, nearest, unknown
from spin_env.games.duel.cards.vocabulary import TALLIES, Card

FIELDS = tuple(field.name for field in dataclasses.fields(Card))
BUILT_IN = "built_in"  # no field of a card: what an entry does to the built-in card of its title
KEYS = (*FIELDS, BUILT_IN)
COLOR_ALIASES = {"gray": "grey", "black": "grey", "blue": "cyan", "red": "scarlet"}

_FIELD_ALIASES = {"name": "title", "type": "kind", "color": "colors", "band": "bands", "vol": "volume"}
_FIELD_ALIASES |= {"card": "title", "card_name": "title", "card_title": "title", "card_type": "kind"}
_WORD_ALIASES = {**COLOR_ALIASES, "your": "own"}
_LABELS = ("title", "kind", "source")  # as in "set name" or "art source", these say little
_OTHER_WORDS = dict.fromkeys(("cost", "costs", "seconds"), "dice")
_OTHER_WORDS |= dict.fromkeys(("points", "victory", "score", "vps"), "vp")
_OTHER_WORDS |= dict.fromkeys(("duration", "lifetime", "clock"), "life")
_OTHER_WORDS |= {"coin": "coins", "money": "coins", "loudness": "volume", "barred": "excludes"}
_REMARKS = {
    *("note", "comment", "remark", "idea"),
    *("description", "text", "rule", "flavor", "flavour", "lore", "quote"),
    *("art", "artwork", "artist", "image", "img", "picture", "illustration", "icon", "frame", "border"),
    *("background", "back", "font", "layout", "template", "file", "filename", "url", "link", "line"),
    *("count", "copies", "qty", "quantity", "id", "rarity", "set", "edition", "tag", "subtitle", "subtype"),
    *("author", "designer", "date", "status", "done", "todo", "playtest", "feedback", "game", "unnamed"),
}
_NOTHING = ("", "-", "\N{EN DASH}", "\N{EM DASH}", "none")
_FLAGS = {"true": True, "yes": True, "y": True, "x": True, "1": True}
_FLAGS |= {"false": False, "no": False, "n": False, "0": False}
_PRIVATE = re.compile(
    r"hand|crate|deck|(oppo|other|their|rival|enemy|both|all|mix).*(queue|bin)|(queue|bin).*oppo"
)


class CardFault(SpinError):
    """What is wrong with a card, and in which field."""

    def __init__(self, field: str, cause: str) -> None:
        super().__init__(cause)
        self.field = field


@functools.lru_cache(maxsize=512)
def field_name(text: str) -> str:
    """A heading or key as `Card` spells it, if it is one of its fields."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text.strip())
    name = re.sub(r"[\s_-]+", "_", words.lower()).replace("colour", "color")
    name = _FIELD_ALIASES.get(name, name)
    return next((field for field in KEYS if field.replace("_", "") == name), name)


def is_remark(heading: str) -> bool:
    """Whether this heads something that people keep beside a card, and that no rule could mean."""
    return any(word in _REMARKS or word.removesuffix("s") in _REMARKS for word in _words_of(heading))


def meant_field(heading: str) -> str | None:
    """The field that an unknown heading may be a slip or another word for."""
    if is_remark(heading):
        return None
    words = _words_of(heading)
    held = [name for name in map(field_name, words) if name in FIELDS and name not in _LABELS]
    renamed = [_OTHER_WORDS[word] for word in words if word in _OTHER_WORDS]
    close = nearest(field_name(heading).replace("ies", "y"), (*KEYS, *_FIELD_ALIASES))
    return field_name(close) if close else next(iter(held + renamed), None)


def unknown_field(heading: object) -> str:
    meant = meant_field(str(heading))
    return f"unknown field {str(heading)[:80]!r}" + (f"; did you mean {meant!r}?" if meant else "")


def _words_of(heading: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", field_name(heading))


def is_nothing(value: object) -> bool:
    """Whether this stands for a field that is left out."""
    return isinstance(value, str) and value.strip().lower() in _NOTHING


def whole_number_in(text: str) -> int | None:
    """The number in `3`, `+3`, or a spreadsheet's `3.0`, `3,00` and `3E+00`. `1,000` is ambiguous."""
    found = re.fullmatch(r"([+-]?\d{1,9})(?:[.,]00?)?(?:[eE]\+?00?)?", text.strip())
    return int(found[1]) if found else None


def to_number(value: object) -> object:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    number = whole_number_in(value) if isinstance(value, str) else None
    return value if number is None else number


def to_flag(value: object) -> object:
    return _FLAGS.get(str(to_number(value)).strip().lower(), value)


def to_word(value: object, kind: str, valid: Sequence[str]) -> str:
    if not isinstance(value, str):
        raise ValueError(f"takes one {kind} ({', '.join(valid)}), not {value!r:.60}")
    word = _spelled(value, valid)
    if word in valid:
        return word
    if valid == TALLIES and _PRIVATE.search(word):
        raise ValueError(
            f"{value!r:.60} is refused: points may not read a hand, a crate, or the opponent's queue or bin;"
            f" choose from {', '.join(valid)}"
        )
    raise ValueError(unknown(kind, value.strip(), valid))


def to_words(value: object, kind: str, valid: Sequence[str]) -> list[str]:
    """A list, or the words of one cell, such as `cyan, brown` or `bin song + mix song`."""
    if isinstance(value, str):
        value = _split(value, valid)
    if not isinstance(value, list | tuple):
        raise ValueError(f"takes a list of names ({', '.join(valid)}), not {value!r:.60}")
    words = [to_word(item, kind, valid) for item in value]
    for word in valid:
        if words.count(word) > 1:
            raise ValueError(f"names {word} twice")
    return words


def _split(cell: str, valid: Sequence[str]) -> list[str]:
    words: list[str] = []
    for piece in re.split(r"[,;/|+&]|\band\b", re.sub(r"""[\[\]"']""", "", cell), flags=re.IGNORECASE):
        spaced = piece.split()
        words += spaced if all(_spelled(word, valid) in valid for word in spaced) else [piece]
    return words


def _spelled(text: str, valid: Sequence[str]) -> str:
    word = re.sub(r"[\s_]+", "-", unicodedata.normalize("NFKC", text).strip().removesuffix(".").lower())
    word = _WORD_ALIASES.get(word, word)
    return next((form for form in (word, word + "s", word.removesuffix("s")) if form in valid), word)
