"""A user's own `nn.Module` as an agent."""

import contextlib
from collections.abc import Iterator
from typing import Any

import cloudpickle
import numpy as np
from torch import nn

from spin_env.agents.agent import NEEDS_ITS_CARDS, Agent, Decision
from spin_env.agents.networks.actor_critic import TorchPlayer
from spin_env.agents.networks.card_network import user_network
from spin_env.agents.networks.checkpoint import PLAIN_INPUTS, Checkpoint
from spin_env.agents.networks.network_agent import by_seat
from spin_env.agents.networks.user_module import Maker
from spin_env.agents.networks.user_network import NOT_FINITE
from spin_env.agents.sampling import sample_rows
from spin_env.core.errors import SpinError, need
from spin_env.core.game import Game
from spin_env.core.global_state import global_generators_kept, seed_global_generators
from spin_env.core.records import Ints
from spin_env.core.stream import side_seed
from spin_env.core.view import Views


class UserNetworkAgent(Agent):
    """Draws its move from the module's policy, sharpened by the checkpoint's temperature."""

    runs_on_gpu = True

    def __init__(self, name: str, game: Game, seed: int, checkpoint: Checkpoint, make: Maker) -> None:
        super().__init__(name, game, seed)
        self.checkpoint, self.make, self.temperature = checkpoint, make, checkpoint.temperature
        self.needs_its_cards = checkpoint.inputs == PLAIN_INPUTS
        self.takes_mixed_cards = not self.needs_its_cards
        network = user_network(make, game, checkpoint.inputs).load(checkpoint.weights, name)
        self._player = TorchPlayer(network, checkpoint.temperature)

    def __getstate__(self) -> dict[str, Any]:
        """Torch cannot pickle a scripted or parametrized module, so such a one is made again."""
        try:
            return vars(self) | {"_player": cloudpickle.dumps(self._player)}
        except Exception:
            return vars(self) | {"_player": self._player.policy.weights()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if isinstance(packed := state["_player"], bytes):
            self._player = cloudpickle.loads(packed)
        else:
            network = user_network(self.make, self.game, self.checkpoint.inputs).take_weights(packed)
            self._player = TorchPlayer(network, self.checkpoint.temperature)

    @property
    def module(self) -> nn.Module:
        """The user's module, with its trained weights."""
        return self._player.policy.stored

    def choose(self, views: Views, seeds: Ints) -> Ints:
        with self._asked(views, int(views.device.get(seeds)[:1].sum())):
            actions: Ints = self._player.choose(views, seeds)
        return actions

    def decide(self, views: Views, seeds: Ints) -> Decision:
        with self._asked(views, int(seeds[:1].sum())):
            _, given, values = self._player.evaluate(views)
        logits = np.where(views.masks, given.numpy(), np.float32(-np.inf))
        need(np.isfinite(logits.max(axis=1)).all(), NOT_FINITE)
        return Decision(sample_rows(logits, self.temperature, seeds), logits, by_seat(views, values.numpy()))

    @contextlib.contextmanager
    def _asked(self, views: Views, seed: int) -> Iterator[None]:
        """The module may draw noise, even in `eval()`."""
        if self.needs_its_cards and views.game.card_hash != self.game.card_hash:
            raise SpinError(f"{self.name} {NEEDS_ITS_CARDS}")
        with global_generators_kept():
            seed_global_generators(side_seed(seed, "generators"))
            yield
