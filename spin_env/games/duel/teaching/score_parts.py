"""Each DJ's score, card by card."""

from dataclasses import dataclass

from spin_env.core.records import Records
from spin_env.games.duel.cards.vocabulary import BANDS, Card
from spin_env.games.duel.display.board import Board
from spin_env.games.duel.engine.scoring import card_points, worth
from spin_env.games.duel.engine.state import BAND_LIMIT, FULL_VOLUME, State
from spin_env.games.duel.game import Duel


@dataclass(frozen=True)
class Part:
    """A card in play that has VP or coins printed on it."""

    card: Card
    owner: int
    order: int
    vp: int
    coins: int
    clean_vp: int  # what it would score if the mix were clean
    clean_coins: int


def score_parts(game: Duel, state: Records) -> tuple[Part, ...]:
    s: State = state[0]
    rules, parts = game.rules[0], []
    for order, entry in enumerate(s.in_play[: s.played]):
        card, row = game.cards[entry.card], rules.cards[entry.card]
        if card.vp or card.coins:
            clean = (worth(s, rules, entry, points) for points in (row.vp, row.coins))
            parts.append(
                Part(card, int(entry.owner), order, *map(int, (*card_points(s, rules, entry), *clean)))
            )
    return tuple(parts)


def toll(table: Board) -> str:
    """What a spoiled mix takes from both scores. Empty while it is clean."""
    if table.imbalanced:
        overloaded = [band for band, count in zip(BANDS, table.bands, strict=True) if count > BAND_LIMIT]
        return f"The mix is imbalanced ({' and '.join(overloaded)} above {BAND_LIMIT}), so no card scores."
    if table.distorted:
        excess = table.level - FULL_VOLUME
        return (
            f"The mix is distorted (volume {table.level}), so each card loses {excess} VP and all its coins."
        )
    return ""
