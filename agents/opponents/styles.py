"""Styles of play in the duel. Each leans a network's logits, and so decides among moves of similar worth."""

from dataclasses import dataclass

import numpy as np

from spin_env.agents.networks.checkpoint import Checkpoint
from spin_env.agents.networks.choices import Choices
from spin_env.agents.networks.network_agent import NetworkAgent
from spin_env.agents.search.model import Leanings
from spin_env.agents.tactics import tactics_for
from spin_env.core.game import Game
from spin_env.core.records import Floats
from spin_env.core.view import Views


@dataclass(frozen=True)
class Style:
    description: str
    traits: dict[str, float]  # logits for each unit of a trait of an action


# Released champions play by these, so a changed style needs a new name.
_DUEL = {
    "closer": Style(
        "Keeps the mix clean and full, and tries to close the night early.",
        {"fills": 4, "countdown": 6, "spoils": -3},
    ),
    "builder": Style(
        "Plays synths for points, and lets the night run to its curfew.",
        {"vp": 4, "synth": 3, "countdown": -10, "spoils": -3},
    ),
    "saboteur": Style(
        "Attacks the mix, and keeps it spoiled for as long as it dares.",
        {"spoils": 6, "blames": 6},
    ),
    "trickster": Style("Plays for effect cards, and uses their abilities.", {"effect": 4}),
}
STYLES = {"spin/duel-v0": _DUEL}
NO_STYLE = Style("", {})
_FORCE = {"v0": 1.0, "v1": 0.6}  # by a network's inputs. At 1, a style would cost `champion-v2` too much


class StyledAgent(NetworkAgent):
    def __init__(self, name: str, game: Game, seed: int, checkpoint: Checkpoint, style: Style) -> None:
        super().__init__(name, game, seed, checkpoint)
        self.style = style
        self._leanings: tuple[str, Leanings] | None = None  # for the last card set

    def leanings_for(self, game: Game) -> Leanings:
        if self._leanings is None or self._leanings[0] != game.card_hash:
            tactics, force = tactics_for(game, self.checkpoint.inputs), _FORCE[self.checkpoint.inputs]
            traits = {trait: force * logits for trait, logits in self.style.traits.items()}
            none = np.zeros(tactics.ACTION_FEATURES, np.float32), np.zeros(game.action_count, np.float32)
            features, actions = tactics.lean(game, traits) if traits and tactics.lean else none
            features = np.pad(features, (0, tactics.ACTION_FEATURES - len(features)))  # later ones come last
            self._leanings = game.card_hash, Leanings(features, actions)
        return self._leanings[1]

    def evaluate(self, views: Views) -> tuple[Choices, Floats, Floats]:
        choices, logits, values = super().evaluate(views)
        leanings = self.leanings_for(views.game)
        logits += (choices.effects * leanings.features).sum(axis=1) + leanings.actions[choices.actions]
        return choices, logits, values
