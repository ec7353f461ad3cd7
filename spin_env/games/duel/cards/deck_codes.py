"""Codes and links, which people paste where a list of cards should be."""

import re

_CODES = {
    r"AAE[A-Za-z\d+/]{12,}=*": "a deck code from another game (Hearthstone)",
    r"C[A-Z2-7]{24,}": "a deck code from another game (Legends of Runeterra)",
    r"ydke://\S+": "a deck code from another game (Yu-Gi-Oh!)",
    r"\d{7,9}": "a card's number from another game, as in a Yu-Gi-Oh! deck file",
    r"https?://\S+": "a link, and links are not followed",
    r"(?=.+[A-Z])(?=.*[\d=])(?=.*[A-Za-z\d]{16})[A-Za-z\d+/_-]{24,}=*": "a deck code from another game",
}


def code_complaint(text: str) -> str:
    """What to say if this is a code or a link where a card should be, or else ""."""
    what = next((what for form, what in _CODES.items() if re.fullmatch(form, text[:2000])), "")
    return what and f"{text[:24]!r} is {what}; a crate lists the duel's cards by name, as in '2 Clap'"
