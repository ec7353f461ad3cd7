"""A trained network as an agent, bare or with search."""

from pathlib import Path

import numpy as np

from spin_env.agents.agent import Agent
from spin_env.agents.networks.checkpoint import Checkpoint, load_checkpoint
from spin_env.agents.networks.encoding import Choices, encoding_for, list_choices
from spin_env.agents.networks.perceptron import Folded, activation_room, fold, forward, forward_all
from spin_env.agents.sampling import sample_all, softmax
from spin_env.agents.search.guided import guided_visits
from spin_env.agents.search.searching_agent import SearchingAgent
from spin_env.agents.tactics import tactics_for
from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.core.records import Floats, Ints
from spin_env.core.view import View, Views


class NetworkAgent(Agent):
    """Draws its move from the network's policy, sharpened by the checkpoint's temperature."""

    def __init__(self, name: str, game: Game, seed: int, checkpoint: Checkpoint) -> None:
        super().__init__(name, game, seed)
        self.checkpoint = checkpoint
        self._folded: dict[str, Folded] = {}

    def network_for(self, game: Game) -> Folded:
        """The weights for the cards of the game in hand, which may have more than it was loaded with."""
        if game.card_hash not in self._folded:
            if game.id != self.game.id:
                raise SpinError(f"{self.name} was loaded for {self.game.id}, not {game.id}")
            encoding = encoding_for(game, self.checkpoint.inputs)
            self._folded[game.card_hash] = fold(self.checkpoint.weights, encoding, encoding.features)
        return self._folded[game.card_hash]

    def evaluate(self, views: Views) -> tuple[Choices, Floats, Floats]:
        """The choices in each game, their logits, and each game's values with the mover's first."""
        net, stack = self.network_for(views.game), views.stack
        most = int(stack.legal[:, -1].sum())
        choices = list_choices(views.game, views.states, stack.rows, most, self.checkpoint.inputs)
        logits = np.empty(len(choices.actions), np.float32)
        values = np.empty((len(views), views.game.seats), np.float32)
        forward_all(net, views.observations, *choices, activation_room(net), logits, values)
        return choices, logits, values

    def act_batch(self, views: Views, seeds: Ints) -> Ints:
        choices, logits, _ = self.evaluate(views)
        picks = np.empty(len(views), np.int64)
        seeds = np.broadcast_to(seeds, len(views)).astype(np.int64)
        sample_all(logits, choices.counts, self.checkpoint.temperature, seeds, picks)
        return choices.actions[picks].astype(np.int64)

    def preferences(self, view: View) -> Floats:
        choices, logits, _ = self.evaluate(view.views)
        softmax(logits, 1.0)
        weights = np.zeros(view.views.game.action_count, np.float32)
        weights[choices.actions] = logits
        return weights

    def win_chance(self, view: View) -> float:
        return float(np.clip((self.evaluate(view.views)[2][0, 0] + 1) / 2, 0, 1))


class GuidedAgent(SearchingAgent, NetworkAgent):
    """A network that searches."""

    def __init__(self, name: str, game: Game, seed: int, checkpoint: Checkpoint, sims: int) -> None:
        super().__init__(name, game, seed, checkpoint)
        self.sims = sims

    def visits(self, views: Views, seeds: Ints) -> Floats:
        net, tactics = self.network_for(views.game), tactics_for(views.game, self.checkpoint.inputs)
        return guided_visits(forward, net, activation_room(net), tactics, views, seeds, self.sims)


def load_network(path: Path, name: str, game: Game, seed: int, sims: int | None = None) -> NetworkAgent:
    checkpoint = load_checkpoint(path, game)
    if sims is None:
        return NetworkAgent(name, game, seed, checkpoint)
    return GuidedAgent(name, game, seed, checkpoint, sims)
