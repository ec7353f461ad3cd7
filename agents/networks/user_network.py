"""A user's own `nn.Module`, in our trainer and as an agent."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn

from spin_env.agents.agent import Agent
from spin_env.agents.networks.checkpoint import NEEDS_ITS_CARDS, PLAIN_INPUTS, Checkpoint
from spin_env.agents.networks.policy import NEVER, NO_ACTION, Player, Policy, Seen
from spin_env.agents.users.user_agent import find_factory
from spin_env.core.devices import CPU
from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.core.records import Array, Floats, Ints
from spin_env.core.stack import Stack
from spin_env.core.view import View, Views

Maker = Callable[[int, int, int], nn.Module] | str  # a function, or `py:package.module:function`

_MAKER = "network is a function make(observation_size, action_count, seats) that returns a torch.nn.Module"
NOT_FINITE = "the network returned NaN or infinity, where values and legal actions' logits must be finite"
_TRIAL_GAMES = 5  # no size of either game, so that a transposed output cannot pass


class UserNetwork(Policy):
    """Every legal action is a choice, in the column of its own number."""

    inputs = PLAIN_INPUTS

    def __init__(self, make: Maker, game: Game, seed: int = 0) -> None:
        """Make the module, and try it on a few games."""
        super().__init__()
        self.choices, self._seats = game.action_count, game.seats
        function: Any = find_factory(make) if isinstance(make, str) else make
        if isinstance(function, nn.Module) or not callable(function):
            raise SpinError(f"{_MAKER}, not a {type(function).__name__}")
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            try:
                self.module = function(game.observation_size, game.action_count, game.seats)
            except Exception as error:
                raise SpinError(f"{_MAKER}, but it raised {type(error).__name__}: {error}") from error
            if not isinstance(self.module, nn.Module):
                raise SpinError(f"{_MAKER}, but it returned {self.module!r:.60}")
            self.module.to("cpu", torch.float32)
            self._try_out(game)

    @property
    def stored(self) -> nn.Module:
        return cast(nn.Module, self.module)

    def look(self, stack: Stack, movers: Array, seen: Seen) -> None:
        stack.observe(movers, seen.observations)
        numbers = torch.arange(1, self.choices + 1, dtype=torch.int16, device=seen.actions.device)
        torch.mul(torch.as_tensor(stack.masks()), numbers, out=seen.actions).sub_(1)

    def forward(self, seen: Seen, folded: list[Tensor]) -> tuple[Tensor, Tensor]:
        masks = seen.actions != NO_ACTION
        given = self.module(seen.observations, masks)
        shapes = [(len(masks), self.choices), (len(masks), self._seats)]
        if _shapes_of(given) != shapes:
            raise SpinError(
                f"on {len(masks)} games module(observations, masks) must return logits of shape {shapes[0]} "
                f"and values of shape {shapes[1]}, one for each seat with the mover's first, "
                f"but it returned {_shapes_of(given)}"
            )
        return torch.where(masks, given[0].float(), NEVER), given[1].float()

    def loaded(self, checkpoint: Checkpoint, name: str) -> "UserNetwork":
        """A copy with the weights of a checkpoint."""
        try:
            return self.with_weights(checkpoint.weights)
        except RuntimeError as error:
            cause = " ".join(str(error).split())
            raise SpinError(f"{name} was not trained with this network: {cause:.400}") from error

    @torch.no_grad()
    def _try_out(self, game: Game) -> None:
        stack, seen = Stack.deal(game, list(range(_TRIAL_GAMES))), self.blank(game, _TRIAL_GAMES, CPU)
        self.look(stack, stack.to_move, seen)
        try:
            outputs = self.eval()(seen, [])
        except SpinError:
            raise
        except Exception as error:
            raise SpinError(
                f"module(observations, masks) is given float32 of shape {tuple(seen.observations.shape)} "
                f"and bool of shape {tuple(seen.actions.shape)}, but raised {type(error).__name__}: {error}"
            ) from error
        if not all(output.isfinite().all() for output in outputs):
            raise SpinError(NOT_FINITE)


def _shapes_of(given: Any) -> Any:
    if isinstance(given, tuple | list):
        return [_shapes_of(part) for part in given]
    return tuple(given.shape) if isinstance(given, Tensor) else f"a {type(given).__name__}"


class UserNetworkAgent(Agent):
    """Draws its move from the module's policy, sharpened by the checkpoint's temperature."""

    runs_on_gpu = True

    def __init__(self, name: str, game: Game, seed: int, checkpoint: Checkpoint, make: Maker) -> None:
        super().__init__(name, game, seed)
        self.checkpoint, self.make = checkpoint, make
        self._player = Player(UserNetwork(make, game).loaded(checkpoint, name), checkpoint.temperature)

    @property
    def module(self) -> nn.Module:
        """The user's module, with its trained weights."""
        return self._player.policy.stored

    def choose(self, views: Views, seeds: Ints) -> Ints:
        self._check_cards(views.game)
        actions: Ints = self._player.choose(views, seeds)
        return actions

    def preferences(self, view: View) -> Floats:
        self._check_cards(view.views.game)
        return self._player.evaluate(view.views)[1][0].softmax(0).numpy()

    def win_chance(self, view: View) -> float:
        self._check_cards(view.views.game)
        return float(np.clip((self._player.evaluate(view.views)[2][0, 0].item() + 1) / 2, 0, 1))

    def _check_cards(self, game: Game) -> None:
        if game.action_names != self.game.action_names:
            raise SpinError(f"{self.name} {NEEDS_ITS_CARDS}")
