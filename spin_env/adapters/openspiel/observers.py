"""What one seat knows of an OpenSpiel state, as a tensor and as a string."""

from typing import Any

import numpy as np

from spin_env.adapters.openspiel.state import SpinState
from spin_env.core.game import Game


class Observation:
    """The present: the observation of every other interface, and the table in text."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self.tensor = np.zeros(game.observation_size, np.float32)
        self.dict = {"observation": self.tensor}

    def __reduce__(self) -> tuple[Any, ...]:
        """Copied one by one, the arrays of `dict` would no longer be parts of `tensor`."""
        return type(self), (self._game,)

    def set_from(self, state: SpinState, player: int) -> None:
        self.dict["observation"][:] = state.observe(player)

    def string_from(self, state: SpinState, player: int) -> str:
        return "dealing" if state.stack is None else state.game.text(state.stack.states, state.seat(player))


class InformationState(Observation):
    """The present and the past. The string has perfect recall. The tensor only sums the past up."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        size, shape = game.observation_size, (game.seats, game.action_count + 1)
        self.tensor = np.zeros(size + 2 * shape[0] * shape[1], np.float32)
        counts, latest = self.tensor[size:].reshape(2, *shape)
        self.dict = {"observation": self.tensor[:size], "action_counts": counts, "latest_actions": latest}

    def set_from(self, state: SpinState, player: int) -> None:
        """Seats count from the observer's. The last column, at -1, is for actions that it could not see."""
        self.tensor.fill(0)
        super().set_from(state, player)
        counts, latest = self.dict["action_counts"], {}
        for seat, action in state.moves_seen(player):
            row = (seat - player) % state.game.seats
            counts[row, action] += 1
            latest[row] = action
        counts /= counts + 2
        for row, action in latest.items():
            self.dict["latest_actions"][row, action] = 1

    def string_from(self, state: SpinState, player: int) -> str:
        names = (*state.game.action_names, "?")
        moves = ", ".join(f"{seat}: {names[action]}" for seat, action in state.moves_seen(player))
        return f"player {state.seat(player)} after [{moves}] having observed {state.recall[player].hex()}"
