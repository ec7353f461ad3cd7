"""Inside an agent's own process: load the user's code, and answer until the run hangs up."""

import mmap
import os
import pickle
import sys
import time
from collections.abc import Sequence
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import numpy as np

from spin_env.agents.identity import Identity, Origin, fingerprint_of
from spin_env.agents.users.forfeits import Answer, cause_of
from spin_env.agents.users.players import Players
from spin_env.agents.users.sources import FileWatch, Source, SourceKeeper, Stamps
from spin_env.agents.users.stopwatch import Stopwatch
from spin_env.agents.users.user_agent import find_factory, split_spec
from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.core.global_state import seed_global_generators
from spin_env.core.records import Ints, as_bytes
from spin_env.core.stack import Stack
from spin_env.core.view import MixedViews, Views

_GAMES_KNOWN = 128


class Setup(NamedTuple):
    name: str
    factory: str | bytes  # a `py:` spec, or a pickle
    sources: dict[str, Source]
    stamps: Stamps
    clock_file: Path
    folder: Path
    import_path: list[str]
    environment: dict[str, str]


class Ready(NamedTuple):
    is_batched: bool
    sources: dict[str, Source]
    stamps: Stamps
    identity: Identity


class Question(NamedTuple):
    views: Views
    seeds: Ints


def warm_up(game: Game) -> None:
    """Load the kernels behind a view, so that no agent's clock runs meanwhile."""
    views = Views.of(Stack.deal(game, [0], history=True))
    _ = views.observations, views.masks, views[0].history, views[0].resample(0)


class MoveClock:
    """How many views the host has answered, and since when it has been at the next.

    It is in memory that both processes map, so that the run knows where a host hung or died, at no cost.
    """

    def __init__(self, path: Path) -> None:
        if not path.exists():
            path.write_bytes(bytes(16))  # two floats
        with path.open("r+b") as file:
            self._numbers = memoryview(mmap.mmap(file.fileno(), 0)).cast("d")

    def write(self, answered: int) -> None:
        self._numbers[1] = time.monotonic()  # first, so that no new count is read with an old time
        self._numbers[0] = answered

    def read(self) -> tuple[int, float]:
        return int(self._numbers[0]), self._numbers[1]


def pack_question(question: Question, over: list[int], known: list[Game]) -> bytes:
    """Leaves out the states' type, and the games that the host knows: both are slow to pickle.

    Each side has its own list of those games, and both change theirs alike.
    """
    views, seeds = question
    parts = views.__getstate__() | {"states": as_bytes(views.states)}
    parts.pop("games" if isinstance(views, MixedViews) else "game")
    games = [known.index(game) if game in known else game for game in views.games]
    _remember(known, views.games)
    return pickle.dumps((parts, games, seeds, over))


def _unpack_question(message: bytes, known: list[Game]) -> tuple[Views, Ints, list[int]]:
    parts, sent, seeds, over = pickle.loads(message)
    games = [known[game] if isinstance(game, int) else game for game in sent]
    _remember(known, games)
    views = object.__new__(MixedViews if len(games) > 1 else Views)
    vars(views).update(parts | ({"games": games} if len(games) > 1 else {"game": games[0]}))
    views.states = np.ndarray(len(seeds), games[0].state_dtype, parts["states"])
    return views, seeds, over


def _remember(known: list[Game], games: Sequence[Game]) -> None:
    known += [game for game in games if game not in known]
    del known[:-_GAMES_KNOWN]


def serve(run: Connection) -> None:
    """A host's life. It ends with an `EOFError` when the run hangs up."""
    game = run.recv()
    warm_up(game)
    run.send(None)
    setup = run.recv()
    clock, unlimited = MoveClock(setup.clock_file), Stopwatch(None)  # the run keeps the time
    try:
        players, ready = _load(setup, game)
    except SpinError as error:
        run.send(str(error))
        return
    run.send(ready)
    known = [game]
    while True:
        views, seeds, over = _unpack_question(run.recv_bytes(), known)
        players.forget(over)
        views.ended_ids = np.array(over, np.int64)
        answers: list[Answer] = []
        for more in players.answers(views, seeds, unlimited, passing=()):
            answers += more
            clock.write(len(answers))
        run.send_bytes(pickle.dumps(answers))


def _load(setup: Setup, game: Game) -> tuple[Players, Ready]:
    os.chdir(setup.folder)
    os.environ.clear()
    os.environ.update(setup.environment)
    sys.path[:] = setup.import_path
    sys.meta_path.insert(0, SourceKeeper(setup.sources))
    sys.addaudithook(watch := FileWatch(setup.name, setup.stamps))
    seed_global_generators(0)
    if isinstance(setup.factory, str):
        factory = find_factory(setup.factory)
        identity = _identity(split_spec(setup.factory)[0], setup.sources)
    else:
        try:
            factory, identity = pickle.loads(setup.factory), Identity(Origin.MEMORY)
        except Exception as error:
            raise SpinError(f"{setup.name}: its copy does not load: {cause_of(error)}") from error
    seed_global_generators(0)  # again, as the import may have brought torch
    players = Players(setup.name, game.name, 0, factory)
    watch.is_starting = False
    return players, Ready(players.for_all is not None, setup.sources, setup.stamps, identity)


def _identity(module: str, sources: dict[str, Source]) -> Identity:
    if module in sources:
        return Identity(Origin.USER_CODE, fingerprint_of(sources[module].text))
    file = Path(getattr(sys.modules[module], "__file__", None) or "")  # an installed module
    if file.is_file():
        return Identity(Origin.USER_CODE, fingerprint_of(file.read_bytes()))
    return Identity(Origin.MEMORY)
