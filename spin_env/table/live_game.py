"""One game in progress between people and agents, whether a terminal or a browser shows it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from spin_env.agents.agent import Agent
from spin_env.agents.users.referee import ask
from spin_env.core.errors import say
from spin_env.core.game import ALL_SEATS, Game
from spin_env.core.stack import Stack, as_actions
from spin_env.core.stream import side_seed
from spin_env.core.view import View, Views
from spin_env.files.plain_text import plain_line
from spin_env.replays.players import PERSON, Stint
from spin_env.replays.replay import Replay

Told = dict[int, str]  # one move in words, for each person's seat and for `ALL_SEATS`


def drawn_seat(seed: int, seats: int) -> int:
    return side_seed(seed, "seat") % seats


def report_failure(agent: Agent, cause: str) -> None:
    """To the terminal, and never a page: an exception's words may name the agent's cards."""
    say(plain_line(f"{agent.name} failed: {cause}"))


class LiveGame:
    """`None` among the `agents` is a person."""

    def __init__(self, game: Game, agents: Sequence[Agent | None], seed: int) -> None:
        self.game, self.agents, self.seed = game, agents, seed
        self.players = [PERSON if agent is None else agent.name for agent in agents]
        self.earlier_players: list[Stint] = []
        self.people = [seat for seat, agent in enumerate(agents) if agent is None]
        self.stack = Stack.deal(game, [seed], history=True)
        self.actions: list[int] = []
        self.log: list[tuple[int, Told]] = []  # who moved, and how; a forfeit is in here, but is no action
        self.returns = np.zeros(game.seats)
        self.notes: dict[str, Any] = {"setting": "", "djs": [], "narration": {}}

    @property
    def running(self) -> bool:
        return bool(self.stack.running[0])

    @property
    def mover(self) -> int:
        return int(self.stack.to_move[0])

    def view(self) -> View:
        return Views.of(self.stack)[0]

    def take(self, action: int) -> Told:
        mover, before = self.mover, self.stack.state(0)
        self.stack.step(as_actions([action]))
        self.actions.append(action)
        after = self.stack.state(0)
        viewers = (ALL_SEATS, *self.people)
        return self._note(mover, {seat: self.game.tell(before, action, after, seat) for seat in viewers})

    def consult(self, agent: Agent, seed: int) -> int | str:
        """The action of the agent to move, or why it gave none. The game does not change."""
        actions, forfeits = ask(agent, self.stack, self.stack.rows, np.array([seed]))
        if forfeits:
            report_failure(agent, forfeits[0].cause)
        return forfeits[0].cause if forfeits else int(actions[0])

    def obey(self, answer: int | str) -> Told:
        """Make the move that `consult` gave, or forfeit. Of an exception, only the kind is told."""
        if isinstance(answer, int):
            return self.take(answer)
        return self.forfeit(f"fails to make a legal move ({answer.partition(':')[0]}), and forfeits")

    def forfeit(self, deed: str) -> Told:
        mover = self.mover
        self.stack.forfeit(0)
        return self._note(mover, dict.fromkeys((ALL_SEATS, *self.people), f"player_{mover} {deed}."))

    def narrate(self, words: str, number: int) -> None:
        """Add a person's own words to the story, after move `number`."""
        narration, key = self.notes["narration"], str(number)
        narration[key] = f"{narration[key]}\n{words}" if key in narration else words

    def replay(self) -> Replay:
        forfeit = len(self.log) > len(self.actions)
        return Replay.record(
            self.game, self.seed, self.actions, self.players, forfeit, self.notes, self.earlier_players
        )

    def close(self) -> None:
        """End the processes of users' agents."""
        for agent in filter(None, self.agents):
            agent.close()

    def _note(self, mover: int, told: Told) -> Told:
        self.returns += self.stack.states["rewards"][0]
        self.log.append((mover, told))
        return told
