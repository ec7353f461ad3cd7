"""The compiled forward pass of our networks, which needs no torch.

Reading the weights costs more than the sums do, so games go through each layer in groups, which read it once.
Every sum still runs in the order of its inputs: no other game affects a result, even by rounding.
"""

import numpy as np

from spin_env.agents.networks.perceptron import NORM_FLOOR, Folded
from spin_env.core.kernel import kernel, scratch
from spin_env.core.records import Floats, Ints, Moves

GROUP = 32
_AT_ONCE = 4  # the inputs that one pass over a layer's units adds


def activation_room(net: Folded) -> Floats:
    """Scratch space for `forward`."""
    widest = max(len(net.first_bias), len(net.second_bias), len(net.heads_bias))
    return np.empty((3, GROUP, widest), np.float32)


@kernel
def forward(
    net: Folded,
    seen: Floats,
    counts: Ints,
    actions: Moves,
    effects: Floats,
    room: Floats,
    logits: Floats,
    values: Floats,
) -> None:
    """Each game's values, and the logits of its `counts` actions, which lie end to end."""
    hidden, heads = room[0], room[1]
    gates, index = len(net.heads_bias) - values.shape[1], 0
    for game in range(len(counts)):
        place = game % GROUP
        if place == 0:
            _run_layers(net, seen[game : min(game + GROUP, len(counts))], room)
        for _ in range(counts[game]):
            row, logit = net.actions[actions[index]], np.float32(0)
            for unit in range(len(row)):
                logit += row[unit] * hidden[place, unit]
            for gate in range(gates):
                logit += heads[place, gate] * effects[index, gate]
            logits[index] = logit
            index += 1
        for seat in range(values.shape[1]):
            values[game, seat] = heads[place, gates + seat]


@kernel
def _run_layers(net: Folded, seen: Floats, room: Floats) -> None:
    """Leave a group's last hidden layer in `room[0]`, and its heads in `room[1]`."""
    games, units = len(seen), len(net.second_bias)
    hidden, outer, inner = room[0, :games], room[1, :games], room[2, :games]
    _layer(seen, net.first, net.first_bias, outer, True)
    _layer(outer, net.second, net.second_bias, hidden, True)
    _layer(hidden, net.residual, net.residual_bias, outer, True)
    _add(outer, hidden, units)
    for block in range(len(net.ups)):
        for game in range(games):
            _normalise(hidden[game, :units], outer[game])
        _layer(outer, net.ups[block], net.ups_bias[block], inner, True)
        _layer(inner, net.downs[block], net.downs_bias[block], outer, False)
        _add(outer, hidden, units)
    _layer(hidden, net.heads, net.heads_bias, outer, False)


@kernel
def _add(more: Floats, totals: Floats, units: int) -> None:
    for game in range(len(totals)):
        for unit in range(units):
            totals[game, unit] += more[game, unit]


@kernel
def _normalise(hidden: Floats, out: Floats) -> None:
    mean, variance = 0.0, 0.0
    for unit in range(len(hidden)):
        mean += hidden[unit] / len(hidden)
    for unit in range(len(hidden)):
        variance += (hidden[unit] - mean) ** 2 / len(hidden)
    scale = (variance + NORM_FLOOR) ** -0.5
    for unit in range(len(hidden)):
        out[unit] = (hidden[unit] - mean) * scale


@kernel
def _layer(inputs: Floats, weights: Floats, bias: Floats, outs: Floats, rectify: bool) -> None:
    for game in range(len(inputs)):
        out = outs[game, : len(bias)]
        for unit in range(len(out)):
            out[unit] = bias[unit]
        _add_products(inputs[game], weights, out)
        if rectify:
            for unit in range(len(out)):
                out[unit] = max(out[unit], np.float32(0))


@kernel
def _add_products(inputs: Floats, weights: Floats, out: Floats) -> None:
    """`out += inputs @ weights`. Most inputs, and most rectified units, are 0 and are skipped."""
    live, held = scratch(_AT_ONCE), 0
    for index in range(len(weights)):
        live[held] = index
        held += inputs[index] != 0
        if held == _AT_ONCE:
            a, b, c, d = inputs[live[0]], inputs[live[1]], inputs[live[2]], inputs[live[3]]
            w, x, y, z = weights[live[0]], weights[live[1]], weights[live[2]], weights[live[3]]
            for unit in range(len(out)):
                out[unit] = out[unit] + a * w[unit] + b * x[unit] + c * y[unit] + d * z[unit]
            held = 0
    for left in range(held):
        a, w = inputs[live[left]], weights[live[left]]
        for unit in range(len(out)):
            out[unit] += a * w[unit]
