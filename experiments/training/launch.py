"""From a request to a finished run."""

import contextlib
import dataclasses
import functools
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cloudpickle
import torch

from spin_env.agents import Agent
from spin_env.agents.networks.policy import plain_torch
from spin_env.core.devices import Device, make_device
from spin_env.core.errors import SpinError, require, say
from spin_env.core.global_state import one_thread
from spin_env.experiments.training.capacity import enough_memory, worker_count
from spin_env.experiments.training.league.trainer import LeagueTrainer
from spin_env.experiments.training.loop import Trainer, spend_budget
from spin_env.experiments.training.plan import Progress
from spin_env.experiments.training.ranks import Ranks, TorchrunRanks
from spin_env.experiments.training.request import OnUpdate, Request
from spin_env.experiments.training.run import Run, new_run, resumed_run
from spin_env.experiments.training.run_folder import RunFolder
from spin_env.experiments.training.workers import Leader


class Finished(NamedTuple):
    agent: Agent
    run: Run
    progress: Progress
    leads: bool  # False in all but one of the processes that `torchrun` starts


def launch(asked: Request) -> Finished:
    """Start or resume the run, and finish it. Ctrl-C leaves a checkpoint, and then goes on its way."""
    device = _choose_device(asked.device)
    with contextlib.ExitStack() as cleanup:
        folder = cleanup.enter_context(contextlib.closing(RunFolder(asked.out)))
        cleanup.enter_context(enough_memory())
        cleanup.enter_context(plain_torch())
        if device.name != "cpu":
            cleanup.enter_context(torch.cuda.device(device.name))
        ranks = Ranks()
        if int(os.environ.get("WORLD_SIZE", "1")) > 1:
            ranks = cleanup.enter_context(contextlib.closing(TorchrunRanks(torch.device(device.name))))
            run = cloudpickle.loads(ranks.from_leader(lambda: _open(asked, folder, device, ranks.count)[2]))
        else:
            run, count, copy = _open(asked, folder, device, None)
            if count > 1:
                ranks = leader = cleanup.enter_context(contextlib.closing(Leader(count)))
                leader.hand_out(functools.partial(_help, copy))
        for opponent in run.opponents:
            cleanup.callback(opponent.close)
        progress = _train(run, device, ranks, asked.on_update, asked.progress)
        agent = run.load(asked.out) if ranks.leads else None
        if isinstance(ranks, TorchrunRanks):  # the others may be on machines that lack the folder
            agent = cloudpickle.loads(ranks.gather(cloudpickle.dumps(agent))[0])
    assert agent is not None
    return Finished(agent, run, progress, ranks.leads)


def _choose_device(name: str) -> Device:
    """Under `torchrun`, each process takes its own GPU."""
    device = make_device(name)
    if device.is_gpu and name in ("auto", "cuda") and "LOCAL_RANK" in os.environ:
        device = make_device(f"cuda:{os.environ['LOCAL_RANK']}")
    return device


def _open(asked: Request, folder: RunFolder, device: Device, started: int | None) -> tuple[Run, int, bytes]:
    """The run, how many processes train it, and a copy for the others. `started` is torchrun's count."""
    if started and asked.workers not in (None, started):
        raise SpinError("under torchrun the number of workers is torchrun's to set; leave it out")
    if not asked.resume and _is_a_restart(asked, folder):
        asked = dataclasses.replace(asked, resume=True, overwrite=False)
    asked = dataclasses.replace(asked, workers=started or asked.workers)
    run = (
        resumed_run(asked, folder.reopen(), device.is_gpu) if asked.resume else new_run(asked, device.is_gpu)
    )
    if run.plan.algo == "sb3":
        require("sb3_contrib", "train")
    count, copy = started or worker_count(run, device, asked.workers), b""
    try:
        copy = cloudpickle.dumps(run) if count > 1 else b""
    except Exception as error:
        fault = f"the network or an opponent cannot be copied to other processes ({error})"
        if asked.workers:
            raise SpinError(f"{fault}; train with one worker") from error
        say(f"{fault}, so one core trains")
        count = 1
    if not asked.resume:
        folder.claim(run.plan, asked.overwrite)
    launcher = _torchrun_id() and f"{_torchrun_id()} {os.getpid()}"
    folder.write_plan(run.plan.model_copy(update={"launcher": launcher}))
    run.keep_opponents()
    return run, count, copy


def _torchrun_id() -> str | None:
    """The same for all the workers that one `torchrun` ever starts on a machine: its folder for logs."""
    file = os.environ.get("TORCHELASTIC_ERROR_FILE", "")
    return Path(file).parents[2].name if len(Path(file).parents) > 2 else None


def _is_a_restart(asked: Request, folder: RunFolder) -> bool:
    """Whether `torchrun` has begun its command again, and the run in the folder is that command's own."""
    stored = folder.peek()
    launcher, _, process = (stored.get("launcher") or "").rpartition(" ")
    same_launcher = launcher == _torchrun_id() and process != str(os.getpid())
    moved_here = os.environ.get("TORCHELASTIC_RESTART_COUNT", "0") != "0" and bool(launcher)
    return (same_launcher or moved_here) and stored.get("commands", [])[-1:] == [asked.command]


def _help(copy: bytes, ranks: Ranks) -> None:
    with enough_memory():
        _train(cloudpickle.loads(copy), make_device("cpu"), ranks, None, False)


def _train(run: Run, device: Device, ranks: Ranks, on_update: OnUpdate | None, shown: bool) -> Progress:
    with one_thread(), _no_denormals():
        trainer: Trainer
        if run.plan.algo == "sb3":
            from spin_env.experiments.training.sb3_trainer import Sb3Trainer

            trainer = Sb3Trainer(run, device)
        else:
            trainer = LeagueTrainer(run, device, ranks)
        return spend_budget(trainer, run, ranks, on_update, shown)


@contextlib.contextmanager
def _no_denormals() -> Iterator[None]:
    """Unused weights' moments decay into numbers so small that a CPU is a hundred times slower on them."""
    were_flushed = sys.float_info.min / 2 == 0
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(were_flushed)
