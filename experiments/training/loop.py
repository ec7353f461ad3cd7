"""Spending a run's budget, update by update, with evaluations and checkpoints on the way."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from spin_env import agents
from spin_env.agents.networks.encoding import list_choices
from spin_env.core.game import Game
from spin_env.core.stack import Stack
from spin_env.core.view import Views
from spin_env.experiments.training.monitor import Monitor
from spin_env.experiments.training.plan import Plan, Progress
from spin_env.experiments.training.ranks import Ranks
from spin_env.experiments.training.run_folder import SNAPSHOTS
from spin_env.experiments.training.settings import Settings


class Trainer(Protocol):
    progress: Progress
    settings: Settings
    suffix: str  # of the files that hold its agent

    def learn(self, spent: float) -> tuple[int, int, dict[str, float]]:
        """Play one rollout and learn from it. Return its decisions, finished games, and figures to log."""

    def save_agent(self, path: Path) -> None: ...

    def checkpoint(self) -> None: ...


def spend_budget(trainer: Trainer, folder: Path, plan: Plan, game: Game, ranks: Ranks) -> Progress:
    """Raises KeyboardInterrupt, after a checkpoint, if stopped."""
    _compile_kernels(game)
    settings, progress = trainer.settings, trainer.progress
    monitor = Monitor(folder, plan, game, progress, settings) if ranks.leads else None
    stopped, last_update, last_saved = False, time.monotonic(), time.monotonic()
    with _stop_requests() as stop_asked:
        while progress.share_of(plan) < 1 and not stopped:
            progress.updates += 1
            decisions, games, figures = trainer.learn(progress.share_of(plan))
            # All processes add up the same numbers, and so agree on the schedules and on when to stop.
            now = time.monotonic()
            totals = ranks.add_up([decisions, games, (now - last_update) * ranks.leads, stop_asked.is_set()])
            progress.decisions += int(totals[0])
            progress.games += int(totals[1])
            progress.seconds += totals[2]
            stopped, last_update = totals[3] > 0, now
            if monitor is None:
                continue
            if evaluating := monitor.evaluation_is_due():
                snapshot = folder / SNAPSHOTS / f"{progress.decisions:012}{trainer.suffix}"
                trainer.save_agent(snapshot)
                monitor.evaluate(snapshot)
            monitor.show(figures)
            if evaluating or progress.updates == 1 or now - last_saved >= settings.checkpoint_seconds:
                trainer.checkpoint()
                last_saved = now
        if monitor is not None:
            trainer.checkpoint()
            monitor.close()
    if progress.share_of(plan) < 1:
        raise KeyboardInterrupt
    return progress


def _compile_kernels(game: Game) -> None:
    """Make one move with each kernel that training needs, so that compiling is not charged to the budget."""
    stack = Stack.deal(game, [0])
    stack.observe(stack.to_move)
    stack.step(agents.load("heuristic-v0", game).act_batch(Views(game, stack.states), stack.rows))
    list_choices(game, stack.states, stack.rows, game.action_count)


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Turn Ctrl-C and SIGTERM into a flag, so that a run stops between updates, with a checkpoint."""
    asked = threading.Event()
    signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    earlier = {number: signal.signal(number, lambda *_: asked.set()) for number in signals}
    try:
        yield asked
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
