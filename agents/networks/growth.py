"""A new network's weights, and a larger network that plays as a smaller one does."""

import dataclasses

import numpy as np

from spin_env.agents.networks.checkpoint import Checkpoint, shapes_for
from spin_env.agents.networks.perceptron import Sizes
from spin_env.agents.tactics import NEWEST, tactics_for
from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.core.records import Floats

# He's scale inside, and nearly nothing at the outputs, so that play starts uniform, leanings apart.
_GAINS = {"first": 2.0, "card_inputs": 0.25, "residual": 0.5, "downs": 0.0}
_OUTPUTS = ("actions", "card_actions", "heads")
_OUTPUT_GAIN = 0.01


def new_network(game: Game, sizes: Sizes, seed: int, inputs: str = "") -> Checkpoint:
    rng, weights, inputs = np.random.default_rng(seed), {}, inputs or NEWEST[game.name]
    for name, shape in shapes_for(game, sizes, inputs).items():
        gain = _OUTPUT_GAIN if name in _OUTPUTS else _GAINS.get(name, 2**0.5)
        scale = 0 if name.endswith("_bias") else gain / shape[-2] ** 0.5
        weights[name] = rng.normal(0, scale, shape).astype(np.float32)
    if sizes.action_features:
        for effect, weight in tactics_for(game, inputs).FIRST_LEANINGS.items():
            weights["heads_bias"][effect] = weight
    return Checkpoint(weights, inputs=inputs)


def grow(start: Checkpoint, game: Game, sizes: Sizes, seed: int) -> Checkpoint:
    """New units listen to the old ones from the start, but are heard only once training has made them so."""
    old = start.sizes(game)
    if sizes._replace(embedding=old.embedding and sizes.embedding) == old:
        return start
    for key, has, asked in zip(Sizes._fields, old, sizes, strict=True):
        # Action features would need new gates, and a block's normalisation would notice new units.
        fixed = key == "action_features" or (key == "hidden_layer" and old.blocks)
        if asked < has or (fixed and asked != has):
            limit = "change" if fixed else "shrink"
            raise SpinError(f"the starting network has {key} = {has}, which cannot {limit}; leave it out")
    weights = new_network(game, sizes, seed, start.inputs).weights
    for name, small in start.weights.items():
        large = weights[name]
        if name in ("card_inputs", "card_actions"):  # each column is a unit in one plane, or one form
            width = (old.first_layer, sizes.first_layer), (old.hidden_layer, sizes.hidden_layer)
            narrow, wide = width[name == "card_actions"]
            small, large = small.reshape(len(small), -1, narrow), large.reshape(len(large), -1, wide)
        if name in _OUTPUTS:
            large[:] = 0
        elif name not in ("ups", "downs"):  # whose first axis counts blocks
            large[..., : small.shape[-1]] = 0
        _corner(large, small)[:] = small
    return dataclasses.replace(start, weights=weights)


def softened(start: Checkpoint, game: Game, divisor: float) -> Checkpoint:
    """The same preferences and values, with every logit divided."""
    weights = {name: array.copy() for name, array in start.weights.items()}
    for name in weights.keys() & {"actions", "card_actions"}:
        weights[name] /= divisor
    for name in ("heads", "heads_bias"):
        weights[name][..., : -game.seats] /= divisor
    return dataclasses.replace(start, weights=weights)


def _corner(large: Floats, small: Floats) -> Floats:
    return large[tuple(map(slice, small.shape))]
