"""The headings in people's lists and sheets."""

import re

from spin_env.games.duel.cards.vocabulary import card_id

COUNT_HEADINGS = ("count", "copies", "quantity", "qty", "amount")

_GROUPS = (
    "(song|synth|sample|effect|loop|total|other|about|metadata)s?|(mixer|playlist)-effects"
    "|(creature|instant|enchantment|artifact|planeswalker|battle|land|spell|monster|trap|trainer)s?"
    "|sorcery|sorceries|energy|pok[eé]mon(-trading-card-game-deck-list)?"
)
_REMARK = re.compile(r"\([^()]{0,200}\)")


def heads(text: str, words: str) -> bool:
    """However it is decorated or counted: `// 15 Sideboard`, `[Main]`, `Effects (8)`, `Total Cards: 60`."""
    name = card_id(_REMARK.sub("", text) or text)
    return bool(re.fullmatch(rf"(\d+-)?({words})(-cards?)?(-\d+(-cards?)?)?", name))


def is_group_heading(text: str) -> bool:
    return heads(text, _GROUPS)
