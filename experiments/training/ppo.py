"""One PPO update from a rollout."""

import numpy as np
import torch

from spin_env.agents.networks.encoding import Choices
from spin_env.core.records import Ints
from spin_env.experiments.training.model import Model
from spin_env.experiments.training.ranks import Ranks
from spin_env.experiments.training.rollout import Experience
from spin_env.experiments.training.settings import Settings
from spin_env.experiments.training.sparse import Sparse

MAX_GRADIENT_NORM = 1.0
LOSSES = ("policy_loss", "value_loss", "entropy", "approx_kl")


def update(
    model: Model,
    optimizer: torch.optim.Optimizer,
    experience: Experience,
    settings: Settings,
    entropy_weight: float,
    rng: np.random.Generator,
    ranks: Ranks,
) -> dict[str, float]:
    """Return the mean of each of `LOSSES`. Every process takes the same number of gradient steps."""
    weights, totals = list(model.weights.values()), []
    advantages = experience.advantages[experience.usable]
    scaled = experience._replace(
        advantages=(experience.advantages - advantages.mean()) / (advantages.std() + 1e-6)
    )
    starts = np.cumsum(experience.choices.counts) - experience.choices.counts
    for _ in range(settings.epochs):
        order = np.resize(rng.permutation(experience.usable), max(len(advantages), settings.minibatches))
        for decisions in np.array_split(order, settings.minibatches):
            policy, value, entropy, _ = losses = _losses(
                model, scaled, starts, np.sort(decisions), settings.clip
            )
            optimizer.zero_grad()
            (policy + settings.value_weight * value - entropy_weight * entropy).backward()  # type: ignore[no-untyped-call]
            ranks.average_gradients(weights)
            torch.nn.utils.clip_grad_norm_(weights, MAX_GRADIENT_NORM, foreach=True)
            optimizer.step()
            totals.append(torch.stack(losses).detach())
    return dict(zip(LOSSES, torch.stack(totals).mean(0).tolist(), strict=True))


def _losses(
    model: Model, experience: Experience, starts: Ints, decisions: Ints, clip: float
) -> list[torch.Tensor]:
    counts = experience.choices.counts[decisions]
    new_starts = np.cumsum(counts) - counts
    listed = np.repeat(starts[decisions] - new_starts, counts) + np.arange(counts.sum())
    choices = Choices(
        counts, experience.choices.actions[listed], experience.choices.effects.take(listed, axis=0)
    )
    output = model.forward(
        model.fold(), Sparse.of_rows(experience.observations, experience.rows[decisions]), choices
    )

    picks, old, advantages, returns = (
        torch.as_tensor(array, device=model.device)
        for array in (
            new_starts + experience.picks[decisions],
            experience.log_probabilities[decisions],
            experience.advantages[decisions],
            experience.returns[decisions],
        )
    )
    log_ratio = output.log_probabilities.index_select(0, picks) - old
    ratio = log_ratio.exp()
    if experience.gains is None:
        policy = -torch.minimum(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages).mean()
    else:  # every choice was tried, so the expected gain needs no ratio or clipping
        gains = torch.as_tensor(experience.gains[listed], device=model.device)
        policy = -(output.log_probabilities.exp() * gains).sum() / len(decisions)
    value = (output.values - returns).square().mean()
    entropy = -(output.log_probabilities.exp() * output.log_probabilities).sum() / len(decisions)
    return [policy, value, entropy, (ratio - 1 - log_ratio).mean()]
