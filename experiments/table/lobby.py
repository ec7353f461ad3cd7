"""The open games."""

import secrets
import threading
import time
from collections.abc import Sequence

from spin_env.agents.agent import Agent
from spin_env.core.stream import checked_seed
from spin_env.experiments.table.browser_game import BrowserGame
from spin_env.experiments.table.live_game import drawn_seat
from spin_env.experiments.table.recorder import Recorder
from spin_env.experiments.table.refusal import Refusal
from spin_env.experiments.table.roster import Roster
from spin_env.experiments.table.scene import Json
from spin_env.games.duel.game import Duel

MAX_OPEN = 16
IDLE_SECONDS = 1800  # after which a game may lose its place to a new one


class Lobby:
    """Opens games, and finds them by an id that cannot be guessed.

    `given`, `seat` and `watch` are what the page proposes. `seed` deals the first game only: its replay
    tells the seed, so anything made from it would give away the later deals.
    """

    def __init__(
        self,
        game: Duel,
        given: Sequence[Agent],
        seat: int | None = None,
        watch: bool = False,
        seed: int | None = None,
        recorder: Recorder | None = None,
    ) -> None:
        self.game = game
        self.roster = Roster(game, given)
        self.proposal: Json = {"agents": [agent.name for agent in given], "seat": seat, "watch": watch}
        self._first_seed = seed
        self._recorder = recorder
        self._open: dict[str, BrowserGame] = {}
        self._lock = threading.Lock()

    def open(self, agents: Sequence[str], seat: int | None, replaces: str | None = None) -> str:
        """Seat a person against one agent (at `seat`, or a drawn one), or two agents. Return the id."""
        with self._lock:
            seed = checked_seed(self._first_seed)
            names: list[str | None] = list(agents)
            if len(names) < self.game.seats:
                names.insert(drawn_seat(seed, self.game.seats) if seat is None else seat, None)
            live = BrowserGame(self.game, self.roster, names, seed, self._recorder)
            if replaces in self._open:
                self._open.pop(replaces).close()
            elif len(self._open) >= MAX_OPEN:
                self._make_room()
            key = secrets.token_hex(16)
            self._open[key] = live
            self._first_seed = None
            return key

    def find(self, key: str) -> BrowserGame:
        live = self._open.get(key)
        if live is None:
            raise Refusal(404, "that game is not open at this table")
        live.last_used = time.monotonic()
        return live

    def close(self) -> None:
        with self._lock:
            while self._open:
                self._open.popitem()[1].close()

    def _make_room(self) -> None:
        key, oldest = min(self._open.items(), key=lambda item: (item[1].running, item[1].last_used))
        if oldest.running and time.monotonic() - oldest.last_used < IDLE_SECONDS:
            wait = f"finish one, or wait until one has been idle for {IDLE_SECONDS // 60} minutes"
            raise Refusal(429, f"{MAX_OPEN} games are open, which is the limit: {wait}")
        self._open.pop(key).close()
