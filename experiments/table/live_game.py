"""One game at the table, and all that its browser may be told."""

import copy
import hashlib
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from spin_env.agents.agent import Agent
from spin_env.agents.user_agent import AgentFailed, legal_move
from spin_env.core.errors import SpinError
from spin_env.core.game import ALL_SEATS
from spin_env.core.stack import Stack, as_actions
from spin_env.core.view import View, Views
from spin_env.experiments.table.move_choices import label, offers
from spin_env.experiments.table.recorder import Recorder
from spin_env.experiments.table.refusal import Refusal
from spin_env.experiments.table.replay_steps import Showing
from spin_env.experiments.table.roster import Roster
from spin_env.experiments.table.scene import Json, scene
from spin_env.games.duel.game import Duel
from spin_env.replays.replay import Replay

PERSON = "person"  # as a replay names one
_HINTS = 4


def side_seed(seed: int, purpose: str) -> int:
    """A seed that does not give away `seed`. `derive` would: it can be run backwards."""
    return int.from_bytes(hashlib.sha256(f"{seed} {purpose}".encode()).digest()[:8]) >> 1


class Sitting:
    """A person against an agent, or two agents before a spectator, who sees only what is public.

    Each request to act names its `step`, the number of moves that the page has seen, so that a stale or
    doubled one is refused.
    """

    def __init__(
        self, game: Duel, roster: Roster, names: Sequence[str | None], seed: int, recorder: Recorder | None
    ) -> None:
        self.game = game
        self.players = [name or PERSON for name in names]
        self.seat = names.index(None) if None in names else ALL_SEATS
        self.last_used = time.monotonic()
        self._roster = roster
        self._agents = {
            seat: roster.get(name).fresh(side_seed(seed, f"seat {seat}"))
            for seat, name in enumerate(names)
            if name is not None
        }
        self._seed = seed
        self._recorder = recorder
        self._stack = Stack.deal(game, [seed])
        self._actions: list[int] = []
        self._log: list[Json] = []
        self._notice: str | None = None
        self._showing: Showing | None = None
        self._closed = False
        self._lock = threading.RLock()

    @property
    def running(self) -> bool:
        return bool(self._stack.running[0])

    def snapshot(self) -> Json:
        with self._lock:
            persons_turn = self.running and self._mover == self.seat
            return {
                "step": len(self._log),
                "players": self.players,
                "board": scene(self.game, self._stack.state(0), self.seat),
                "offers": offers(self.game, self._view()) if persons_turn else [],
                "log": list(self._log),
                "notice": self._notice,
            }

    def move(self, step: int, name: str) -> Json:
        with self._turn(step, of_person=True):
            self._take(self.game.action_index(name))
            return self.snapshot()

    def concede(self, step: int) -> Json:
        with self._turn(step, of_person=True):
            self._forfeit("concedes")
            return self.snapshot()

    def advance(self, step: int) -> Json:
        """Let the agent to move make one move."""
        with self._turn(step, of_person=False):
            agent, view = self._agents[self._mover], self._view()
            seeds = np.array([side_seed(self._seed, f"move {step}")])
            try:
                with self._roster.thinking:
                    action = legal_move(lambda: agent.act_batch(view.views, seeds), self._stack, 0)
            except AgentFailed as error:
                if not agent.foreign:
                    raise
                _report(agent, error)
                self._forfeit("fails to make a legal move, and forfeits")
            else:
                self._take(action)
            return self.snapshot()

    def hint(self, step: int, name: str) -> Json:
        """What an agent would do here. A fresh one is asked: the opponent may remember its own hand."""
        with self._turn(step, of_person=True):
            agent, view = self._roster.get(name), self._view()
            try:
                with self._roster.thinking:
                    # A copy, because an agent counts its moves: asking twice should give one answer.
                    adviser = copy.copy(agent.fresh(side_seed(self._seed, f"hint {step}")))
                    weights, chance = adviser.preferences(view) * view.action_mask, adviser.win_chance(view)
            except (Exception, SystemExit) as error:
                if not agent.foreign:
                    raise
                _report(agent, error)
                raise Refusal(502, f"{name} failed to give a hint; the server's terminal says why") from error
            best = [
                int(index) for index in np.argsort(-weights, kind="stable")[:_HINTS] if weights[index] > 0
            ]
            moves = [
                {
                    "action": self.game.action_names[i],
                    "label": label(self.game, i),
                    "weight": float(weights[i]),
                }
                for i in best
            ]
            return {"agent": name, "moves": moves, "win_chance": None if chance is None else float(chance)}

    def showing(self) -> Showing:
        with self._lock:
            if self.running:
                raise Refusal(409, "a replay shows hidden cards, so it comes when the game has ended")
            self._showing = self._showing or Showing(self._replay())
            return self._showing

    def close(self) -> None:
        """Take no more moves. An unfinished game is recorded as far as it went."""
        with self._lock:
            if self.running and self._actions and not self._closed:
                self._record()
            self._closed = True

    @property
    def _mover(self) -> int:
        return int(self._stack.to_move[0])

    def _view(self) -> View:
        return View(Views(self.game, self._stack.states))

    @contextmanager
    def _turn(self, step: int, of_person: bool) -> Iterator[None]:
        with self._lock:
            if self._closed or not self.running:
                raise Refusal(409, "the game is over")
            if step != len(self._log):
                raise Refusal(
                    409, f"stale or doubled request: the game is at step {len(self._log)}, not {step}"
                )
            if of_person != (self._mover == self.seat):
                raise Refusal(409, "it is not your move" if of_person else "it is your move")
            yield

    def _take(self, action: int) -> None:
        mover, before = self._mover, self._stack.state(0)
        self._stack.step(as_actions([action]))
        self._actions.append(action)
        self._note(mover, self.game.tell(before, action, self._stack.state(0), self.seat))

    def _forfeit(self, deed: str) -> None:
        mover = self._mover
        self._stack.forfeit(0)
        self._note(mover, f"player_{mover} {deed}.")

    def _note(self, mover: int, told: str) -> None:
        self._log.append({"seat": mover, "told": told})
        if not self.running:
            self._record()

    def _replay(self) -> Replay:
        forfeit = len(self._log) > len(self._actions)
        return Replay.record(self.game, self._seed, self._actions, self.players, forfeit)

    def _record(self) -> None:
        if self._recorder is None:
            return
        try:
            self._recorder.save(self._replay())
        except SpinError as error:
            print(f"spin-env: {error}", file=sys.stderr)
            self._notice = f"The game was not recorded ({error}). Download its replay to keep it."


def _report(agent: Agent, error: BaseException) -> None:
    """To the terminal, not the page: the message may name the agent's cards."""
    print(f"spin-env: {agent.name} failed: {error!r}", file=sys.stderr)
