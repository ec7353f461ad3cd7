"""A race among a network's likeliest moves, which goes on only while its winner is in doubt.

All moves meet the same deals, so the noise of a gap is known, and a move drops out once it cannot win by
enough to matter. More simulations buy more moves, longer trials, and a finer idea of "enough".

Released agents play by these numbers, so they are frozen.
"""

from collections.abc import Callable

import numpy as np

from spin_env.core.records import Floats, Ints

TRACE = 0.9  # the share of a trial's worth that each decision leaves to the later ones
_LONGEST_SHOT = 10.0  # logits below the favourite, past which a move is not tried
_TRUSTED_DEALS = 8  # after so few, the network's opinion counts double
# These three are in units of reward.
_LOGIT_WORTH = 0.005  # how far the network's own opinion is trusted against the trials
_UNSEEN_NOISE = 0.05  # counted as one more deal's, since the first few may agree by chance
_WORTH_FINDING = 0.24  # over the root of the simulations

TryMoves = Callable[[Ints, Ints, range], Floats]  # (games, their moves, deals) -> worths, (moves, deals)


def horizon_for(sims: int) -> int:
    """The seat's own decisions in a trial."""
    return round(2 * _reach(sims))


def race(logits: Floats, sims: int, try_moves: TryMoves) -> Floats:
    """The improved policy, (games, actions), in which the winner has 1. No game gets over `sims` trials."""
    reach, rows = _reach(sims), np.arange(len(logits))
    moves = np.argsort(-logits, axis=1, kind="stable")[:, : round(2 * reach)]
    likings = np.take_along_axis(logits, moves, axis=1) - logits.max(axis=1, keepdims=True)
    racing, gaps = likings > -_LONGEST_SHOT, -_LOGIT_WORTH * likings
    worths, left = np.zeros((*moves.shape, 0), np.float32), np.full(len(logits), sims)
    while True:
        played = worths.shape[2]
        deals = range(played, played + max(round(reach), played // 2))
        costs = racing.sum(axis=1) * len(deals)
        racing[(racing.sum(axis=1) < 2) | (costs > left)] = False
        if not racing.any():
            break
        left -= costs
        games, places = np.nonzero(racing)
        worths = np.concatenate([worths, np.zeros((*moves.shape, len(deals)), np.float32)], axis=2)
        worths[games, places, played:] = try_moves(games, moves[games, places], deals)

        merits = worths.mean(axis=2) + _LOGIT_WORTH * (1 + _TRUSTED_DEALS / deals.stop) * likings
        leaders = np.where(racing, merits, -np.inf).argmax(axis=1)
        gaps[games, places] = merits[games, leaders[games]] - merits[games, places]
        spreads = (worths - worths[rows, leaders, None]).var(axis=2)
        errors = np.sqrt(deals.stop * spreads + _UNSEEN_NOISE**2) / deals.stop
        could_gain = (1 + reach / 4) * errors - gaps
        racing &= (could_gain > _WORTH_FINDING / reach**2) | (np.arange(moves.shape[1]) == leaders[:, None])
    weights = np.zeros_like(logits)
    np.put_along_axis(weights, moves, np.exp(-gaps / _LOGIT_WORTH), axis=1)
    return weights


def _reach(sims: int) -> float:
    return float(sims**0.25)
