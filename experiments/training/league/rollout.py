"""Playing games to learn from. On a GPU, nothing in a rollout waits for the host."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from spin_env.agents.networks.policy import NO_ACTION, Policy, Seen, draw, half_precision
from spin_env.batch import Batch
from spin_env.core.devices import Device
from spin_env.core.game import Game
from spin_env.core.stream import MAX_SEED
from spin_env.experiments.training.league.opponents import League
from spin_env.experiments.training.league.playouts import judge_choices
from spin_env.experiments.training.settings import Settings

SELF = -1  # in place of an opponent's index

Variants = Sequence[tuple[Game, float]]


class Experience(NamedTuple):
    """A row for each step of each game in a rollout, in buffers that never move."""

    observations: Tensor  # these three are a `Seen`
    actions: Tensor
    effects: Tensor
    picks: Tensor  # (rows, 1): the column of `actions` that the learner chose
    log_probabilities: Tensor  # (rows, 1)
    advantages: Tensor  # for the mover
    returns: Tensor  # (rows, seats), the mover's first
    usable: Tensor  # 1 where the learner moved and its return is known, else 0
    gains: Tensor  # with playouts: how much better than the mean each of `actions` did


class Table:
    """Games with one card set, which go on from one rollout to the next."""

    def __init__(
        self,
        variants: Variants,
        size: int,
        policy: Policy,
        league: League,
        settings: Settings,
        device: Device,
        rng: np.random.Generator,
    ) -> None:
        self._league, self._settings, self._device, self._rng = league, settings, device, rng
        self._game, self.size = variants[0][0], size
        self._luck = torch.Generator(device.name).manual_seed(int(rng.integers(MAX_SEED)))
        rows, zeros = settings.rollout * size, self._zeros
        self.experience = Experience(
            *policy.blank(self._game, rows, device),
            picks=zeros(rows, 1).long(),
            log_probabilities=zeros(rows, 1),
            advantages=zeros(rows),
            returns=zeros(rows, self._game.seats),
            usable=zeros(rows),
            gains=zeros(rows, policy.choices if settings.playouts else 0),
        )
        # The games against the league keep their slots, which are spread over the variants.
        contested = round(size * (1 - settings.self_play))
        self._contested = np.linspace(0, size, contested, endpoint=False).astype(np.int64)
        self._contested_rows = self._tensor(self._contested)
        # Asking a GPU about all those games costs less than waiting to learn in which an opponent is to move.
        self.asks_blindly = device.is_gpu
        self.cards = policy.cards(self._game, device)
        self.deal(variants, policy)

    def deal(self, variants: Variants, policy: Policy, only: int | None = None) -> None:
        """Start afresh, with cards of the same shape, and against `only` one opponent if one is named."""
        seed, history = int(self._rng.integers(MAX_SEED)), self._league.remembers
        self._batch = Batch(variants[0][0], self.size, seed, device=self._device, history=history)
        self._batch.mix_deals(variants)
        for buffer, new in zip(self.cards, policy.cards(variants[0][0], self._device), strict=True):
            buffer.copy_(new)
        self._only = only
        self._seating = self._draw_seating()
        self._earned = self._zeros(self.size, self._game.seats)

    @torch.no_grad()
    def play(self, policy: Policy) -> tuple[int, int, bool]:
        """Fill `experience`. Return the decisions, the games that ended, and whether all was finite."""
        steps, size, seats = self._settings.rollout, self.size, self._game.seats
        kept = Experience(*(torch.unflatten(part, 0, (steps, size)) for part in self.experience))
        values, rewards = self._zeros(2, steps, size, seats)
        movers, met = self._zeros(2, steps, size).long()
        decided, ended = self._zeros(2, steps, size).bool()
        outcomes, upcoming = self._zeros(steps, size), self._draw_seating()
        luck = torch.rand(steps, size, generator=self._luck, device=self._device.name)
        seeds = torch.randint(MAX_SEED, (steps, size), generator=self._luck, device=self._device.name)

        self._present = set(torch.cat([self._seating[0], upcoming[0]]).tolist())

        with half_precision(self._device):
            folded, stack = policy.fold(self.cards), self._batch.stack
            self._folded: dict[int, list[Tensor]] = {}
            for step in range(steps):
                seen = Seen(*kept[:3]).at(step)
                movers[step] = torch.as_tensor(stack.to_move)
                policy.look(stack, movers[step], seen)
                logits, values[step] = policy(seen, folded)
                kept.picks[step] = picks = draw(logits, luck[step])
                kept.log_probabilities[step] = logits.log_softmax(1).gather(1, picks)
                actions = seen.actions.gather(1, picks)[:, 0].long()
                if self._settings.playouts:
                    judge_choices(stack, seen.actions, self._settings.playouts, seeds[step], kept.gains[step])

                met[step], own_seats = self._seating
                decided[step] = (met[step] == SELF) | (movers[step] == own_seats)
                self._let_opponents_move(
                    met[step].masked_fill(decided[step], SELF), seen, luck[step], seeds[step], actions
                )
                paid, ended[step], scores, _ = map(torch.as_tensor, self._batch.advance(actions))
                # An opponent's forfeit says nothing of the learner's play, so it is left out as unknown.
                rewards[step] = torch.where(actions[:, None] == NO_ACTION, torch.nan, paid)
                outcomes[step] = self._outcomes(paid, ended[step], scores, own_seats)
                self._seating = torch.where(ended[step], upcoming, self._seating)

        from_mover = (movers[..., None] + torch.arange(seats, device=movers.device)) % seats
        by_seat = torch.empty_like(values).scatter_(2, from_mover, values)
        returns = lambda_returns(
            rewards / self._game.reward_unit, by_seat, decided, ended, self._settings.gae_lambda
        )
        returns = returns.gather(2, from_mover)
        kept.usable.copy_(decided & ~returns[..., 0].isnan())
        kept.returns.copy_(returns.nan_to_num())
        kept.advantages.copy_(_standardised(kept.returns[..., 0] - values[..., 0], kept.usable))

        contests = ended & (met != SELF)
        self._league.record(met[contests].cpu().numpy(), outcomes[contests].cpu().numpy())
        finite = values.isfinite().all() & kept.log_probabilities.isfinite().all()
        return int(decided.sum()), int(ended.sum()), bool(finite)

    def _let_opponents_move(
        self, due: Tensor, seen: Seen, luck: Tensor, seeds: Tensor, actions: Tensor
    ) -> None:
        """`due` has the index of the opponent to move in each game, or SELF."""
        for index, opponent in enumerate(self._league.opponents):
            if index not in self._present:
                continue
            blindly = self.asks_blindly and opponent.runs_on_gpu
            rows = self._contested_rows if blindly else (due == index).nonzero()[:, 0]
            if not len(rows):
                continue
            if isinstance(opponent.player, Policy):
                if index not in self._folded:
                    self._folded[index] = opponent.player.fold(self.cards)
                moves = opponent.snapshot_moves(seen.at(rows), self._folded[index], luck[rows])
            else:
                moves = self._tensor(opponent.agent_moves(self._batch.stack, rows, seeds[rows]))
            actions[rows] = torch.where(due[rows] == index, moves, actions[rows])

    def _outcomes(self, paid: Tensor, ended: Tensor, scores: Tensor, own_seats: Tensor) -> Tensor:
        """The learner's score, from 0 to 1, in the games that have just ended."""
        earned = self._earned + paid
        self._earned = earned.masked_fill(ended[:, None], 0)
        # Where all seats earned the same, as when all lose, the scores tell who played better.
        ranking = torch.where((earned == earned[:, :1]).all(1, keepdim=True), scores, earned)
        return ((ranking.gather(1, own_seats[:, None])[:, 0] - ranking.mean(1)).sign() + 1) / 2

    def _draw_seating(self) -> Tensor:
        """For a new game in each slot, the opponent and the learner's seat: (2, games)."""
        met = np.full(self.size, SELF)
        drawn = self._league.draw(self._rng, len(self._contested)) if self._only is None else self._only
        met[self._contested] = drawn
        return self._tensor(np.stack([met, self._rng.integers(self._game.seats, size=self.size)]))

    def _zeros(self, *shape: int) -> Tensor:
        return torch.zeros(shape, device=self._device.name)

    def _tensor(self, array: object) -> Tensor:
        return torch.as_tensor(array, device=self._device.name)


def lambda_returns(rewards: Tensor, values: Tensor, decided: Tensor, ended: Tensor, trace: float) -> Tensor:
    """Each seat's TD(lambda) return from each step, (steps, games, seats).

    Seats are absolute, so no sign is ever flipped. An opponent's step has no value, and passes the return
    through. The last decision of an unfinished game gets NaN, and its value starts the returns before it.
    """
    returns, ahead = torch.empty_like(rewards), torch.full_like(rewards[0], torch.nan)
    for step in reversed(range(len(rewards))):
        returns[step] = here = rewards[step] + ahead.masked_fill(ended[step, :, None], 0)
        blended = torch.where(here.isnan(), values[step], values[step].lerp(here, trace))
        ahead = torch.where(decided[step, :, None], blended, here)
    return returns


def _standardised(numbers: Tensor, counted: Tensor) -> Tensor:
    shares = counted / counted.sum().clamp(min=1)
    centred = numbers - (numbers * shares).sum()
    return centred / ((centred.square() * shares).sum().sqrt() + 1e-6)
