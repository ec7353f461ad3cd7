"""Making a user's `nn.Module`, and finding what would keep it from learning or from loading again.

A module is never copied, since its closures and hooks would go on using the original. Each one is made anew.
"""

import copy
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.parameter import is_lazy

from spin_env.core.errors import SpinError, need
from spin_env.core.global_state import seed_global_generators

Maker = Callable[..., nn.Module] | str  # a function, or `py:package.module:function`

_MAKER = (
    'network is a function make(observation_size, action_count, seats), or make(sizes) with inputs="cards", '
    "that returns a torch.nn.Module"
)


def make_module(make: Any, sizes: Sequence[Any], seed: int) -> nn.Module:
    """A module on the CPU that has its weights to itself, though `make` may use the same layers each time."""
    other, module = _call(make, sizes, seed), _call(make, sizes, seed)
    taken = {*map(_place, itertools.chain(other.modules(), other.parameters(), other.buffers()))}
    own: nn.Module = _unshared(module, taken, {})
    for part in own.modules():
        if isinstance(part, nn.DataParallel):
            part.device_ids = []  # the run chooses the device
    return own.cpu()


def _call(make: Any, sizes: Sequence[Any], seed: int) -> nn.Module:
    need(callable(make) and not isinstance(make, nn.Module), f"{_MAKER}, not a {type(make).__name__}")
    seed_global_generators(seed)
    try:
        module = make(*sizes)
    except Exception as error:
        raise SpinError(f"{_MAKER}, but it raised {type(error).__name__}: {error}") from error
    if not isinstance(module, nn.Module):
        raise SpinError(f"{_MAKER}, but it returned {module!r:.60}")
    need(
        not any(weight.is_meta for weight in module.parameters()), f"{_MAKER}, but left it on the meta device"
    )
    return module


def _place(part: object) -> int:
    """Where a tensor's numbers are, or anything else itself."""
    if isinstance(part, Tensor) and not is_lazy(part) and part.layout == torch.strided:
        return part.untyped_storage().data_ptr() or id(part)
    return id(part)


def _unshared(part: Any, taken: set[int], copies: dict[int, Any]) -> Any:
    if _place(part) in taken:
        return copy.deepcopy(part, copies)
    if isinstance(part, nn.Module):
        for members in (part._modules, part._parameters, part._buffers):
            for name, member in list(members.items()):
                if (own := _unshared(member, taken, copies)) is not member:
                    members[name] = own
    return part


def check_storable(module: nn.Module) -> None:
    """Call it after a forward pass, which gives lazy layers their shapes."""
    for name, value in module.state_dict(keep_vars=True).items():
        need(not is_lazy(value), f"the network's {name} is lazy and never used in eval(), so it has no shape")
        if not isinstance(value, Tensor) or value.layout != torch.strided or value.is_complex():
            raise SpinError(f"a checkpoint holds only dense tensors of real numbers, and {name} is not one")


def check_gradients(module: nn.Module, outputs: Sequence[Tensor]) -> None:
    """Refuse a module if an optimizer of its parameters would miss a part of what made `outputs`."""
    own = {id(weight) for weight in module.parameters() if weight.requires_grad}
    need(own, "the network has no parameters to train")
    reached = {id(weight) for weight in _weights_behind(outputs)}
    need(
        reached <= own,
        "the network uses a layer or weight that is not among its parameters(), so that would never learn. "
        "Make each inside the function, and keep it in an attribute or an nn.ModuleList",
    )
    need(reached, "no gradient reaches the network's parameters; does forward use no_grad or detach?")


def _weights_behind(outputs: Sequence[Tensor]) -> Iterator[Tensor]:
    met, waiting = set(), list[Any](output.grad_fn for output in outputs)
    while waiting:
        if (node := waiting.pop()) is not None and node not in met:
            met.add(node)
            waiting += [earlier for earlier, _ in node.next_functions]
            if hasattr(node, "variable"):
                yield node.variable
