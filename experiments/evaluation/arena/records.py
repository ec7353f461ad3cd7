"""What is kept of a finished game, and who counts as its winner."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from spin_env.core.records import Ints, Records

LOSS, DRAW, WIN = 0, 1, 2
NOBODY = -1


def record_dtype(seats: int, measures: Iterable[str]) -> np.dtype[Any]:
    """One finished game, in which agent A had one seat and agent B all the others."""
    return np.dtype(
        [
            ("deal", np.int64),
            ("seat", np.int8),  # A's
            ("result", np.int8),  # LOSS, DRAW or WIN, for A
            ("ending", np.int8),  # an index into `Game.endings`
            ("forfeiter", np.int8),  # a seat, or NOBODY
            ("cause", object),  # of the forfeit
            ("rewards", np.float32, (seats,)),  # summed over the game
            ("scores", np.int32, (seats,)),
            ("measures", [(name, np.float32, (seats,)) for name in measures]),
            ("moves", np.int32, (2,)),  # by A, and by B
            ("seconds", np.float32, (2,)),  # spent choosing them
        ]
    )


def results_for(seats: Ints, merit: Records, forfeiters: Ints) -> Ints:
    """A wins if it is ahead of more Bs than are ahead of it. A forfeit loses, whatever the merits."""
    count = merit.shape[1]
    own = np.take_along_axis(merit, seats[:, None], axis=1)
    ahead = np.sign(own - merit).astype(np.int64)  # of each seat: 1, 0 for a tie, or -1
    # Of three seats, a tie puts each ahead of the next. Ties for first are the commoner, so sharing
    # places would give equal agents more than half the points. Of two seats, a tie stays a tie.
    steps_on = (np.arange(count) - seats[:, None]) % count
    steps_back = (count - steps_on) % count
    ahead = np.where(ahead == 0, np.sign(steps_back - steps_on), ahead)
    by_merit = DRAW + np.sign(ahead.sum(axis=1))
    return np.where(forfeiters == NOBODY, by_merit, np.where(forfeiters == seats, LOSS, WIN))
