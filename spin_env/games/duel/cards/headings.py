"""The headings in people's lists and sheets, and which of them set cards aside from the crate."""

import re

from spin_env.games.duel.cards.vocabulary import card_id

COUNT_HEADINGS = ("count", "copies", "quantity", "qty", "amount")

_SIDEBOARD = "side-?board|side-?deck|sb"
_ASIDES = {
    "sideboard": f"{_SIDEBOARD}|side(?!-\\d$)",  # a DJ's "Side 1" is no sideboard
    "maybeboard": "maybe-?board|considering|wish-?board|wish-?list",
    "extra deck": "extra-deck",
    "tokens": "tokens?",
    "companion": "companions?",
}
_MAIN = "crate|deck|deck-?list|main|main-?deck|main-?board|commanders?"
_GROUPS = (
    "(song|synth|sample|effect|loop|total|other|about|metadata)s?|(mixer|playlist)-effects"
    "|(creature|instant|enchantment|artifact|planeswalker|battle|land|spell|monster|trap|trainer)s?"
    "|sorcery|sorceries|energy|pok[eé]mon(-trading-card-game-deck-list)?"
)
_REMARK = re.compile(r"\([^()]{0,200}\)")
_MARKED_ASIDE = re.compile(
    r"^(?P<prefix>sb|side|sideboard|maybeboard) ?: ?(?=\S)"
    r"|(?:[(\[,#]|//) ?!?(?P<tag>sb|sideboard|maybeboard) ?(?:[)\],{]|$)"
    r"|\{nodeck\}",
    re.IGNORECASE,
)


def _heads(text: str, words: str) -> bool:
    """However it is decorated or counted: `// 15 Sideboard`, `[Main]`, `Effects (8)`, `Total Cards: 60`."""
    name = card_id(_REMARK.sub("", text) or text)
    return bool(re.fullmatch(rf"(\d+-)?({words})(-cards?)?(-\d+(-cards?)?)?", name))


def aside_named(text: str) -> str:
    """What this heading sets aside, or "" if it is no such heading."""
    return next((aside for aside, words in _ASIDES.items() if _heads(text, words)), "")


def aside_marked(line: str) -> str:
    """The same for a card's own line, such as `SB: 2 Clap` or `2x Clap [Maybeboard{noDeck}]`."""
    found = _MARKED_ASIDE.search(line)
    return aside_named(found["prefix"] or found["tag"] or "maybeboard") if found else ""


def begins_like_a_sideboard(text: str) -> bool:
    return bool(re.match(rf"({_SIDEBOARD}|maybe-?board)-", card_id(text)))


def is_group_heading(text: str) -> bool:
    return _heads(text, _GROUPS)


class Sections:
    """Follows a list from heading to heading. `aside` names the part that it is in, or is "" in the crate."""

    def __init__(self) -> None:
        self.aside = ""
        self._groups: set[str] = set()  # of the crate
        self._crate_has_cards = False
        self._aside_has_cards = False
        self._aside_has_groups = False

    def enter(self, text: str) -> bool:
        """Whether `text` is a heading, which then takes effect."""
        aside = aside_named(text)
        if aside or _heads(text, _MAIN):
            self.aside, self._aside_has_cards, self._aside_has_groups = aside, False, False
        elif is_group_heading(text):
            self._enter_group(text)
        else:
            return False
        return True

    def _enter_group(self, text: str) -> None:
        """A group below a sideboard is a part of it, unless it carries on the crate's own run of groups."""
        group = re.sub(r"[\d-]", "", card_id(text))
        if self.aside:
            carries_on = group not in self._groups and (self._groups or not self._crate_has_cards)
            if self._aside_has_groups or not self._aside_has_cards or not carries_on:
                self._aside_has_groups = True
                return
        self.aside = ""
        self._groups.add(group)

    def pass_card(self) -> None:
        self._crate_has_cards |= not self.aside
        self._aside_has_cards = True
