"""Spending a run's budget, update by update, with evaluations and checkpoints on the way."""

import contextlib
import time
from pathlib import Path
from typing import Protocol

import numpy as np

from spin_env.experiments.training.config import Totals
from spin_env.experiments.training.monitor import Monitor
from spin_env.experiments.training.ranks import Ranks, WorkerLost
from spin_env.experiments.training.request import OnUpdate
from spin_env.experiments.training.run import Run
from spin_env.experiments.training.run_files import SNAPSHOTS
from spin_env.files.writing import keep_current, newest


class Trainer(Protocol):
    """One is ready to learn once it is made: compiling is not charged to the budget."""

    totals: Totals
    suffix: str  # of the files that hold its agent

    def learn(self, spent: float) -> tuple[int, int, dict[str, float]]:
        """Play one rollout and learn from it. Return its decisions, finished games, and figures to log."""

    def save_agent(self, path: Path) -> None: ...

    def checkpoint(self) -> None: ...


def spend_budget(trainer: Trainer, run: Run, ranks: Ranks, on_update: OnUpdate | None, shown: bool) -> None:
    if not ranks.leads:
        _follow(trainer, run, ranks)
        return
    trainer.checkpoint()
    with contextlib.closing(Monitor(run, trainer.totals, shown)) as monitor:
        try:
            _lead(trainer, run, ranks, monitor, on_update)
        except (KeyboardInterrupt, WorkerLost):  # an update that is cut short leaves sound weights
            trainer.checkpoint()
            raise


def _lead(trainer: Trainer, run: Run, ranks: Ranks, monitor: Monitor, on_update: OnUpdate | None) -> None:
    totals, stopped = trainer.totals, False
    ranks.gather(False)
    last_update = last_saved = time.monotonic()
    while totals.share_of(run.config) < 1 and not stopped:
        figures, last_update = _update(trainer, run, ranks, last_update)
        if evaluating := monitor.evaluation_is_due():
            snapshot = run.folder / SNAPSHOTS / f"{totals.decisions:012}{trainer.suffix}"
            keep_current(snapshot, trainer.save_agent)
            figures["evaluation/score"] = monitor.evaluate(run.load(newest(snapshot)))
        figures["speed/decisions_per_second"] = totals.decisions / totals.seconds
        monitor.show(figures)
        try:
            answer = on_update and on_update(totals.model_dump(exclude={"curve"}) | figures)
        except Exception:  # such as a sweep's way of pruning a trial
            trainer.checkpoint()
            raise
        stopped = answer is True or answer is np.True_  # a tracker may return anything
        ranks.gather(stopped)
        if evaluating or last_update - last_saved >= run.config.settings.checkpoint_seconds:
            trainer.checkpoint()
            last_saved = last_update
    if last_saved != last_update:
        trainer.checkpoint()


def _follow(trainer: Trainer, run: Run, ranks: Ranks) -> None:
    while not ranks.gather(False)[0] and trainer.totals.share_of(run.config) < 1:
        _update(trainer, run, ranks, time.monotonic())


def _update(trainer: Trainer, run: Run, ranks: Ranks, since: float) -> tuple[dict[str, float], float]:
    """All processes add up the same numbers, by the leader's clock, and so agree on the schedules."""
    totals = trainer.totals
    decisions, games, figures = trainer.learn(totals.share_of(run.config))
    now = time.monotonic()
    reports = ranks.gather((decisions, games, now - since))
    totals.decisions += sum(report[0] for report in reports)
    totals.games += sum(report[1] for report in reports)
    totals.seconds += reports[0][2]
    totals.updates += 1
    return figures, now
