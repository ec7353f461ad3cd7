"""The cards as `views.cards` gives their rules, in which no two cards that play differently look alike."""

import dataclasses

import numpy as np

from spin_env.agents.tactics.duel.v0.card_features import places
from spin_env.agents.tactics.duel.v1.overview import OVERVIEW
from spin_env.agents.tactics.encoding import Encoding
from spin_env.games.duel.engine.card_arrays import write_rules
from spin_env.games.duel.engine.card_columns import COLUMNS
from spin_env.games.duel.game import Duel


def encoding(game: Duel) -> Encoding:
    features = np.zeros((1, len(game.cards), len(COLUMNS.rules)), np.float32)
    write_rules(0, 1, game.rules, features)
    laid_out = places(game)
    return dataclasses.replace(laid_out, features=features[0], plain_inputs=OVERVIEW + laid_out.plain_inputs)
