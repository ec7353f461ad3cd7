"""What fixes a run's deals, each of which is played once from every seat."""

from collections.abc import Mapping
from typing import Any

from spin_env.core.errors import need, whole_number
from spin_env.core.game import Game
from spin_env.core.version import VERSION
from spin_env.games import make_game

MAX_GAMES = 10**9


def game_to_play(game: str | Game, options: Mapping[str, Any], unseen: str | None) -> Game:
    """`unseen` is "validation" or "test" for a new set of that kind in every deal."""
    if unseen is None:
        return make_game(game, **options)
    from spin_env.games.duel.unseen_duel import OWN_CARDS, UnseenDuel  # games are imported on first use

    need(not options.keys() & {"cards", "crates"}, OWN_CARDS)
    return UnseenDuel.like(make_game(game, **options), unseen)


def most_games(game: Game) -> int:
    return game.unseen_sets * game.seats or MAX_GAMES


def deals_for(game: Game, games: int) -> int:
    """How many deals it takes to play at least `games` games."""
    return -(-whole_number("games", games, 1, most_games(game)) // game.seats)


def provenance(game: Game, seed: int) -> dict[str, Any]:
    """What someone else needs to play the same games."""
    return {
        "game": game.id,
        "options": game.options,
        "card_hash": game.card_hash,
        "seed": seed,
        "package_version": VERSION,
    }
