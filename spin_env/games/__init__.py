"""The games, by name. Each is imported on first use."""

import importlib
import inspect
from typing import Any

from spin_env.core.errors import SpinError, one_of
from spin_env.core.game import Game

GAME_IDS = {"duel": "spin/duel-v0", "til_dawn": "spin/til_dawn-v0"}
_CLASSES = {
    "spin/duel-v0": ("spin_env.games.duel.game", "Duel"),
    "spin/til_dawn-v0": ("spin_env.games.til_dawn.game", "TilDawn"),
}


def make_game(game: str | Game = "duel", /, **options: Any) -> Game:
    """A game by name or id, with its options checked. A `Game` is passed through."""
    if isinstance(game, Game):
        if options:
            raise SpinError(f"options cannot be added to a game already made: {', '.join(options)}")
        return game
    name = one_of("game", game, [*GAME_IDS, *_CLASSES])
    module, attribute = _CLASSES[GAME_IDS.get(name, name)]
    kind: type[Game] = getattr(importlib.import_module(module), attribute)
    accepted = inspect.signature(kind).parameters
    for option in options:
        one_of(f"{kind.name} option", option, accepted)
    return kind(**options)
