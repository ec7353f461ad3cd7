"""What the page must be told about a game, whichever game it is."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar

from spin_env.core.records import Records
from spin_env.core.view import View

Json = dict[str, Any]


class Page(ABC):
    """One game with its options fixed, as the page's JSON."""

    scale: ClassVar[str]  # how a review shows an expected reward: as a "chance" to win, or as the "reward"
    most_people: ClassVar[int] = 1  # at one screen
    makes_forced_moves: ClassVar[bool] = False  # whether a person's only legal move is made for them

    @abstractmethod
    def about(self) -> Json:
        """What never changes while a game is played. It has at least the game's name and its glossary."""

    @abstractmethod
    def scene(self, state: Records, seat: int, earlier: Iterable[Records] = ()) -> Json:
        """The table as `seat` may see it. It has at least seat, to_move, ending and rewards.

        `earlier` are the states that led to it, from the deal on.
        """

    @abstractmethod
    def offers(self, view: View) -> list[Json]:
        """The mover's moves, as `describe` gives them, each with the `subjects` to click for it."""

    @abstractmethod
    def describe(self, view: View, action: int) -> Json:
        """A legal move: at least its action, label, changes and alerts."""

    def secret(self, state: Records) -> str:
        """A name for what the mover sees or chooses now that the others may not, if there is anything."""
        return "cards"

    def remark(self, before: Records, action: int) -> str:
        """What anyone may be told about a move just made, beyond what the game tells."""
        return ""
