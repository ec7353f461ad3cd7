"""Our policy and value networks: their weights, and how those are folded for one card set.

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
from spin_env.core.records import Floats, Ints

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
