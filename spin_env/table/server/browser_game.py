"""One game at the table, and all that its browser may be told."""

import random
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from spin_env.agents.agent import Agent
from spin_env.core.errors import SpinError, say, whole_number
from spin_env.core.game import ALL_SEATS, Game
from spin_env.core.records import Records
from spin_env.core.stack import as_actions
from spin_env.core.stream import side_seed
from spin_env.experiments.evaluation.review.decisions import actions_in
from spin_env.table.live_game import LiveGame, Told
from spin_env.table.recorder import Recorder
from spin_env.table.server.casts import casts
from spin_env.table.server.hints import hint
from spin_env.table.server.pages import Json, Page
from spin_env.table.server.refusal import Refusal
from spin_env.table.server.replay_steps import ReplaySteps
from spin_env.table.server.roster import Roster

MOST_NARRATION = 100_000  # characters in a game
# What the page does next: ask for a move, offer one, wait for the screen to be passed, or nothing.
Turn = Literal["theirs", "yours", "passing", "over"]
_OUT_OF_TURN = {
    "theirs": "it is not your move",
    "yours": "it is your move",
    "passing": "the screen has not been passed on",
    "over": "the game is over",
}


class BrowserGame(LiveGame):
    """People against agents, or agents before a spectator, who sees only what is public.

    Where several people share the screen, it holds a secret only once its owner has asked to see it, and
    only until the turn passes.

    Each request to act names its `step`, the number of moves that the page has seen, so that a stale or
    doubled one is refused. No lock that another request needs is held while an agent thinks.
    """

    def __init__(
        self, game: Game, page: Page, agents: Sequence[Agent | None], seed: int, recorder: Recorder | None
    ) -> None:
        super().__init__(game, agents, seed)
        self.page = page
        self.from_file = 0  # how many of its first moves were played on from a file
        self.last_used = time.monotonic()
        self._recorder = recorder
        self._recorded_at: Path | None = None
        self._states: list[Records] = [self.stack.state(0)]
        self._shown = False  # whether the mover's secret is on a shared screen
        self._remarks: dict[int, str] = {}
        self._notice: str | None = None
        self._snapshot: Json | None = None
        self._steps: ReplaySteps | None = None
        self._closed = False
        self._lock = threading.RLock()
        self._thinking, self._advising = threading.Lock(), threading.Lock()

    @property
    def turn(self) -> Turn:
        if not self.running:
            return "over"
        if self.mover not in self.people or self._forced is not None:
            return "theirs"
        return "passing" if self._secret and not self._shown else "yours"

    @property
    def seat(self) -> int:
        """Whose secrets the screen may hold."""
        if len(self.people) == 1:
            return self.people[0]
        return self.mover if self.turn == "yours" else ALL_SEATS

    def snapshot(self) -> Json:
        with self._lock:
            self._snapshot = self._snapshot or self.describe()
            return self._snapshot

    def describe(self) -> Json:
        narration, turn = self.notes["narration"], self.turn
        reader = self.people[0] if len(self.people) == 1 else ALL_SEATS  # a shared log is a public one
        return {
            "step": len(self.log),
            "turn": turn,
            "players": self.players,
            "casts": casts(self.earlier_players, self.players, self.from_file),
            "people": self.people,
            "secret": self._secret,
            "board": self.page.scene(self.stack.state(0), self.seat, self._states[:-1]),
            "offers": self._offers() if turn == "yours" else [],
            "log": [
                {
                    "seat": mover,
                    "told": told[reader],
                    "remark": self._remarks.get(step, ""),
                    "narration": narration.get(str(step + 1), ""),
                }
                for step, (mover, told) in enumerate(self.log)
            ],
            "setting": self.notes["setting"],
            "djs": self.notes["djs"],
            "prologue": narration.get("0", ""),
            "notice": self._notice,
        }

    def move(self, step: int, names: Sequence[str]) -> Json:
        """An action, and any follow-up choices that come with it: all of them, or none."""
        with self._awaiting(step, "yours"):
            actions, trial = [self.game.action_index(name) for name in names], self.stack.copy()
            for action in actions:
                if trial.to_move[0] != self.mover:
                    raise Refusal(400, "the turn ends before the last of those choices")
                trial.step(as_actions([action]))
            for action in actions:
                self.take(action)
            return self.snapshot()

    def concede(self, step: int) -> Json:
        with self._awaiting(step, "yours"):
            self.forfeit("concedes")
            return self.snapshot()

    def advance(self, step: int) -> Json:
        """Let the agent to move make one move, or make a person's forced one."""
        with _alone(self._thinking, "the agent is still thinking"):
            with self._awaiting(step, "theirs"):
                agent, forced = self.agents[self.mover], self._forced
            try:
                answer = self.consult(agent, side_seed(self.seed, f"move {step}")) if agent else forced
                assert answer is not None
                with self._awaiting(step, "theirs"):
                    self.obey(answer)
                    if agent is None:
                        self._remarks[step] = "(That was the only move, so it was made for you.)"
                    return self.snapshot()
            finally:
                if self._closed:
                    super().close()

    def show_secret(self, step: int, shown: bool) -> Json:
        """Put the mover's secret on a shared screen, or take it off."""
        with self._awaiting(step, "passing" if shown else "yours"):
            self._shown, self._snapshot = shown, None
            return self.snapshot()

    def add_words(self, step: int, words: str) -> Json:
        """Narrate after the move that the page showed, though agents may have moved since."""
        with self._lock:
            if not self.game.has_story:
                raise Refusal(400, f"the {self.game.name} has no story to narrate")
            if len(words) + sum(map(len, self.notes["narration"].values())) > MOST_NARRATION:
                raise Refusal(400, f"a game's narration may have {MOST_NARRATION:,} characters in all")
            self.narrate(words, whole_number("the move", step, 0, len(self.log)))
            self._snapshot = self._steps = None
            if not self.running:
                self._record()
            return self.snapshot()

    def hint(self, step: int, roster: Roster, name: str) -> Json:
        """A fresh agent is asked: the opponent may remember its own hand."""
        with _alone(self._advising, "the last hint is still being worked out"):
            with self._awaiting(step, "yours"):
                stack = self.stack.copy()
            seed = side_seed(self.seed, f"hint {step}")
            return hint(self.page, roster.fresh(name, seed), stack, seed)

    def steps(self) -> ReplaySteps:
        with self._lock:
            if self.running:
                raise Refusal(409, "a replay shows hidden cards, so it comes when the game has ended")
            self._steps = self._steps or ReplaySteps(self.replay(), self.page, self.from_file)
            return self._steps

    def take_over(self, steps: ReplaySteps, number: int) -> None:
        """Start with the first `number` moves of a replay, which keep their players and their story."""
        replay = steps.replay
        self.from_file = number if steps.from_file is None else min(number, steps.from_file)
        self.earlier_players = [stint for stint in replay.earlier_players if stint["until"] < number]
        if number:
            self.earlier_players.append({"until": number, "players": replay.players_at(number)})
        self.notes |= {"setting": replay.notes.get("setting", ""), "djs": replay.notes.get("djs", [])}
        for after, words in replay.notes.get("narration", {}).items():
            if int(after) <= number:
                self.narrate(words, int(after))
        for action in actions_in(replay)[:number]:
            self.take(action)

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

    @property
    def _forced(self) -> int | None:
        legal = self.stack.legal_actions(0)
        return legal[0] if self.page.makes_forced_moves and len(legal) == 1 else None

    @property
    def _secret(self) -> str:
        """What the mover keeps from other people at this screen, by name."""
        shared = len(self.people) > 1 and self.running and self.mover in self.people
        return self.page.secret(self.stack.state(0)) if shared else ""

    def _offers(self) -> list[Json]:
        offers = self.page.offers(self.view())
        if self._secret and self.game.kernels.is_secret(self.stack.states[0]):
            # In a fixed order, the pointer would be left on the choice for the next person to see.
            random.Random(side_seed(self.seed, f"order {len(self.log)}")).shuffle(offers)
        return offers

    @contextmanager
    def _awaiting(self, step: int, turn: Turn) -> Iterator[None]:
        with self._lock:
            if self._closed or not self.running:
                raise Refusal(409, _OUT_OF_TURN["over"])
            if step != len(self.log):
                raise Refusal(
                    409, f"stale or doubled request: the game is at step {len(self.log)}, not {step}"
                )
            if turn != self.turn:
                raise Refusal(409, _OUT_OF_TURN[self.turn])
            yield

    def _note(self, mover: int, told: Told) -> Told:
        super()._note(mover, told)
        self._states.append(self.stack.state(0))
        self._shown = self._shown and self.mover == mover and bool(self._secret)
        self._snapshot = None
        if not self.running:
            self._record()
            self.close()
        return told

    def _record(self) -> None:
        try:
            if self._recorder:
                self._recorded_at = self._recorder.save(self.replay(), self._recorded_at)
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
