"""The expected values of the pins, and the signatures that most of them are."""

import hashlib
import json
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent
GAMES = ("spin/duel-v0", "spin/til_dawn-v0")


def read(topic):
    return json.loads((FOLDER / f"{topic}.json").read_text(encoding="utf-8"))


def expected(topic, name):
    pins = read(topic)
    assert name in pins, f"{name} has no pin; if it is new, run: python -m tests.pins.add"
    return pins[name]


class Signature:
    """A running hash for each named part of a game, so that a failure says which part changed."""

    def __init__(self):
        self._hashes = {}

    def add(self, **parts):
        for name, values in parts.items():
            array = np.asarray(values)
            if array.dtype.kind == "f":
                array = array + 0  # -0.0 is the same number as 0.0
            elif array.dtype.kind == "U":
                array = array.astype("S32")
            running = self._hashes.setdefault(name, hashlib.sha256())
            running.update(f"{array.dtype.name}{array.shape}".encode())
            running.update(np.ascontiguousarray(array))

    def result(self):
        return {name: running.hexdigest()[:16] for name, running in self._hashes.items()}
