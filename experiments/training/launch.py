"""Opening a run's folder, starting its processes, and training it to the end."""

import contextlib
import dataclasses
import functools
import os
import sys
from collections.abc import Iterator

import cloudpickle
import torch

from spin_env.agents import Agent
from spin_env.agents.networks.torch_state import plain_torch
from spin_env.core.devices import CPU, Device, make_device
from spin_env.core.errors import SpinError, need, require, say
from spin_env.core.global_state import one_thread
from spin_env.experiments.training import torchrun
from spin_env.experiments.training.capacity import enough_memory, worker_count
from spin_env.experiments.training.config import Totals
from spin_env.experiments.training.league.trainer import LeagueTrainer
from spin_env.experiments.training.loop import Trainer, spend_budget
from spin_env.experiments.training.prepare import prepare
from spin_env.experiments.training.ranks import Ranks, TorchrunRanks
from spin_env.experiments.training.request import OnUpdate, Request
from spin_env.experiments.training.run import Run
from spin_env.experiments.training.run_folder import RunFolder
from spin_env.experiments.training.workers import Leader


def launch(asked: Request) -> tuple[Agent, Run, Totals]:
    """Start or resume the run, and finish it. Ctrl-C leaves a checkpoint, and then goes on its way."""
    device = make_device(asked.device)
    if device.is_gpu and asked.device in ("auto", "cuda") and "LOCAL_RANK" in os.environ:
        device = make_device(f"cuda:{os.environ['LOCAL_RANK']}")  # under torchrun, each takes its own
    with enough_memory(), plain_torch(), contextlib.ExitStack() as cleanup:
        folder = cleanup.enter_context(contextlib.closing(RunFolder(asked.folder)))
        cleanup.enter_context(device.as_current())
        join = _join_torchrun if torchrun.process_count() > 1 else _start_workers
        run, ranks = join(asked, folder, device, cleanup)
        for opponent in run.opponents:
            cleanup.callback(opponent.close)
        totals = _train(run, device, ranks, asked.on_update, asked.progress)
        if isinstance(ranks, TorchrunRanks):  # the others may be on machines that lack the folder
            pickled = ranks.from_leader(lambda: cloudpickle.dumps(run.load(asked.folder)))
            return cloudpickle.loads(pickled), run, totals
        return run.load(asked.folder), run, totals


def _start_workers(
    asked: Request, folder: RunFolder, device: Device, cleanup: contextlib.ExitStack
) -> tuple[Run, Ranks]:
    run, count, copy = _open(asked, folder, device)
    if count == 1:
        return run, Ranks()
    leader = cleanup.enter_context(contextlib.closing(Leader(count)))
    leader.hand_out(functools.partial(_help, copy))
    return run, leader


def _join_torchrun(
    asked: Request, folder: RunFolder, device: Device, cleanup: contextlib.ExitStack
) -> tuple[Run, Ranks]:
    ranks = cleanup.enter_context(contextlib.closing(TorchrunRanks(torch.device(device.name))))
    need(asked.workers in (None, ranks.count), "under torchrun, leave the number of workers to torchrun")
    copy = ranks.from_leader(
        lambda: _open(dataclasses.replace(asked, workers=ranks.count), folder, device)[2]
    )
    return cloudpickle.loads(copy), ranks


def _open(asked: Request, folder: RunFolder, device: Device) -> tuple[Run, int, bytes]:
    """The run, how many processes train it, and a copy for the others."""
    if torchrun.is_restarting(folder.peek(), asked.command):
        asked = dataclasses.replace(asked, resume=True, overwrite=False)
    run = prepare(asked, folder.reopen() if asked.resume else None, device.is_gpu)
    if run.config.algo == "sb3":
        require("sb3_contrib", "train")
    if (count := torchrun.process_count()) == 1:
        count = worker_count(run, device, asked.workers)
    try:
        copy = cloudpickle.dumps(run) if count > 1 else b""
    except Exception as error:
        fault = f"the network or an opponent cannot be copied to other processes ({error})"
        if asked.workers:
            raise SpinError(f"{fault}; train with one worker") from error
        say(f"{fault}, so one core trains")
        count, copy = 1, b""
    if not asked.resume:
        folder.claim(run.config, asked.overwrite)
    folder.record(run.config)
    return run, count, copy


def _help(copy: bytes, ranks: Ranks) -> None:
    with enough_memory(), plain_torch():
        _train(cloudpickle.loads(copy), CPU, ranks, None, False)


def _train(run: Run, device: Device, ranks: Ranks, on_update: OnUpdate | None, shown: bool) -> Totals:
    with one_thread(), _no_denormals():
        trainer: Trainer
        if run.config.algo == "sb3":
            from spin_env.experiments.training.sb3_trainer import Sb3Trainer

            trainer = Sb3Trainer(run, device)
        else:
            trainer = LeagueTrainer(run, device, ranks)
        spend_budget(trainer, run, ranks, on_update, shown)
        return trainer.totals


@contextlib.contextmanager
def _no_denormals() -> Iterator[None]:
    """Unused weights' moments decay into numbers so small that a CPU is a hundred times slower on them."""
    were_flushed = sys.float_info.min / 2 == 0
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(were_flushed)
