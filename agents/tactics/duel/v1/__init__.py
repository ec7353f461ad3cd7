"""What the duel's newer networks read: `v0`, and how the cards bear on one another. It is frozen."""

import dataclasses

from spin_env.agents.tactics.duel import v0
from spin_env.agents.tactics.duel.v1.action_features import ACTION_FEATURES, describe
from spin_env.agents.tactics.duel.v1.card_features import encoding
from spin_env.agents.tactics.duel.v1.overview import OVERVIEW, overview

TACTICS = dataclasses.replace(
    v0.TACTICS,
    package=__name__,
    describe=describe,
    ACTION_FEATURES=ACTION_FEATURES,
    overview=overview,
    OVERVIEW=OVERVIEW,
    encoding=encoding,
    SEARCH="race",
)
