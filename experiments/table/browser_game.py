"""One game at the table, and all that its browser may be told."""

import copy
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from spin_env.core.errors import SpinError
from spin_env.core.game import ALL_SEATS
from spin_env.experiments.table.live_game import LiveGame, Told, report_failure, side_seed
from spin_env.experiments.table.move_choices import label, offers
from spin_env.experiments.table.recorder import Recorder
from spin_env.experiments.table.refusal import Refusal
from spin_env.experiments.table.replay_steps import ReplaySteps
from spin_env.experiments.table.roster import Roster
from spin_env.experiments.table.scene import Json, scene
from spin_env.games.duel.game import Duel

_HINTS = 4


class BrowserGame(LiveGame):
    """A person against an agent, or two agents before a spectator, who sees only what is public.

    Each request to act names its `step`, the number of moves that the page has seen, so that a stale or
    doubled one is refused.
    """

    game: Duel

    def __init__(
        self, game: Duel, roster: Roster, names: Sequence[str | None], seed: int, recorder: Recorder | None
    ) -> None:
        agents = [
            None if name is None else roster.get(name).fresh(side_seed(seed, f"seat {seat}"))
            for seat, name in enumerate(names)
        ]
        super().__init__(game, agents, seed)
        self.seat = self.people[0] if self.people else ALL_SEATS
        self.last_used = time.monotonic()
        self._roster, self._recorder = roster, recorder
        self._notice: str | None = None
        self._steps: ReplaySteps | None = None
        self._closed = False
        self._lock = threading.RLock()

    def snapshot(self) -> Json:
        with self._lock:
            return {
                "step": len(self.log),
                "players": self.players,
                "board": scene(self.game, self.stack.state(0), self.seat),
                "offers": offers(self.game, self.view()) if self.running and self.mover == self.seat else [],
                "log": [{"seat": mover, "told": told[self.seat]} for mover, told in self.log],
                "notice": self._notice,
            }

    def move(self, step: int, name: str) -> Json:
        with self._turn(step, of_person=True):
            self.take(self.game.action_index(name))
            return self.snapshot()

    def concede(self, step: int) -> Json:
        with self._turn(step, of_person=True):
            self.forfeit("concedes")
            return self.snapshot()

    def advance(self, step: int) -> Json:
        """Let the agent to move make one move."""
        with self._turn(step, of_person=False), self._roster.thinking:
            if agent := self.agents[self.mover]:
                self.let_move(agent, side_seed(self.seed, f"move {step}"))
            return self.snapshot()

    def hint(self, step: int, name: str) -> Json:
        """What an agent would do here. A fresh one is asked: the opponent may remember its own hand."""
        with self._turn(step, of_person=True):
            agent, view = self._roster.get(name), self.view()
            try:
                with self._roster.thinking:
                    # A copy, because an agent counts its moves: asking twice should give one answer.
                    adviser = copy.copy(agent.fresh(side_seed(self.seed, f"hint {step}")))
                    weights, chance = adviser.preferences(view) * view.action_mask, adviser.win_chance(view)
            except (Exception, SystemExit) as error:
                if not agent.foreign:
                    raise
                report_failure(agent, repr(error))
                raise Refusal(502, f"{name} failed to give a hint; the server's terminal says why") from error
            moves = [
                {"action": view.action_name(i), "label": label(self.game, i), "weight": float(weights[i])}
                for i in np.argsort(-weights, kind="stable")[:_HINTS].tolist()
                if weights[i] > 0
            ]
            return {"agent": name, "moves": moves, "win_chance": None if chance is None else float(chance)}

    def steps(self) -> ReplaySteps:
        with self._lock:
            if self.running:
                raise Refusal(409, "a replay shows hidden cards, so it comes when the game has ended")
            self._steps = self._steps or ReplaySteps(self.replay())
            return self._steps

    def close(self) -> None:
        """Take no more moves. An unfinished game is recorded as far as it went."""
        with self._lock:
            if self.running and self.actions and not self._closed:
                self._record()
            self._closed = True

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
        return told

    def _record(self) -> None:
        try:
            if self._recorder:
                self._recorder.save(self.replay())
        except SpinError as error:
            print(f"spin-env: {error}", file=sys.stderr)
            self._notice = f"The game was not recorded ({error}). Download its replay to keep it."
