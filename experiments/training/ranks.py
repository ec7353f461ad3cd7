"""The processes of one run. Each plays its own games, and all take the same averaged step."""

import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

import torch
from torch import Tensor, distributed
from torch.distributed.rendezvous import rendezvous

from spin_env.core.errors import SpinError

Value = TypeVar("Value")


class WorkerLost(SpinError):
    """Another process of the run has ended. What this one has learned is still sound."""


class Ranks:
    """A run with one process. Where there are more, the first keeps the files."""

    rank, count = 0, 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def gather(self, item: Value) -> list[Value]:
        """Wait for every process to bring an item, and give all of them the list."""
        return [item]

    def average(self, numbers: Tensor) -> None:
        """Replace a flat float32 tensor by its mean over the processes."""

    def close(self) -> None:
        pass

    def from_leader(self, work: Callable[[], Value]) -> Value:
        """Have the first process do `work`, and give all of them its result, or its complaint."""
        try:
            outcome: Any = work() if self.leads else None
        except SpinError as error:
            outcome = error
        if isinstance(outcome := self.gather(outcome)[0], SpinError):
            raise outcome
        return cast(Value, outcome)


class TorchrunRanks(Ranks):
    """Processes that `torchrun` started, on one machine or several."""

    def __init__(self, device: torch.device) -> None:
        self._ours = not distributed.is_initialized()
        if self._ours:
            # On restarting its workers torchrun keeps its store, where the old ones left their addresses.
            store, rank, count = next(rendezvous("env://"))
            attempt = os.environ.get("TORCHELASTIC_RESTART_COUNT")
            store = distributed.PrefixStore(f"spin-env/{attempt}", store)  # type: ignore[attr-defined]
            backend = "nccl" if device.type == "cuda" else "gloo"
            distributed.init_process_group(backend, store=store, rank=rank, world_size=count)
        self.rank, self.count = distributed.get_rank(), distributed.get_world_size()

    def gather(self, item: Value) -> list[Value]:
        items = [item] * self.count
        self._together(distributed.all_gather_object, items, item)
        return items

    def average(self, numbers: Tensor) -> None:
        self._together(distributed.all_reduce, numbers.div_(self.count))

    def close(self) -> None:
        if self._ours:
            distributed.destroy_process_group()

    def _together(self, operation: Callable[..., Any], *arguments: Any) -> None:
        try:
            operation(*arguments)
        except RuntimeError as error:
            raise WorkerLost(f"another process of this run has ended ({error})") from error
