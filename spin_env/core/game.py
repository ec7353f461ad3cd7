"""What a game must provide. Batches, adapters, search and trainers know a game only through this."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from types import ModuleType
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from spin_env.core.card_reader import CardReader
from spin_env.core.devices import CPU, Device
from spin_env.core.errors import SpinError, unknown, whole_number
from spin_env.core.kernel import kernel
from spin_env.core.records import Array, Floats, Records

RUNNING = 0  # the `ending` of a game in progress; other values count from 1 through `Game.endings`
ALL_SEATS = -1  # in place of a seat: a spectator, who sees only what is public


class Game(ABC):
    """One game with its options fixed. It holds no game in progress, and never changes.

    A state is one numpy record with at least these fields:

        stream    a `Stream`, the source of all chance
        to_move   the seat to move
        ending    `RUNNING`, or how the game ended
        rewards   float32 per seat: what the last step paid

    `kernels` is a module with `BLANK`, one zeroed state, and compiled functions over a state `s` and the
    record `rules[0]`:

        start(s, rules, seed)               deal a new game into a zeroed record
        legal(s, rules, out) -> count       list each legal action once, in an int16 array; none once ended
        step(s, rules, action)              take a legal action
        observe(s, rules, seat, out)        write what `seat` may know into a zeroed float32 array
        resample(s, rules, seat, seed)      redraw all that `seat` cannot know, the stream included
        is_secret(s) -> bool                whether only the mover sees which action it takes now
        end_score(s, rules, seat) -> int    what `scores` gives

    What `resample` leaves must depend, to the last byte, only on the seed and on what the seat knows.

    `briefing` names the module of texts for language models: `rules_text(game)` and `view_text(game, view)`.
    It is built on the game, and so imported on first use.

    Methods take one state as an array of length one, the cheap way into a kernel.
    """

    name: ClassVar[str]
    id: ClassVar[str]
    seats: ClassVar[int]
    endings: ClassVar[tuple[str, ...]]  # the last is "forfeit"
    state_dtype: ClassVar[np.dtype[Any]]
    kernels: ClassVar[ModuleType]
    briefing: ClassVar[str]
    has_story: ClassVar[bool] = False  # whether people are invited to describe and narrate

    rules: Records  # the options and card table as one record, in an array of length one
    options: dict[str, Any]  # JSON-ready, naming no file: `type(game)(**options)` is the same game
    card_hash: str  # changes with any card's rules
    unseen_sets = 0  # if above 0, each deal of a match has cards of its own, and there are so many
    reward_unit = 1.0  # trainers divide rewards by this, to keep values near unit scale
    action_names: tuple[str, ...]
    observation_slices: dict[str, slice]
    observation_low: Floats
    observation_high: Floats

    @abstractmethod
    def to_position(self, state: Records) -> dict[str, Any]:
        """The whole state as a JSON-ready dict."""

    @abstractmethod
    def from_position(self, position: Mapping[str, Any], seed: int) -> Records:
        """The state for a position, checked. `seed` serves if the position has no random state."""

    @abstractmethod
    def why_illegal(self, state: Records, action: int) -> str:
        """Why an action that is not legal is not, in words that tell the mover nothing hidden."""

    @abstractmethod
    def text(self, state: Records, seat: int) -> str:
        """The table in text, as `seat` (or `ALL_SEATS`) may see it."""

    @abstractmethod
    def picture(self, state: Records, seat: int) -> NDArray[np.uint8]:
        """The table as an RGB image of fixed size, as `seat` (or `ALL_SEATS`) may see it."""

    @abstractmethod
    def tell(self, before: Records, action: int, after: Records, seat: int) -> str:
        """One move and what came of it, in words, as `seat` (or `ALL_SEATS`) may know it."""

    @abstractmethod
    def scores(self, states: Records) -> NDArray[np.int64]:
        """The points of each seat, (n, seats): final once a game has ended."""

    def points(self, states: Records) -> NDArray[np.int64]:
        """What `env.scores()` gives for each game: the scores, or the parts that they are made of."""
        return self.scores(states)

    def spectrum(self, states: Array, device: Device = CPU) -> NDArray[np.int64]:
        """The mixer's five numbers for each game."""
        raise SpinError(f"{self.name} has no spectrum")

    @property
    def card_reader(self) -> CardReader:
        """What `views.cards` is made with."""
        raise SpinError(
            f"only the duel has cards as arrays: the cards of {self.name} never change, "
            "so its plain observation holds all there is"
        )

    def deck_order(self, state: Records) -> Floats:
        """What even all the seats together cannot observe, from 0 to 1 and of fixed length, for `state()`."""
        return np.zeros(0, np.float32)

    def merit(self, states: Records) -> Floats:
        """What matches compare to tell a win from a loss, (n, seats), for ended games."""
        return np.array(states["rewards"], dtype=np.float32)

    def measures(self, states: Records) -> dict[str, Floats]:
        """Further figures for matches to average, each (n, seats), for ended games."""
        return {}

    def for_deal(self, deal: int) -> "Game":
        """The game that a match plays on its deal of that number."""
        return self

    def training_mix(self) -> list[tuple["Game", float]]:
        """Variants with the same actions and observation to train on, and the share of each."""
        return [(self, 1.0)]

    def forfeit(self, states: Records, row: int, seat: int) -> None:
        """End a game as lost by `seat`. The other seats share a reward of 1."""
        forfeit(states, row, seat, len(self.endings))

    @cached_property
    def action_count(self) -> int:
        return len(self.action_names)

    @cached_property
    def observation_size(self) -> int:
        return len(self.observation_high)

    def action_name(self, index: int) -> str:
        return self.action_names[whole_number("an action", index, 0, self.action_count - 1)]

    def action_index(self, name: str) -> int:
        index = self._action_indexes.get(" ".join(str(name).lower().split()))
        if index is None:
            raise SpinError(unknown("action", name, self.action_names))
        return index

    def titled_action(self, index: int) -> str:
        """An action's name, with the title of any card in place of its id."""
        return self.action_names[index]

    @cached_property
    def _action_indexes(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.action_names)}

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (type(self), self.options)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Game":
        return self


@kernel
def forfeit(states: Records, row: int, seat: int, ending: int) -> None:
    s = states[row]
    s.ending = ending
    for other in range(len(s.rewards)):
        s.rewards[other] = -1 if other == seat else 1 / (len(s.rewards) - 1)


def _rebuild(kind: type[Game], options: dict[str, Any]) -> Game:
    return kind(**options)
