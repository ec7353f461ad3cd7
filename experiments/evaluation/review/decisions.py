"""One game judged: how each seat stood after every move, and what each move cost.

A move is judged on what its player knew. The judge plays on from it, and from its own move, on the same
deals, and the cost is the mean difference. Where the exact search knows the result, that stands instead.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spin_env.agents.search.sure_moves import NO, YES, is_sure_loss, is_sure_win, sound_choices
from spin_env.core.game import RUNNING, Game
from spin_env.core.records import Floats, Ints, Records, copy_states
from spin_env.core.stack import Stack
from spin_env.core.view import Views
from spin_env.experiments.evaluation.review.judge import Judge, chances_of
from spin_env.experiments.evaluation.review.labels import kind_of, stage_of
from spin_env.replays.brief import FORFEIT
from spin_env.replays.replay import Replay

MOST_PER_SEAT = 3
GRADES = {"blunder": 0.5, "mistake": 0.24, "inaccuracy": 0.1}  # by the least loss of reward, from -1 to 1
_GRAPH_PLAYOUTS = 900  # shared out among a game's positions, so that a long game takes no longer
_FEWEST_DEALS, _MOST_DEALS = 2, 8  # for each seat's knowledge of one position
# Every move gets a glance. The worst get a closer look on new deals, so that a lucky glance accuses none.
# The rest get new deals too: their glances are those that luck flattered, so sums of those would be too low.
_GLANCE, _SECOND_GLANCE, _CLOSE_LOOK = range(3), range(3, 6), range(100, 124)
_SUSPECTS_PER_SEAT = 4
_WIN_TRIES = 1_000_000  # fewer than a hint's, since a game may have several hard positions
_NEARLY_SURE = 0.98  # of a reward: only what is proved is called 0% or 100%


@dataclass(frozen=True)
class Decision:
    """One move of a game, beside the judge's own.

    `cost` is the chance to win that it gave up; in Spin til Dawn, the expected reward. Unless the move has a
    `grade`, that comes from a few deals: good in a mean, but rough alone, and it may be below 0.
    """

    game: str  # the replay's file, or its place in the list
    move: int  # counted from 1
    seat: int
    player: str
    stage: str  # of the night
    kind: str  # of the move that was played
    played: str
    best_kind: str
    best: str
    chance: float  # the seat's, before the move
    cost: float
    grade: str  # "blunder", "mistake" or "inaccuracy" for the proven costliest, and otherwise ""
    missed_sure_win: bool
    chose_sure_loss: bool  # although another move held
    reward_played: float  # the seat's expected reward after each, from what it knew
    reward_best: float

    @property
    def fault(self) -> str:
        """What the exact search holds against the move, in words."""
        if self.missed_sure_win:
            return "missed a sure win"
        return "chose a sure loss" if self.chose_sure_loss else ""


@dataclass(frozen=True)
class JudgedGame:
    name: str
    replay: Replay
    judge: str
    rewards: Floats  # (moves + 1, seats): what each can expect
    chances: Floats
    decisions: list[Decision]


class _Findings(NamedTuple):
    """Of the exact search, for each decision."""

    best: Ints
    after_best: Floats  # the mover's sure reward, or NaN
    after_played: Floats
    missed_win: NDArray[np.bool_]
    chose_loss: NDArray[np.bool_]


def judge_game(replay: Replay, name: str, only_seat: int | None = None) -> JudgedGame:
    """For a replay that has been checked. The same replay always gets the same judgement.

    With `only_seat`, the others' moves are left out, and that seat's are judged just as without it.
    """
    judge = Judge(replay.game)
    game, played = judge.game, np.array(actions_in(replay), np.int64)
    states = _play_through(game, replay, played)
    views = Views(game, states, np.flatnonzero(states["ending"] == RUNNING))
    found = _search(judge, views, played)
    deals = int(np.clip(_GRAPH_PLAYOUTS // (len(states) * game.seats), _FEWEST_DEALS, _MOST_DEALS))
    rewards = _standings(judge, states, found.after_best, range(deals))
    chances = chances_of(rewards)
    if game.seats > 2 and replay.result:  # a forfeit shares out the reward in its own way
        chances[-1] = np.maximum(rewards[-1], 0)

    seats = views.seats[: len(played)]
    wanted = np.full(len(played), True) if only_seat is None else seats == only_seat
    disputed = np.flatnonzero(wanted & (found.best[: len(played)] != played))
    # Where the judge agrees with the player, both moves are worth what the position is.
    after_played, after_best = np.tile(rewards[np.arange(len(played)), seats], (2, 1))
    after_played[disputed], after_best[disputed], _ = _compare(judge, views, played, found, disputed, _GLANCE)
    rows = _worst(after_best - after_played, seats, GRADES["inaccuracy"] / 2, _SUSPECTS_PER_SEAT)
    rest = np.setdiff1d(disputed, rows)
    after_played[rest], after_best[rest], _ = _compare(judge, views, played, found, rest, _SECOND_GLANCE)
    after_played[rows], after_best[rows], errors = _compare(judge, views, played, found, rows, _CLOSE_LOOK)
    losses, proven = after_best - after_played, np.zeros(len(played), np.float32)
    proven[rows] = losses[rows] * (losses[rows] >= 2 * errors)
    graded = _worst(proven, seats, GRADES["inaccuracy"], MOST_PER_SEAT).tolist()

    decisions = [
        Decision(
            game=name,
            move=row + 1,
            seat=seat,
            player=replay.players_at(row + 1)[seat],
            stage=stage_of(game, states[row]),
            kind=kind_of(game, action),
            played=game.action_names[action],
            best_kind=kind_of(game, found.best[row]),
            best=game.action_names[found.best[row]],
            chance=float(chances[row, seat]),
            cost=float(losses[row] / 2 if game.seats == 2 else losses[row]),
            grade=_grade(losses[row]) if row in graded else "",
            missed_sure_win=bool(found.missed_win[row]),
            chose_sure_loss=bool(found.chose_loss[row]),
            reward_played=float(after_played[row]),
            reward_best=float(after_best[row]),
        )
        for row, (seat, action) in enumerate(zip(seats.tolist(), played.tolist(), strict=True))
        if wanted[row]
    ]
    return JudgedGame(name, replay, judge.name, rewards, chances, decisions)


def actions_in(replay: Replay) -> list[int]:
    return [replay.game.action_index(move["action"]) for move in replay.moves if move["action"] != FORFEIT]


def _play_through(game: Game, replay: Replay, actions: Ints) -> Records:
    """The state at each frame. A forfeit has a frame, but is no action."""
    stack = Stack.deal(game, [replay.seed])
    states = copy_states(stack.states, np.zeros(len(replay.moves) + 1, np.int64))
    for number in range(1, len(states)):
        if number > len(actions):
            stack.forfeit(0)
        else:
            stack.step(actions[number - 1 : number])
        states[number] = stack.states[0]
    return states


def _search(judge: Judge, views: Views, played: Ints) -> _Findings:
    """There is one view more than moves if the game was forfeited or left unfinished."""
    choices = sound_choices(views, judge.likings(views), win_tries=_WIN_TRIES)
    best = np.array([choice.actions[0] for choice in choices], np.int64)
    won, holds, lost = (
        np.array([one.outlook == word for one in choices]) for word in ("win", "holds", "loss")
    )
    differs = np.zeros(len(views), np.bool_)
    differs[: len(played)] = best[: len(played)] != played

    missed_win, loses = np.zeros((2, len(views)), np.bool_)
    rows = np.flatnonzero(differs & won)
    missed_win[rows] = is_sure_win(views.select(rows), played[rows], _WIN_TRIES) == NO
    as_good = np.flatnonzero(differs & (lost | (won & ~missed_win)))
    best[as_good], differs[as_good] = played[as_good], False
    rows = np.flatnonzero(differs)
    loses[rows] = is_sure_loss(views.select(rows), played[rows]) == YES

    after_best = np.select([won, lost], [1, -1], np.nan).astype(np.float32)
    after_played = np.where(loses, -1, np.nan).astype(np.float32)
    return _Findings(best, after_best, after_played, missed_win, loses & (won | holds))


def _standings(judge: Judge, states: Records, sure: Floats, deals: range) -> Floats:
    """The mean of what each seat could expect from its own knowledge, whoever is to move."""
    seats = judge.game.seats
    rewards = np.array(states["rewards"], np.float32)
    rows = np.flatnonzero(np.isnan(sure))
    each = judge.outcomes(
        copy_states(states, np.repeat(rows, seats)), np.tile(np.arange(seats), len(rows)), deals
    )
    expected = each.reshape(len(rows), seats * len(deals), seats).mean(axis=1)
    rewards[rows] = np.clip(expected, -_NEARLY_SURE, _NEARLY_SURE)
    for row in np.flatnonzero(~np.isnan(sure)):
        rewards[row] = np.where(np.arange(seats) == states["to_move"][row], sure[row], -sure[row])
    return rewards


def _compare(
    judge: Judge, views: Views, played: Ints, found: _Findings, rows: Ints, deals: range
) -> tuple[Floats, Floats, Floats]:
    """For each of `rows`: the reward after the move played, after the judge's, and the difference's error."""
    results = []
    for actions, sure in (
        (played[rows], found.after_played[rows]),
        (found.best[rows], found.after_best[rows]),
    ):
        result, unknown = np.tile(sure[:, None], (1, len(deals))), np.isnan(sure)
        seats = views.seats[rows[unknown]]
        outcomes = judge.outcomes(copy_states(views.states, rows[unknown]), seats, deals, actions[unknown])
        result[unknown] = np.clip(outcomes[np.arange(len(seats)), :, seats], -_NEARLY_SURE, _NEARLY_SURE)
        results.append(result)
    errors = (results[1] - results[0]).std(axis=1, ddof=1) / len(deals) ** 0.5
    return results[0].mean(axis=1), results[1].mean(axis=1), errors


def _worst(losses: Floats, seats: Ints, least: float, per_seat: int) -> Ints:
    kept: list[int] = []
    for row in np.argsort(-losses, kind="stable").tolist():
        if losses[row] >= least and np.count_nonzero(seats[kept] == seats[row]) < per_seat:
            kept.append(row)
    return np.array(kept, np.int64)


def _grade(loss: float) -> str:
    return next(grade for grade, least in GRADES.items() if loss >= np.float32(least))
