"""Spin til Dawn as a `Game`."""

import hashlib
from collections.abc import Mapping
from types import ModuleType
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from spin_env.core.errors import one_of, whole_number
from spin_env.core.game import Game
from spin_env.core.records import Floats, Records, dtype_of
from spin_env.games.til_dawn import kernels
from spin_env.games.til_dawn.display.board import board
from spin_env.games.til_dawn.display.refusal import why_illegal
from spin_env.games.til_dawn.display.tell import tell
from spin_env.games.til_dawn.display.text import table_text
from spin_env.games.til_dawn.engine.actions import ACTION_NAMES, REDRAW
from spin_env.games.til_dawn.engine.cards import CARD_NAMES
from spin_env.games.til_dawn.engine.observe import LAYOUT
from spin_env.games.til_dawn.engine.state import ENDINGS, FORFEIT, JEWEL, PALACE, Rules, State

MAX_THRESHOLD = 300  # more than a night can earn


class TilDawn(Game):
    """Three DJs who raise the palace together, if their hope reaches `threshold`, and vie to headline it.

    With `reward="hope"` each step pays the hope that it earned, and dawn pays nothing more.
    """

    name = "til_dawn"
    id = "spin/til_dawn-v0"
    seats = 3
    endings = ENDINGS
    state_dtype = dtype_of(State)
    kernels: ClassVar[ModuleType] = kernels
    briefing = "spin_env.games.til_dawn.teaching.briefing"
    has_story = True

    def __init__(self, threshold: int = 172, reward: str = "palace") -> None:
        self.threshold = whole_number("threshold", threshold, 0, MAX_THRESHOLD)
        self.options = {"threshold": self.threshold, "reward": one_of("reward", reward, ("palace", "hope"))}
        self.reward_unit = 20.0 if reward == "hope" else 1.0
        self.rules = np.zeros(1, dtype_of(Rules))
        self.rules["threshold"], self.rules["pays_hope"] = self.threshold, reward == "hope"
        self.card_hash = hashlib.sha256(" ".join(CARD_NAMES).encode()).hexdigest()[:16]
        self.action_names = ACTION_NAMES
        self.observation_slices = dict(LAYOUT.slices)
        self.observation_low, self.observation_high = LAYOUT.bounds()

    def to_position(self, state: Records) -> dict[str, Any]:
        from spin_env.games.til_dawn.position import to_position  # pydantic is slow to import

        return to_position(state[0])

    def from_position(self, position: Mapping[str, Any], seed: int) -> Records:
        from spin_env.games.til_dawn.position import from_position

        return from_position(position, seed)

    def why_illegal(self, state: Records, action: int) -> str:
        return why_illegal(board(state, int(state[0].to_move)), action)

    def text(self, state: Records, seat: int) -> str:
        return table_text(board(state, seat), self.threshold, seat)

    def picture(self, state: Records, seat: int) -> NDArray[np.uint8]:
        from spin_env.games.til_dawn.display.picture import draw  # so is PIL

        return draw(board(state, seat), self.threshold, seat)

    def tell(self, before: Records, action: int, after: Records, seat: int) -> str:
        shown = board(before, JEWEL if action == REDRAW else seat)  # a redraw turns the old library face up
        return tell(shown, action, board(after, seat), self.threshold, seat)

    def scores(self, states: Records) -> NDArray[np.int64]:
        return np.array(states["hope"], dtype=np.int64)

    def merit(self, states: Records) -> Floats:
        """Hope, but -1 for a seat that forfeited."""
        forfeited = (states["ending"] == FORFEIT)[:, None] & (states["rewards"] < 0)
        return np.where(forfeited, -1, states["hope"]).astype(np.float32)

    def measures(self, states: Records) -> dict[str, Floats]:
        """Who has the most hope, shared on a tie; whether the palace rose; and so who headlined it."""
        merit = self.merit(states)
        most = merit == merit.max(axis=1, keepdims=True)
        share = (most / most.sum(axis=1, keepdims=True)).astype(np.float32)
        risen = np.repeat((states["ending"] == PALACE)[:, None], self.seats, axis=1)
        return {
            "most_hope": share,
            "headline_share": share * risen,
            "palace_rate": risen.astype(np.float32),
        }
