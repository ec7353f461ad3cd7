"""The headings and remarks in people's lists and sheets."""

import re

from spin_env.games.duel.cards.vocabulary import card_id

COUNT_HEADINGS = ("count", "copies", "quantity", "qty", "amount")

_GROUPS = (
    "(song|synth|sample|effect|loop|total|other|about|metadata)s?|(mixer|playlist)-effects"
    "|(creature|instant|enchantment|artifact|planeswalker|battle|land|spell|monster|trap|trainer)s?"
    "|sorcery|sorceries|energy|pok[eé]mon(-trading-card-game-deck-list)?"
)
_LABELLED = re.compile(r"[^\W\d][\w ]{0,30}[:=] ?\S")  # Pilot: A Player
_SENTENCE_WORDS = 6
_CREDIT = re.compile(r"(?i)(by|(built|created|exported|generated|shared) (by|from|on|via|with)) ")
_IN_BRACKETS = re.compile(r"\([^()]{0,200}\)")


def heads(text: str, words: str) -> bool:
    """However it is decorated or counted: `// 15 Sideboard`, `[Main]`, `Effects (8)`, `Total Cards: 60`."""
    name = card_id(_IN_BRACKETS.sub("", text) or text)
    return bool(re.fullmatch(rf"(\d+-)?({words})(-cards?)?(-\d+(-cards?)?)?", name))


def is_group_heading(text: str) -> bool:
    return heads(text, _GROUPS)


def is_prose(text: str) -> bool:
    """Whether this has the shape of a remark rather than of a title."""
    return bool(_LABELLED.match(text) or _CREDIT.match(text)) or len(text.split()) >= _SENTENCE_WORDS
