"""The duel's cards and `Board` as the page's JSON. Cards are listed once, and named by id elsewhere."""

import dataclasses
from typing import Any

from spin_env.core.records import Records
from spin_env.games.duel.cards.vocabulary import BANDS, Card
from spin_env.games.duel.display.board import PROMPTS, board
from spin_env.games.duel.display.card_text import rules_text, stats_text
from spin_env.games.duel.display.tell import tell_ending
from spin_env.games.duel.engine import state as the
from spin_env.games.duel.game import Duel

Json = dict[str, Any]

_FACE = ("title", "kind", "bands", "volume", "colors", "dice", "parallel", "life", "clave", "grant")


def catalog(game: Duel) -> Json:
    """What never changes in a game: every card that exists, and the numbers that the meters mark."""
    return {
        "cards": [_face(number, card) for number, card in enumerate(game.cards)],
        "bands": BANDS,
        "band_limit": the.BAND_LIMIT,
        "full_volume": the.FULL_VOLUME,
        "closing_turns": the.CLOSING_TURNS,
        "queue_limit": the.QUEUE_LIMIT,
    }


def scene(game: Duel, state: Records, seat: int) -> Json:
    table = board(game, state, seat)
    words = {"prompt": PROMPTS[table.phase], "result": tell_ending(table) if table.ending else None}
    return {**_plain(table), **words}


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
