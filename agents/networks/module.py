"""The networks of `perceptron` in torch: for training, and for playing on a GPU."""

import functools
from collections.abc import Callable
from types import ModuleType

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from spin_env.agents.networks.checkpoint import Checkpoint
from spin_env.agents.networks.encoding import encoding_for
from spin_env.agents.networks.perceptron import BLOCK_WEIGHTS, NORM_FLOOR, fold_cards
from spin_env.agents.networks.policy import NEVER, NO_ACTION, Policy, Seen
from spin_env.agents.tactics import tactics_for
from spin_env.core.devices import Device
from spin_env.core.game import Game
from spin_env.core.kernel import kernel
from spin_env.core.records import Array, Floats, Ints, Moves, Records
from spin_env.core.stack import Stack

MAX_CHOICES = 64  # a strong player of the duel has 18 on average, and hardly ever more than this
TILE = {"cuda": 64}  # tensor cores are fastest on multiples of this


class Network(Policy):
    """Its parameters are a checkpoint's weights, under the same names."""

    def __init__(self, checkpoint: Checkpoint, game: Game) -> None:
        super().__init__()
        self.inputs, self.choices = checkpoint.inputs, min(MAX_CHOICES, game.action_count)
        self.features = len(checkpoint.weights["heads_bias"]) - game.seats
        self.layers = nn.ParameterDict(
            {name: torch.tensor(checkpoint.weights[name]) for name in sorted(checkpoint.weights)}
        )

    @property
    def stored(self) -> nn.Module:
        return self.layers

    def look(self, stack: Stack, movers: Array, seen: Seen) -> None:
        game, device, count = stack.game, stack.device, len(stack)
        stack.observe(movers, seen.observations)
        room = device.empty((count, 2), game.state_dtype), device.empty(stack.legal.shape, np.int16)
        device.launch(choice_loop(tactics_for(game, self.inputs)), count, *stack.tables, *room, *seen[1:])

    def cards(self, game: Game, device: Device) -> list[Tensor]:
        encoding = encoding_for(game, self.inputs)
        parts = (encoding.features, encoding.card_inputs, encoding.card_actions) if encoding.cards else ()
        return [torch.tensor(part, device=device.name) for part in parts]

    def fold(self, cards: list[Tensor]) -> list[Tensor]:
        w = dict(self.layers)
        whole = fold_cards(w, cards[0], cards[1], cards[2], torch) if cards else [w["first"], w["actions"]]
        return [_tiled(matrix.T).T for matrix in whole]

    def forward(self, seen: Seen, folded: list[Tensor]) -> tuple[Tensor, Tensor]:
        w, (first, actions) = self.layers, folded
        hidden = torch.addmm(w["first_bias"], _tiled(seen.observations), first).relu_()
        hidden = torch.addmm(w["second_bias"], hidden, w["second"]).relu_()
        hidden = hidden + torch.addmm(w["residual_bias"], hidden, w["residual"]).relu_()
        for up, up_bias, down, down_bias in zip(*(w.get(name, ()) for name in BLOCK_WEIGHTS), strict=True):
            normalised = functional.layer_norm(hidden, hidden.shape[1:], eps=NORM_FLOOR)
            hidden = hidden + torch.addmm(down_bias, torch.addmm(up_bias, normalised, up).relu_(), down)
        heads = torch.addmm(w["heads_bias"], hidden, w["heads"]).float()

        logits = (hidden @ actions.T).gather(1, seen.actions.clamp(min=0).long()).float()
        if self.features:
            logits = logits + (heads[:, None, : self.features] @ seen.effects.mT)[:, 0]
        return logits.masked_fill(seen.actions == NO_ACTION, NEVER), heads[:, self.features :]


def _tiled(matrix: Tensor) -> Tensor:
    """With columns of zeros added, up to a width that suits its device."""
    missing = -matrix.shape[1] % TILE.get(matrix.device.type, 1)
    return functional.pad(matrix, (0, missing)) if missing else matrix


@functools.cache
def choice_loop(tactics: ModuleType) -> Callable[..., None]:
    @kernel
    def list_choices(
        first: int,
        stop: int,
        states: Records,
        rules: Records,
        variants: Ints,
        work: Records,
        lists: Moves,
        actions: Moves,
        effects: Floats,
    ) -> None:
        listed, room = lists[first], actions.shape[1]
        for i in range(first, stop):
            count = tactics.candidates(states[i], rules[variants[i]], listed)
            kept = min(count, room)
            # Where there are too many, each game leaves out others, so that no card is always missed.
            gap, missed = i % (kept + 1), count - kept
            for j in range(room):
                actions[i, j] = listed[j + missed * (j >= gap)] if j < kept else NO_ACTION
            if effects.shape[2]:
                for j in range(kept):
                    for feature in range(effects.shape[2]):
                        effects[i, j, feature] = 0
                own, described = actions[i], effects[i]
                tactics.describe(states[i], rules[variants[i]], own[:kept], work[first], described[:kept])

    return list_choices
