"""A game judged by a strong network: how each seat stood after every move, and the moves that cost the most.

A move is judged on what its player knew. The hidden cards are redrawn many times, and on each of those deals
the judge plays on once from the move that was made and once from its own. The cost is the mean difference.
"""

from dataclasses import dataclass

import numpy as np

from spin_env import agents
from spin_env.agents.networks.network_agent import NetworkAgent
from spin_env.core.game import Game
from spin_env.core.records import Floats, Ints, Records, copy_states
from spin_env.core.stack import Stack
from spin_env.core.stream import derive_many
from spin_env.core.view import Views
from spin_env.games import make_game
from spin_env.replays.brief import FORFEIT
from spin_env.replays.replay import Replay

MOST_PER_SEAT = 3
LEAST_COST = 0.1  # in reward, which runs from -1 to 1: a twentieth of a win
# Every move gets a glance. The worst get a closer look on new deals, so that a lucky glance accuses none. It
# plays on for long, since the judge's estimate takes any odd move for the mark of a weak player.
_GLANCE = {"deals": 4, "turns": 1, "most_moves": 8}
_CLOSE_LOOK = {"deals": 32, "turns": 12, "most_moves": 30}
_SUSPECTS_PER_SEAT = 5


@dataclass(frozen=True)
class Mistake:
    number: int  # counted from 1, so it was made at frame `number - 1`
    seat: int
    played: int
    best: int
    after_played: float  # the seat's expected reward
    after_best: float
    error: float  # the standard error of the cost

    @property
    def cost(self) -> float:
        return self.after_best - self.after_played


@dataclass(frozen=True)
class Review:
    judge: str
    standings: Floats  # (frames, seats): each seat's expected reward, from what the next mover knew
    mistakes: list[Mistake]  # the costliest first


def review(replay: Replay) -> Review:
    """For a replay that has been checked. The same replay always gets the same review."""
    # The judge's estimates are of the default reward, and no other choice of reward changes the play.
    options = {name: value for name, value in replay.game.options.items() if name != "reward"}
    game = replay.game if options == replay.game.options else make_game(replay.game.id, **options)
    judge = agents.load("champion", game)
    assert isinstance(judge, NetworkAgent)
    states, played = _play_through(game, replay)
    standings = _expected(judge, Stack(game, states))
    if not len(played):
        return Review(judge.name, standings, [])

    views = Views(game, states, np.arange(len(played)))
    best = np.array([judge.preferences(views[row]).argmax() for row in range(len(views))])
    suspects = _compare(judge, views, np.flatnonzero(best != played), played, best, **_GLANCE)
    rows = np.array([one.number - 1 for one in _worst(suspects, _SUSPECTS_PER_SEAT)], np.int64)
    mistakes = _compare(judge, views, rows, played, best, **_CLOSE_LOOK)
    proven = [one for one in mistakes if one.cost >= max(LEAST_COST, 2 * one.error)]
    return Review(judge.name, standings, _worst(proven, MOST_PER_SEAT))


def _play_through(game: Game, replay: Replay) -> tuple[Records, Ints]:
    """The state at each frame, and the actions between them. A forfeit has a frame, but is no action."""
    stack = Stack.deal(game, [replay.seed])
    states = copy_states(stack.states, np.zeros(len(replay.moves) + 1, np.int64))
    actions = actions_in(replay)
    for number in range(1, len(states)):
        if number > len(actions):
            stack.forfeit(0)
        else:
            stack.step(np.array([actions[number - 1]]))
        states[number] = stack.states[0]
    return states, np.array(actions, np.int64)


def actions_in(replay: Replay) -> list[int]:
    return [replay.game.action_index(move["action"]) for move in replay.moves if move["action"] != FORFEIT]


def _compare(
    judge: NetworkAgent,
    views: Views,
    rows: Ints,
    played: Ints,
    best: Ints,
    deals: int,
    turns: int,
    most_moves: int,
) -> list[Mistake]:
    """What the move played and the judge's own lead to, in each of `rows`."""
    if not len(rows):
        return []
    tried = np.repeat(rows, deals)
    seeds = np.tile(derive_many(turns, np.arange(len(tried))), 2)  # both moves meet the same cards
    stack = Stack(views.game, views.select(np.tile(tried, 2)).resample(seeds))
    seats = stack.to_move
    stack.step(np.concatenate([played[tried], best[tried]]))
    turns_left = turns - (stack.to_move != seats)
    for step in range(most_moves):
        going = np.flatnonzero(stack.running & (turns_left > 0))
        if not len(going):
            break
        movers = stack.to_move
        stack.step(judge.act_batch(Views(stack.game, stack.states, going), seeds[going] ^ (step + 1)), going)
        turns_left -= stack.to_move != movers
    results = _expected(judge, stack)[stack.rows, seats].reshape(2, len(rows), deals)
    errors = (results[1] - results[0]).std(axis=1, ddof=1) / deals**0.5
    return [
        Mistake(row + 1, int(views.seats[row]), int(played[row]), int(best[row]), *figures)
        for row, figures in zip(
            rows.tolist(), np.column_stack([*results.mean(axis=2), errors]).tolist(), strict=True
        )
    ]


def _expected(judge: NetworkAgent, stack: Stack) -> Floats:
    """Each seat's final reward: the true one once a game has ended, or else the judge's estimate."""
    rewards = np.array(stack.states["rewards"], np.float32)
    going = np.flatnonzero(stack.running)
    if len(going):
        rewards[going] = judge.values(Views(stack.game, stack.states, going))
    return np.clip(rewards, -1, 1)


def _worst(moves: list[Mistake], per_seat: int) -> list[Mistake]:
    kept: list[Mistake] = []
    for move in sorted(moves, key=lambda move: -move.cost):
        if sum(other.seat == move.seat for other in kept) < per_seat:
            kept.append(move)
    return kept
