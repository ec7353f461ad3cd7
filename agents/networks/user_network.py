"""A user's own `nn.Module`, as our trainer takes it."""

from collections.abc import Mapping
from typing import Any, Self

import torch
from torch import Tensor, nn

from spin_env.agents.networks.actor_critic import NEVER, ActorCritic, Seen
from spin_env.agents.networks.checkpoint import PLAIN_INPUTS
from spin_env.agents.networks.choices import NO_ACTION
from spin_env.agents.networks.torch_state import plain_torch
from spin_env.agents.networks.user_module import Maker, check_gradients, check_storable, make_module
from spin_env.agents.users.user_agent import find_factory
from spin_env.core.devices import CPU
from spin_env.core.errors import SpinError, need
from spin_env.core.game import Game
from spin_env.core.global_state import global_generators_kept, seed_global_generators
from spin_env.core.records import Array, Floats
from spin_env.core.stack import Stack

NOT_FINITE = "the network returned NaN or infinity, where values and legal actions' logits must be finite"
_TRIAL_GAMES = 5  # no size of either game, so that a transposed output cannot pass


class UserNetwork(ActorCritic):
    """Every legal action is a choice, in the column of its own number."""

    inputs = PLAIN_INPUTS
    _call = "module(observations, masks)"

    def __init__(self, make: Maker, game: Game, seed: int = 0) -> None:
        """Make the module, and try it on a few games. What no checkpoint holds always comes from seed 0."""
        super().__init__()
        self.choices, self._game, self._seed = game.action_count, game, seed
        function = find_factory(make) if isinstance(make, str) else make
        with global_generators_kept(), plain_torch():
            self.module, self._dtype = make_module(function, self._sizes(), seed).float(), torch.float32
            try:
                self._try_out(training=False)
            except SpinError:  # its forward may insist on the precision that it was made in
                self.module = make_module(function, self._sizes(), seed)
                self._dtype = next((weight.dtype for weight in self.parameters()), self._dtype)
                self._try_out(training=False)
        check_storable(self.module)
        self._make = function

    def _sizes(self) -> tuple[Any, ...]:
        """The arguments of the function that makes the module."""
        return self._game.observation_size, self._game.action_count, self._game.seats

    @property
    def stored(self) -> nn.Module:
        return self.module

    def twin(self) -> Self:
        return type(self)(self._make, self._game)

    def look(self, stack: Stack, movers: Array, seen: Seen) -> None:
        stack.observe(movers, seen.observations)
        number_legal_actions(stack, seen.actions)

    def forward(self, seen: Seen, folded: list[Tensor]) -> tuple[Tensor, Tensor]:
        return self._ask(self._own_copy(seen.observations), seen.actions != NO_ACTION)

    def _own_copy(self, numbers: Tensor) -> Tensor:
        """The module may edit what it is given."""
        return numbers.to(self._dtype, copy=True)

    def _ask(self, inputs: Any, masks: Tensor) -> tuple[Tensor, Tensor]:
        given = self.module(inputs, masks.clone())
        shapes = [tuple(masks.shape), (len(masks), self._game.seats)]
        if _shapes_of(given) != shapes:
            raise SpinError(
                f"on {len(masks)} games {self._call} must return logits of shape {shapes[0]} "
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
                logits, values = self.train(training)(seen, self.fold(self.cards([self._game], CPU)))
            if (total := logits.sum() + values.sum()).requires_grad:
                total.backward()
        except SpinError:
            raise
        except Exception as error:
            raise SpinError(
                f"{self._call} is given {self._described(seen)} and bool of shape {tuple(seen.actions.shape)}"
                f", but {'learning from it ' if training else ''}raised {type(error).__name__}: {error}"
            ) from error
        need(total.isfinite(), NOT_FINITE)
        return logits, values

    def _described(self, seen: Seen) -> str:
        return f"{str(self._dtype).removeprefix('torch.')} of shape {tuple(seen.observations.shape)}"


def number_legal_actions(stack: Stack, actions: Tensor) -> None:
    """Fill each column of `actions` with its own number where that action is legal, or else NO_ACTION."""
    numbers = torch.arange(1, actions.shape[1] + 1, dtype=torch.int16, device=actions.device)
    torch.mul(torch.as_tensor(stack.masks()), numbers, out=actions).sub_(1)


def _shapes_of(given: Any) -> Any:
    if isinstance(given, tuple | list):
        return [_shapes_of(part) for part in given]
    return tuple(given.shape) if isinstance(given, Tensor) else f"a {type(given).__name__}"
