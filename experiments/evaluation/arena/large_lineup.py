"""A lineup for hundreds of networks, most of which wait on disk."""

import pickle
import tempfile
from collections import UserDict, deque
from typing import Any

import cloudpickle

from spin_env.agents import Agent
from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.experiments.evaluation.arena.loaded_agents import Lineup

IN_MEMORY = 16


class _Shelf(UserDict[str, Any]):
    """Agents by name. Of those loaded from files, all but the latest are None here, and pickled."""

    def __init__(self) -> None:
        super().__init__()
        self._file: Any = None
        self._places: dict[str, int] = {}
        self._latest: deque[str] = deque()

    def __setitem__(self, name: str, agent: Agent) -> None:
        self.data[name] = agent
        if agent.identity.fingerprint and not agent.needs_referee:
            self._latest.append(name)
            if len(self._latest) > IN_MEMORY:
                self._put_away(self._latest.popleft())

    def __getitem__(self, name: str) -> Any:
        if self.data[name] is None:
            self._file.seek(self._places[name])
            self[name] = pickle.load(self._file)
        return self.data[name]

    def _put_away(self, name: str) -> None:
        if name not in self._places:
            try:
                self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
                self._places[name] = self._file.seek(0, 2)
                cloudpickle.dump(self.data[name], self._file)
                self._file.flush()
            except OSError as error:
                raise SpinError(f"cannot keep {name} in {tempfile.gettempdir()}: {error.strerror}") from error
        self.data[name] = None

    def close(self) -> None:
        for agent in filter(None, self.data.values()):
            agent.close()
        if self._file:
            self._file.close()


class LargeLineup(Lineup):
    def __init__(self, game: Game, move_seconds: float | None, copied: bool) -> None:
        super().__init__(game, move_seconds, copied)
        self._shelf = _Shelf()
        self._agents = self._shelf  # type: ignore[assignment]

    def __exit__(self, *_: object) -> None:
        self._shelf.close()
