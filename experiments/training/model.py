"""The network of `agents.network` in torch, for training."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from spin_env.agents.networks.encoding import Choices, encoding_for
from spin_env.agents.networks.perceptron import Folded, Sizes, fold, weight_shapes
from spin_env.agents.tactics import tactics_for
from spin_env.core.game import Game
from spin_env.core.records import Floats
from spin_env.experiments.training.sparse import Sparse


class Output(NamedTuple):
    log_probabilities: Tensor  # one for each choice
    values: Tensor  # (games, seats), the mover's first


def initial_weights(game: Game, sizes: Sizes, seed: int) -> dict[str, Floats]:
    """He's scale inside, and nearly nothing at the outputs, so that play starts uniform, leanings apart."""
    rng = np.random.default_rng(seed)
    shapes = weight_shapes(encoding_for(game), tactics_for(game).ACTION_FEATURES, game.seats, sizes)
    gains = {
        "first": 2.0,
        "card_inputs": 0.25,
        "residual": 0.5,
        "actions": 0.01,
        "card_actions": 0.01,
        "heads": 0.01,
    }
    weights = {
        name: (rng.normal(0, gains.get(name, 2**0.5) / shape[0] ** 0.5, shape) * (len(shape) > 1)).astype(
            np.float32
        )
        for name, shape in shapes.items()
    }
    for effect, weight in getattr(tactics_for(game), "FIRST_LEANINGS", {}).items():
        weights["heads_bias"][effect] = weight
    return weights


class Model:
    def __init__(self, game: Game, weights: Mapping[str, Floats], device: torch.device) -> None:
        self.device = device
        self.weights = {
            name: torch.tensor(weights[name], device=device, requires_grad=True) for name in sorted(weights)
        }
        self._encoding = encoding_for(game)
        self._features = torch.as_tensor(self._encoding.features, device=device)

    def arrays(self) -> dict[str, Floats]:
        return {name: weight.detach().cpu().numpy().copy() for name, weight in self.weights.items()}

    def fold(self) -> Folded:
        return fold(self.weights, self._encoding, self._features, torch)

    def forward(self, net: Folded, seen: Sparse, choices: Choices) -> Output:
        """Only the listed choices are scored."""
        games = torch.as_tensor(np.repeat(np.arange(len(choices.counts)), choices.counts), device=self.device)
        actions = torch.as_tensor(choices.actions.astype(np.int64), device=self.device)
        effects = torch.as_tensor(choices.effects, device=self.device)

        first = (seen.times(net.first) + net.first_bias).relu_()
        hidden = torch.addmm(net.second_bias, first, net.second).relu_()
        hidden = hidden + torch.addmm(net.residual_bias, hidden, net.residual).relu_()
        heads = torch.addmm(net.heads_bias, hidden, net.heads)
        gate, values = heads[:, : effects.shape[1]], heads[:, effects.shape[1] :]

        logits = (hidden @ net.actions.T).view(-1).index_select(0, games * len(net.actions) + actions)
        logits = logits + (gate.contiguous().index_select(0, games) * effects).sum(1)
        tops = logits.new_zeros(len(hidden)).scatter_reduce(
            0, games, logits.detach(), "amax", include_self=False
        )
        logits = logits - tops.index_select(0, games)
        totals = logits.new_zeros(len(hidden)).index_add(0, games, logits.exp())
        return Output(logits - totals.log().index_select(0, games), values)
