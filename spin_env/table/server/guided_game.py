"""The guided first game."""

from collections.abc import Sequence

import numpy as np

from spin_env.agents.agent import Agent
from spin_env.core.records import Ints
from spin_env.core.view import Views
from spin_env.games.duel.teaching.lesson import CHAPTERS, FAREWELL, SCRIPT, STEPS, lesson_game
from spin_env.table.recorder import Recorder
from spin_env.table.server.browser_game import BrowserGame
from spin_env.table.server.crate_shelf import CrateShelf
from spin_env.table.server.duel_page import DuelPage
from spin_env.table.server.pages import Json
from spin_env.table.server.refusal import Refusal


class _Partner(Agent):
    def choose(self, views: Views, seeds: Ints) -> Ints:
        return np.array([self.game.action_index(SCRIPT[len(views[0].history)][0])])


class GuidedGame(BrowserGame):
    """Every move is shown and explained as usual, but only the lesson's can be made."""

    def __init__(self, recorder: Recorder | None) -> None:
        game = lesson_game()
        page = DuelPage(game, CrateShelf(game, ["first game"]).given)
        super().__init__(game, page, [None, _Partner("guide", game, 0)], 0, recorder)

    def describe(self) -> Json:
        told: Json = {"chapter": "Well played", "text": FAREWELL * (len(self.actions) == len(SCRIPT))}
        if self.running:
            step = SCRIPT[len(self.actions)][1]
            told = {
                "chapter": CHAPTERS[step.chapter],
                "text": step.text if self.mover == self.seat else "Watch what your opponent does.",
                "action": step.action,
                "progress": [STEPS.index(step) + 1, len(STEPS)],
            }
        return super().describe() | {"lesson": told}

    def move(self, step: int, names: Sequence[str]) -> Json:
        with self._awaiting(step, "yours"):
            if list(names) != [SCRIPT[step][0]]:
                raise Refusal(400, "in the guided game, make the move that the guide asks for")
            return super().move(step, names)
