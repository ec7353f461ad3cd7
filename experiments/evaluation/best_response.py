"""The best known response to an agent: one that was trained for it, a built-in agent, or its own copy."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from spin_env.agents import Agent, built_in_names, load
from spin_env.agents.search.searching_agent import SearchingAgent
from spin_env.core.game import Game
from spin_env.experiments.evaluation.arena.deals import deals_for
from spin_env.experiments.evaluation.arena.records import WIN
from spin_env.experiments.evaluation.arena.tally import deal_points
from spin_env.experiments.evaluation.match import match
from spin_env.experiments.evaluation.reports.formatting import printable, span
from spin_env.experiments.evaluation.reports.match import MatchSummary
from spin_env.experiments.evaluation.statistics.tryout import Tryout, tryout_seed

TRAINED, ITSELF = "trained", "itself"


class BestResponse(MatchSummary):
    """The match of the best known response against `target`, so `score` is a lower bound.

    `best` says which response that is: "trained", "itself" for the target's own copy, or a built-in's name.
    `agent` is the trained response, whether or not it is the best, and `trained` is its own match.
    """

    target: str
    warm_start: bool
    decisions: int
    minutes: float

    def __init__(
        self,
        best: str,
        result: MatchSummary,
        agent: Agent,
        trained: MatchSummary,
        training: Mapping[str, Any],
    ) -> None:
        vars(self).update(vars(result))
        self.best, self.agent, self.trained = best, agent, trained
        vars(self).update(training)
        self._summary = result.to_dict() | {**training, "best": best, "trained": self.trained.to_dict()}

    def __repr__(self) -> str:
        who = {TRAINED: "the trained one", ITSELF: "its own copy"}.get(self.best, self.best)
        lines = [
            f"A best response to {self.target} scores at least {_score(self)} over {self.games:,} games.",
            f"The best that is known is {who}, chosen on other deals.",
            f"After {self.minutes:.1f} minutes ({self.decisions:,} decisions), "
            f"the trained response scores {_score(self.trained)}.",
        ]
        lines += self.forfeit_notes() + self.trained.forfeit_notes()
        return "\n".join(map(printable, dict.fromkeys(lines)))


def _score(result: MatchSummary) -> str:
    return f"{result.score:.3f} (95% interval {span(result.score_ci)})"


def best_response(
    game: Game,
    target: Agent,
    trained: Agent,
    training: Mapping[str, Any],
    games: int,
    seed: int,
    move_seconds: float | None,
    progress: bool,
) -> BestResponse:
    """Choose a response in a tryout, and score it on other deals. `training` holds the run's own figures."""
    responses = {TRAINED: trained} | {name: load(name, game) for name in reversed(built_in_names(game))}
    if target.name not in responses:
        responses[ITSELF] = target
    meet = partial(match, game=game, workers=1, progress=progress, move_seconds=move_seconds)

    slow = [name for name, agent in responses.items() if isinstance(agent, SearchingAgent)]
    tryout = Tryout(list(responses), deals_for(game, games), slow)
    while deals := tryout.next_deals:
        scores = {}
        for name in tryout.left:
            result = meet(responses[name], target, len(deals) * game.seats, tryout_seed(seed, deals.start))
            scores[name] = deal_points(result.records, game.seats) / (WIN * game.seats)
        tryout.add(scores)
    best = tryout.best
    own_match = meet(trained, target, games, seed)
    best_match = own_match if best == TRAINED else meet(responses[best], target, games, seed)
    return BestResponse(best, best_match, trained, own_match, training)
