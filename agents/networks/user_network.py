"""A user's own `nn.Module`, in our trainer and as an agent."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any, Self

import cloudpickle
import numpy as np
import torch
from torch import Tensor, nn

from spin_env.agents.agent import Agent, Decision
from spin_env.agents.networks.actor_critic import NEVER, ActorCritic, Seen, TorchPlayer
from spin_env.agents.networks.checkpoint import NEEDS_ITS_CARDS, PLAIN_INPUTS, Checkpoint
from spin_env.agents.networks.choices import NO_ACTION
from spin_env.agents.networks.network_agent import by_seat
from spin_env.agents.networks.torch_state import plain_torch
from spin_env.agents.networks.user_module import Maker, check_gradients, check_storable, make_module
from spin_env.agents.sampling import sample_rows
from spin_env.agents.users.user_agent import find_factory
from spin_env.core.devices import CPU
from spin_env.core.errors import SpinError, need
from spin_env.core.game import Game
from spin_env.core.global_state import global_generators_kept, seed_global_generators
from spin_env.core.records import Array, Floats, Ints
from spin_env.core.stack import Stack
from spin_env.core.stream import side_seed
from spin_env.core.view import Views

NOT_FINITE = "the network returned NaN or infinity, where values and legal actions' logits must be finite"
_TRIAL_GAMES = 5  # no size of either game, so that a transposed output cannot pass


class UserNetwork(ActorCritic):
    """Every legal action is a choice, in the column of its own number."""

    inputs = PLAIN_INPUTS

    def __init__(self, make: Maker, game: Game, seed: int = 0) -> None:
        """Make the module, and try it on a few games. What no checkpoint holds always comes from seed 0."""
        super().__init__()
        self.choices, self._game, self._seed = game.action_count, game, seed
        function = find_factory(make) if isinstance(make, str) else make
        with global_generators_kept(), plain_torch():
            self.module, self._dtype = make_module(function, game, seed).float(), torch.float32
            try:
                self._try_out(training=False)
            except SpinError:  # its forward may insist on the precision that it was made in
                self.module = make_module(function, game, seed)
                self._dtype = next((weight.dtype for weight in self.parameters()), self._dtype)
                self._try_out(training=False)
        check_storable(self.module)
        self._make = function

    @property
    def stored(self) -> nn.Module:
        return self.module

    def twin(self) -> Self:
        return type(self)(self._make, self._game)

    def look(self, stack: Stack, movers: Array, seen: Seen) -> None:
        stack.observe(movers, seen.observations)
        numbers = torch.arange(1, self.choices + 1, dtype=torch.int16, device=seen.actions.device)
        torch.mul(torch.as_tensor(stack.masks()), numbers, out=seen.actions).sub_(1)

    def forward(self, seen: Seen, folded: list[Tensor]) -> tuple[Tensor, Tensor]:
        masks = seen.actions != NO_ACTION
        given = self.module(seen.observations.to(self._dtype, copy=True), masks.clone())  # it may edit both
        shapes = [(len(masks), self.choices), (len(masks), self._game.seats)]
        if _shapes_of(given) != shapes:
            raise SpinError(
                f"on {len(masks)} games module(observations, masks) must return logits of shape {shapes[0]} "
                f"and values of shape {shapes[1]}, one for each seat with the mover's first, "
                f"but it returned {_shapes_of(given)}"
            )
        return torch.where(masks, given[0].float(), NEVER), given[1].float()

    def load(self, weights: Mapping[str, Floats], name: str) -> Self:
        try:
            return self.take_weights(weights)
        except RuntimeError as error:
            cause = " ".join(str(error).split())
            raise SpinError(f"{name} was not trained with this network: {cause:.400}") from error

    def check_learning(self) -> None:
        """Rehearse a step, a checkpoint and its loading, on modules that are then thrown away."""
        with global_generators_kept(), plain_torch():
            learner = self.twin()
            check_gradients(learner.module, learner._try_out(training=True))
            loaded = learner.with_weights(learner.weights())
            pairs = zip(learner._try_out(training=False), loaded._try_out(training=False), strict=True)
            need(
                all(torch.allclose(ours, theirs, 1e-3, 1e-4) for ours, theirs in pairs),
                "the network's answers depend on something that is not in its state_dict(), so a checkpoint "
                "would load as another network. Keep running figures and random constants in buffers",
            )

    def _try_out(self, training: bool) -> tuple[Tensor, Tensor]:
        stack = Stack.deal(self._game, list(range(_TRIAL_GAMES)))
        seen = self.blank(self._game, _TRIAL_GAMES, CPU)
        self.look(stack, stack.to_move, seen)
        seed_global_generators(self._seed + 1)  # so that lazy layers and noise are the same each time
        try:
            with torch.set_grad_enabled(training):
                logits, values = self.train(training)(seen, [])
            if (total := logits.sum() + values.sum()).requires_grad:
                total.backward()
        except SpinError:
            raise
        except Exception as error:
            raise SpinError(
                f"module(observations, masks) is given {str(self._dtype).removeprefix('torch.')} of shape "
                f"{tuple(seen.observations.shape)} and bool of shape {tuple(seen.actions.shape)}, "
                f"but {'learning from it ' if training else ''}raised {type(error).__name__}: {error}"
            ) from error
        need(total.isfinite(), NOT_FINITE)
        return logits, values


def _shapes_of(given: Any) -> Any:
    if isinstance(given, tuple | list):
        return [_shapes_of(part) for part in given]
    return tuple(given.shape) if isinstance(given, Tensor) else f"a {type(given).__name__}"


class UserNetworkAgent(Agent):
    """Draws its move from the module's policy, sharpened by the checkpoint's temperature."""

    runs_on_gpu = True

    def __init__(self, name: str, game: Game, seed: int, checkpoint: Checkpoint, make: Maker) -> None:
        super().__init__(name, game, seed)
        self.checkpoint, self.make, self.temperature = checkpoint, make, checkpoint.temperature
        network = UserNetwork(make, game).load(checkpoint.weights, name)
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
            network = UserNetwork(self.make, self.game).take_weights(packed)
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
        need(views.game.action_names == self.game.action_names, f"{self.name} {NEEDS_ITS_CARDS}")
        with global_generators_kept():
            seed_global_generators(side_seed(seed, "generators"))
            yield
