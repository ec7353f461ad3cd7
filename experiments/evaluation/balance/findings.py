"""A study's games as figures. Every interval is a 95% interval over deals."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spin_env.experiments.evaluation.arena.matches import provenance
from spin_env.experiments.evaluation.arena.records import DRAW, WIN
from spin_env.experiments.evaluation.balance.games_file import FORFEIT, GamesFile, KeptGame
from spin_env.experiments.evaluation.balance.study import Contest, Seating, Study, Trial
from spin_env.experiments.evaluation.statistics.intervals import BOX_PERCENTILES, Mean
from spin_env.games.duel.cards.crates import RANDOM
from spin_env.games.duel.game import Duel

FORMAT_VERSION = 1

Findings = dict[str, Any]  # JSON-ready; docs/formats.md lists the keys
Files = Mapping[Seating, GamesFile]


def findings_of(study: Study, files: Files) -> Findings:
    shared = provenance(study.game, study.seed)
    shared["options"] = {name: value for name, value in shared["options"].items() if name != "crates"}
    wanted = study.deals_by_seating()
    games = (game for seating, deals in wanted.items() for game in files[seating].outcomes(deals))
    causes = [game.cause for game in games if game.ending == FORFEIT]
    pairings = [
        {"a": study.crates[i].name, "b": study.crates[j].name, **_pairing(contest, files)}
        for (i, j), contest in study.pairings.items()
    ]
    return {
        "version": FORMAT_VERSION,
        **shared,
        "agent": study.agent,
        "games": Duel.seats * sum(wanted.values()),
        "crates": {crate.name: dict(crate.contents) or RANDOM for crate in study.crates},
        "pairings": pairings,
        "cards": [_card(trial, study, files) for trial in study.trials],
        "forfeits": {"games": len(causes), "first_cause": next(iter(causes), None)},
    }


def _pairing(contest: Contest, files: Files) -> dict[str, Any]:
    outcomes = _outcomes(contest, files)
    results, endings, moves = (
        np.array([[getattr(game, key) for game in games] for games in outcomes])
        for key in ("result", "ending", "moves")
    )
    lengths = np.percentile(moves, BOX_PERCENTILES).tolist()
    return {
        "games": results.size,
        "deals": contest.deals,
        **_score(outcomes),
        **_share("first_seat_score", results / WIN),
        **_share("draw_rate", results == DRAW),
        "endings": {name: int((endings == code).sum()) for code, name in enumerate(Duel.endings)},
        "mean_moves": float(moves.mean()),
        "moves_percentiles": dict(zip(map(str, BOX_PERCENTILES), lengths, strict=True)),
    }


def _card(trial: Trial, study: Study, files: Files) -> dict[str, Any]:
    number = study.game.cards.index(trial.card)
    if trial.contest is None:
        own = study.crates.index(trial.crate)
        contest = study.pairings[own, own]
        (games,) = _outcomes(contest, files)
        played = [[game.had(seat, number) for game in games] for seat in range(Duel.seats)]
        worth: dict[str, Any] = {"worth": None, "worth_ci": None}
    else:
        contest = trial.contest
        outcomes = _outcomes(contest, files)
        played = [[game.had(seat, number) for game in games] for seat, games in enumerate(outcomes)]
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


def _outcomes(contest: Contest, files: Files) -> list[list[KeptGame]]:
    return [files[seating].outcomes(contest.deals) for seating in contest.seatings]


def _score(outcomes: list[list[KeptGame]]) -> dict[str, Any]:
    """The first crate's score. A crate against itself has exactly half, as it takes both sides."""
    if len(outcomes) == 1:
        return {"score": 0.5, "score_ci": [0.5, 0.5]}
    in_seat_0, in_seat_1 = (np.array([game.result for game in games]) / WIN for games in outcomes)
    return _share("score", np.array([in_seat_0, 1 - in_seat_1]))


def _share(name: str, values: NDArray[Any]) -> dict[str, Any]:
    """The mean of rows that each hold one value a game, deal by deal. A deal's values count as one."""
    mean = Mean.of(values.reshape(len(values), -1, Duel.seats).mean(axis=(0, 2)))
    return {name: mean.value, f"{name}_ci": list(mean.interval)}
