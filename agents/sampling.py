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
def sample_all(logits: Floats, counts: Ints, temperature: float, seeds: Ints, picks: Ints) -> None:
    """Turn each game's logits into probabilities, and draw one of them: `picks` index into `logits`."""
    start = 0
    for game in range(len(counts)):
        stop = start + counts[game]
        softmax(logits[start:stop], temperature)
        left, pick = derive(seeds[game], 0) / MAX_SEED, start
        for index in range(start, stop):
            if logits[index] > 0 and left >= 0:
                pick = index
            left -= logits[index]
        picks[game] = pick
        start = stop
