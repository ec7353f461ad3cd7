"""A user's `nn.Module` that reads `views.cards`, and so plays any card set."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from spin_env.agents.networks.actor_critic import Seen
from spin_env.agents.networks.checkpoint import PLAIN_INPUTS
from spin_env.agents.networks.choices import NO_ACTION
from spin_env.agents.networks.encoding import ByCardSet
from spin_env.agents.networks.user_module import Maker
from spin_env.agents.networks.user_network import UserNetwork, number_legal_actions
from spin_env.core.card_reader import Columns, Sizes
from spin_env.core.cards import ARRAYS, Cards
from spin_env.core.devices import Device
from spin_env.core.errors import need
from spin_env.core.game import Game
from spin_env.core.records import Array
from spin_env.core.stack import Stack
from spin_env.core.view import Views


@dataclass
class CardTensors:
    """`views.cards` in torch, as a user's module is given it. The two large arrays are made when read."""

    table: Tensor
    zones: Tensor
    sets: Tensor
    set_rules: Tensor
    action_cards: Tensor
    action_forms: Tensor
    sizes: Sizes
    columns: Columns
    version: str
    _find_effects: Callable[[], Tensor]
    _made: dict[str, Tensor] = field(default_factory=dict)

    @property
    def rules(self) -> Tensor:
        if "rules" not in self._made:
            self._made["rules"] = self.set_rules[self.sets]
        return self._made["rules"]

    @property
    def action_effects(self) -> Tensor:
        if "effects" not in self._made:
            self._made["effects"] = self._find_effects()
        return self._made["effects"]

    def as_dict(self) -> dict[str, Tensor]:
        return {name: getattr(self, name) for name in ARRAYS}


class CardNetwork(UserNetwork):
    """A `Seen` has the table and the zones end to end. The rules are kept once for each set, in `cards`."""

    _call = "module(cards, masks)"

    def __init__(self, make: Maker, game: Game, seed: int = 0) -> None:
        self.inputs, self.features = game.card_reader.version, game.card_reader.sizes.effects
        self._has_read_effects = False
        super().__init__(make, game, seed)
        if not self._has_read_effects:  # in its trial. They would be four fifths of a rollout's memory
            self.features = 0

    def _sizes(self) -> tuple[Any, ...]:
        return (self._game.card_reader.sizes,)

    def blank(self, game: Game, rows: int, device: Device) -> Seen:
        sizes, actions = self._game.card_reader.sizes, game.action_count
        width = sizes.table + game.card_reader.card_count * sizes.zones
        return Seen(
            torch.zeros(rows, width, dtype=torch.float32, device=device.name),
            torch.zeros(rows, actions, dtype=torch.int16, device=device.name),
            torch.zeros(rows, actions, self.features, dtype=torch.float32, device=device.name),
        )

    def look(self, stack: Stack, movers: Array, seen: Seen) -> None:
        cards, (table, zones) = Cards(stack, movers), self._parts_of(seen)
        table.copy_(torch.as_tensor(cards.table))
        zones.copy_(torch.as_tensor(cards.zones))
        number_legal_actions(stack, seen.actions)
        if self.features:
            seen.effects.copy_(torch.as_tensor(cards.action_effects))

    def cards(self, games: Sequence[Game], device: Device) -> list[Tensor]:
        stacks = [Stack.deal(game, [0], device=device) for game in games]
        sets = [Cards(stack, stack.to_move, row=0) for stack in stacks]
        return [
            torch.stack([torch.as_tensor(getattr(cards, name)) for cards in sets]).squeeze(0)
            for name in ("rules", "action_cards", "action_forms")
        ]

    def fold(self, cards: list[Tensor]) -> list[Tensor]:
        return cards

    def forward(self, seen: Seen, folded: list[Tensor]) -> tuple[Tensor, Tensor]:
        rules, named, forms = folded if folded[0].ndim == 3 else [part[None] for part in folded]
        rows = len(seen.actions)
        sets = torch.arange(rows, device=rules.device) // (rows // len(rules))

        def stored_effects() -> Tensor:
            need(
                self.features,
                "the network reads cards.action_effects only at times, so the run did not keep them; "
                "read them in every call, in eval() too",
            )
            self._has_read_effects = True
            return seen.effects

        cards = self._tensors(*self._parts_of(seen), sets, rules, named[sets], forms[sets], stored_effects)
        return self._ask(cards, seen.actions != NO_ACTION)

    def answer(self, views: Views, kept: ByCardSet[list[Tensor]]) -> tuple[Tensor, Tensor, Tensor]:
        """The views may be of any card sets."""
        cards, tensor = views.cards, torch.as_tensor
        actions = torch.empty(views.masks.shape, dtype=torch.int16, device=views.device.name)
        number_legal_actions(views.stack, actions)
        table, zones, sets, rules = map(tensor, (cards.table, cards.zones, cards.sets, cards.set_rules))
        named, forms = tensor(cards.action_cards).clone(), tensor(cards.action_forms).clone()
        given = self._tensors(table, zones, sets, rules, named, forms, lambda: tensor(cards.action_effects))
        return actions, *self._ask(given, actions != NO_ACTION)

    def _parts_of(self, seen: Seen) -> tuple[Tensor, Tensor]:
        sizes, numbers = self._game.card_reader.sizes, seen.observations
        return numbers[:, : sizes.table], torch.unflatten(numbers[:, sizes.table :], 1, (-1, sizes.zones))

    def _tensors(
        self,
        table: Tensor,
        zones: Tensor,
        sets: Tensor,
        rules: Tensor,
        named: Tensor,
        forms: Tensor,
        effects: Callable[[], Tensor],
    ) -> CardTensors:
        own, reader = self._own_copy, self._game.card_reader
        arrays = own(table), own(zones), sets, own(rules), named, forms
        return CardTensors(*arrays, reader.sizes, reader.columns, reader.version, lambda: own(effects()))

    def _described(self, seen: Seen) -> str:
        table, zones = (tuple(part.shape) for part in self._parts_of(seen))
        return f"`views.cards` as tensors, with a table of {table} and zones of {zones},"


def user_network(make: Maker, game: Game, inputs: str, seed: int = 0) -> UserNetwork:
    """The kind that reads `inputs`, as a checkpoint names them."""
    return (UserNetwork if inputs == PLAIN_INPUTS else CardNetwork)(make, game, seed)
