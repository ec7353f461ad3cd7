"""How an agent plays the duel, by plain counts that need no judge."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from spin_env.core.records import Ints
from spin_env.core.stack import Stack
from spin_env.experiments.evaluation.arena.side_by_side import Transcript
from spin_env.games.duel import readout
from spin_env.games.duel.engine.actions import ACTIVATE, ENQUEUE, PLAY_CARD, PLAY_SONG
from spin_env.games.duel.game import Duel

_PLAYING = (PLAY_SONG, PLAY_CARD, ACTIVATE)


class StyleCount:
    """Counts for side A of a match, by playing its games again."""

    def __init__(self, game: Duel) -> None:
        self._game = game
        self._totals = Counter[str]()
        self._taken = np.zeros(game.action_count, np.int64)
        self._offered = np.zeros(game.action_count, np.bool_)

    def add(self, seeds: Ints, transcripts: Sequence[Transcript]) -> None:
        stack, totals = Stack.deal(self._game, seeds), self._totals
        seats = np.array([one.seat_of_a for one in transcripts])
        lengths = np.array([len(one.actions) for one in transcripts])
        for move in range(lengths.max()):
            rows = np.flatnonzero(lengths > move)
            actions = np.array([transcripts[row].actions[move] for row in rows.tolist()], np.int64)
            is_own = stack.to_move[rows] == seats[rows]
            self._offered |= stack.masks()[rows[is_own]].any(axis=0)
            np.add.at(self._taken, actions[is_own], 1)
            stack.step(actions, rows)
            totals["culprit"] += self._standings(stack, seats)[rows[is_own], readout.IS_CULPRIT].sum()
        totals["games"] += len(stack)
        totals["clock"] += stack.states["night_clock"].sum()
        totals["closed"] += sum(stack.ending(row) == "closed" for row in range(len(stack)))
        totals["vp"] += self._standings(stack, seats)[:, readout.VP].sum()

    def figures(self) -> dict[str, float]:
        totals, cards = self._totals, self._game.cards
        games, played = totals["games"], self._by_card(self._taken).items()
        figures = {
            "night clock": totals["clock"] / games,
            "nights closed": totals["closed"] / games,
            "final VP": totals["vp"] / games,
            "moves as culprit": totals["culprit"] / max(self._taken.sum(), 1),
            "songs played": sum(count for card, count in played if cards[card].is_song) / games,
            "effects used": sum(count for card, count in played if cards[card].kind == "effect") / games,
        }
        return {name: float(value) for name, value in figures.items()}

    def unplayed(self) -> list[str]:
        """The cards that it could have queued or played, and never played."""
        offered = self._by_card(self._offered.astype(np.int64), (ENQUEUE, *_PLAYING))
        cards = offered.keys() - self._by_card(self._taken).keys()
        return sorted(self._game.cards[card].title for card in cards)

    def _by_card(self, counts: Ints, verbs: tuple[int, ...] = _PLAYING) -> Counter[int]:
        by_card = Counter[int]()
        for action, count in zip(self._game.actions, counts.tolist(), strict=True):
            if count and action.verb in verbs:
                by_card[action.card] += count
        return by_card

    def _standings(self, stack: Stack, seats: Ints) -> Ints:
        return readout.standings(stack.states, self._game.rules)[stack.rows, seats]
