"""The open games."""

import secrets
import threading
import time
from collections.abc import Sequence

from spin_env.core.errors import one_of, whole_number
from spin_env.core.game import Game
from spin_env.core.stream import checked_seed, side_seed
from spin_env.games import GAME_IDS, make_game
from spin_env.games.duel.game import Duel
from spin_env.games.til_dawn.game import TilDawn
from spin_env.replays.replay import Replay
from spin_env.table.live_game import drawn_seat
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

    The page proposes the roster's game and given agents, with `people` side by side from `seat`. It offers
    the other game too, with its default options. `seed` deals the first game only: its replay tells the
    seed, so anything made from it would give away the later deals.
    """

    def __init__(
        self,
        roster: Roster,
        seat: int | None = None,
        people: int = 1,
        seed: int | None = None,
        recorder: Recorder | None = None,
        crate_names: Sequence[str] = (),
        replay: Replay | None = None,
    ) -> None:
        self.rosters = {
            name: roster if name == roster.game.name else Roster(make_game(name)) for name in GAME_IDS
        }
        duel = self.rosters[Duel.name].game
        assert isinstance(duel, Duel)
        self.shelf = CrateShelf(duel, crate_names)
        self.pages = {name: self._page(one.game, self.shelf.given) for name, one in self.rosters.items()}
        self.proposal: Json = {
            "game": roster.game.name,
            "agents": roster.given,
            "seat": seat,
            "people": people,
        }
        self._file = replay and ReplaySteps(replay, self.pages[replay.game.name])
        self._first_seed = seed
        self._recorder = recorder
        self._open: dict[str, BrowserGame] = {}
        self._lock = threading.RLock()

    def describe(self) -> Json:
        return {
            "games": {name: self.pages[name].about() | one.describe() for name, one in self.rosters.items()},
            "shelf": self.shelf.crates,
            "proposal": self.proposal,
            "replay": self._file and FILE,
        }

    def open(
        self,
        name: str,
        agents: Sequence[str | None],
        seat: int | None,
        crates: Sequence[Json] = (),
        story: Json | None = None,
        replaces: str | None = None,
    ) -> str:
        """Start a game of `name`, and return its id.

        `agents` are by seat, with `None` for a person. If one is left out, a person takes `seat`, or a drawn
        one. A duel's `crates` are the person's and then the agent's, or the two agents' in order.
        `story` has a setting, and a text for each DJ.
        """
        game = self.rosters[one_of("game", name, self.rosters)].game
        with self._lock:
            seed, names = checked_seed(self._first_seed), list(agents)
            if len(names) == game.seats - 1:
                seat = drawn_seat(seed, game.seats) if seat is None else seat
                names.insert(whole_number("seat", seat, 0, game.seats - 1), None)
                crates = crates[::-1] if seat else crates
            if isinstance(game, Duel):
                game = self.shelf.game_with(crates := crates or self.shelf.given)
            live = self._seat(game, self._page(game, crates), names, seed)
            if story and game.has_story:
                live.notes |= story
            key = self._admit(live, replaces)
            self._first_seed = None
            return key

    def open_lesson(self, replaces: str | None) -> str:
        return self._admit(GuidedGame(self._recorder), replaces)

    def play_on(self, key: str, number: int, agent: str) -> str:
        """Seat a person as the mover after move `number` of a replay, and `agent` in the other seats."""
        steps = self.steps(key)
        replay, mover = steps.replay, steps.mover_after(number)
        names = [None if seat == mover else agent for seat in range(replay.game.seats)]
        live = self._seat(replay.game, steps.page, names, replay.seed)
        live.take_over(steps, number)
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
        return self._file.page if self._file and key == FILE else self.find(key).page

    def close(self) -> None:
        with self._lock:
            while self._open:
                self._open.popitem()[1].close()

    @staticmethod
    def _page(game: Game, crates: Sequence[Json]) -> Page:
        assert isinstance(game, Duel | TilDawn)
        return DuelPage(game, crates) if isinstance(game, Duel) else DawnPage(game)

    def _seat(self, game: Game, page: Page, names: Sequence[str | None], seed: int) -> BrowserGame:
        if len(names) != game.seats:
            raise Refusal(400, f"{game.name} has {game.seats} seats, not {len(names)}")
        whole_number("the number of people", names.count(None), 0, page.most_people)
        roster = self.rosters[game.name]
        agents = [
            None if name is None else roster.fresh(name, side_seed(seed, f"seat {seat}"))
            for seat, name in enumerate(names)
        ]
        return BrowserGame(game, page, agents, seed, self._recorder)

    def _admit(self, live: BrowserGame, replaces: str | None) -> str:
        """A game that has ended is not replaced: its review stays for as long as there is room."""
        with self._lock:
            if replaces in self._open and self._open[replaces].running:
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
