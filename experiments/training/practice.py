"""A player that trains on the cards, crates and options of a study of balance."""

from itertools import product
from pathlib import Path
from typing import Any

from spin_env.agents import Agent, load
from spin_env.core.game import Game
from spin_env.experiments.evaluation.arena.recording import short_hash
from spin_env.experiments.evaluation.arena.resuming import Runner
from spin_env.experiments.evaluation.balance.contests import Contents
from spin_env.experiments.evaluation.balance.players import standard_crates
from spin_env.experiments.evaluation.balance.study import Study, plan_study
from spin_env.experiments.training.config import Totals
from spin_env.experiments.training.learner_state import LearnerState
from spin_env.experiments.training.request import Request, call_text
from spin_env.experiments.training.run_files import CONFIG, TRAINER
from spin_env.experiments.training.train import run_training
from spin_env.files.writing import newest
from spin_env.games.duel.cards.crates import RANDOM

PRACTISED = "practised"
START = "champion"  # it plays any cards, and is small enough to learn on a CPU
_SHARE_WITH_GUESTS = 0.3


def practise(study: Study, minutes: float, folder: Path, runner: Runner) -> tuple[Agent, dict[str, Any]]:
    """The player after `minutes` of practice in all, and what the report says of it.

    Its run is named after all that it learns from, so edited cards or crates inherit no practice.
    """
    game, start, shares = study.game, load(START, study.game).name, _meetings(study)
    run = folder / short_hash(game.options, list(shares), start, study.seed)
    saved = newest(run / TRAINER)
    totals = LearnerState.load(saved).totals if saved.exists() else Totals()
    if totals.seconds < 60 * minutes:  # resuming a finished run would rewrite it, and so discard its games
        runner.say(f"{start} practises with the study's crates")
        mix: list[tuple[Game, float]] = [
            (game.with_crates([dict(crate) or RANDOM for crate in pair]), share)
            for pair, share in shares.items()
        ]
        asked = Request(
            out=run,
            command=call_text("balance", crates=[crate.name for crate in study.crates], practice=minutes),
            minutes=minutes,
            seed=study.seed,
            game=mix[0][0],
            mix=mix,
            start_from=start,
            resume=newest(run / CONFIG).exists(),
            settings={"evaluations": 1},
            workers=runner.workers,
            progress=runner.progress,
        )
        totals = run_training(asked)[2]
    told = {"agent": PRACTISED, "start_from": start, "minutes": totals.seconds / 60}
    return load(run, game), told | {"decisions": totals.decisions}


def _meetings(study: Study) -> dict[tuple[Contents, Contents], float]:
    """The share of games for each two crates, by seat.

    The study's crates meet each other, and some guests: the tryout's rival, and crates with a card added.
    """
    own = list(dict.fromkeys(crate.contents for crate in study.crates))
    crates = {crate.name: dict(crate.contents) or RANDOM for crate in study.crates}
    trials = plan_study(study.game, crates, games=1, worth_games=1).trials  # all, whichever are reported
    others = [*standard_crates(study.game), *(trial.with_card for trial in trials if trial.added)]
    guests = [crate for crate in dict.fromkeys(others) if crate not in own]
    at_home, visits = list(product(own, own)), [*product(own, guests), *product(guests, own)]
    home_share = 1 - _SHARE_WITH_GUESTS if visits else 1
    shares = {pair: home_share / len(at_home) for pair in at_home}
    return shares | {pair: _SHARE_WITH_GUESTS / len(visits) for pair in visits}
