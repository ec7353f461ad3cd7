"""Duels on the invented sets that nothing trains on, which only matches and ratings deal."""

from typing import Any

from spin_env.core.errors import need, one_of
from spin_env.core.game import Game
from spin_env.games.duel.cards.invented import CRATE_NAMES, TEST_SEEDS, VALIDATION_SEEDS, invent
from spin_env.games.duel.game import Duel

SEEDS = {"validation": VALIDATION_SEEDS, "test": TEST_SEEDS}
OWN_CARDS = "unseen sets bring their own cards and crates, so leave those options out"


class UnseenDuel(Duel):
    """Deal `n` of a match is on the `n`th set, and the sets take their kinds of crate in turn.

    Its own cards are the built-in ones, whose actions and observation every set has.
    """

    def __init__(self, unseen: str, **settings: Any) -> None:
        self._seeds = SEEDS[one_of("kind of unseen sets", unseen, SEEDS)]
        super().__init__(**settings)
        self._settings = _besides_cards(self)
        self.options = {"unseen": unseen, **self._settings}
        self.unseen_sets = len(self._seeds)

    @classmethod
    def like(cls, duel: Game, unseen: str) -> "UnseenDuel":
        """With the other options of `duel`."""
        need(isinstance(duel, Duel), f"only the duel has unseen cards, and {duel.name} has none")
        need(not duel.options["cards"] and duel.options["crates"] == ["standard"] * 2, OWN_CARDS)
        return cls(unseen, **_besides_cards(duel))

    def for_deal(self, deal: int) -> Duel:
        duel = Duel(CRATE_NAMES[deal % len(CRATE_NAMES)], invent(self._seeds[deal]), **self._settings)
        duel.invented = self._seeds[deal]
        return duel


def _besides_cards(duel: Game) -> dict[str, Any]:
    return {name: value for name, value in duel.options.items() if name not in ("cards", "crates")}
