"""Adam, run in the axes along which each matrix's gradient varies independently (the SOAP method).

A game's inputs are strongly correlated, so plain Adam must keep its steps small in every direction.
"""

from collections.abc import Mapping

import torch
from torch import Tensor

from spin_env.experiments.training.league.state import Weights

LONGEST_TURNED_SIDE = 512  # longer ones would cost more than they gain
SOAP_GAIN = 4.0  # how much larger its steps can be, so that one learning rate suits both optimisers
_STEPS_BETWEEN_TURNS = {"cpu": 32, "cuda": 512}  # a GPU speeds the steps far more than it speeds a turn
_MEMORY = 0.99  # of the gradients' squares and products


class Optimizer:
    """With `soap` off, it is plain Adam."""

    def __init__(
        self, weights: Mapping[str, Tensor], soap: bool, decay: float, stored: Mapping[str, Weights]
    ) -> None:
        self._weights, self._gain = dict(weights), SOAP_GAIN if soap else 1.0
        self._decay, self._matrices = decay, [weight for weight in weights.values() if weight.ndim > 1]
        # All the gradients lie end to end, to be averaged and clipped at once.
        sizes = [weight.numel() for weight in weights.values()]
        self.gradients = next(iter(weights.values())).new_zeros(sum(sizes))
        for weight, part in zip(weights.values(), self.gradients.split(sizes), strict=True):  # type: ignore[no-untyped-call]
            weight.grad = part.view(weight.shape)
        self._turned = {name: _Turned(weight) for name, weight in weights.items() if soap and weight.ndim > 1}
        self._stepped = self._weights | {name: turned.change for name, turned in self._turned.items()}
        self._adam = torch.optim.Adam(self._stepped.values(), betas=(0.9, _MEMORY), fused=True)
        for part, arrays in stored.items():
            for name, array in arrays.items():
                self._holder(name, part)[part] = torch.tensor(array, device=self.gradients.device)
        self._steps = self._turned_at = int(max(stored.get("step", {}).values(), default=0))

    def prepare(self, rate: float) -> None:
        """Before each update, since finding the axes waits for the device."""
        self._adam.param_groups[0]["lr"] = rate * self._gain
        between = _STEPS_BETWEEN_TURNS[self.gradients.device.type]
        if self._steps - self._turned_at >= max(1, min(between, self._steps // 2)):
            self._turned_at = self._steps
            for turned in self._turned.values():
                turned.find_axes(self._adam.state[turned.change]["exp_avg"])

    @torch.no_grad()
    def step(self) -> None:
        for turned in self._turned.values():
            turned.take_gradient()
        self._adam.step()
        for turned in self._turned.values():
            turned.apply_change()
        self._steps += 1
        if self._decay:
            torch._foreach_mul_(self._matrices, 1 - self._decay * self._adam.param_groups[0]["lr"])

    def moments(self) -> dict[str, Weights]:
        """All that it remembers, by the name of the part and then of the weight."""
        moments: dict[str, Weights] = {}
        for name, stepped in self._stepped.items():
            parts = self._adam.state[stepped] | (self._turned[name].state if name in self._turned else {})
            for part, tensor in parts.items():
                moments.setdefault(part, {})[name] = tensor.cpu().contiguous().numpy()
        return moments

    def _holder(self, name: str, part: str) -> dict[str, Tensor]:
        if name in self._turned and part in self._turned[name].state:
            return self._turned[name].state
        return self._adam.state[self._stepped[name]]  # type: ignore[no-any-return]


class _Turned:
    """A matrix, or a stack of them. Adam sees `change`, which is in the turned axes."""

    def __init__(self, weight: Tensor) -> None:
        self.weight, self.change = weight, torch.zeros_like(weight)
        self.state: dict[str, Tensor] = {}
        for side, length in zip(("rows", "columns"), weight.shape[-2:], strict=True):
            if length <= LONGEST_TURNED_SIDE:
                axes = torch.eye(length, device=weight.device).repeat(*weight.shape[:-2], 1, 1)
                self.state |= {f"{side}_axes": axes, f"{side}_products": torch.zeros_like(axes)}

    def take_gradient(self) -> None:
        gradient = self.weight.grad
        assert gradient is not None
        for side, lines in (("rows", gradient), ("columns", gradient.mT)):
            if (products := self.state.get(f"{side}_products")) is not None:
                products.lerp_(lines @ lines.mT, 1 - _MEMORY)
        self.change.zero_().grad = self._turn(gradient)

    def apply_change(self) -> None:
        self.weight.add_(self._turn(self.change, back=True))

    def find_axes(self, momentum: Tensor) -> None:
        """Adam's squares are left in place: the axes come in order of size, so they stay about right."""
        plain = self._turn(momentum, back=True)
        for side in ("rows", "columns"):
            if (products := self.state.get(f"{side}_products")) is not None:
                self.state[f"{side}_axes"] = torch.linalg.eigh(products.double())[1].float().contiguous()
        momentum.copy_(self._turn(plain))

    def _turn(self, matrix: Tensor, back: bool = False) -> Tensor:
        if (rows := self.state.get("rows_axes")) is not None:
            matrix = (rows if back else rows.mT) @ matrix
        if (columns := self.state.get("columns_axes")) is not None:
            matrix = matrix @ (columns.mT if back else columns)
        return matrix
