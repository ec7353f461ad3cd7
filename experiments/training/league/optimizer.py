"""Adam, run in the axes along which each matrix's gradient varies independently (the SOAP method).

A game's inputs are strongly correlated, so plain Adam must keep its steps small in every direction.
"""

from collections.abc import Mapping

import torch
from torch import Tensor

from spin_env.experiments.training.learner_state import Weights

LONGEST_TURNED_SIDE = 512  # longer ones would cost more than they gain
SOAP_GAIN = 4.0  # how much larger its steps can be, so that one learning rate suits both optimisers
_STEPS_BETWEEN_TURNS = {"cpu": 32, "cuda": 512}  # a GPU speeds the steps far more than it speeds a turn
_MEMORY = 0.99  # of the gradients' squares and products


class Optimizer:
    """With `soap` off, it is plain Adam.

    Adam never meets a weight, only a change of ours that is then added to it. So a weight may have any
    layout and precision, which fused Adam takes on trust.
    """

    def __init__(
        self, weights: Mapping[str, Tensor], soap: bool, decay: float, stored: Mapping[str, Weights]
    ) -> None:
        self._weights, self._gain = list(weights.values()), SOAP_GAIN if soap else 1.0
        self._decay, self._matrices = decay, [weight for weight in self._weights if weight.ndim > 1]
        # All the gradients lie end to end, to be averaged and clipped at once.
        sizes = [weight.numel() for weight in self._weights]
        self.gradients, self._changes = self._weights[0].new_zeros(2, sum(sizes), dtype=torch.float32)
        pieces = zip(weights.items(), self.gradients.split(sizes), self._changes.split(sizes), strict=True)
        self._steps = {
            name: _Step(gradient.view(weight.shape), change.view(weight.shape), soap)
            for (name, weight), gradient, change in pieces
        }
        changes = [step.change for step in self._steps.values()]
        self._adam = torch.optim.Adam(changes, betas=(0.9, _MEMORY), fused=True)
        for part, arrays in stored.items():
            for name, array in arrays.items():
                step = self._steps[name]
                holder = step.state if part in step.state else self._adam.state[step.change]
                holder[part] = torch.tensor(array, device=self.gradients.device)
        self._taken = self._turned_at = int(max(stored.get("step", {}).values(), default=0))

    def prepare(self, rate: float) -> None:
        """Before each update, since finding the axes waits for the device."""
        self._adam.param_groups[0]["lr"] = rate * self._gain
        between = _STEPS_BETWEEN_TURNS[self.gradients.device.type]
        if self._taken - self._turned_at >= max(1, min(between, self._taken // 2)):
            self._turned_at = self._taken
            for step in self._steps.values():
                step.find_axes(self._adam.state[step.change]["exp_avg"])

    def find_gradients(self, loss: Tensor) -> None:
        """Fill `gradients`."""
        loss.backward()  # type: ignore[no-untyped-call]
        self.gradients.zero_()
        for weight, step in zip(self._weights, self._steps.values(), strict=True):
            if weight.grad is not None:
                step.gradient.add_(weight.grad)
                weight.grad = None

    @torch.no_grad()
    def step(self) -> None:
        self._changes.zero_()
        for step in self._steps.values():
            step.take_gradient()
        self._adam.step()
        torch._foreach_add_(
            self._weights, [step.turn(step.change, back=True) for step in self._steps.values()]
        )
        self._taken += 1
        if self._decay and self._matrices:
            torch._foreach_mul_(self._matrices, 1 - self._decay * self._adam.param_groups[0]["lr"])

    def moments(self) -> dict[str, Weights]:
        """All that it remembers, by the name of the part and then of the weight."""
        moments: dict[str, Weights] = {}
        for name, step in self._steps.items():
            for part, tensor in (self._adam.state[step.change] | step.state).items():
                moments.setdefault(part, {})[name] = tensor.cpu().contiguous().numpy()
        return moments


class _Step:
    """One weight's part. With `soap`, the `change` of a matrix, or of a stack of them, is in turned axes."""

    def __init__(self, gradient: Tensor, change: Tensor, soap: bool) -> None:
        self.gradient, self.change = gradient, change
        self.state: dict[str, Tensor] = {}
        sides = zip(("rows", "columns"), change.shape[-2:], strict=True) if soap and change.ndim > 1 else ()
        for side, length in sides:
            if length <= LONGEST_TURNED_SIDE:
                axes = torch.eye(length).to(change).repeat(*change.shape[:-2], 1, 1)
                self.state |= {f"{side}_axes": axes, f"{side}_products": torch.zeros_like(axes)}

    def take_gradient(self) -> None:
        for side in ("rows", "columns"):
            if (products := self.state.get(f"{side}_products")) is not None:
                lines = self.gradient if side == "rows" else self.gradient.mT
                products.lerp_(lines @ lines.mT, 1 - _MEMORY)
        self.change.grad = self.turn(self.gradient)

    def find_axes(self, momentum: Tensor) -> None:
        """Adam's squares are left in place: the axes come in order of size, so they stay about right."""
        plain = self.turn(momentum, back=True)
        for side in ("rows", "columns"):
            if (products := self.state.get(f"{side}_products")) is not None:
                self.state[f"{side}_axes"] = torch.linalg.eigh(products.double())[1].float().contiguous()
        momentum.copy_(self.turn(plain))

    def turn(self, matrix: Tensor, back: bool = False) -> Tensor:
        if (rows := self.state.get("rows_axes")) is not None:
            matrix = (rows if back else rows.mT) @ matrix
        if (columns := self.state.get("columns_axes")) is not None:
            matrix = matrix @ (columns.mT if back else columns)
        return matrix
