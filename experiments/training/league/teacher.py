"""A teacher's advice in the positions that the learner meets, and how far the learner has outgrown it."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from spin_env.agents import Agent
from spin_env.agents.networks.actor_critic import ActorCritic
from spin_env.agents.networks.checkpoint import PLAY_TEMPERATURE
from spin_env.agents.networks.choices import NO_ACTION
from spin_env.core.devices import Device
from spin_env.core.view import Views
from spin_env.experiments.training.league.opponents import Opponent
from spin_env.experiments.training.league.rivals import SELF, CardsByInputs, Turn, in_torch

LEVEL = 0.49  # the score against the teacher from which copying has little more to give
COPYING_EPOCHS = 2  # for each of the run's epochs, since advice costs as much as learning from it
COPYING_VALUE_WEIGHT = 4.0  # times the run's: a teacher's values are far less noisy than outcomes
CLEAR_LEAD = 0.05  # over `LEVEL`. Until then it copies in the usual games, if PPO has others to learn from
ANCHOR_WEIGHT = 3.0  # of that copying, which must hold against the noise of PPO in the other games
GENTLEST_RATE = 0.2  # of the run's, since PPO's noise can shake a copy of a strong teacher apart
FULL_RATE_LEAD = 0.2  # in score: a learner so far ahead has shown that PPO helps


class Teacher:
    """It gives each choice a share, and each seat a value. An agent that only moves gives its move all."""

    def __init__(self, opponent: Opponent, policy: ActorCritic, device: Device) -> None:
        assert isinstance(opponent.player, Agent)
        self._opponent, self._agent = opponent, opponent.player
        is_quicker = device.is_gpu or device.has_bfloat16()  # than the agent's own forward pass
        self.network = in_torch(self._agent, policy, device) if is_quicker else None
        # A checkpoint is played colder than it learns, so it must learn a warmer policy to play the same.
        self._temperature = self._agent.temperature / PLAY_TEMPERATURE or 1.0

    def begin(self, cards: CardsByInputs) -> None:
        if self.network:
            self._folded = self.network.fold(cards[self.network.inputs])

    def advise(self, turn: Turn, shares: Tensor, values: Tensor) -> None:
        """Fill the learner's rows. Values have the mover's first, and are NaN where it has no estimate."""
        if self.network:
            logits, values[:] = self.network(turn.seen, self._folded)
            shares[:] = (logits / self._temperature).softmax(1)
        elif len(rows := (turn.due == SELF).nonzero()[:, 0]):
            shares[rows], values[rows] = self._ask(turn, rows)
            shares.masked_fill_(turn.seen.actions == NO_ACTION, 0)

    def _ask(self, turn: Turn, rows: Tensor) -> tuple[Tensor, Tensor]:
        stack, choices, seeds = turn.stack, turn.seen.actions[rows].long(), turn.seeds[rows]
        device, seats = stack.device, stack.game.seats
        unknown = torch.full((len(rows), seats), torch.nan, dtype=torch.float32, device=rows.device)
        if not self._agent.can_predict:
            moves = torch.as_tensor(self._opponent.agent_moves(stack, rows, seeds), device=rows.device)
            return (choices == moves[:, None]).float(), unknown
        views = Views.of(stack, device.put(rows))
        chances, by_seat = self._agent.predict(views, device.put(seeds), temperature=self._temperature)
        shares = torch.as_tensor(chances).gather(1, choices.clamp(min=0))
        if by_seat is None:
            return shares, unknown
        from_mover = (torch.as_tensor(views.seats)[:, None] + torch.arange(seats, device=rows.device)) % seats
        return shares, torch.as_tensor(by_seat).gather(1, from_mover) / stack.game.reward_unit


def lead_over_teacher(curve: Sequence[Mapping[str, float]]) -> float:
    """How far above `LEVEL` the learner is, by its last two evaluations, since one is noisy."""
    return sum(point["score"] for point in curve[-2:]) / 2 - LEVEL if len(curve) > 1 else -LEVEL


def share_of_rate(lead: float) -> float:
    """For PPO after copying."""
    return float(np.interp(lead, (0, FULL_RATE_LEAD), (GENTLEST_RATE, 1)))
