"""A response to one known agent: a search in which that agent itself plays the other seats.

A network guides it. Its likeliest moves race on the same deals, and it plays on for the searching seat and
judges the positions. Where the hidden cards matter little, a few deals settle the race.
"""

import numpy as np

from spin_env.agents.agent import Agent
from spin_env.agents.users.referee import NO_MOVE, ask
from spin_env.core.fork import Forks
from spin_env.core.records import Floats, Ints, as_bytes
from spin_env.core.stack import Stack
from spin_env.core.stream import derive_many
from spin_env.core.view import Views

_MOST_TRIED = 6
_LONGEST_SHOT = 8.0  # logits below the favourite, past which a move is not tried
_ROUNDS = (range(4), range(4, 8), range(8, 16), range(16, 32))  # of deals
_HORIZON = 6  # the seat's own decisions in a trial
_TRACE = 0.8  # the share of a trial's worth that each of those leaves to the later ones
_MOST_MOVES = 48
# These three are in units of reward.
_LOGIT_WORTH = 0.005  # how far the guide's own opinion is trusted against the trials
_UNSEEN_NOISE = 0.05  # counted as one more deal's, since the first few may agree by chance
_WORTH_FINDING = 0.015  # a move drops out once it is unlikely to be this much better than the leader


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
        logits, rows = self.guide.decide(views, seeds).logits, np.arange(len(views))
        moves = np.argsort(-logits, axis=1, kind="stable")[:, :_MOST_TRIED]
        likings = np.take_along_axis(logits, moves, axis=1) - logits.max(axis=1, keepdims=True)
        racing, leaders = likings > -_LONGEST_SHOT, np.zeros(len(views), np.int64)
        worths = np.zeros((*moves.shape, _ROUNDS[-1].stop), np.float32)
        for deals in _ROUNDS:
            is_open = racing.sum(axis=1) > 1
            games, places = np.nonzero(racing & is_open[:, None])
            if not len(games):
                break
            tried = self._try(views, games, moves[games, places], seeds[games], deals)
            worths[games, places, deals.start : deals.stop] = tried
            so_far = worths[:, :, : deals.stop]
            merits = np.where(racing, so_far.mean(axis=2) + _LOGIT_WORTH * likings, -np.inf)
            leaders = merits.argmax(axis=1)
            spread = (so_far - so_far[rows, leaders, None]).var(axis=2)
            errors = np.sqrt(deals.stop * spread + _UNSEEN_NOISE**2) / deals.stop
            racing = merits - merits[rows, leaders, None] + 2 * errors > _WORTH_FINDING
            racing[rows, leaders] = True
        return moves[rows, leaders].astype(np.int64)

    def _try(self, views: Views, rows: Ints, actions: Ints, seeds: Ints, deals: range) -> Floats:
        """What each action is worth to the mover of its row, (actions, deals)."""
        luck = derive_many(np.repeat(seeds, len(deals)), np.tile(deals, len(rows)))
        rows = np.repeat(rows, len(deals))
        games = Forks.redrawn(views.stack, rows, views.seats[rows], luck, Views.of)
        games.step(np.repeat(actions, len(deals)))
        worths = self._play_on(games, views.seats[rows], luck) / np.float32(views.game.reward_unit)
        return worths.reshape(-1, len(deals))

    def _play_on(self, games: Forks[Views], seats: Ints, luck: Ints) -> Floats:
        """A TD(lambda) return. Only the seat's own estimates count, since others ignore what it holds."""
        worths, latest = np.zeros((2, len(games)), np.float32)
        decisions = np.zeros(len(games), np.int64)
        for move in range(_MOST_MOVES):
            going = games.running & (decisions < _HORIZON)
            if not going.any():
                break
            if len(others := np.flatnonzero(going & (games.seats != seats))):
                games.step(self._replies(games.views(others), derive_many(luck[others], move)), others)
            if len(own := np.flatnonzero(going & games.running & (games.seats == seats))):
                actions, values = self._advice(games.views(own))
                latest[own] = games.returns[own, seats[own]] + values
                worths[own] += (1 - _TRACE) * _TRACE ** decisions[own] * latest[own]
                decisions[own] += 1
                games.step(actions, own)
        last = np.where(games.running, latest, games.returns[np.arange(len(games)), seats])
        return np.asarray(worths + _TRACE**decisions * last, np.float32)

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
