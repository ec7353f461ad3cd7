"""A study's games as figures. Every interval is a 95% interval over deals."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spin_env.experiments.evaluation.arena.deals import provenance
from spin_env.experiments.evaluation.arena.records import DRAW, WIN
from spin_env.experiments.evaluation.balance.contests import Contest, Files, deals_by_seating
from spin_env.experiments.evaluation.balance.games_file import FORFEIT
from spin_env.experiments.evaluation.balance.players import CrateTryout
from spin_env.experiments.evaluation.balance.study import Study, Trial
from spin_env.experiments.evaluation.statistics.intervals import BOX_PERCENTILES, Mean
from spin_env.games.duel.cards.crates import RANDOM
from spin_env.games.duel.game import Duel

FORMAT_VERSION = 2

Findings = dict[str, Any]  # JSON-ready; docs/formats.md lists the keys


def findings_of(
    study: Study, players: Mapping[str, str], tryouts: Mapping[str, CrateTryout], files: Files
) -> Findings:
    """`players` and `tryouts` go by the crates' names."""
    shared = provenance(study.game, study.seed)
    shared["options"] = {name: value for name, value in shared["options"].items() if name != "crates"}
    wanted = deals_by_seating(study.contests(players))
    games = (game for seating, deals in wanted.items() for game in files[seating].outcomes(deals))
    causes = [game.cause for game in games if game.ending == FORFEIT]
    pairings, worth_contests = study.pairings(players), study.worth_contests(players)
    cards = []
    for trial in study.trials:
        contest = worth_contests.get(trial) or pairings[trial.crate.name, trial.crate.name]
        cards.append(_card(trial, study.game.cards.index(trial.card), contest, files))
    return {
        "version": FORMAT_VERSION,
        **shared,
        "agent": ", ".join(dict.fromkeys(players.values())),
        "players": dict(players),
        "tryout": [row for crate, tryout in tryouts.items() for row in _tryout(crate, tryout)],
        "games": Duel.seats * sum(wanted.values()),
        "crates": {crate.name: dict(crate.contents) or RANDOM for crate in study.crates},
        "pairings": [{"a": a, "b": b, **_pairing(contest, files)} for (a, b), contest in pairings.items()],
        "cards": cards,
        "forfeits": {"games": len(causes), "first_cause": next(iter(causes), None)},
    }


def _tryout(crate: str, tryout: CrateTryout) -> list[dict[str, Any]]:
    ranked = ((agent, tryout.scores[agent]) for agent in tryout.ranked)
    return [
        {"crate": crate, "agent": agent, "games": mean.count * tryout.games_a_deal, **_figure("score", mean)}
        for agent, mean in ranked
    ]


def _pairing(contest: Contest, files: Files) -> dict[str, Any]:
    outcomes = contest.games(files)
    results, endings, moves = (
        np.array([[getattr(game, key) for game in games] for games in outcomes])
        for key in ("result", "ending", "moves")
    )
    lengths = np.percentile(moves, BOX_PERCENTILES).tolist()
    return {
        "games": results.size,
        "deals": contest.deals,
        **_score(contest, files),
        **_share("first_seat_score", results / WIN),
        **_share("draw_rate", results == DRAW),
        "endings": {name: int((endings == code).sum()) for code, name in enumerate(Duel.endings)},
        "mean_moves": float(moves.mean()),
        "moves_percentiles": dict(zip(map(str, BOX_PERCENTILES), lengths, strict=True)),
    }


def _card(trial: Trial, number: int, contest: Contest, files: Files) -> dict[str, Any]:
    outcomes = contest.games(files)
    played = [[game.had(0, number) for game in outcomes[0]], [game.had(1, number) for game in outcomes[-1]]]
    worth: dict[str, Any] = {"worth": None, "worth_ci": None}
    if trial.without:
        score = _score(contest, files)
        worth = {"worth": score["score"] - 0.5, "worth_ci": [end - 0.5 for end in score["score_ci"]]}
    return {
        "id": trial.card.id,
        "title": trial.card.title,
        "crate": trial.crate.name,
        "added": trial.added,
        "copies": dict(trial.with_card)[trial.card.id],
        "games": contest.deals * Duel.seats * len(contest.seatings),
        "deals": contest.deals,
        **_share("played", np.array(played)),
        **worth,
    }


def _score(contest: Contest, files: Files) -> dict[str, Any]:
    if contest.first == contest.second:
        return {"score": 0.5, "score_ci": [0.5, 0.5]}
    return _figure("score", Mean.of(contest.scores_by_deal(files)))


def _share(name: str, values: NDArray[Any]) -> dict[str, Any]:
    """The mean of rows that each hold one value a game, deal by deal. A deal's values count as one."""
    return _figure(name, Mean.of(values.reshape(len(values), -1, Duel.seats).mean(axis=(0, 2))))


def _figure(name: str, mean: Mean) -> dict[str, Any]:
    return {name: mean.value, f"{name}_ci": list(mean.interval)}
