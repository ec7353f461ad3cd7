"""The habits that cost an agent its games, found by adding up what its decisions cost."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from spin_env.experiments.evaluation.review.decisions import Decision, JudgedGame
from spin_env.experiments.evaluation.statistics.intervals import Mean

TOO_OFTEN, TOO_SELDOM, WRONG_ONE = "too often", "too seldom", "the wrong one"
_Trait = tuple[str, str]  # a kind of move, and a fault


@dataclass(frozen=True)
class Habit:
    """One way to differ from the judge. Its `fault` is `TOO_OFTEN`, `TOO_SELDOM` or `WRONG_ONE`."""

    kind: str
    fault: str
    cost: float  # a game
    cost_ci: tuple[float, float]
    moves: float  # a game
    stage: str  # where it cost the most
    played: str  # these two are its commonest case
    best: str


def find_habits(games: Sequence[JudgedGame]) -> list[Habit]:
    """The costliest first. A decision that fits two counts only for the costlier, so that costs add up."""
    left = [one for game in games for one in game.decisions if one.played != one.best]
    habits = []
    while left:
        showing: dict[_Trait, list[Decision]] = defaultdict(list)
        for decision in left:
            for trait in _traits(decision):
                showing[trait].append(decision)
        costliest = max(showing, key=lambda trait: total_cost(showing[trait]))
        if total_cost(showing[costliest]) <= 0:
            break
        habits.append(_habit(costliest, showing[costliest], games))
        left = [one for one in left if costliest not in _traits(one)]
    return sorted(habits, key=lambda habit: -habit.cost)


def total_cost(decisions: Sequence[Decision], kind: str | None = None, stage: str | None = None) -> float:
    return sum(one.cost for one in decisions if kind in (None, one.kind) and stage in (None, one.stage))


def _traits(decision: Decision) -> Iterator[_Trait]:
    if decision.kind == decision.best_kind:
        yield decision.kind, WRONG_ONE
    else:
        yield decision.kind, TOO_OFTEN
        yield decision.best_kind, TOO_SELDOM


def _habit(trait: _Trait, decisions: list[Decision], games: Sequence[JudgedGame]) -> Habit:
    by_deal: dict[int, list[float]] = defaultdict(list)  # the games of a deal share its luck
    for game in games:
        by_deal[game.replay.seed].append(total_cost([one for one in decisions if one.game == game.name]))
    interval = Mean.of(np.array([np.mean(costs) for costs in by_deal.values()])).interval
    stage = max(sorted({one.stage for one in decisions}), key=lambda name: total_cost(decisions, stage=name))
    (played, best), _ = Counter((one.played, one.best) for one in decisions).most_common(1)[0]
    cost, moves = total_cost(decisions) / len(games), len(decisions) / len(games)
    return Habit(*trait, cost, interval, moves, stage, played, best)
