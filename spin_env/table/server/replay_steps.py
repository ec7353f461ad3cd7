"""A replay, as the page steps through it and reviews it."""

import functools
import threading

from spin_env.core.errors import whole_number
from spin_env.core.game import ALL_SEATS
from spin_env.core.view import Views
from spin_env.experiments.evaluation.review.decisions import Decision, actions_in
from spin_env.experiments.evaluation.review.reviews import review
from spin_env.replays.replay import Replay
from spin_env.table.server.casts import casts
from spin_env.table.server.pages import Json, Page
from spin_env.table.server.refusal import Refusal


class ReplaySteps:
    def __init__(self, replay: Replay, page: Page, from_file: int | None = None) -> None:
        """For a game of this table, `from_file` counts the moves that were not made here."""
        self.replay, self.page, self.from_file = replay, page, from_file
        self._frames = list(replay.frames())
        self._logs: dict[int, list[Json]] = {}
        self._review: Json | None = None
        self._reviewing = threading.Lock()

    def outline(self, seat: int) -> Json:
        """All but the tables: who played, and every move in words as `seat` knew it."""
        replay = self.replay
        if self._seat(seat) not in self._logs:
            self._logs[seat] = [
                {"seat": frame.seat, "told": frame.told, "remark": remark, "narration": frame.narration}
                for frame, remark in zip(replay.frames(seat), self._remarks, strict=True)
            ]
        return {
            "players": replay.players,
            "casts": casts(replay.earlier_players, replay.players, self.from_file),
            "checked": replay.checked,
            "setting": replay.notes.get("setting", ""),
            "djs": replay.notes.get("djs", []),
            "log": self._logs[seat],
        }

    def table(self, number: int, seat: int) -> Json:
        """The table after a move."""
        state, earlier = self._frames[self._number(number)].state, self._frames[:number]
        return {"board": self.page.scene(state, self._seat(seat), (frame.state for frame in earlier))}

    def mover_after(self, number: int) -> int:
        """The seat to move in a frame from which the game could have gone on."""
        self._require_checked("played on")
        if self._number(number) == len(self._frames) - 1 and self.replay.result is not None:
            raise Refusal(400, "the game is over by then; go back a move")
        return int(self._frames[number].state["to_move"][0])

    def review(self) -> Json:
        self._require_checked("reviewed")
        with self._reviewing:
            if self._review is None:
                judged = review(self.replay)
                self._review = {
                    "judge": judged.games[0].judge,
                    "scale": self.page.scale,
                    "standings": judged.games[0].rewards.astype(float).round(3).tolist(),
                    "mistakes": [self._explain(mistake) for mistake in judged.mistakes],
                }
            return self._review

    def _explain(self, mistake: Decision) -> Json:
        view = Views(self.replay.game, self._frames[mistake.move - 1].state)[0]
        return {
            "number": mistake.move,
            "seat": mistake.seat,
            "grade": mistake.grade,
            "fault": mistake.fault,
            "played": self.page.describe(view, view.action_index(mistake.played))
            | {"standing": mistake.reward_played},
            "best": self.page.describe(view, view.action_index(mistake.best))
            | {"standing": mistake.reward_best},
        }

    @functools.cached_property
    def _remarks(self) -> list[str]:
        remarks = [""] * len(self._frames)
        for number, action in enumerate(actions_in(self.replay) if self.replay.checked else []):
            remarks[number + 1] = self.page.remark(self._frames[number].state, action)
        return remarks

    def _require_checked(self, deed: str) -> None:
        if not self.replay.checked:
            raise Refusal(400, f"today's rules do not play this same game, so it cannot be {deed}")

    def _number(self, number: int) -> int:
        return whole_number("the move", number, 0, len(self._frames) - 1)

    def _seat(self, seat: int) -> int:
        return whole_number("seat", seat, ALL_SEATS, self.replay.game.seats - 1)
