"""The parts of a deck list, and which of them set cards aside from the crate."""

import re
from dataclasses import dataclass

from spin_env.games.duel.cards.headings import heads, is_group_heading
from spin_env.games.duel.cards.vocabulary import card_id

MAX_LEFT_OUT = 1000
REMARKS = "remarks"  # what a line that is plainly no card is set aside as

_SIDEBOARD = "side-?board|side-?deck|sb"
_ASIDES = {
    "sideboard": f"{_SIDEBOARD}|side(?!-\\d$)",  # a DJ's "Side 1" is no sideboard
    "maybeboard": "maybe-?board|considering|wish-?board|wish-?list",
    "extra deck": "extra-deck",
    "tokens": "tokens?",
    "companion": "companions?",
}
_MAIN = "crate|deck|deck-?list|main|main-?deck|main-?board|commanders?"
_MARKED_ASIDE = re.compile(
    r"^(?P<prefix>sb|side|sideboard|maybeboard) ?: ?(?=\S)"
    r"|(?:[(\[,#]|//) ?!?(?P<tag>sb|sideboard|maybeboard) ?(?:[)\],{]|$)"
    r"|\{nodeck\}",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Listed:
    """One card of a list as it was written, and where."""

    place: str
    count: str
    name: str
    aside: str = ""  # such as "sideboard"; empty for a card of the crate
    fault: str = ""


def aside_named(text: str) -> str:
    """What this heading sets aside, or "" if it is no such heading."""
    return next((aside for aside, words in _ASIDES.items() if heads(text, words)), "")


def heads_the_crate(text: str) -> bool:
    return heads(text, _MAIN)


def aside_marked(line: str) -> str:
    """The same for a card's own line, such as `SB: 2 Clap` or `2x Clap [Maybeboard{noDeck}]`."""
    found = _MARKED_ASIDE.search(line)
    return aside_named(found["prefix"] or found["tag"] or "maybeboard") if found else ""


def begins_like_a_sideboard(text: str) -> bool:
    return bool(re.match(rf"({_SIDEBOARD}|maybe-?board)-", card_id(text)))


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
        if aside or heads_the_crate(text):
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
