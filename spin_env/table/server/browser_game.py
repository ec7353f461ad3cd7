"""One game at the table, and all that its browser may be told."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from spin_env.agents.agent import Agent
from spin_env.core.errors import SpinError, say
from spin_env.core.game import ALL_SEATS, Game
from spin_env.core.stack import as_actions
from spin_env.table.live_game import LiveGame, Told, side_seed
from spin_env.table.recorder import Recorder
from spin_env.table.server.hints import hint
from spin_env.table.server.pages import Json, Page
from spin_env.table.server.refusal import Refusal
from spin_env.table.server.replay_steps import ReplaySteps
from spin_env.table.server.roster import Roster


class BrowserGame(LiveGame):
    """A person against agents, or agents before a spectator, who sees only what is public.

    Each request to act names its `step`, the number of moves that the page has seen, so that a stale or
    doubled one is refused. No lock that another request needs is held while an agent thinks.
    """

    def __init__(
        self, game: Game, page: Page, agents: Sequence[Agent | None], seed: int, recorder: Recorder | None
    ) -> None:
        super().__init__(game, agents, seed)
        self.page = page
        self.seat = self.people[0] if self.people else ALL_SEATS
        self.last_used = time.monotonic()
        self._recorder = recorder
        self._remarks: dict[int, str] = {}
        self._notice: str | None = None
        self._snapshot: Json = {}
        self._steps: ReplaySteps | None = None
        self._closed = False
        self._lock = threading.RLock()
        self._thinking, self._advising = threading.Lock(), threading.Lock()

    def snapshot(self) -> Json:
        with self._lock:
            if self._snapshot.get("step") != len(self.log):
                self._snapshot = self.describe()
            return self._snapshot

    def describe(self) -> Json:
        return {
            "step": len(self.log),
            "players": self.players,
            "board": self.page.scene(self.stack.state(0), self.seat),
            "offers": self.page.offers(self.view()) if self.running and self.mover == self.seat else [],
            "log": [
                {"seat": mover, "told": told[self.seat], "remark": self._remarks.get(step, "")}
                for step, (mover, told) in enumerate(self.log)
            ],
            "setting": self.notes["setting"],
            "notice": self._notice,
        }

    def move(self, step: int, names: Sequence[str]) -> Json:
        """An action, and any follow-up choices that come with it: all of them, or none."""
        with self._turn(step, of_person=True):
            actions, trial = [self.game.action_index(name) for name in names], self.stack.copy()
            for action in actions:
                if trial.to_move[0] != self.seat:
                    raise Refusal(400, "the turn ends before the last of those choices")
                trial.step(as_actions([action]))
            for action in actions:
                self.take(action)
            return self.snapshot()

    def concede(self, step: int) -> Json:
        with self._turn(step, of_person=True):
            self.forfeit("concedes")
            return self.snapshot()

    def advance(self, step: int) -> Json:
        """Let the agent to move make one move."""
        with _alone(self._thinking, "the agent is still thinking"):
            with self._turn(step, of_person=False):
                agent = self.agents[self.mover]
                assert agent is not None
            try:
                answer = self.consult(agent, side_seed(self.seed, f"move {step}"))
                with self._turn(step, of_person=False):
                    self.obey(answer)
                    return self.snapshot()
            finally:
                if self._closed:
                    super().close()

    def hint(self, step: int, roster: Roster, name: str) -> Json:
        """A fresh agent is asked: the opponent may remember its own hand."""
        with _alone(self._advising, "the last hint is still being worked out"):
            with self._turn(step, of_person=True):
                stack = self.stack.copy()
            seed = side_seed(self.seed, f"hint {step}")
            return hint(self.page, roster.fresh(name, seed), stack, seed)

    def steps(self) -> ReplaySteps:
        with self._lock:
            if self.running:
                raise Refusal(409, "a replay shows hidden cards, so it comes when the game has ended")
            self._steps = self._steps or ReplaySteps(self.replay(), self.page)
            return self._steps

    def take(self, action: int) -> Told:
        before = self.stack.state(0)
        told = super().take(action)
        self._remarks[len(self.log) - 1] = self.page.remark(before, action)
        return told

    def close(self) -> None:
        """Take no more moves. An unfinished game is recorded as far as it went."""
        with self._lock:
            if self.running and self.actions and not self._closed:
                self._record()
            self._closed = True
            if not self._thinking.locked():  # or else `advance` does it, once the agent has answered
                super().close()

    @contextmanager
    def _turn(self, step: int, of_person: bool) -> Iterator[None]:
        with self._lock:
            if self._closed or not self.running:
                raise Refusal(409, "the game is over")
            if step != len(self.log):
                raise Refusal(
                    409, f"stale or doubled request: the game is at step {len(self.log)}, not {step}"
                )
            if of_person != (self.mover == self.seat):
                raise Refusal(409, "it is not your move" if of_person else "it is your move")
            yield

    def _note(self, mover: int, told: Told) -> Told:
        super()._note(mover, told)
        if not self.running:
            self._record()
            self.close()
        return told

    def _record(self) -> None:
        try:
            if self._recorder:
                self._recorder.save(self.replay())
        except SpinError as error:
            say(str(error))
            self._notice = f"The game was not recorded ({error}). Download its replay to keep it."


@contextmanager
def _alone(lock: threading.Lock, otherwise: str) -> Iterator[None]:
    """Refusing, since requests that waited for a slow agent would use up the threads that all games share."""
    if not lock.acquire(blocking=False):
        raise Refusal(409, otherwise)
    try:
        yield
    finally:
        lock.release()
