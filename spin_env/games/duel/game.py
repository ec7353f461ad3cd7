"""The duel behind the game interface."""

from collections.abc import Mapping
from functools import cached_property
from types import ModuleType
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from spin_env.core.card_reader import CardReader
from spin_env.core.devices import CPU, Device
from spin_env.core.errors import SpinError, one_of, whole_number
from spin_env.core.game import Game
from spin_env.core.records import Array, Floats, Ints, Records, copy_states, dtype_of
from spin_env.games.duel import kernels, readout
from spin_env.games.duel.card_table import compile_rules, lay_out, list_actions
from spin_env.games.duel.cards.card_sets import card_set, changes_of
from spin_env.games.duel.cards.crates import BUILT_IN_CRATES, RANDOM, is_crate_name, load_crate
from spin_env.games.duel.cards.invented import InventedSet
from spin_env.games.duel.cards.vocabulary import card_set_hash
from spin_env.games.duel.display.board import board
from spin_env.games.duel.display.refusal import why_illegal
from spin_env.games.duel.display.tell import tell_move
from spin_env.games.duel.display.text import table_text
from spin_env.games.duel.engine.actions import FLY
from spin_env.games.duel.engine.card_arrays import card_reader
from spin_env.games.duel.engine.rulebook import Rules, fill_pile, pile_cards
from spin_env.games.duel.engine.state import CURFEW, DIE_FACES, ENDINGS, MAX_CRATE, State
from spin_env.games.duel.position import GAME_ID, write_position


class Duel(Game):
    """`spin/duel-v0`. docs/duel.md has the rules and the options."""

    name = "duel"
    id = GAME_ID
    seats = 2
    endings = ENDINGS
    state_dtype = dtype_of(State)
    kernels: ClassVar[ModuleType] = kernels
    briefing = "spin_env.games.duel.teaching.briefing"
    invented: int | None = None  # the seed of its cards, where an environment invented them

    def __init__(
        self,
        crates: Any = None,
        cards: Any = None,
        start_die: int = 3,
        match: str = "shared",
        curfew: int = 180,
        patience: int = 5,
    ) -> None:
        if isinstance(cards, InventedSet):  # valid as made, and checking would take longer than inventing
            self.cards, self._set_crates = cards.cards, cards.crates
        else:
            self.cards, self._set_crates = card_set(cards), {}
        self.actions = list_actions(self.cards)
        self.action_names = tuple(action.name for action in self.actions)
        self.rules = compile_rules(self.cards, self.actions)
        layout = lay_out(self.cards)
        self.observation_slices, self.card_planes = layout.slices, layout.planes
        self.observation_low, self.observation_high = layout.low, layout.high

        rules: Rules = self.rules[0]
        rules.start_die = whole_number("start_die", start_die, 0, DIE_FACES)
        rules.identical_match = one_of("match", match, ("shared", "identical")) == "identical"
        rules.curfew = whole_number("curfew", curfew, 1, 100_000)
        rules.patience = whole_number("patience", patience, 0, 100_000)
        self._fill_crates(crates)

    @cached_property
    def card_hash(self) -> str:  # type: ignore[override]
        return card_set_hash(self.cards)

    @cached_property
    def options(self) -> dict[str, Any]:  # type: ignore[override]
        rules: Rules = self.rules[0]
        return {
            "crates": self._crates,
            "cards": changes_of(self.cards),
            "start_die": int(rules.start_die),
            "match": "identical" if rules.identical_match else "shared",
            "curfew": int(rules.curfew),
            "patience": int(rules.patience),
        }

    @cached_property
    def card_reader(self) -> CardReader:
        return card_reader(len(self.cards))

    def with_crates(self, crates: Any) -> "Duel":
        """The same duel with other crates. It spares checking and compiling the cards again."""
        twin = object.__new__(Duel)
        vars(twin).update(vars(self), rules=copy_states(self.rules))
        vars(twin).pop("options", None)
        twin._fill_crates(crates)
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return *super().__reduce__(), {"invented": self.invented}

    def _fill_crates(self, crates: Any) -> None:
        if crates is None:
            crates = "one-of-each" if self._set_crates else "standard"
        self.rules["crates"] = 0
        self._crates = [self._fill_crate(seat, crate) for seat, crate in enumerate(for_each_seat(crates))]

    def _fill_crate(self, seat: int, source: Any) -> str | dict[str, int]:
        """Put a crate into the rules, and return it in a form that names no file."""
        if isinstance(source, str) and source == RANDOM:
            return RANDOM
        name = ""
        if self._set_crates and isinstance(source, str) and is_crate_name(source):
            name = one_of("crate", source.strip().lower(), (*self._set_crates, *BUILT_IN_CRATES, RANDOM))
        counts = self._set_crates.get(name) or load_crate(source, self.cards)
        counts = {card.id: counts[card.id] for card in self.cards if card.id in counts}
        listed = [number for number, card in enumerate(self.cards) for _ in range(counts.get(card.id, 0))]
        fill_pile(self.rules[0].crates[seat], listed)
        return source if isinstance(source, str) and source in ("standard", "printed") else counts

    def to_position(self, state: Records) -> dict[str, Any]:
        return write_position(state[0], self.cards, self.invented)

    def from_position(self, position: Mapping[str, Any], seed: int) -> Records:
        from spin_env.games.duel.position_reader import read_position

        return read_position(position, self.cards, self.rules[0], seed)

    def titled_action(self, index: int) -> str:
        action = self.actions[index]
        if action.card < 0:
            return action.name
        card = self.cards[action.card]
        return action.name.replace(f" {card.id}", f" {card.title}", 1)

    def why_illegal(self, state: Records, action: int) -> str:
        return why_illegal(self, state, action, self.actions[action])

    def text(self, state: Records, seat: int) -> str:
        return table_text(board(self, state, seat))

    def picture(self, state: Records, seat: int) -> NDArray[np.uint8]:
        from spin_env.games.duel.display.picture import draw

        return draw(self, state, seat)

    def tell(self, before: Records, action: int, after: Records, seat: int) -> str:
        taken, crate = self.actions[action], before[0].djs[before[0].to_move].crate
        card = self.cards[taken.card] if taken.card >= 0 else None
        flown = self.cards[crate.cards[crate.count - 1]] if taken.verb == FLY else None
        return tell_move(board(self, before, seat), taken, card, flown, board(self, after, seat))

    def scores(self, states: Records) -> Ints:
        return readout.standings(states, self.rules)[:, :, readout.FINAL]

    def measures(self, states: Records) -> dict[str, Floats]:
        blamed = readout.standings(states, self.rules)[:, :, readout.IS_CULPRIT]
        return {"lost_as_culprit": (blamed * (states["ending"] == CURFEW)[:, None]).astype(np.float32)}

    def training_mix(self) -> list[tuple[Game, float]]:
        shares = {"standard": 0.625, "printed": 0.125, RANDOM: 0.25}
        return [(self.with_crates(crate), share) for crate, share in shares.items()]

    def deck_order(self, state: Records) -> Floats:
        """Each crate from the top down, as (card number + 1) / number of cards, padded with 0."""
        order = np.zeros((2, MAX_CRATE), np.float32)
        for seat, dj in enumerate(state[0].djs):
            order[seat, : dj.crate.count] = np.add(pile_cards(dj.crate)[::-1], 1) / len(self.cards)
        return order.reshape(-1)

    def spectrum(self, states: Array, device: Device = CPU) -> Ints:
        """Bass, tenor, alto, soprano and volume as summed, (n, 5)."""
        spectra: Ints = device.empty((len(states), 5), np.int64)
        device.launch(readout.write_spectra, len(states), states, spectra)
        return spectra

    def points(self, states: Records) -> Ints:
        """VP and coins for each seat, (n, 2, 2)."""
        return readout.standings(states, self.rules)[:, :, [readout.VP, readout.COINS]]


def for_each_seat(crates: Any) -> list[Any]:
    if not isinstance(crates, list | tuple):
        return [crates] * 2
    if len(crates) != 2:
        raise SpinError(f"crates takes one crate for both DJs or a pair, not {len(crates)} of them")
    return list(crates)
