"""Randomness for kernels: SplitMix64 (Steele, Lea and Flood, 2014), one 64-bit word of state."""

import hashlib
import secrets
from typing import Any

import numpy as np

from spin_env.core.errors import whole_number
from spin_env.core.kernel import kernel
from spin_env.core.records import Int64, Ints, Record

MAX_SEED = 2**63 - 1
_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)


class Stream(Record):
    """A random stream. Any value from 0 to `MAX_SEED` is a valid state."""

    word: Int64


@kernel
def derive(seed: int, label: int) -> int:
    """A new seed, unrelated to `seed` and to those of other labels. Neither may be negative."""
    word = np.uint64(seed) + (np.uint64(label) + np.uint64(1)) * _STEP
    word = (word ^ (word >> np.uint64(30))) * _FIRST
    word = (word ^ (word >> np.uint64(27))) * _SECOND
    return int(np.int64((word ^ (word >> np.uint64(31))) >> np.uint64(1)))


@kernel
def next_seed(stream: Stream) -> int:
    """Advance the stream, and return 63 random bits."""
    stream.word = int(np.int64((np.uint64(stream.word) + _STEP) & np.uint64(MAX_SEED)))
    return derive(stream.word, 0)


@kernel
def below(stream: Stream, bound: int) -> int:
    """A random whole number from 0 to `bound` - 1, for a bound under 2**31."""
    return ((next_seed(stream) >> 31) * int(bound)) >> 32


@kernel
def shuffle(stream: Stream, items: Any, start: int, stop: int) -> None:
    """Shuffle `items[start:stop]` in place."""
    for last in range(stop - 1, start, -1):
        other = start + below(stream, last - start + 1)
        items[last], items[other] = items[other], items[last]


def derive_many(seeds: Ints | int, labels: Ints | int) -> Ints:
    """`derive` for arrays, which broadcast."""
    steps = np.atleast_1d(labels).astype(np.uint64) + np.uint64(1)
    word = np.atleast_1d(seeds).astype(np.uint64) + steps * _STEP
    word = (word ^ (word >> np.uint64(30))) * _FIRST
    word = (word ^ (word >> np.uint64(27))) * _SECOND
    return ((word ^ (word >> np.uint64(31))) >> np.uint64(1)).astype(np.int64)


def side_seed(seed: int, purpose: str) -> int:
    """A seed that fits any library's generator. Unlike `derive`, this cannot be run backwards."""
    return int.from_bytes(hashlib.blake2b(b"%d" % seed, digest_size=4, person=purpose.encode()).digest())


def checked_seed(seed: object) -> int:
    """A caller's seed as kernels take it, or one from the operating system for None."""
    if seed is None:
        return secrets.randbits(63)
    return whole_number("seed", seed, 0, 2**64 - 1) & MAX_SEED
