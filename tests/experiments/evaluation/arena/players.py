"""Users' agents, well and badly behaved, for `py:` specs."""

import asyncio
import ctypes
import os
import random
import re
import resource
import signal
import time
from itertools import count
from pathlib import Path

import numpy as np

from spin_env import agents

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


def answers_in_an_array(game, seed):
    return lambda view: legal(view)[:1]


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


def remembers(game, seed):
    """Its moves depend on its seed and on all that it has seen, and it refuses another game's views."""
    chooser, seen = np.random.default_rng(seed), []

    def act(view):
        own = [action for seat, action in view.history if seat == view.seat]
        assert own == seen, "this is not my game"
        seen.append(int(chooser.choice(legal(view))))
        return seen[-1]

    return act


def remembers_all(game, seed):
    """A batched policy that counts its moves in each game."""
    moves = {}

    def act(views):
        for id_ in views.ids.tolist():
            moves[id_] = moves.get(id_, 0) + 1
        for row, id_ in enumerate(views.ids.tolist()):
            view = views[row]
            assert moves[id_] == sum(seat == view.seat for seat, _ in view.history) + 1, "moves are missing"
        return views.masks.argmax(axis=1)

    return agents.batched(act)


def forgets_the_ended(game, seed):
    """A batched policy that fails if its memory leaks, or if it is told to drop a game that goes on."""
    memory, dropped = set(), set()

    def act(views):
        dropped.update(views.ended_ids.tolist())
        memory.difference_update(views.ended_ids.tolist())
        memory.update(views.ids.tolist())
        assert not memory & dropped and len(memory) <= 512
        return views.masks.argmax(axis=1)

    return agents.batched(act)


def _segfault():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    ctypes.string_at(0)


def _cancel():
    raise asyncio.CancelledError


def _interrupt():
    raise KeyboardInterrupt


def _sleep_through_anything():
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    time.sleep(1000)


MISHAPS = {
    "exit": lambda: os._exit(0),
    "segfault": _segfault,
    "cancel": _cancel,
    "interrupt": _interrupt,
    "input": input,
    "hang": _sleep_through_anything,
}


def accident_prone(game, seed):
    """As `remembers`, but in one game of four the mishap in SPIN_TEST_MISHAP comes at its fifth move."""
    policy, moves = remembers(game, seed), count(1)

    def act(view):
        if next(moves) == 5 and seed % 4 == 0:
            return MISHAPS.get(os.environ.get("SPIN_TEST_MISHAP"), lambda: None)()
        return policy(view)

    return act


def mortal(game, seed):
    """As `steady`, but whoever removes the file named in SPIN_TEST_FUSE kills its own worker in mid-game."""
    policy = steady(game, seed)

    def act(view):
        if "SPIN_TEST_FUSE" in os.environ and next(_moves) == 700:
            try:
                Path(os.environ["SPIN_TEST_FUSE"]).unlink()
            except FileNotFoundError:
                return policy(view)
            kill_own_worker()
        return policy(view)

    return act


def deadly(game, seed):
    return lambda view: kill_own_worker()


def kill_own_worker():
    """That of the pool or the cluster, above this agent's own process."""
    import psutil

    parents = psutil.Process().parents()
    next(one for one in parents if re.search(r"-m (loky\.|tests\.)", " ".join(one.cmdline()[:3]))).kill()
