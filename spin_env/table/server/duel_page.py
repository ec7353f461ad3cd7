"""The duel as the page's JSON. Cards are listed once, and named by id elsewhere."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any

from spin_env.core.records import Records
from spin_env.core.view import View
from spin_env.games.duel.cards.vocabulary import BANDS, Card
from spin_env.games.duel.display.board import board
from spin_env.games.duel.display.card_text import rules_text, stats_text
from spin_env.games.duel.engine import state as the
from spin_env.games.duel.engine.actions import FLY
from spin_env.games.duel.game import Duel
from spin_env.games.duel.teaching.ending import explain_ending
from spin_env.games.duel.teaching.flying import why_binned
from spin_env.games.duel.teaching.glossary import glossary
from spin_env.games.duel.teaching.move_text import prompt
from spin_env.games.duel.teaching.offers import describe, offers
from spin_env.games.duel.teaching.score_parts import score_parts, toll
from spin_env.table.server.pages import Json, Page

_FACE = ("title", "kind", "bands", "volume", "colors", "dice", "parallel", "life", "clave", "grant")


class DuelPage(Page):
    scale = "chance"

    def __init__(self, game: Duel, crates: Sequence[Json]) -> None:
        self.game, self._crates = game, crates

    def about(self) -> Json:
        catalog = {
            "cards": [_face(number, card) for number, card in enumerate(self.game.cards)],
            "bands": BANDS,
            "band_limit": the.BAND_LIMIT,
            "full_volume": the.FULL_VOLUME,
            "closing_turns": the.CLOSING_TURNS,
            "queue_limit": the.QUEUE_LIMIT,
        }
        return {
            "game": self.game.name,
            "catalog": catalog,
            "glossary": glossary(self.game),
            "crates": self._crates,
        }

    def scene(self, state: Records, seat: int, earlier: Iterable[Records] = ()) -> Json:
        table = board(self.game, state, seat)
        asked = prompt(table) if table.to_move == seat and not table.ending else None
        return {
            **_plain(table),
            "prompt": asked and asked._asdict(),
            "parts": _plain(score_parts(self.game, state)),
            "toll": toll(table),
            "reasons": explain_ending(table),
        }

    def offers(self, view: View) -> list[Json]:
        return offers(self.game, view)

    def describe(self, view: View, action: int) -> Json:
        state = view.views.states
        return describe(self.game, state, board(self.game, state, view.seat), action)

    def remark(self, before: Records, action: int) -> str:
        return why_binned(self.game, before, action) if self.game.actions[action].verb == FLY else ""


def _face(number: int, card: Card) -> Json:
    return {
        "id": card.id,
        "number": number,
        **{name: getattr(card, name) for name in _FACE},
        "vp": _points(card.vp, card.vp_per or card.vp_if_satb or card.vp_if_colors),
        "coins": _points(card.coins, card.coins_per or card.coins_if_satb or card.coins_if_colors),
        "stats": stats_text(card),
        "text": rules_text(card),
    }


def _points(amount: int, depends: object) -> str:
    return f"{amount}{'*' if depends else ''}" if amount else ""


def _plain(value: Any) -> Any:
    if isinstance(value, Card):
        return value.id
    if dataclasses.is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    return [_plain(item) for item in value] if isinstance(value, tuple) else value
