"""One update from a rollout, by PPO or by copying a teacher.

On a GPU, nothing in it waits for the host until its figures are read.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from spin_env.agents.networks.actor_critic import ActorCritic, Seen
from spin_env.agents.networks.torch_state import half_precision
from spin_env.core.devices import Device
from spin_env.experiments.training.league.graphs import graphed
from spin_env.experiments.training.league.optimizer import Optimizer
from spin_env.experiments.training.league.rollout import Experience, Rollout
from spin_env.experiments.training.league.teacher import ANCHOR_WEIGHT, COPYING_EPOCHS, COPYING_VALUE_WEIGHT
from spin_env.experiments.training.ranks import Ranks
from spin_env.experiments.training.settings import Settings

MAX_GRADIENT_NORM = 1.0
LOSSES = ("policy_loss", "value_loss", "entropy", "approx_kl")
_RAREST = -30.0  # log probabilities stop here, where `exp` would take a slow path


class Ppo:
    """Every minibatch has the same number of rows from each card set, so that one CUDA graph serves all."""

    def __init__(
        self,
        policy: ActorCritic,
        optimizer: Optimizer,
        rollouts: Sequence[Rollout],
        settings: Settings,
        device: Device,
        seed: int,
        capture: bool,
    ) -> None:
        self._policy, self._optimizer, self._rollouts = policy, optimizer, rollouts
        self._settings, self._device = settings, device
        self._luck = torch.Generator(device.name).manual_seed(seed)
        seats = rollouts[0].experience.returns.shape[1]
        decisions = (settings.self_play + (1 - settings.self_play) / seats) * (settings.rollout - 1)
        self._minibatches = [
            Experience(*(part.new_zeros(size, *part.shape[1:]) for part in rollout.experience))
            for rollout in rollouts
            for each in [math.ceil(decisions * (rollout.size // rollout.sets) / settings.minibatches)]
            for size in [rollout.sets * max(2, each)]
        ]
        self._entropy_weight = optimizer.gradients.new_zeros(())
        self._losses = optimizer.gradients.new_zeros(len(LOSSES))
        self._find_gradients = graphed(self._backpropagate) if capture else self._backpropagate

    @property
    def _only_copies(self) -> bool:
        return all(rollout.teacher for rollout in self._rollouts)

    def update(self, rate: float, entropy_weight: float, ranks: Ranks) -> dict[str, float]:
        """Return the mean of each of `LOSSES`. Every process takes the same number of steps."""
        settings, gradients = self._settings, self._optimizer.gradients
        self._optimizer.prepare(rate)
        self._entropy_weight.fill_(entropy_weight)
        totals = torch.zeros_like(self._losses)
        epochs = settings.epochs * (COPYING_EPOCHS if self._only_copies else 1)
        for _ in range(epochs):
            orders = [*map(self._shuffled, self._rollouts, self._minibatches)]
            for turn in range(settings.minibatches):
                for rollout, order, minibatch in zip(self._rollouts, orders, self._minibatches, strict=True):
                    for whole, part in zip(rollout.experience, minibatch, strict=True):
                        torch.index_select(whole, 0, order[turn], out=part)
                self._find_gradients()
                ranks.average(gradients)
                gradients.mul_((MAX_GRADIENT_NORM / (gradients.norm() + 1e-6)).clamp(max=1))
                self._optimizer.step()
                totals += self._losses
        return dict(zip(LOSSES, (totals / (epochs * settings.minibatches)).tolist(), strict=True))

    def _shuffled(self, rollout: Rollout, minibatch: Experience) -> Tensor:
        """The rows for each minibatch. They are about as many as the usable rows, which are taken first."""
        usable, count = rollout.experience.usable, self._settings.minibatches
        rows = torch.arange(len(usable), device=usable.device).view(self._settings.rollout, rollout.sets, -1)
        rows = rows.transpose(0, 1).flatten(1)  # of each card set
        ranks = torch.empty_like(usable).uniform_(generator=self._luck) - usable
        order = rows.gather(1, ranks[rows].argsort())
        places = torch.arange(len(minibatch.usable) // rollout.sets * count, device=usable.device)
        return order[:, places % order.shape[1]].view(-1, count).T.contiguous()

    def _backpropagate(self) -> None:
        with half_precision(self._device):
            sums = [
                self._sum_losses(rollout, rows)
                for rollout, rows in zip(self._rollouts, self._minibatches, strict=True)
            ]
        counted = torch.stack([rows.usable.sum() for rows in self._minibatches]).sum().clamp(min=1)
        means = torch.stack(sums).sum(0) / counted
        self._optimizer.find_gradients(means[0])
        self._losses.copy_(means[1:].detach())

    def _sum_losses(self, rollout: Rollout, rows: Experience) -> Tensor:
        """The whole loss, and then each of `LOSSES`."""
        logits, values = self._policy(Seen(*rows[:3]), self._policy.fold(rollout.cards))
        logs = logits.log_softmax(1).clamp(min=_RAREST)
        probabilities, clip = logs.exp(), self._settings.clip
        log_ratio = (logs.gather(1, rows.picks) - rows.log_probabilities)[:, 0]
        ratio = log_ratio.exp()
        if rollout.teacher:
            gain = (rows.advice * logs).sum(1) * (1 if self._only_copies else ANCHOR_WEIGHT)
        elif self._settings.playouts:  # every choice was tried, so the gain needs no ratio or clipping
            gain = (probabilities * rows.gains).sum(1)
        else:
            gain = torch.minimum(ratio * rows.advantages, ratio.clamp(1 - clip, 1 + clip) * rows.advantages)
        error, entropy = (values - rows.returns).square().mean(1), -(probabilities * logs).sum(1)
        weighed = self._settings.value_weight * error
        rest = COPYING_VALUE_WEIGHT * weighed if rollout.teacher else weighed - self._entropy_weight * entropy
        return (torch.stack([rest - gain, -gain, error, entropy, ratio - 1 - log_ratio]) * rows.usable).sum(1)
