"""The traits of an action that a style of play can lean toward."""

from collections.abc import Mapping

import numpy as np

from spin_env.core.records import Floats
from spin_env.games.duel.engine import actions as verbs
from spin_env.games.duel.engine.effects import ACTION_FEATURES
from spin_env.games.duel.game import Duel

# Their places in a row of `describe`.
_FEATURES = {"vp": 5, "spoils": 9, "blames": 10, "countdown": 11, "volume": 13, "fills": 14}


def lean(game: Duel, traits: Mapping[str, float]) -> tuple[Floats, Floats]:
    """Logits for each unit of an action feature, and for each action as such.

    The other traits are the kinds of the cards that are played or activated.
    """
    features = np.zeros(ACTION_FEATURES, np.float32)
    for trait, place in _FEATURES.items():
        features[place] = traits.get(trait, 0)
    actions = np.zeros(game.action_count, np.float32)
    for index, action in enumerate(game.actions):
        if action.verb in (verbs.PLAY_SONG, verbs.PLAY_CARD, verbs.ACTIVATE):
            actions[index] = traits.get(game.cards[action.card].kind, 0)
    return features, actions
