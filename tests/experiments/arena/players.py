"""Users' agents, well and badly behaved, for `py:` specs."""

import os
import random
import signal
from itertools import count
from pathlib import Path

import numpy as np

made = []  # what each `watcher` saw
_moves = count()


def spec(factory):
    return f"py:{__name__}:{factory}"


def legal(view):
    return np.flatnonzero(view.action_mask)


def steady(game, seed):
    chooser = np.random.default_rng(seed)
    return lambda view: chooser.choice(legal(view))


def careless(game, seed):
    """Ignores its seed."""
    return lambda view: random.choice([np.random.choice(legal(view)), legal(view)[0]])


def watcher(game, seed):
    seen = {"seed": seed, "seats": set()}
    made.append(seen)

    def act(view):
        seen["seats"].add(view.seat)
        return legal(view)[0]

    return act


def raises(game, seed):
    return lambda view: {}["<b>\x1b[31mtempo"]


def shouts(game, seed):
    def act(view):
        raise RuntimeError("<script>\x1b[31m")

    return act


def exits(game, seed):
    def act(view):
        raise SystemExit(3)

    return act


def illegal(game, seed):
    return lambda view: int(np.argmin(view.action_mask))


def out_of_range(game, seed):
    return lambda view: 10**30


def fractional(game, seed):
    return lambda view: float(legal(view)[0])


def silent(game, seed):
    return lambda view: None


def fails_to_start(game, seed):
    assert seed == 0, "no more"
    return steady(game, seed)


def second_seat_only(game, seed):
    return lambda view: legal(view)[0] if view.seat else None


def noisy(game, seed):
    print("starting")

    def act(view):
        print("thinking")
        os.write(1, b"thinking in C\n")
        raise RuntimeError("enough")

    return act


def mortal(game, seed):
    """As `steady`, but the process that removes the file named in SPIN_TEST_FUSE is killed in mid-game."""
    policy = steady(game, seed)

    def act(view):
        if "SPIN_TEST_FUSE" in os.environ and next(_moves) == 700:
            try:
                Path(os.environ["SPIN_TEST_FUSE"]).unlink()
                os.kill(os.getpid(), signal.SIGKILL)
            except FileNotFoundError:
                pass
        return policy(view)

    return act
