"""The crates that a page may choose from. No text of a request is ever a path."""

import contextlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

from spin_env.core.errors import SpinError, one_of
from spin_env.files.phrases import counted
from spin_env.games.duel.cards.crates import (
    BUILT_IN_CRATES,
    RANDOM,
    crate_from_bytes,
    crate_theme,
    load_crate,
)
from spin_env.games.duel.cards.vocabulary import KINDS
from spin_env.games.duel.game import Duel
from spin_env.table.server.pages import Json


class CrateShelf:
    """The built-in crates, and those of `game`, which go by `names` if they are neither.

    A crate is its name, a line about it, and its cards by count: `None` for the random one.
    """

    def __init__(self, game: Duel, names: Sequence[str] = ()) -> None:
        self._game = game
        self.crates: list[Json] = []
        for name in BUILT_IN_CRATES:
            with contextlib.suppress(SpinError):  # a user's card file may remove all of its cards
                self.crates.append(self._crate(name, load_crate(name, game.cards), crate_theme(name)))
        self.crates.append(self._crate(RANDOM, None, crate_theme(RANDOM)))
        self.given = []
        for seat, source in enumerate(game.options["crates"]):
            found = next((crate for crate in self.crates if source in (crate["name"], crate["cards"])), None)
            if found is None:
                found = self._crate(names[seat % len(names)] if names else f"own crate {seat + 1}", source)
                self.crates.append(found)
            self.given.append(found)

    def read(self, content: bytes, name: str) -> Json:
        """A user's file. The page keeps the crate, and sends its cards with each new game."""
        cards, notes = crate_from_bytes(content, name, self._game.cards)
        return self._crate(name, cards) | {"notes": notes}

    def choose(self, name: str, cards: dict[str, int] | None) -> Json:
        if cards is not None:
            return self._crate(name, load_crate(cards, self._game.cards))
        by_name = {crate["name"]: crate for crate in self.crates[::-1]}  # no file hides a built-in crate
        return by_name[one_of("crate", name, by_name)]

    def game_with(self, crates: Sequence[Json]) -> Duel:
        options: dict[str, Any] = {**self._game.options, "crates": [_source(crate) for crate in crates]}
        return self._game if options == self._game.options else Duel(**options)

    def _crate(self, name: str, cards: dict[str, int] | None, theme: str = "") -> Json:
        kinds: Counter[str] = Counter()
        for card in self._game.cards:
            kinds[card.kind] += (cards or {}).get(card.id, 0)
        parts = ", ".join(counted(kinds[kind], kind) for kind in KINDS if kinds[kind])
        size = f"{counted(kinds.total(), 'card')}: {parts}." if cards else ""
        return {"name": name, "about": f"{theme} {size}".strip(), "cards": cards, "built_in": bool(theme)}


def _source(crate: Json) -> Any:
    return crate["name"] if crate["built_in"] else crate["cards"]
