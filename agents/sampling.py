"""From logits to a move."""

import numpy as np

from spin_env.core.kernel import kernel
from spin_env.core.records import Floats, Ints
from spin_env.core.stream import MAX_SEED, derive


@kernel
def softmax(logits: Floats, temperature: float) -> None:
    """Turn logits into probabilities, in place."""
    top, total = logits[0], 0.0
    for index in range(len(logits)):
        top = max(top, logits[index])
    for index in range(len(logits)):
        logits[index] = np.exp((logits[index] - top) / temperature)
        total += logits[index]
    for index in range(len(logits)):
        logits[index] /= total


@kernel
def draw(probabilities: Floats, bits: int) -> int:
    """One of the indices, by 63 random bits."""
    left, pick = bits / MAX_SEED, 0
    for index in range(len(probabilities)):
        if probabilities[index] > 0 and left >= 0:
            pick = index
        left -= probabilities[index]
    return pick


@kernel
def sample_all(logits: Floats, counts: Ints, temperature: float, seeds: Ints, picks: Ints) -> None:
    """Turn each game's logits into probabilities, and draw one of them: `picks` index into `logits`."""
    start = 0
    for game in range(len(counts)):
        stop = start + counts[game]
        softmax(logits[start:stop], temperature)
        picks[game] = start + draw(logits[start:stop], derive(seeds[game], 0))
        start = stop


def sample_rows(logits: Floats, temperature: float, seeds: Ints) -> Ints:
    """A column of each row, drawn as by `sample_all`. One whose logit is -inf is never drawn."""
    rows, columns = np.nonzero(logits > -np.inf)
    picks = np.empty(len(logits), np.int64)
    sample_all(logits[rows, columns], np.bincount(rows, minlength=len(logits)), temperature, seeds, picks)
    return columns[picks].astype(np.int64)


def logits_of(weights: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(weights, dtype=np.float32)
