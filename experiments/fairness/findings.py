"""A study's games as figures. Every interval is a 95% interval over deals."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spin_env.experiments.arena.matches import provenance
from spin_env.experiments.arena.sessions import DRAW, WIN
from spin_env.experiments.fairness.games_file import Logbook, Outcome
from spin_env.experiments.fairness.study import Contest, Seating, Study, Trial
from spin_env.experiments.statistics.intervals import Mean
from spin_env.games.duel.cards.crates import RANDOM
from spin_env.games.duel.game import Duel

FORMAT_VERSION = 1
LENGTH_PERCENTILES = (5, 25, 50, 75, 95)

Findings = dict[str, Any]  # JSON-ready; docs/balance.md lists the keys
Books = Mapping[Seating, Logbook]


def findings_of(study: Study, books: Books) -> Findings:
    shared = provenance(study.game, study.seed)
    shared["options"] = {name: value for name, value in shared["options"].items() if name != "crates"}
    used = [
        books[seating].outcomes[: deals * Duel.seats] for seating, deals in study.deals_by_seating().items()
    ]
    forfeit = Duel.endings.index("forfeit")
    forfeits = sum(outcome.ending == forfeit for outcomes in used for outcome in outcomes)
    causes = (book.first_forfeit for book in books.values() if book.first_forfeit and forfeits)
    pairings = [
        {"a": study.crates[i].name, "b": study.crates[j].name, **_pairing(contest, books)}
        for (i, j), contest in study.pairings.items()
    ]
    return {
        "version": FORMAT_VERSION,
        **shared,
        "agent": study.agent,
        "games": sum(map(len, used)),
        "crates": {crate.name: dict(crate.contents) or RANDOM for crate in study.crates},
        "pairings": pairings,
        "cards": [_card(trial, study, books) for trial in study.trials],
        "forfeits": {"games": forfeits, "first_cause": next(causes, None)},
    }


def _pairing(contest: Contest, books: Books) -> dict[str, Any]:
    outcomes = _outcomes(contest, books)
    results, endings, moves = (
        np.array([[game[i] for game in games] for games in outcomes]) for i in range(3)
    )
    lengths = np.percentile(moves, LENGTH_PERCENTILES).tolist()
    return {
        "games": results.size,
        "deals": contest.deals,
        **_score(outcomes),
        **_share("first_seat_score", results / WIN),
        **_share("draw_rate", results == DRAW),
        "endings": {name: int((endings == code).sum()) for code, name in enumerate(Duel.endings)},
        "mean_moves": float(moves.mean()),
        "moves_percentiles": dict(zip(map(str, LENGTH_PERCENTILES), lengths, strict=True)),
    }


def _card(trial: Trial, study: Study, books: Books) -> dict[str, Any]:
    number = study.game.cards.index(trial.card)
    if trial.contest is None:
        own = study.crates.index(trial.crate)
        contest = study.pairings[own, own]
        (games,) = _outcomes(contest, books)
        played = [[game.cards[seat] >> number & 1 for game in games] for seat in range(Duel.seats)]
        worth: dict[str, Any] = {"worth": None, "worth_ci": None}
    else:
        contest = trial.contest
        outcomes = _outcomes(contest, books)
        played = [[game.cards[seat] >> number & 1 for game in games] for seat, games in enumerate(outcomes)]
        score = _score(outcomes)
        worth = {"worth": score["score"] - 0.5, "worth_ci": [end - 0.5 for end in score["score_ci"]]}
    return {
        "id": trial.card.id,
        "title": trial.card.title,
        "crate": trial.crate.name,
        "added": trial.added,
        "copies": dict(contest.first)[trial.card.id],
        "games": contest.deals * Duel.seats * len(contest.seatings),
        "deals": contest.deals,
        **_share("played", np.array(played)),
        **worth,
    }


def _outcomes(contest: Contest, books: Books) -> list[list[Outcome]]:
    return [books[seating].outcomes[: contest.deals * Duel.seats] for seating in contest.seatings]


def _score(outcomes: list[list[Outcome]]) -> dict[str, Any]:
    """The first crate's score. A crate against itself has exactly half, as it takes both sides."""
    if len(outcomes) == 1:
        return {"score": 0.5, "score_ci": [0.5, 0.5]}
    in_seat_0, in_seat_1 = (np.array([game.result for game in games]) / WIN for games in outcomes)
    return _share("score", np.array([in_seat_0, 1 - in_seat_1]))


def _share(name: str, values: NDArray[Any]) -> dict[str, Any]:
    """The mean of rows that each hold one value a game, deal by deal. A deal's values count as one."""
    mean = Mean()
    mean.add(values.reshape(len(values), -1, Duel.seats).mean(axis=(0, 2)))
    return {name: mean.value, f"{name}_ci": list(mean.interval)}
