"""The compiled forward pass of our networks, which needs no torch.

A layer is cut into tiles of units, whose sums stay in registers, and into runs of inputs, whose weights stay
in the first cache while a group of games passes. Every sum still runs in the order of its inputs, so no
other game affects a result, even by rounding, and every processor gives the same one.
"""

import numpy as np

from spin_env.agents.networks.perceptron import NORM_FLOOR, Folded
from spin_env.core.compiler.numba_internals import row_adder, stack_array_maker
from spin_env.core.kernel import fetch_ahead, scratch
from spin_env.core.kernel import unsigned_kernel as kernel
from spin_env.core.records import Floats, Ints, Moves

GROUP = 48
TILE, RUN = 64, 96  # so a run of a tile has 24 kB of weights
_GROUPS_RUN = GROUP * RUN
_SHARE = RUN // GROUP  # of the next run's rows, which each game has fetched while it adds
_ROW_BYTES = TILE * 4
_CACHE_LINE = 16  # in weights
_SAME_FOR_ALL_CARDS = ("second", "residual", "heads", "ups", "downs")

_add_rows = row_adder(TILE)
_scratch_floats = stack_array_maker("float64")


def tiled(net: Folded, like: Folded | None = None) -> Folded:
    """The weights as `forward` reads them. `like` is the same network, tiled for other cards."""
    shared = {
        name: getattr(like, name) if like else _tiles(getattr(net, name)) for name in _SAME_FOR_ALL_CARDS
    }
    return net._replace(first=_tiles(net.first), **shared)


def _tiles(matrices: Floats) -> Floats:
    """(..., inputs, units) as (..., tiles, inputs, TILE), with zeros past the last unit."""
    *stacked, inputs, units = matrices.shape
    shape = (*stacked, -(-units // TILE), inputs, TILE)
    memory = np.zeros(np.prod(shape) + _CACHE_LINE, np.float32)
    start = -(memory.ctypes.data // memory.itemsize) % _CACHE_LINE  # a read across two lines costs double
    tiles = memory[start : start + np.prod(shape)].reshape(shape)
    for tile, first in enumerate(range(0, units, TILE)):
        tiles[..., tile, :, : units - first] = matrices[..., first : first + TILE]
    return tiles


def empty_activations(net: Folded) -> Floats:
    """Scratch space for `forward`."""
    widest = max(len(net.first), len(net.second), len(net.heads)) * TILE
    return np.zeros((3, GROUP, widest), np.float32)


@kernel
def forward(
    net: Folded,
    seen: Floats,
    counts: Ints,
    actions: Moves,
    effects: Floats,
    activations: Floats,
    logits: Floats,
    values: Floats,
) -> None:
    """Each game's values, and the logits of its `counts` actions, which lie end to end."""
    hidden, heads = activations[0], activations[1]
    gates, start = len(net.heads_bias) - values.shape[1], 0
    for game in range(len(counts)):
        place, stop = game % GROUP, start + counts[game]
        if place == 0:
            _run_layers(net, seen[game : min(game + GROUP, len(counts))], activations)
        _match_actions(net.actions, actions[start:stop], hidden[place], logits[start:stop])
        for index in range(start, stop):
            for gate in range(gates):
                logits[index] += heads[place, gate] * effects[index, gate]
        for seat in range(values.shape[1]):
            values[game, seat] = heads[place, gates + seat]
        start = stop


@kernel
def _match_actions(rows: Floats, actions: Moves, hidden: Floats, logits: Floats) -> None:
    """`logits = rows[actions] @ hidden`. Four sums run side by side, as each waits for its last step."""
    last = len(actions) - 1
    for i in range(0, len(actions), 4):
        j, k, m = min(i + 1, last), min(i + 2, last), min(i + 3, last)
        w, x, y, z = rows[actions[i]], rows[actions[j]], rows[actions[k]], rows[actions[m]]
        a = b = c = d = np.float32(0)
        for unit in range(len(w)):
            a += w[unit] * hidden[unit]
            b += x[unit] * hidden[unit]
            c += y[unit] * hidden[unit]
            d += z[unit] * hidden[unit]
        logits[i], logits[j], logits[k], logits[m] = a, b, c, d


@kernel
def _run_layers(net: Folded, seen: Floats, activations: Floats) -> None:
    """Leave a group's last hidden layer in `activations[0]`, and its heads in `activations[1]`."""
    games, units = len(seen), len(net.second_bias)
    hidden, outer, inner = activations[0, :games], activations[1, :games], activations[2, :games]
    _layer(seen, net.first, net.first_bias, outer, True)
    _layer(outer, net.second, net.second_bias, hidden, True)
    _layer(hidden, net.residual, net.residual_bias, outer, True)
    _add(outer, hidden, units)
    for block in range(len(net.ups)):
        _normalise(hidden, outer, units)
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
def _normalise(hidden: Floats, outs: Floats, units: int) -> None:
    """The games' sums run side by side, since each must wait for its own last step."""
    games, means, variances = len(hidden), _scratch_floats(GROUP), _scratch_floats(GROUP)
    for game in range(games):
        means[game] = variances[game] = 0
    for unit in range(units):
        for game in range(games):
            means[game] += np.float64(hidden[game, unit]) / units
    for unit in range(units):
        for game in range(games):
            variances[game] += (hidden[game, unit] - means[game]) ** 2 / units
    for game in range(games):
        mean, scale = means[game], (variances[game] + NORM_FLOOR) ** -0.5
        for unit in range(units):
            outs[game, unit] = (hidden[game, unit] - mean) * scale


@kernel
def _layer(inputs: Floats, tiles: Floats, bias: Floats, outs: Floats, rectify: bool) -> None:
    """`outs = inputs @ weights + bias`. Most inputs, and most rectified units, are 0 and are skipped."""
    games, width = len(inputs), tiles.shape[1]
    live, counts = scratch(_GROUPS_RUN), scratch(GROUP)
    for game in range(games):
        for unit in range(len(bias)):
            outs[game, unit] = bias[unit]
    for first in range(0, width, RUN):
        for game in range(games):
            counts[game] = _list_live(inputs[game], first, min(first + RUN, width), live[game * RUN :])
        for tile in range(len(tiles)):
            next_run = (tile + 1) * width + first if tile + 1 < len(tiles) else first + RUN
            for game in range(games):
                share = next_run + game * _SHARE
                fetch_ahead(tiles, share * _ROW_BYTES, (share + _SHARE) * _ROW_BYTES)
                places = live[game * RUN : game * RUN + counts[game]]
                _add_rows(outs[game, tile * TILE :], inputs[game], tiles[tile], places)
    if rectify:
        for game in range(games):
            for unit in range(len(bias)):
                outs[game, unit] = max(outs[game, unit], np.float32(0))


@kernel
def _list_live(inputs: Floats, first: int, stop: int, places: Ints) -> int:
    count = 0
    for index in range(first, stop):
        places[count] = index
        count += inputs[index] != 0
    return count
