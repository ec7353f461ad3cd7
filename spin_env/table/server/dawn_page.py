"""Spin til Dawn as the page's JSON."""

from collections.abc import Iterable

from spin_env.core.game import ALL_SEATS, RUNNING
from spin_env.core.records import Records
from spin_env.core.view import View
from spin_env.games.til_dawn.display import moments, story, text
from spin_env.games.til_dawn.display.board import Board, board
from spin_env.games.til_dawn.engine import state as the
from spin_env.games.til_dawn.engine.cards import SCENE_NAMES, VIRTUES
from spin_env.games.til_dawn.engine.schedule import DJ_COUNT, LINEUP, PAY, knows_theme
from spin_env.games.til_dawn.game import TilDawn
from spin_env.games.til_dawn.teaching.ending import explain_ending, recap
from spin_env.games.til_dawn.teaching.glossary import glossary, goal
from spin_env.games.til_dawn.teaching.ledger import ledger, par
from spin_env.games.til_dawn.teaching.lesson import lesson
from spin_env.games.til_dawn.teaching.move_text import prompt
from spin_env.games.til_dawn.teaching.offers import describe, offers
from spin_env.games.til_dawn.teaching.spirits import SPIRITS
from spin_env.table.server.dawn_stage import stage
from spin_env.table.server.pages import Json, Page


class DawnPage(Page):
    scale = "reward"
    most_people = TilDawn.seats
    makes_forced_moves = True

    def __init__(self, game: TilDawn) -> None:
        self.game = game

    def about(self) -> Json:
        return {
            "game": self.game.name,
            "has_story": self.game.has_story,
            "goal": goal(self.game),
            "glossary": glossary(self.game),
            "threshold": self.game.threshold,
            "spirits": [
                {
                    "dj": the.DJ_NAMES[dj],
                    "virtue": VIRTUES[dj],
                    "suit": text.SUIT_SIGNS[dj],
                    **spirit._asdict(),
                }
                for dj, spirit in enumerate(SPIRITS)
            ],
            "scenes": [
                {"name": name, "pay": int(PAY[scene]), "djs": LINEUP[scene, : DJ_COUNT[scene]].tolist()}
                for scene, name in enumerate(SCENE_NAMES)
            ],
        }

    def scene(self, state: Records, seat: int, earlier: Iterable[Records] = ()) -> Json:
        states = [*earlier, state]
        last = states[-2] if len(states) > 1 else state
        before, s = board(last, ALL_SEATS), board(state, seat)
        earnings, threshold = ledger(states), self.game.threshold
        challenged = bool(moments.ends_challenge(last, state)[0])
        asked = prompt(s) if s.to_move == seat and s.ending == RUNNING else None
        guide = lesson(s, seat, threshold)
        interlude = None
        if moments.ends_stage(before, s):
            left = moments.as_left(before, s)
            heading, lines = recap(left, earnings)
            earners = [one.seat for one in earnings if one.scene == left.scene]
            interlude = self._table(left, ALL_SEATS, True)
            interlude |= {"heading": heading, "lines": lines, "earners": earners}
        return {
            **self._table(s, seat, challenged and not interlude),
            "seat": seat,
            "to_move": int(s.to_move),
            "ending": None if s.ending == RUNNING else self.game.endings[s.ending - 1],
            "rewards": state["rewards"][0].tolist(),
            "status": text.status(s, threshold),
            "prompt": asked and {"question": asked[0], "note": asked[1]},
            "guide": guide and {"title": guide[0], "text": guide[1]},
            "settled": challenged or moments.ends_flip(before, s),
            "interlude": interlude,
            "ledger": [
                {"scene": one.scene, "seat": one.seat, "cards": one.from_cards, "chips": one.from_chips}
                for one in earnings
            ],
            "headliners": story.headliners(s) if s.ending == the.PALACE else [],
            "reasons": explain_ending(s, threshold, earnings)
            if s.ending not in (RUNNING, the.FORFEIT)
            else [],
        }

    def offers(self, view: View) -> list[Json]:
        return offers(view)

    def describe(self, view: View, action: int) -> Json:
        return describe(view, action)

    def secret(self, state: Records) -> str:
        s = state[0]
        if s.phase >= the.SPINNING:
            return "library" if s.booths[s.to_move].library_size else ""
        picked = knows_theme(s, int(s.to_move)) and not knows_theme(s, ALL_SEATS)
        return "theme" if picked or s.phase == the.THEMING else ""

    def _table(self, s: Board, seat: int, challenged: bool) -> Json:
        """What is drawn. It is also made for the interlude: a table as it was left, before the next."""
        return {
            "scene": int(s.scene),
            "title": story.title(s),
            "progress": text.progress(s),
            "opening": story.opening(s),
            "djs": [
                {"hope": int(s.hope[dj]), "chips": int(s.chips[dj]), "roles": text.roles(s, dj, ALL_SEATS)}
                for dj in range(self.game.seats)
            ],
            "par": par(s, self.game.threshold),
            "stage": stage(s, seat, challenged),
        }
