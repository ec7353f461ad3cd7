"""Our policy and value networks: their weights, and a compiled forward pass that needs no torch.

    observation -> first layer -> second layer -> residual layer -> blocks, if any -> hidden
    a block:  hidden += down(relu(up(hidden, normalised)))
    logit of an action = hidden . (its row of `actions`) + gates(hidden) . (its effects)
    value of each seat, the mover first = hidden . `value`

No weight belongs to a card. An encoder turns a card's features into an embedding, from which `fold` makes
that card's rows of the first layer and of `actions`. That is done once, so play costs what a plain MLP would.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from spin_env.agents.tactics.encoding import Encoding
from spin_env.core.kernel import kernel
from spin_env.core.records import Floats, Ints, Moves

NORM_FLOOR = 1e-5  # added to the variance in a block's normalisation
BLOCK_WEIGHTS = ("ups", "ups_bias", "downs", "downs_bias")


class Sizes(NamedTuple):
    """Named as the trainer's settings are."""

    first_layer: int
    hidden_layer: int
    embedding: int  # 0 in a game without cards
    blocks: int = 0
    action_features: bool = True  # whether it reads what each action would do


def weight_shapes(encoding: Encoding, effects: int, seats: int, sizes: Sizes) -> dict[str, tuple[int, ...]]:
    """Matrices are (inputs, outputs), but for those with a row for each action."""
    first, hidden, embedding, blocks, _ = sizes
    heads = effects * sizes.action_features + seats  # the gates, then the values
    shapes: dict[str, tuple[int, ...]] = {
        "first": (encoding.plain_inputs, first),
        "first_bias": (first,),
        "second": (first, hidden),
        "second_bias": (hidden,),
        "residual": (hidden, hidden),
        "residual_bias": (hidden,),
        "actions": (encoding.plain_actions, hidden),
        "heads": (hidden, heads),
        "heads_bias": (heads,),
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
    return shapes | (_block_shapes(blocks, hidden) if blocks else {})


def _block_shapes(blocks: int, hidden: int) -> dict[str, tuple[int, ...]]:
    return dict(zip(BLOCK_WEIGHTS, [(blocks, hidden, hidden), (blocks, hidden)] * 2, strict=True))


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
    ups: Any
    ups_bias: Any
    downs: Any
    downs_bias: Any


def fold(weights: Mapping[str, Floats], encoding: Encoding) -> Folded:
    no_blocks = {name: np.zeros(shape, np.float32) for name, shape in _block_shapes(0, 0).items()}
    folded = Folded(*({**no_blocks, **weights}[name] for name in Folded._fields))
    if not encoding.cards:
        return folded
    first, actions = fold_cards(
        weights, encoding.features, encoding.card_inputs, encoding.card_actions, _join
    )
    return folded._replace(first=first, actions=actions)


def fold_cards(
    weights: Mapping[str, Any], features: Any, inputs: Any, actions: Any, join: Callable[[Any, Any, Any], Any]
) -> list[Any]:
    """The whole of `first` and of `actions`, from the parts of an `Encoding`, in numpy or in torch.

    `join(plain, rows, places)` puts the rows at those places after the plain ones.
    """
    encoded = (features @ weights["encoder"] + weights["encoder_bias"]).clip(min=0)
    cards = encoded @ weights["embedding"] + weights["embedding_bias"]
    return [
        join(plain, (cards @ projection).reshape(*cards.shape[:-2], -1, plain.shape[1]), places)
        for plain, projection, places in (
            (weights["first"], weights["card_inputs"], inputs),
            (weights["actions"], weights["card_actions"], actions),
        )
    ]


def _join(plain: Floats, rows: Floats, places: Ints) -> Floats:
    return np.concatenate([plain, rows[places]])


def activation_room(net: Folded) -> Floats:
    """Scratch space for `forward`."""
    return np.zeros((3, max(len(net.first_bias), len(net.second_bias), len(net.heads_bias))), np.float32)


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
    for block in range(len(net.ups)):
        _add_block(net, block, hidden, room[0, : len(hidden)], residual)
    _layer(hidden, net.heads, net.heads_bias, heads, False)
    gates = len(heads) - len(values)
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
def _add_block(net: Folded, block: int, hidden: Floats, outer: Floats, inner: Floats) -> None:
    mean, variance = 0.0, 0.0
    for unit in range(len(hidden)):
        mean += hidden[unit] / len(hidden)
    for unit in range(len(hidden)):
        variance += (hidden[unit] - mean) ** 2 / len(hidden)
    scale = (variance + NORM_FLOOR) ** -0.5
    for unit in range(len(hidden)):
        outer[unit] = (hidden[unit] - mean) * scale
    _layer(outer, net.ups[block], net.ups_bias[block], inner, True)
    _layer(inner, net.downs[block], net.downs_bias[block], outer, False)
    for unit in range(len(hidden)):
        hidden[unit] += outer[unit]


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
