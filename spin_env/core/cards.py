"""`views.cards`: what a seat knows, sorted so that one network can read any card set."""

from functools import cached_property

import numpy as np

from spin_env.core.records import Array, Floats, Ints
from spin_env.core.stack import Stack

ARRAYS = ("table", "rules", "zones", "action_cards", "action_forms", "action_effects")


class Cards:
    """All that the observation holds, and each card's rules, for `n` games with `C` cards each.

        table           (n, T)           what concerns no card
        rules           (n, C, F)        each card's rules as numbers
        zones           (n, C, Z)        where its copies are, as this seat knows
        action_cards    (n, actions)     the card that each action names, or -1
        action_forms    (n, actions)     which of K kinds of action it is
        action_effects  (n, actions, E)  what a legal action would do, and 0 for the others

    `sizes` has T, F, Z, K and E, and `columns` their names. The cards of one view have no axis `n`.
    Each array is worked out when it is first read, on the games' device.

    Games that share a card set share their rules, so a network need read each set only once:
    `rules` is `set_rules[sets]`.
    """

    def __init__(self, stack: Stack, seats: Array, row: int | None = None) -> None:
        """Read what you need before `stack` moves on. With a `row`, the arrays are that game's alone."""
        self._reader = reader = stack.game.card_reader
        self._stack, self._seats, self._device = stack, seats, stack.device
        self._rows = slice(None) if row is None else row
        self.version, self.sizes, self.columns = reader.version, reader.sizes, reader.columns

    def as_dict(self) -> dict[str, Array]:
        """The six arrays by name, as an environment with `inputs="cards"` gives them."""
        return {name: getattr(self, name) for name in ARRAYS}

    @property
    def table(self) -> Floats:
        return self._observed[0]

    @property
    def zones(self) -> Floats:
        return self._observed[1]

    @cached_property
    def rules(self) -> Floats:
        return self._for_each_game(self.set_rules)  # type: ignore[no-any-return]

    @cached_property
    def action_cards(self) -> Ints:
        return self._for_each_game(self._set_actions[0])  # type: ignore[no-any-return]

    @cached_property
    def action_forms(self) -> Ints:
        return self._for_each_game(self._set_actions[1])  # type: ignore[no-any-return]

    @cached_property
    def action_effects(self) -> Floats:
        stack, device = self._stack, self._device
        effects: Floats = device.zeros((len(stack), stack.game.action_count, self.sizes.effects), np.float32)
        work = device.empty((len(stack), 1), stack.game.state_dtype)
        given = *stack.tables, stack.legal, self._seats
        device.launch(self._reader.write_effects, len(stack), *given, work, effects)
        return effects[self._rows]

    @property
    def sets(self) -> Ints:
        """Each game's row in `set_rules`, (n,)."""
        return self._stack.variants[self._rows] + 0

    @cached_property
    def set_rules(self) -> Floats:
        """The rules of each card set in play, (sets, C, F)."""
        records, reader = self._stack.rules, self._reader
        rules: Floats = self._device.zeros((len(records), reader.card_count, self.sizes.rules), np.float32)
        self._device.launch(reader.write_rules, len(records), records, rules)
        return rules

    @cached_property
    def _set_actions(self) -> tuple[Ints, Ints]:
        records, device = self._stack.rules, self._device
        shape = len(records), self._stack.game.action_count
        cards, forms = device.empty(shape, np.int64), device.empty(shape, np.int64)
        device.launch(self._reader.write_actions, len(records), records, cards, forms)
        return cards, forms

    @cached_property
    def _observed(self) -> tuple[Floats, Floats]:
        stack, device, reader = self._stack, self._device, self._reader
        table = device.empty((len(stack), self.sizes.table), np.float32)
        zones = device.empty((len(stack), reader.card_count, self.sizes.zones), np.float32)
        work = device.empty((len(stack), stack.game.observation_size), np.float32)
        device.launch(reader.write_observed, len(stack), *stack.tables, self._seats, work, table, zones)
        return table[self._rows], zones[self._rows]

    def _for_each_game(self, for_each_set: Array) -> Array:
        return self._device.repeat(for_each_set, self._stack.variants)[self._rows]
