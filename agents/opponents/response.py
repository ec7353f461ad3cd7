"""A response to one known agent: a search in which that agent itself plays the other seats.

A network guides it. Its likeliest moves race on the same deals, and it plays on for the searching seat and
judges the positions. Where the hidden cards matter little, a few deals settle the race.
"""

from functools import partial

import numpy as np

from spin_env.agents.agent import Agent
from spin_env.agents.search.race import TRACE, horizon_for, race
from spin_env.agents.search.trials import STEPS_A_DECISION
from spin_env.agents.users.referee import NO_MOVE, ask
from spin_env.core.fork import Forks
from spin_env.core.records import Floats, Ints, as_bytes
from spin_env.core.stack import Stack
from spin_env.core.stream import derive_many
from spin_env.core.view import Views

_SIMS = 128
_HORIZON = horizon_for(_SIMS)


def can_be_modelled(target: Agent) -> bool:
    """Whether it answers many positions cheaply, as neither a search nor a function of one view does."""
    return target.deals_at_once > 1 and (target.is_batched or not target.needs_referee)


def can_guide(agent: Agent) -> bool:
    if agent.needs_referee or not agent.can_predict or not can_be_modelled(agent):
        return False
    return agent.predict(Views.of(Stack.deal(agent.game, [0]))).values is not None


class SearchingResponse(Agent):
    deals_at_once = 32

    def __init__(self, name: str, guide: Agent, target: Agent) -> None:
        super().__init__(name, target.game, 0)
        self.guide, self.target = guide, target

    def choose(self, views: Views, seeds: Ints) -> Ints:
        logits = self.guide.decide(views, seeds).logits
        return race(logits, _SIMS, partial(self._try, views, seeds)).argmax(axis=1)  # type: ignore[no-any-return]

    def _try(self, views: Views, seeds: Ints, rows: Ints, actions: Ints, deals: range) -> Floats:
        """What each action is worth to the mover of its row, (actions, deals)."""
        luck = derive_many(np.repeat(seeds[rows], len(deals)), np.tile(deals, len(rows)))
        rows = np.repeat(rows, len(deals))
        games = Forks.redrawn(views.stack, rows, views.seats[rows], luck, Views.of)
        games.step(np.repeat(actions, len(deals)))
        worths = self._play_on(games, views.seats[rows], luck) / np.float32(views.game.reward_unit)
        return worths.reshape(-1, len(deals))

    def _play_on(self, games: Forks[Views], seats: Ints, luck: Ints) -> Floats:
        """A TD(lambda) return. Only the seat's own estimates count, since others ignore what it holds."""
        worths, latest = np.zeros((2, len(games)), np.float32)
        decisions = np.zeros(len(games), np.int64)
        for move in range(_HORIZON * STEPS_A_DECISION):
            going = games.running & (decisions < _HORIZON)
            if not going.any():
                break
            if len(others := np.flatnonzero(going & (games.seats != seats))):
                games.step(self._replies(games.views(others), derive_many(luck[others], move)), others)
            if len(own := np.flatnonzero(going & games.running & (games.seats == seats))):
                actions, values = self._advice(games.views(own))
                latest[own] = games.returns[own, seats[own]] + values
                worths[own] += (1 - TRACE) * TRACE ** decisions[own] * latest[own]
                decisions[own] += 1
                games.step(actions, own)
        last = np.where(games.running, latest, games.returns[np.arange(len(games)), seats])
        return np.asarray(worths + TRACE**decisions * last, np.float32)

    def _advice(self, views: Views) -> tuple[Ints, Floats]:
        """The guide's favourite, and its value for the mover. Many deals look the same to that seat."""
        states = as_bytes(views.states)
        keys = states.view(f"V{states.shape[1]}").ravel()
        _, firsts, repeats = np.unique(keys, return_index=True, return_inverse=True)
        _, logits, values = self.guide.decide(views.select(firsts), np.zeros(len(firsts), np.int64))
        assert values is not None
        return logits.argmax(axis=1)[repeats], values[repeats, views.seats]

    def _replies(self, views: Views, seeds: Ints) -> Ints:
        """A target that fails here may not fail in earnest, so any legal move stands in."""
        actions = ask(self.target, views.stack, np.arange(len(views)), seeds).actions
        failed = actions == NO_MOVE
        return np.where(failed, views.masks.argmax(axis=1), actions) if failed.any() else actions

    def close(self) -> None:
        self.target.close()
