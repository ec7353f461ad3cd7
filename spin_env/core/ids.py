"""A number for each game and seat, by which an agent with memory tells its games apart."""

import secrets
import threading

import numpy as np

from spin_env.core.records import Ints

# An id's low bits count the games of its slot. The rest, `id >> GAME_BITS`, name the slot and the seat.
GAME_BITS = 28

_lock = threading.Lock()
_next = secrets.randbits(33)  # so that ids unpickled from another process are unlikely to clash


def new_ids(slots: int, seats: int) -> Ints:
    """Ids that this process has not given out before, (slots, seats). No seed has a part in them."""
    global _next
    with _lock:
        first, _next = _next, _next + slots * seats
    return np.arange(first, first + slots * seats, dtype=np.int64).reshape(slots, seats) << GAME_BITS
