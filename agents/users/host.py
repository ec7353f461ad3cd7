"""Inside an agent's own process: load the user's code, and answer until the run hangs up."""

import contextlib
import io
import os
import pickle
import sys
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

from spin_env.agents.users.content import fingerprint_of
from spin_env.agents.users.limits import cause_of, seed_global_generators
from spin_env.agents.users.players import Players
from spin_env.agents.users.sources import Source, SourceKeeper
from spin_env.agents.users.user_agent import find_factory, split_spec
from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.core.records import Ints
from spin_env.core.stack import Stack
from spin_env.core.view import Views


class Setup(NamedTuple):
    name: str
    factory: str | bytes  # a `py:` spec, or a pickle
    sources: dict[str, Source]
    folder: str
    import_path: list[str]
    environment: dict[str, str]


class Ready(NamedTuple):
    is_batched: bool
    sources: dict[str, Source]
    fingerprint: str | None


def warm_up(game: Game) -> None:
    """Load the kernels behind a view, so that no agent's clock runs meanwhile."""
    views = Stack.deal(game, [0], history=True).views()
    _ = views.observations, views.masks, views[0].history, views[0].resample(0)


def pack_question(views: Views, seeds: Ints, over: list[int], known: Game) -> bytes:
    """Leaves out the game if the host knows it, and the states' type: both are slow to unpickle."""
    left_out = {id(known): "game", id(views.states.dtype): "dtype"}

    class Packer(pickle.Pickler):
        def persistent_id(self, part: Any) -> str | None:
            return left_out.get(id(part))

    packed = io.BytesIO()
    Packer(packed).dump((views, seeds, over))
    return packed.getvalue()


class _Unpacker(pickle.Unpickler):
    game: Game

    def persistent_load(self, part: str) -> Any:
        return self.game if part == "game" else self.game.state_dtype


def serve(run: Connection) -> None:
    with contextlib.suppress(EOFError, ConnectionError):
        game = run.recv()
        warm_up(game)
        run.send(None)
        try:
            players, ready = _load(run.recv(), game)
        except SpinError as error:
            run.send(str(error))
            return
        run.send(ready)
        while True:
            question = _Unpacker(io.BytesIO(run.recv_bytes()))
            question.game = game
            views, seeds, over = question.load()
            game = views.game
            players.forget(over)
            # One answer for each call, so that the run knows in which game this process hung or died.
            for outcomes in players.outcomes(views, seeds, None, passing=()):
                run.send_bytes(pickle.dumps(outcomes))


def _load(setup: Setup, game: Game) -> tuple[Players, Ready]:
    os.chdir(setup.folder)
    os.environ.clear()
    os.environ.update(setup.environment)
    sys.path[:] = setup.import_path
    sys.meta_path.insert(0, SourceKeeper(setup.sources))
    seed_global_generators(0)
    if isinstance(setup.factory, str):
        factory = find_factory(setup.factory)
        fingerprint = _fingerprint(split_spec(setup.factory)[0], setup.sources)
    else:
        try:
            factory, fingerprint = pickle.loads(setup.factory), None
        except Exception as error:
            raise SpinError(f"{setup.name}: its copy does not load: {cause_of(error)}") from error
    seed_global_generators(0)  # again, as the import may have brought torch
    players = Players(setup.name, game.name, 0, factory)
    return players, Ready(players.for_all is not None, setup.sources, fingerprint)


def _fingerprint(module: str, sources: dict[str, Source]) -> str | None:
    if module in sources:
        return fingerprint_of(sources[module].text)
    file = Path(getattr(sys.modules[module], "__file__", None) or "")
    return fingerprint_of(file.read_bytes()) if file.is_file() else None
