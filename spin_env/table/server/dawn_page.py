"""Spin til Dawn as the page's JSON: the parts of its text, for the page to fit to any width."""

import numpy as np

from spin_env.core.game import RUNNING
from spin_env.core.records import Records
from spin_env.core.view import View
from spin_env.games.til_dawn.display import story, text
from spin_env.games.til_dawn.display.board import board
from spin_env.games.til_dawn.engine.cards import SCENE_NAMES, SUITS, VIRTUES
from spin_env.games.til_dawn.engine.state import DJ_NAMES, SPINNING
from spin_env.games.til_dawn.game import TilDawn
from spin_env.table.server.pages import Json, Page


class DawnPage(Page):
    scale = "reward"

    def __init__(self, game: TilDawn) -> None:
        self.game = game

    def about(self) -> Json:
        return {"seat_names": DJ_NAMES}

    def scene(self, state: Records, seat: int) -> Json:
        s = board(state, seat)
        status, in_event = text.status(s, self.game.threshold), s.phase >= SPINNING
        return {
            "seat": seat,
            "to_move": int(s.to_move),
            "ending": None if s.ending == RUNNING else self.game.endings[s.ending - 1],
            "rewards": state["rewards"][0].tolist(),
            "title": story.title(s),
            "progress": f"{text.progress(s)}. {SCENE_NAMES[s.scene]} is wild (*).",
            "opening": story.opening(s),
            "djs": [
                {
                    "virtue": f"{VIRTUES[dj]}, {SUITS[dj]}",
                    "hope": int(s.hope[dj]),
                    "chips": int(s.chips[dj]),
                    "roles": text.roles(s, dj, -1),
                }
                for dj in range(self.game.seats)
            ],
            "threshold": self.game.threshold,
            "rows": text.event_rows(s, seat) if in_event else [],
            "notes": text.event_notes(s) if in_event else text.prelude_lines(s),
            "prompt": {"question": status, "note": ""},
            "result": status,
        }

    def offers(self, view: View) -> list[Json]:
        legal = np.flatnonzero(view.action_mask).tolist()
        return [self.describe(view, action) | {"subjects": ["prompt"]} for action in legal]

    def describe(self, view: View, action: int) -> Json:
        name = view.action_name(action)
        return {
            "action": name,
            "picks": [],
            "label": name.capitalize(),
            "why": None,
            "changes": [],
            "alerts": [],
        }
