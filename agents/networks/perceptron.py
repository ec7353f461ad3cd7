"""The policy and value network: its weights, and a compiled forward pass that needs no torch.

    observation -> first layer -> second layer -> residual layer -> hidden
    logit of an action = hidden . (its row of `actions`) + gate(hidden) . (its effects)
    value of each seat, the mover first = hidden . `value`

No weight belongs to a card. An encoder turns a card's features into an embedding, from which `fold` makes
that card's rows of the first layer and of `actions`. That is done once, so play costs what a plain MLP would.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from spin_env.agents.tactics.encoding import Encoding
from spin_env.core.kernel import kernel
from spin_env.core.records import Floats, Ints, Moves


class Sizes(NamedTuple):
    first: int
    hidden: int
    embedding: int


def weight_shapes(encoding: Encoding, effects: int, seats: int, sizes: Sizes) -> dict[str, tuple[int, ...]]:
    """Matrices are (inputs, outputs), but for those with a row for each action."""
    first, hidden, embedding = sizes
    shapes: dict[str, tuple[int, ...]] = {
        "first": (encoding.plain_inputs, first),
        "first_bias": (first,),
        "second": (first, hidden),
        "second_bias": (hidden,),
        "residual": (hidden, hidden),
        "residual_bias": (hidden,),
        "actions": (encoding.plain_actions, hidden),
        "heads": (hidden, effects + seats),  # the gate, then the values
        "heads_bias": (effects + seats,),
    }
    if encoding.cards:
        shapes |= {
            "encoder": (encoding.features.shape[1], 2 * embedding),
            "encoder_bias": (2 * embedding,),
            "embedding": (2 * embedding, embedding),
            "embedding_bias": (embedding,),
            "card_inputs": (embedding, encoding.planes * first),
            "card_actions": (embedding, encoding.forms * hidden),
        }
    return shapes


class Folded(NamedTuple):
    """The weights for one card set."""

    first: Any
    first_bias: Any
    second: Any
    second_bias: Any
    residual: Any
    residual_bias: Any
    actions: Any
    heads: Any
    heads_bias: Any


def fold(weights: Mapping[str, Any], encoding: Encoding, features: Any, arrays: Any = np) -> Folded:
    """`arrays` is numpy or torch, and `features` is `encoding.features` as one of its arrays."""
    folded = Folded(*(weights[name] for name in Folded._fields))
    if not encoding.cards:
        return folded
    encoded = (features @ weights["encoder"] + weights["encoder_bias"]).clip(min=0)
    cards = encoded @ weights["embedding"] + weights["embedding_bias"]
    inputs = (cards @ weights["card_inputs"]).reshape(-1, folded.first.shape[1])[encoding.card_inputs]
    actions = (cards @ weights["card_actions"]).reshape(-1, folded.actions.shape[1])[encoding.card_actions]
    return folded._replace(
        first=arrays.concatenate([folded.first, inputs]),
        actions=arrays.concatenate([folded.actions, actions]),
    )


def activation_room(net: Folded) -> Floats:
    """Scratch space for `forward`."""
    return np.zeros((3, max(len(net.first_bias), len(net.second_bias))), np.float32)


@kernel
def forward(
    net: Folded, seen: Floats, actions: Moves, effects: Floats, room: Floats, logits: Floats, values: Floats
) -> None:
    """One game's logits for `actions`, and its values. No other game affects the result, even by rounding."""
    first, hidden = room[0, : len(net.first_bias)], room[1, : len(net.second_bias)]
    residual, heads = room[2, : len(hidden)], room[0, : len(net.heads_bias)]
    _layer(seen, net.first, net.first_bias, first, True)
    _layer(first, net.second, net.second_bias, hidden, True)
    _layer(hidden, net.residual, net.residual_bias, residual, True)
    for unit in range(len(hidden)):
        hidden[unit] += residual[unit]
    _layer(hidden, net.heads, net.heads_bias, heads, False)
    gates = effects.shape[1]
    for index in range(len(actions)):
        row, logit = net.actions[actions[index]], np.float32(0)
        for unit in range(len(hidden)):
            logit += row[unit] * hidden[unit]
        for gate in range(gates):
            logit += heads[gate] * effects[index, gate]
        logits[index] = logit
    for seat in range(len(values)):
        values[seat] = heads[gates + seat]


@kernel
def _layer(inputs: Floats, weights: Floats, bias: Floats, out: Floats, rectify: bool) -> None:
    for unit in range(len(out)):
        out[unit] = bias[unit]
    for index in range(len(inputs)):
        strength = inputs[index]
        if strength != 0:  # most inputs, and most rectified units, are 0
            row = weights[index]
            for unit in range(len(out)):
                out[unit] += strength * row[unit]
    if rectify:
        for unit in range(len(out)):
            out[unit] = max(out[unit], np.float32(0))


@kernel
def forward_all(
    net: Folded,
    seen: Floats,
    counts: Ints,
    actions: Moves,
    effects: Floats,
    room: Floats,
    logits: Floats,
    values: Floats,
) -> None:
    start = 0
    for game in range(len(counts)):
        stop = start + counts[game]
        forward(
            net, seen[game], actions[start:stop], effects[start:stop], room, logits[start:stop], values[game]
        )
        start = stop
