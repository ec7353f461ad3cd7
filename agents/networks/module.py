"""The networks of `perceptron` in torch: for training, and for playing on a GPU."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from spin_env.agents.networks.actor_critic import NEVER, ActorCritic, Seen
from spin_env.agents.networks.checkpoint import Checkpoint
from spin_env.agents.networks.choices import NO_ACTION, fill_choices, read_inputs
from spin_env.agents.networks.encoding import encoding_for
from spin_env.agents.networks.perceptron import BLOCK_WEIGHTS, NORM_FLOOR, fold_cards
from spin_env.agents.tactics import tactics_for
from spin_env.core.devices import Device
from spin_env.core.game import Game
from spin_env.core.records import Array
from spin_env.core.stack import Stack

MAX_CHOICES = 64  # a strong player of the duel has 18 on average, and hardly ever more than this
TILE = {"cuda": 64}  # tensor cores are fastest on multiples of this


class Network(ActorCritic):
    """Its parameters are a checkpoint's weights, under the same names."""

    def __init__(self, checkpoint: Checkpoint, game: Game, halved: bool = False) -> None:
        """If `halved`, a CPU multiplies in bfloat16, which is four times as fast where it is built in."""
        super().__init__()
        self._halved = halved
        self.inputs, self.choices = checkpoint.inputs, min(MAX_CHOICES, game.action_count)
        self.features = len(checkpoint.weights["heads_bias"]) - game.seats
        self.overview = tactics_for(game, self.inputs).OVERVIEW
        self._width = self.overview + game.observation_size
        self.layers = nn.ParameterDict(
            {name: torch.tensor(checkpoint.weights[name]) for name in sorted(checkpoint.weights)}
        )

    @property
    def stored(self) -> nn.Module:
        return self.layers

    def look(self, stack: Stack, movers: Array, seen: Seen) -> None:
        read_inputs(stack, movers, self.inputs, seen.observations)
        effects = seen.effects.view(seen.actions.numel(), self.features)
        fill_choices(stack, self.inputs, seen.actions.view(-1), effects, self.choices)

    def cards(self, games: Sequence[Game], device: Device) -> list[Tensor]:
        encodings = [encoding_for(game, self.inputs) for game in games]
        if not (first := encodings[0]).cards:
            return []
        features = np.stack([each.features for each in encodings]) if len(games) > 1 else first.features
        return [
            torch.tensor(part, device=device.name)
            for part in (features, first.card_inputs, first.card_actions)
        ]

    def fold(self, cards: list[Tensor]) -> list[Tensor]:
        w = dict(self.layers)
        if cards:
            with self._precision():
                return fold_cards(w, cards[0], cards[1], cards[2], _join)
        return [_tiled(w[name].T).T for name in ("first", "actions")]

    def forward(self, seen: Seen, folded: list[Tensor]) -> tuple[Tensor, Tensor]:
        """`seen` may be for later tactics, which only add inputs at the start and features at the end."""
        with self._precision():
            logits, heads = self._run_layers(seen.observations[:, -self._width :], *folded)
        logits = logits.gather(1, seen.actions.clamp(min=0).long()).float()
        if self.features:
            logits = logits + (heads[:, None, : self.features] @ seen.effects[..., : self.features].mT)[:, 0]
        return logits.masked_fill(seen.actions == NO_ACTION, NEVER), heads[:, self.features :]

    def _precision(self) -> torch.autocast:
        return torch.autocast("cpu", torch.bfloat16, enabled=self._halved, cache_enabled=False)

    def _run_layers(self, observations: Tensor, first: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        """A logit for each of the game's actions, and the heads."""
        w = self.layers
        hidden = _layer(_tiled(observations), first, w["first_bias"]).relu_()
        hidden = torch.addmm(w["second_bias"], hidden, w["second"]).relu_()
        hidden = hidden + torch.addmm(w["residual_bias"], hidden, w["residual"]).relu_()
        for up, up_bias, down, down_bias in zip(*(w.get(name, ()) for name in BLOCK_WEIGHTS), strict=True):
            with torch.autocast("cuda", enabled=False):  # which would copy it to float32 and back
                normalised = functional.layer_norm(hidden, hidden.shape[1:], eps=NORM_FLOOR)
            hidden = hidden + torch.addmm(down_bias, torch.addmm(up_bias, normalised, up).relu_(), down)
        return _layer(hidden, actions.mT), torch.addmm(w["heads_bias"], hidden, w["heads"]).float()


def _tiled(matrix: Tensor) -> Tensor:
    """With columns of zeros added, up to a width that suits its device."""
    missing = -matrix.shape[1] % TILE.get(matrix.device.type, 1)
    return functional.pad(matrix, (0, missing)) if missing else matrix


def _join(plain: Tensor, rows: Tensor, places: Tensor) -> Tensor:
    """With rows of zeros at the end, to match `_tiled`. `index_select` has the faster gradient."""
    sets, missing = rows.shape[:-2], -(len(plain) + len(places)) % TILE.get(plain.device.type, 1)
    parts = plain.to(rows.dtype).expand(*sets, -1, -1), rows.index_select(-2, places)
    return torch.cat([*parts, rows.new_zeros(*sets, missing, rows.shape[-1])], -2)


def _layer(inputs: Tensor, weights: Tensor, bias: Tensor | None = None) -> Tensor:
    """`weights` is a matrix, or one for each equal run of the inputs."""
    if weights.ndim == 2:
        return inputs @ weights if bias is None else torch.addmm(bias, inputs, weights)
    outputs = (inputs.reshape(len(weights), -1, inputs.shape[1]) @ weights).flatten(0, 1)
    return outputs if bias is None else outputs + bias.to(outputs.dtype)
