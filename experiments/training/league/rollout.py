"""Playing games to learn from. On a GPU, nothing in a rollout waits for the host."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from spin_env.agents.networks.actor_critic import ActorCritic, Seen, draw
from spin_env.agents.networks.choices import NO_ACTION
from spin_env.agents.networks.torch_state import half_precision
from spin_env.batch import Batch
from spin_env.core.devices import Device
from spin_env.core.game import Game
from spin_env.core.stream import MAX_SEED
from spin_env.experiments.training.league.opponents import League
from spin_env.experiments.training.league.playouts import judge_choices
from spin_env.experiments.training.league.rivals import SELF, BulkRivals, Rivals, Turn
from spin_env.experiments.training.league.teacher import Teacher
from spin_env.experiments.training.settings import Settings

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
    advice: Tensor  # with a teacher: how often it would take each of `actions`


class Rollout:
    """Games that go on from one rollout to the next, in equal groups that each have a card set.

    Each is `prepare`, `play` and `tally`. Unless its rivals wait, a CUDA graph can hold `play`.
    """

    def __init__(
        self,
        sets: Sequence[Variants],
        games_each: int,
        policy: ActorCritic,
        league: League,
        settings: Settings,
        device: Device,
        rng: np.random.Generator,
        in_bulk: bool,
        teacher: Teacher | None = None,
    ) -> None:
        self.teacher = teacher  # the trainer sets it to None while these games are learned by PPO
        self._policy, self._league, self._settings = policy, league, settings
        self._device, self._rng, self._game = device, rng, sets[0][0][0]
        self.sets, self.size = len(sets), len(sets) * games_each
        self._luck = torch.Generator(device.name).manual_seed(int(rng.integers(MAX_SEED)))
        steps, size, seats, zeros = settings.rollout, self.size, self._game.seats, self._zeros
        self.experience = Experience(
            *policy.blank(self._game, steps * size, device),
            picks=zeros(steps * size, 1).long(),
            log_probabilities=zeros(steps * size, 1),
            advantages=zeros(steps * size),
            returns=zeros(steps * size, seats),
            usable=zeros(steps * size),
            gains=zeros(steps * size, policy.choices if settings.playouts else 0),
            advice=zeros(steps * size, policy.choices if teacher else 0),
        )
        self._values, self._advised_values, self._rewards = zeros(3, steps, size, seats)
        self._movers, self._met, self._seeds = zeros(3, steps, size).long()
        self._decided, self._ended = zeros(2, steps, size).bool()
        self._draws, self._scores = zeros(2, steps, size)
        self._earned = zeros(size, seats)

        # The games against the league keep their slots, which are spread over the variants of each set.
        spread = np.linspace(0, games_each, round(games_each * (1 - settings.self_play)), endpoint=False)
        self._contested = spread.astype(np.int64) + games_each * np.arange(self.sets)[:, None]
        contested = self._tensor(self._contested.ravel())
        self.rivals = (
            BulkRivals(league, self.sets, policy, contested, device, rng.spawn(1)[0])
            if in_bulk
            else Rivals(league, self.sets)
        )
        self._only: dict[int, int] = {}  # the one opponent of some sets

        seed = int(rng.integers(MAX_SEED))
        self._batch = Batch(self._game, size, seed, device=device, history=league.remembers)
        self._batch.mix_deals([(game, share / self.sets) for variants in sets for game, share in variants])
        readers = [*self.rivals.networks, teacher and teacher.network, policy]
        self._readers = {network.inputs: network for network in readers if network}
        games = [variants[0][0] for variants in sets]
        self._cards = {inputs: network.cards(games, device) for inputs, network in self._readers.items()}
        self.cards = self._cards[policy.inputs]
        self._seating = self._draw_seating()
        self._upcoming = self._seating.clone()

    def replace_set(self, place: int, variants: Variants) -> None:
        """Start one of several groups afresh, with cards of the same shape, and in the same shares."""
        for offset, (game, _) in enumerate(variants):
            self._batch.replace_variant(place * len(variants) + offset, game)
        for inputs, network in self._readers.items():
            self._cards[inputs][0][place] = network.cards([variants[0][0]], self._device)[0]
        if self.rivals.waits:  # each opponent in each set is then a call of its own
            self._only[place] = int(self._league.draw(self._rng, 1)[0])
        slots = slice(place * self.size // self.sets, (place + 1) * self.size // self.sets)
        self._seating[:, slots], self._earned[slots] = self._draw_seating()[:, slots], 0

    def prepare(self) -> None:
        """Draw all the luck that `play` needs."""
        self._upcoming.copy_(self._draw_seating())
        self._draws.uniform_(generator=self._luck)
        self._seeds.random_(MAX_SEED, generator=self._luck)
        self.rivals.prepare()

    @torch.no_grad()
    def play(self) -> None:
        """Fill `experience`."""
        steps, seats = self._settings.rollout, self._game.seats
        kept = Experience(*(torch.unflatten(part, 0, (steps, self.size)) for part in self.experience))
        with half_precision(self._device):
            folded = self._policy.fold(self.cards)
            self.rivals.begin(self._cards)
            if self.teacher:
                self.teacher.begin(self._cards)
            for step in range(steps):
                self._step(step, Experience(*(part[step] for part in kept)), folded)

        from_mover = (self._movers[..., None] + torch.arange(seats, device=self._device.name)) % seats
        by_seat = torch.empty_like(self._values).scatter_(2, from_mover, self._values)
        rewards = self._rewards / self._game.reward_unit
        returns = lambda_returns(rewards, by_seat, self._decided, self._ended, self._settings.gae_lambda)
        returns = returns.gather(2, from_mover)
        if self.teacher:
            returns = returns.where(self._advised_values.isnan(), self._advised_values)
        kept.usable.copy_(self._decided & ~returns.isnan().any(2))
        kept.returns.copy_(returns.nan_to_num())
        kept.advantages.copy_(_standardised(kept.returns[..., 0] - self._values[..., 0], kept.usable))

    def tally(self) -> tuple[int, int, bool]:
        """Tell the league. Return the decisions, the games that ended, and whether all was finite."""
        contests = self._ended & (self._met != SELF)
        met = self.rivals.truly_met(self._met[contests].cpu().numpy())
        self._league.record(met, self._scores[contests].cpu().numpy())
        finite = self._values.isfinite().all() & self.experience.log_probabilities.isfinite().all()
        return int(self._decided.sum()), int(self._ended.sum()), bool(finite)

    def _step(self, step: int, kept: Experience, folded: list[Tensor]) -> None:
        stack, seen, movers = self._batch.stack, Seen(*kept[:3]), self._movers[step]
        movers.copy_(torch.as_tensor(stack.to_move))
        self._policy.look(stack, movers, seen)
        logits, self._values[step] = self._policy(seen, folded)
        kept.picks.copy_(draw(logits, self._draws[step]))
        kept.log_probabilities.copy_(logits.log_softmax(1).gather(1, kept.picks))
        actions = seen.actions.gather(1, kept.picks)[:, 0].long()
        if self._settings.playouts and not self.teacher:
            judge_choices(stack, seen.actions, self._settings.playouts, self._seeds[step], kept.gains)

        met, own_seats = self._seating
        self._met[step], self._decided[step] = met, (met == SELF) | (movers == own_seats)
        due = met.masked_fill(self._decided[step], SELF)
        turn = Turn(stack, due, seen, self._draws[step], self._seeds[step], actions)
        if self.teacher:
            self.teacher.advise(turn, kept.advice, self._advised_values[step])
        self.rivals.move(turn)
        paid, ended, scores, _ = map(torch.as_tensor, self._batch.advance(actions))
        # An opponent's forfeit says nothing of the learner's play, so it is left out as unknown.
        self._rewards[step] = paid.masked_fill(actions[:, None] == NO_ACTION, torch.nan)
        self._ended[step], self._scores[step] = ended, self._outcomes(paid, ended, scores, own_seats)
        self._seating.copy_(self._upcoming.where(ended, self._seating))

    def _outcomes(self, paid: Tensor, ended: Tensor, scores: Tensor, own_seats: Tensor) -> Tensor:
        """The learner's score, from 0 to 1, in the games that have just ended."""
        earned = self._earned + paid
        self._earned.copy_(earned.masked_fill(ended[:, None], 0))
        # Where all seats earned the same, as when all lose, the scores tell who played better.
        ranking = torch.where((earned == earned[:, :1]).all(1, keepdim=True), scores, earned)
        return ((ranking.gather(1, own_seats[:, None])[:, 0] - ranking.mean(1)).sign() + 1) / 2

    def _draw_seating(self) -> Tensor:
        """For a new game in each slot, the opponent and the learner's seat: (2, games)."""
        met = np.full(self.size, SELF)
        met[self._contested.ravel()] = self._league.draw(self._rng, self._contested.size)
        for place, opponent in self._only.items():
            met[self._contested[place]] = opponent
        return self._tensor(np.stack([met, self._rng.integers(self._game.seats, size=self.size)]))

    def _zeros(self, *shape: int) -> Tensor:
        return torch.zeros(shape, dtype=torch.float32, device=self._device.name)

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
