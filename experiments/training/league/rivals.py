"""Making the moves of the league's opponents in one rollout."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from spin_env.agents import Agent
from spin_env.agents.networks.actor_critic import ActorCritic, Seen, draw
from spin_env.agents.networks.checkpoint import PLAY_TEMPERATURE
from spin_env.agents.networks.module import Network
from spin_env.agents.networks.network_agent import NetworkAgent
from spin_env.agents.scripted import ScriptedAgent
from spin_env.core.devices import Device
from spin_env.core.records import Ints
from spin_env.core.stack import Stack
from spin_env.experiments.training.league.opponents import League

SELF = -1  # in place of an opponent's index
_SHIFT = 4  # rollouts for which one snapshot stands for all: longer than most games

CardsByInputs = dict[str, list[Tensor]]  # a rollout's card sets, as the networks with those inputs read them


class Turn(NamedTuple):
    """One step of every game in a rollout."""

    stack: Stack
    due: Tensor  # the index of the opponent to move, or SELF
    seen: Seen
    luck: Tensor
    seeds: Tensor
    actions: Tensor  # the learner's, to be overwritten where an opponent is due


class Rivals:
    """Asks each opponent about the games in which it is to move. Finding those waits for the device."""

    waits = True

    def __init__(self, league: League, sets: int) -> None:
        self._league, self._sets = league, sets

    @property
    def networks(self) -> list[ActorCritic]:
        """Its own copies in torch, for which `begin` needs cards."""
        return []

    def prepare(self) -> None:
        """The host's work before a rollout."""

    def begin(self, cards: CardsByInputs) -> None:
        """The device's work at the start of a rollout."""
        self._cards = cards
        self._folded: dict[int, list[Tensor]] = {}

    def move(self, turn: Turn) -> None:
        for index in torch.unique(turn.due).tolist():
            if index != SELF:
                self._ask(index, turn)

    def truly_met(self, drawn: Ints) -> Ints:
        """Who played the games for which these opponents were drawn."""
        return drawn

    def _ask(self, index: int, turn: Turn) -> None:
        opponent = self._league.opponents[index]
        for place, rows in self._by_card_set((turn.due == index).nonzero()[:, 0], len(turn.due)):
            if isinstance(opponent.player, ActorCritic):
                if index not in self._folded:
                    self._folded[index] = opponent.player.fold(self._cards[opponent.player.inputs])
                folded = [part[place] if self._sets > 1 else part for part in self._folded[index]]
                moves = _drawn_moves(
                    opponent.player, folded, PLAY_TEMPERATURE, turn.seen.at(rows), turn.luck[rows]
                )
            else:
                moves = torch.as_tensor(opponent.agent_moves(turn.stack, rows, turn.seeds[rows]))
            turn.actions[rows] = moves.to(rows.device)

    def _by_card_set(self, rows: Tensor, size: int) -> Iterator[tuple[int, Tensor]]:
        places = rows // (size // self._sets)
        for place in torch.unique(places).tolist():
            yield place, rows[places == place]


class BulkRivals(Rivals):
    """Asks them about all the contested games, which on a GPU costs less than learning who is to move.

    Scripts play in place, and networks read what the learner saw. Any other agent is asked as `Rivals` does.
    """

    def __init__(
        self,
        league: League,
        sets: int,
        policy: ActorCritic,
        contested: Tensor,
        device: Device,
        rng: np.random.Generator,
    ) -> None:
        super().__init__(league, sets)
        self._contested, self._rng = contested, rng
        self._scripts: dict[int, ScriptedAgent] = {}
        self._networks: dict[int, tuple[ActorCritic, float]] = {}
        self._others = []
        for index, agent in enumerate(league.fixed):
            if isinstance(agent, ScriptedAgent):
                self._scripts[index] = agent
            elif network := in_torch(agent, policy, device):
                self._networks[index] = network, agent.temperature
            else:
                self._others.append(index)
        self.waits = bool(self._others)
        # One network, in the first snapshot's place, takes the weights of the snapshot that is on duty.
        self._first_snapshot = self._on_duty = len(league.fixed)
        self._rollouts = 0
        if league.snapshot_limit:
            self._networks[self._first_snapshot] = policy.twin().to(contested.device).eval(), PLAY_TEMPERATURE

    @property
    def networks(self) -> list[ActorCritic]:
        return [network for network, _ in self._networks.values()]

    def prepare(self) -> None:
        if self._league.snapshots:
            if self._rollouts % _SHIFT == 0:
                self._on_duty = self._league.draw_snapshot(self._rng)
            self._rollouts += 1
            snapshot = self._league.snapshots[self._on_duty - self._first_snapshot]
            self._networks[self._first_snapshot][0].load_state_dict(snapshot.state_dict())

    def begin(self, cards: CardsByInputs) -> None:
        self._folded = {index: net.fold(cards[net.inputs]) for index, (net, _) in self._networks.items()}

    def move(self, turn: Turn) -> None:
        if not len(rows := self._contested):
            return
        for index, script in self._scripts.items():
            script.choose_in_place(turn.stack, turn.due == index, turn.seeds, turn.actions)
        for index in self._others:
            self._ask(index, turn)
        seen, luck, actions = turn.seen.at(rows), turn.luck[rows], turn.actions[rows]
        due = turn.due[rows].clamp(max=self._first_snapshot)
        for index, (network, temperature) in self._networks.items():
            actions = _drawn_moves(network, self._folded[index], temperature, seen, luck).where(
                due == index, actions
            )
        turn.actions[rows] = actions

    def truly_met(self, drawn: Ints) -> Ints:
        return np.where(drawn < self._first_snapshot, drawn, self._on_duty)


def in_torch(agent: Agent, policy: ActorCritic, device: Device) -> Network | None:
    """The agent's network, if what the learner is shown is all that it needs. Later tactics only add."""
    if not (isinstance(agent, NetworkAgent) and agent.runs_on_gpu and isinstance(policy, Network)):
        return None
    network = Network(agent.checkpoint, agent.game, halved=device.has_bfloat16())
    is_shown = network.overview <= policy.overview and network.features <= policy.features
    return network.to(device.name) if is_shown else None


def _drawn_moves(
    network: ActorCritic, folded: list[Tensor], temperature: float, seen: Seen, luck: Tensor
) -> Tensor:
    return seen.actions.gather(1, draw(network(seen, folded)[0] / temperature, luck))[:, 0].long()
