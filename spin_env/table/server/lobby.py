"""The open games."""

import secrets
import threading
import time
from collections.abc import Sequence

from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.core.stack import Stack, as_actions
from spin_env.core.stream import checked_seed
from spin_env.games.duel.game import Duel
from spin_env.games.til_dawn.game import TilDawn
from spin_env.replays.replay import Replay
from spin_env.table.live_game import drawn_seat, side_seed
from spin_env.table.recorder import Recorder
from spin_env.table.server.browser_game import BrowserGame
from spin_env.table.server.crate_shelf import CrateShelf
from spin_env.table.server.dawn_page import DawnPage
from spin_env.table.server.duel_page import DuelPage
from spin_env.table.server.guided_game import GuidedGame
from spin_env.table.server.pages import Json, Page
from spin_env.table.server.refusal import Refusal
from spin_env.table.server.replay_steps import ReplaySteps
from spin_env.table.server.roster import Roster

MAX_OPEN = 16
IDLE_SECONDS = 1800  # after which a game may lose its place to a new one
FILE = "file"  # the id of the replay that a table was opened with


class Lobby:
    """Opens games, and finds them by an id that cannot be guessed.

    The page proposes the roster's given agents, `seat` and `watch`. `seed` deals the first game only:
    its replay tells the seed, so anything made from it would give away the later deals.
    """

    def __init__(
        self,
        roster: Roster,
        seat: int | None = None,
        watch: bool = False,
        seed: int | None = None,
        recorder: Recorder | None = None,
        crate_names: Sequence[str] = (),
        replay: Replay | None = None,
    ) -> None:
        self.game, self.roster = roster.game, roster
        self._shelf = CrateShelf(self.game, crate_names) if isinstance(self.game, Duel) else None
        self.page = self._page(self.game, self._shelf.given if self._shelf else [])
        self.proposal: Json = {"agents": roster.given, "seat": seat, "watch": watch}
        self._file = replay and ReplaySteps(replay, self.page)
        self._first_seed = seed
        self._recorder = recorder
        self._open: dict[str, BrowserGame] = {}
        self._lock = threading.RLock()

    @property
    def shelf(self) -> CrateShelf:
        if self._shelf is None:
            raise SpinError(f"a new game of {self.game.name} is played in the terminal")
        return self._shelf

    def describe(self) -> Json:
        return {
            **self.page.about(),
            **self.roster.describe(),
            "shelf": self._shelf and self._shelf.crates,
            "proposal": self.proposal,
            "replay": self._file and FILE,
        }

    def open(
        self,
        agents: Sequence[str],
        seat: int | None,
        crates: Sequence[Json] = (),
        replaces: str | None = None,
    ) -> str:
        """Seat a person against one agent (at `seat`, or a drawn one), or two agents. Return the id.

        `crates` are the person's and then the agent's, or the two agents' in order.
        """
        with self._lock:
            seed = checked_seed(self._first_seed)
            names: list[str | None] = list(agents)
            if len(names) < self.game.seats:
                seat = drawn_seat(seed, self.game.seats) if seat is None else seat
                names.insert(seat, None)
                crates = crates[::-1] if seat else crates
            game = self.shelf.game_with(crates := crates or self.shelf.given)
            key = self._admit(self._seat(game, self._page(game, crates), names, seed), replaces)
            self._first_seed = None
            return key

    def open_lesson(self, replaces: str | None) -> str:
        return self._admit(GuidedGame(self._recorder), replaces)

    def play_on(self, key: str, number: int, agent: str) -> str:
        """Seat a person as the mover after move `number` of a replay, and `agent` in the other seats."""
        steps = self.steps(key)
        replay, opening = steps.replay, steps.opening(number)
        stack = Stack.deal(replay.game, [replay.seed])
        for action in opening:
            stack.step(as_actions([action]))
        names = [None if seat == stack.to_move[0] else agent for seat in range(replay.game.seats)]
        live = self._seat(replay.game, steps.page, names, replay.seed)
        live.notes["setting"] = f"Played on after move {number} of {' against '.join(replay.players)}."
        for action in opening:
            live.take(action)
        return self._admit(live, None)

    def find(self, key: str) -> BrowserGame:
        live = self._open.get(key)
        if live is None:
            raise Refusal(404, "that game is not open at this table")
        live.last_used = time.monotonic()
        return live

    def steps(self, key: str) -> ReplaySteps:
        return self._file if self._file and key == FILE else self.find(key).steps()

    def page_of(self, key: str) -> Page:
        return self.page if self._file and key == FILE else self.find(key).page

    def close(self) -> None:
        with self._lock:
            while self._open:
                self._open.popitem()[1].close()

    @staticmethod
    def _page(game: Game, crates: Sequence[Json]) -> Page:
        assert isinstance(game, Duel | TilDawn)
        return DuelPage(game, crates) if isinstance(game, Duel) else DawnPage(game)

    def _seat(self, game: Game, page: Page, names: Sequence[str | None], seed: int) -> BrowserGame:
        agents = [
            None if name is None else self.roster.fresh(name, side_seed(seed, f"seat {seat}"))
            for seat, name in enumerate(names)
        ]
        return BrowserGame(game, page, agents, seed, self._recorder)

    def _admit(self, live: BrowserGame, replaces: str | None) -> str:
        with self._lock:
            if replaces in self._open:
                self._open.pop(replaces).close()
            elif len(self._open) >= MAX_OPEN:
                self._make_room()
            key = secrets.token_hex(16)
            self._open[key] = live
            return key

    def _make_room(self) -> None:
        key, oldest = min(self._open.items(), key=lambda item: (item[1].running, item[1].last_used))
        if oldest.running and time.monotonic() - oldest.last_used < IDLE_SECONDS:
            wait = f"finish one, or wait until one has been idle for {IDLE_SECONDS // 60} minutes"
            raise Refusal(429, f"{MAX_OPEN} games are open, which is the limit: {wait}")
        self._open.pop(key).close()
