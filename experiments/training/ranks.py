"""The processes of one run: one, or as many as `torchrun` started."""

import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

import torch
import torch.distributed as distributed

from spin_env.core.errors import SpinError

Value = TypeVar("Value")


def choose_device(name: str) -> torch.device:
    """Under `torchrun`, a bare "cuda" is each process's own GPU."""
    if name == "cpu":
        return torch.device(name)
    kind, _, index = name.partition(":")
    if kind != "cuda" or not (index or "0").isdecimal():
        raise SpinError(f"device is cpu, cuda or cuda:N, not {name!r}")
    number = int(index or os.environ.get("LOCAL_RANK", "0"))
    if number >= torch.cuda.device_count():
        raise SpinError(f"device {name}: torch finds {torch.cuda.device_count()} GPUs here; use the cpu")
    torch.cuda.set_device(number)
    return torch.device("cuda", number)


class Ranks:
    """Each plays its own games, and all take the same averaged gradient step. The first keeps the files."""

    def __init__(self, device: torch.device) -> None:
        self.device = device
        self.count = int(os.environ.get("WORLD_SIZE", "1"))
        if self.count > 1:
            distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
        self.rank = distributed.get_rank() if self.count > 1 else 0
        self.leads = self.rank == 0

    def from_leader(self, work: Callable[[], Value]) -> Value:
        """Have the first process do `work`, and give all of them its result, or its complaint."""
        if self.count == 1:
            return work()
        box: list[Any] = [None]
        if self.leads:
            try:
                box[0] = work()
            except SpinError as error:
                box[0] = error
        distributed.broadcast_object_list(box)
        if isinstance(box[0], SpinError):
            raise box[0]
        return cast(Value, box[0])

    def add_up(self, numbers: list[float]) -> list[float]:
        if self.count == 1:
            return numbers
        totals = torch.tensor(numbers, dtype=torch.float64, device=self.device)
        distributed.all_reduce(totals)
        return totals.tolist()

    def average_gradients(self, weights: list[torch.Tensor]) -> None:
        if self.count > 1:
            gradients = [weight.grad for weight in weights if weight.grad is not None]
            flat = torch.cat([gradient.reshape(-1) for gradient in gradients]).div_(self.count)
            distributed.all_reduce(flat)
            for gradient, part in zip(gradients, flat.split([g.numel() for g in gradients]), strict=True):  # type: ignore[no-untyped-call]
                gradient.copy_(part.view_as(gradient))

    def close(self) -> None:
        if self.count > 1:
            distributed.destroy_process_group()
