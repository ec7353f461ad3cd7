"""Writing a replay's text, and the brief form: moves without their words and changes, which is quick."""

import functools
import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from spin_env.core.game import Game
from spin_env.core.stack import Stack

FORMAT = "spin-env replay"
FULL, BRIEF, PLAYED_ON = 1, 2, 3  # the versions of the format: the last is the full one with earlier players
FORFEIT = "forfeit"  # stands in the last move for an action
FORFEITS = -1  # the same, as a number


def digests(stack: Stack) -> list[str]:
    """For each game, a checksum of its random state and of all that its seats observe."""
    sums = [zlib.crc32(b"%d" % word) for word in stack.states["stream"]["word"].tolist()]
    for seat in range(stack.game.seats):
        seen = stack.observe(np.full(len(stack), seat, np.int64)).astype("<f4", copy=False)
        sums = list(map(zlib.crc32, seen, sums))
    return [f"{checksum:08x}" for checksum in sums]


def result_of(game: Game, ending: int, scores: Sequence[int], rewards: Iterable[float]) -> dict[str, Any]:
    """A replay's `result`. `ending` is an index into the game's endings."""
    return {"ending": game.endings[ending], "scores": scores, "rewards": [round(r, 6) for r in rewards]}


def header(game: Game, version: int) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": version,
        "game": game.id,
        "options": game.options,
        "card_hash": game.card_hash,
    }


def compact(value: Any) -> str:
    """JSON with letters left readable, and anything unprintable escaped."""
    text = _readable(value)
    return text if text.isprintable() else json.dumps(value, separators=(",", ":"))


_readable = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def field_lines(fields: Mapping[str, Any]) -> str:
    return "".join(f' "{key}": {compact(value)},\n' for key, value in fields.items())


def file_text(fields: str, moves: Iterable[str]) -> str:
    """A line for each field, and one for each move."""
    lines = ",\n  ".join(moves)
    return "{\n" + fields + ' "moves": [' + (lines and "\n  " + lines) + "\n ]\n}\n"


class BriefWriter:
    """Holds, ready written, all that the replays of one game have in common."""

    def __init__(self, game: Game) -> None:
        self._header = field_lines(header(game, BRIEF))
        self._moves = {
            (seat, action): compact({"seat": seat, "action": name})
            for action, name in [*enumerate(game.action_names), (FORFEITS, FORFEIT)]
            for seat in range(game.seats)
        }

    def text(
        self,
        seed: int,
        players: Sequence[str],
        moves: Iterable[tuple[int, int]],
        result: Mapping[str, Any],
        digest: str,
    ) -> str:
        """`moves` are pairs of a seat and an action."""
        own = field_lines({"seed": seed, "players": players, "result": result, "digest": digest})
        return file_text(self._header + own, map(self._moves.__getitem__, moves))


brief_writer = functools.lru_cache(maxsize=2)(BriefWriter)
