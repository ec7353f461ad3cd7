"""A replay, as the page steps through it."""

from spin_env.core.errors import whole_number
from spin_env.core.game import ALL_SEATS
from spin_env.experiments.table.scene import Json, scene
from spin_env.games.duel.game import Duel
from spin_env.replays.replay import Replay


class ReplaySteps:
    def __init__(self, replay: Replay) -> None:
        self.replay = replay
        self._frames = list(replay.frames())

    def outline(self, seat: int) -> Json:
        """All but the tables: who played, and every move in words as `seat` knew it."""
        replay = self.replay
        return {
            "players": replay.players,
            "checked": replay.checked,
            "setting": replay.notes.get("setting", ""),
            "djs": replay.notes.get("djs", []),
            "log": [
                {"seat": frame.seat, "told": frame.told, "narration": frame.narration}
                for frame in replay.frames(self._seat(seat))
            ],
        }

    def table(self, number: int, seat: int) -> Json:
        """The table after a move. A game with no page of its own gives its text."""
        frame = self._frames[whole_number("the move", number, 0, len(self._frames) - 1)]
        game, state = frame.game, frame.state
        if isinstance(game, Duel):
            return {"board": scene(game, state, self._seat(seat))}
        return {"text": game.text(state, self._seat(seat))}

    def _seat(self, seat: int) -> int:
        return whole_number("seat", seat, ALL_SEATS, self.replay.game.seats - 1)
