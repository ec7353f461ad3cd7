"""What fixes a run's deals, each of which is played once from every seat."""

from typing import Any

from spin_env.core.errors import whole_number
from spin_env.core.game import Game
from spin_env.core.version import VERSION

MAX_GAMES = 10**9


def deals_for(game: Game, games: int) -> int:
    """How many deals it takes to play at least `games` games."""
    return -(-whole_number("games", games, 1, MAX_GAMES) // game.seats)


def provenance(game: Game, seed: int) -> dict[str, Any]:
    """What someone else needs to play the same games."""
    return {
        "game": game.id,
        "options": game.options,
        "card_hash": game.card_hash,
        "seed": seed,
        "package_version": VERSION,
    }
