"""An environment's `inputs`: the game's plain observation, or its cards as a dict of arrays."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Space

from spin_env.core.errors import one_of
from spin_env.core.game import Game
from spin_env.core.records import Floats
from spin_env.dealer import Dealer

Observed = Floats | dict[str, Any]


def reads_cards(inputs: object, game: Game) -> bool:
    """Whether `inputs` asks for the cards, by that word or by their version."""
    if isinstance(inputs, str) and inputs.startswith("cards"):
        one_of("inputs", inputs, ("cards", game.card_reader.version))
        return True
    one_of("inputs", inputs, ("plain", "cards"))
    return False


def observation_space(dealer: Dealer, as_cards: bool) -> Space[Any]:
    """A plain one says which cards it is of, or None for many. An SB3 model keeps that when it is saved."""
    game = dealer.game
    if not as_cards:
        space = Box(game.observation_low, game.observation_high, dtype=np.float32)
        vars(space)["spin_card_hash"] = None if dealer.invents else game.card_hash
        return space
    reader, actions = game.card_reader, game.action_count
    sizes, cards = reader.sizes, reader.card_count

    def floats(name: str, *shape: int) -> Box:
        return Box(*reader.bounds[name], shape, np.float32)

    return Dict(
        table=floats("table", sizes.table),
        rules=floats("rules", cards, sizes.rules),
        zones=floats("zones", cards, sizes.zones),
        action_cards=Box(-1, cards - 1, (actions,), np.int64),
        action_forms=Box(0, sizes.forms - 1, (actions,), np.int64),
        action_effects=floats("action_effects", actions, sizes.effects),
    )


def one_game_of(observed: Observed, row: int) -> Observed:
    """A copy, since a library may keep it, and a slice would keep every game's."""
    if isinstance(observed, dict):
        return {name: array[row].copy() for name, array in observed.items()}
    return observed[row].copy()  # type: ignore[no-any-return]
