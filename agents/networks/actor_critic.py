"""What the trainer needs of a network in torch, ours or a user's. Every shape is fixed, as a GPU likes it."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from spin_env.agents.networks.encoding import ByCardSet
from spin_env.agents.networks.torch_state import plain_torch
from spin_env.core.devices import Device
from spin_env.core.game import Game
from spin_env.core.kernel import kernel
from spin_env.core.records import Array, Floats, Ints
from spin_env.core.stack import Stack
from spin_env.core.stream import MAX_SEED, derive
from spin_env.core.view import Views

NEVER = -1e4  # the logit of NO_ACTION: finite, so that no product with a zero is NaN


class Seen(NamedTuple):
    """What the mover knows in each of some games."""

    observations: Tensor  # (games, observation size)
    actions: Tensor  # (games, choices): int16, each an action or NO_ACTION
    effects: Tensor  # (games, choices, features): what each would do

    def at(self, rows: Any) -> "Seen":
        return Seen(*(part[rows] for part in self))


class ActorCritic(nn.Module, ABC):
    """`policy(seen, folded)` gives a logit for each of `seen.actions`, and a value for each seat."""

    inputs: str  # as a checkpoint names them
    choices: int
    features = overview = 0

    @abstractmethod
    def look(self, stack: Stack, movers: Array, seen: Seen) -> None:
        """Fill `seen` from games in progress, on their device."""

    def cards(self, games: Sequence[Game], device: Device) -> list[Tensor]:
        """The games' card sets, as `fold` takes them. With several, each is for an equal run of rows."""
        return []

    def fold(self, cards: list[Tensor]) -> list[Tensor]:
        """The work that depends on the weights and the card set alone, and so serves many games."""
        return []

    def answer(self, views: Views, kept: ByCardSet[list[Tensor]]) -> tuple[Tensor, Tensor, Tensor]:
        """As `TorchPlayer.evaluate`. What was folded for the latest card sets is in `kept`."""
        game, device = views.game, views.device
        folded = kept.made_for(game, lambda: self.fold(self.cards([game], device)))
        seen = self.blank(game, len(views), device)
        self.look(views.stack, views.seats, seen)
        logits, values = self(seen, folded)
        return seen.actions, logits, values

    def blank(self, game: Game, rows: int, device: Device) -> Seen:
        return Seen(
            torch.zeros(rows, self.overview + game.observation_size, dtype=torch.float32, device=device.name),
            torch.zeros(rows, self.choices, dtype=torch.int16, device=device.name),
            torch.zeros(rows, self.choices, self.features, dtype=torch.float32, device=device.name),
        )

    @property
    def stored(self) -> nn.Module:
        """The module whose state a checkpoint holds."""
        return self

    def tensors(self) -> dict[str, Tensor]:
        """What a checkpoint holds. Those that are not float32 already, or whole numbers, are copies."""
        state = self.stored.state_dict()
        return {name: part.float() if part.is_floating_point() else part for name, part in state.items()}

    def weights(self) -> dict[str, Floats]:
        return as_arrays(self.tensors())

    def take_weights(self, weights: Mapping[str, Floats]) -> Self:
        with plain_torch():
            self.stored.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        return self

    def twin(self) -> Self:
        """A network of the same kind that shares nothing with this one."""
        return copy.deepcopy(self)

    def with_weights(self, weights: Mapping[str, Floats]) -> Self:
        return self.twin().take_weights(weights)


def as_arrays(tensors: Mapping[str, Tensor]) -> dict[str, Floats]:
    return {name: tensor.cpu().numpy().copy() for name, tensor in tensors.items()}


def draw(logits: Tensor, luck: Tensor) -> Tensor:
    """One column of each row, (rows, 1), by the softmax of the logits and a number from 0 to 1."""
    reached = logits.softmax(1).cumsum(1)
    return (reached <= luck[:, None] * (1 - 1e-6) * reached[:, -1:]).sum(1, keepdim=True)


class TorchPlayer:
    """A policy that answers views, on whichever device they are."""

    def __init__(self, policy: ActorCritic, temperature: float) -> None:
        self.policy, self.temperature = policy.eval(), temperature
        self._device = "cpu"
        self._folded = ByCardSet[list[Tensor]]()

    @plain_torch()
    @torch.no_grad()
    def evaluate(self, views: Views) -> tuple[Tensor, Tensor, Tensor]:
        """The choices in each game, their logits, and each game's values with the mover's first."""
        if self._device != (device := views.device.name):
            self.policy, self._device, self._folded = self.policy.to(device), device, ByCardSet()
        return self.policy.answer(views, self._folded)

    def choose(self, views: Views, seeds: Array) -> Array:
        actions, logits, _ = self.evaluate(views)
        device, luck = views.device, logits.new_empty(len(views))
        device.launch(_draw_luck, len(views), seeds, luck)
        return device.put(actions.gather(1, draw(logits / self.temperature, luck))[:, 0].long())


@kernel
def _draw_luck(first: int, stop: int, seeds: Ints, luck: Floats) -> None:
    """As `sample_all` does, so that a network makes the same moves with torch as without."""
    for i in range(first, stop):
        luck[i] = np.float32(derive(seeds[i], 0) / MAX_SEED)
