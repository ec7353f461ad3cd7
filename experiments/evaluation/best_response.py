"""The best known response to an agent: one trained for it, a built-in, its own copy, or a search."""

from collections.abc import Mapping
from typing import Any

from spin_env.agents import Agent, built_in_names, load
from spin_env.agents.opponents.response import SearchingResponse, can_be_modelled, can_guide
from spin_env.agents.search.searching_agent import SearchingAgent
from spin_env.core.errors import Interrupted
from spin_env.core.game import Game
from spin_env.experiments.evaluation.arena.deals import deals_for
from spin_env.experiments.evaluation.arena.records import WIN
from spin_env.experiments.evaluation.arena.resuming import Runner
from spin_env.experiments.evaluation.arena.tally import deal_points
from spin_env.experiments.evaluation.match import match
from spin_env.experiments.evaluation.reports.formatting import printable, span
from spin_env.experiments.evaluation.reports.match import MatchSummary
from spin_env.experiments.evaluation.statistics.tryout import Tryout, tryout_seed

TRAINED, ITSELF, WITH_SEARCH = "trained", "itself", "+search"
_PLAINLY_EXPLOITED = 0.9  # a score past which minutes of search would add nothing to the verdict
_FINAL_SHORTER = 3  # times fewer deals than are reported, since the search is slow


class BestResponse(MatchSummary):
    """The match of the best known response against `target`, so `score` is a lower bound.

    `best` says which response that is: "trained", "itself" for the target's own copy, or a built-in's name.
    Any of those ends in "+search" if it guided a search.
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
        player = self.best.removesuffix(WITH_SEARCH)
        who = {TRAINED: "the trained one", ITSELF: "its own copy"}.get(player, player)
        if player != self.best:
            who += " with a search that knows the target"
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
    runner: Runner,
    search: bool,
) -> BestResponse:
    """Choose a response in a tryout, and score it on other deals. `training` holds the run's own figures."""
    responses = {TRAINED: trained} | {name: load(name, game) for name in reversed(built_in_names(game))}
    if target.name not in responses:
        responses[ITSELF] = target
    how: dict[str, Any] = {"game": game, "progress": runner.progress, "move_seconds": runner.move_seconds}

    def meet(name: str, games: int, seed: int) -> MatchSummary:
        is_shared = name.endswith(WITH_SEARCH) and not target.needs_referee
        return match(responses[name], target, games, seed, workers=runner.workers if is_shared else 1, **how)

    def play_out(tryout: Tryout, seed: int) -> Tryout:
        while deals := tryout.next_deals:
            scores = {}
            for name in tryout.left:
                result = meet(name, len(deals) * game.seats, tryout_seed(seed, deals.start))
                scores[name] = deal_points(result.records, game.seats) / (WIN * game.seats)
            tryout.add(scores)
        return tryout

    slow = [name for name, agent in responses.items() if isinstance(agent, SearchingAgent)]
    tryout = play_out(Tryout(list(responses), deals_for(game, games), slow), seed)
    best, own_match = tryout.best, meet(TRAINED, games, seed)
    best_match = own_match if best == TRAINED else meet(best, games, seed)
    result = BestResponse(best, best_match, trained, own_match, training)
    if not (search and can_be_modelled(target)) or tryout.scores[best].value >= _PLAINLY_EXPLOITED:
        return result

    guide = next(name for name in tryout.ranked if can_guide(responses[name]))
    searcher = guide + WITH_SEARCH
    responses[searcher] = SearchingResponse(searcher, responses[guide], target)
    runner.say(f"{best} scores {best_match.score:.3f}; {searcher} is next, and Ctrl-C reports without it")
    try:
        final = Tryout([best, searcher], deals_for(game, games) // _FINAL_SHORTER)
        if play_out(final, tryout_seed(seed, games)).best == searcher:
            return BestResponse(searcher, meet(searcher, games, seed), trained, own_match, training)
    except KeyboardInterrupt:
        raise Interrupted(result) from None
    return result
