"""A trained network as an agent, bare or with search."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from spin_env.agents.agent import Agent, Decision
from spin_env.agents.networks.checkpoint import Checkpoint, load_checkpoint
from spin_env.agents.networks.choices import Choices, list_choices, read_inputs
from spin_env.agents.networks.encoding import ByCardSet, encoding_for
from spin_env.agents.networks.forward import empty_activations, forward, tiled
from spin_env.agents.networks.perceptron import Folded, fold
from spin_env.agents.sampling import sample_all
from spin_env.core.errors import SpinError, require
from spin_env.core.game import Game
from spin_env.core.records import Floats, Ints
from spin_env.core.view import Views

if TYPE_CHECKING:
    from spin_env.agents.networks.actor_critic import TorchPlayer


class NeedsNetwork(SpinError):
    """A user's checkpoint was named without the function that makes its module."""


class NetworkAgent(Agent):
    """Draws its move from the network's policy, sharpened by the checkpoint's temperature."""

    def __init__(self, name: str, game: Game, seed: int, checkpoint: Checkpoint) -> None:
        super().__init__(name, game, seed)
        self.checkpoint, self.temperature = checkpoint, checkpoint.temperature
        self._folded = ByCardSet[Folded]()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_in_torch"} | {
            "_folded": ByCardSet()
        }

    def network_for(self, game: Game) -> Folded:
        """The weights for the cards of the game in hand, which may differ from those it was loaded with."""
        if game.id != self.game.id:
            raise SpinError(f"{self.name} was loaded for {self.game.id}, not {game.id}")
        weights, inputs = self.checkpoint.weights, self.checkpoint.inputs
        earlier = next(iter(self._folded.copy().values()), None)  # another thread may be adding one
        return self._folded.made_for(game, lambda: tiled(fold(weights, encoding_for(game, inputs)), earlier))

    @cached_property
    def _in_torch(self) -> "TorchPlayer":
        from spin_env.agents.networks.actor_critic import TorchPlayer
        from spin_env.agents.networks.module import Network

        return TorchPlayer(Network(self.checkpoint, self.game), self.temperature)

    def evaluate(self, views: Views) -> tuple[Choices, Floats, Floats]:
        """The choices in each game, their logits, and each game's values with the mover's first."""
        net, choices = self.network_for(views.game), list_choices(views.stack, self.checkpoint.inputs)
        logits = np.empty(len(choices.actions), np.float32)
        values = np.empty((len(views), views.game.seats), np.float32)
        seen = read_inputs(views.stack, views.seats, self.checkpoint.inputs)
        forward(net, seen, *choices, empty_activations(net), logits, values)
        return choices, logits, values

    @property
    def runs_on_gpu(self) -> bool:  # type: ignore[override]
        return type(self) is NetworkAgent  # a subclass changes the logits or searches, in numpy

    def choose(self, views: Views, seeds: Ints) -> Ints:
        if views.device.is_gpu:
            return self._in_torch.choose(views, seeds)  # type: ignore[no-any-return]
        choices, logits, _ = self.evaluate(views)
        return self._draw(choices, logits, seeds)

    def _draw(self, choices: Choices, logits: Floats, seeds: Ints) -> Ints:
        picks = np.empty(len(seeds), np.int64)
        sample_all(logits, choices.counts, self.temperature, seeds, picks)
        return choices.actions[picks].astype(np.int64)

    def decide(self, views: Views, seeds: Ints) -> Decision:
        choices, logits, values = self.evaluate(views)
        by_action = np.full((len(views), views.game.action_count), -np.inf, np.float32)
        by_action[np.repeat(np.arange(len(views)), choices.counts), choices.actions] = logits
        return Decision(self._draw(choices, logits, seeds), by_action, by_seat(views, values))

    def values(self, views: Views) -> Floats:
        """What it expects each seat to earn from here on, (games, seats)."""
        return by_seat(views, self.evaluate(views)[2])


def by_seat(views: Views, values: Floats) -> Floats:
    """A network's values, which have the mover's first, by seat and in the game's rewards."""
    from_mover = (np.arange(views.game.seats) - views.seats[:, None]) % views.game.seats
    return np.take_along_axis(values, from_mover, axis=1) * np.float32(views.game.reward_unit)


def load_network(
    path: Path,
    name: str,
    game: Game,
    seed: int,
    network: Any = None,
    temperature: float | None = None,
) -> Agent:
    """A user's checkpoint needs its `network`: the function that makes the module, or its `py:` spec."""
    checkpoint = load_checkpoint(path, game)
    if temperature is not None:
        checkpoint.temperature = temperature
    if checkpoint.architecture == "user":
        if network is None:
            raise NeedsNetwork(
                f"{path} holds the weights of your own network, and no code. Load it with network=make, "
                f"or as {name.partition(':temperature')[0]}:network=py:MODULE:make"
            )
        require("torch", "train")
        from spin_env.agents.networks.user_network_agent import UserNetworkAgent

        return UserNetworkAgent(name, game, seed, checkpoint, network)
    if network is not None:
        raise SpinError(f"{name} is one of our own networks, so it takes no network")
    return NetworkAgent(name, game, seed, checkpoint)
