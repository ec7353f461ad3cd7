"""What the page must be told about a game, whichever game it is."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from spin_env.core.records import Records
from spin_env.core.view import View

Json = dict[str, Any]


class Page(ABC):
    """One game with its options fixed, as the page's JSON."""

    scale: ClassVar[str]  # how a review shows an expected reward: as a "chance" to win, or as the "reward"

    @abstractmethod
    def about(self) -> Json:
        """What never changes while a game is played."""

    @abstractmethod
    def scene(self, state: Records, seat: int) -> Json:
        """The table as `seat` may see it. It has at least seat, to_move, ending and rewards."""

    @abstractmethod
    def offers(self, view: View) -> list[Json]:
        """The mover's moves, as `describe` gives them, each with the `subjects` to click for it."""

    @abstractmethod
    def describe(self, view: View, action: int) -> Json:
        """A legal move: at least its action, label, changes and alerts."""

    def remark(self, before: Records, action: int) -> str:
        """What anyone may be told about a move just made, beyond what the game tells."""
        return ""
