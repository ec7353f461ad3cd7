"""Cards by the names that people give them in a crate."""

from collections.abc import Sequence

from spin_env.core.errors import SpinError, unknown
from spin_env.games.duel.cards.spellings import COLOR_ALIASES
from spin_env.games.duel.cards.vocabulary import Card, built_in_cards, card_id

MAX_CRATE = 60


class CardNames:
    """Finds cards by title or id, however they are capitalised and punctuated."""

    def __init__(self, cards: Sequence[Card]) -> None:
        self.titles = {card.id: card.title for card in cards}

    def find(self, name: str) -> str | None:
        written = card_id(name.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
        recolored = "-".join(COLOR_ALIASES.get(word, word) for word in written.split("-"))
        return next((id_ for id_ in (written, recolored) if id_ in self.titles), None)

    def require(self, name: object) -> str:
        if isinstance(name, str) and (found := self.find(name)):
            return found
        if isinstance(name, str) and (removed := CardNames(built_in_cards()).find(name)):
            raise SpinError(f"{removed} is removed by this game's cards")
        hint = "; if it is a heading, put # before it" if str(name).endswith(":") else ""
        raise SpinError(unknown("card", name, self.titles) + hint)
