"""The games of one seating, kept in a file from which an interrupted run resumes."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from spin_env.core.errors import SpinError
from spin_env.core.records import Ints
from spin_env.core.stack import Stack
from spin_env.experiments.arena.recording import short_hash
from spin_env.experiments.arena.sessions import LOSS, NOBODY, WIN, Played, deal_seeds
from spin_env.files.schema import Schema, parse
from spin_env.files.writing import write_atomically
from spin_env.games.duel.cards.vocabulary import MAX_CARDS
from spin_env.games.duel.game import Duel

FORMAT, FORMAT_VERSION = "spin-env-balance-games", 1


class Outcome(NamedTuple):
    """One game."""

    result: int  # LOSS, DRAW or WIN, for seat 0
    ending: int  # an index into `Duel.endings`
    moves: int
    cards: tuple[int, int]  # for each seat, the set of cards that it had in play, as bits


_CardSet = Annotated[str, Field(pattern="^[0-9a-f]{1,32}$")]


class _File(Schema):
    format: str
    version: int
    settings: dict[str, Any]
    first_forfeit: str
    # One entry a game in each list, in the order of the deals.
    results: list[Annotated[int, Field(ge=LOSS, le=WIN)]]
    endings: list[Annotated[int, Field(ge=0, lt=len(Duel.endings))]]
    moves: list[Annotated[int, Field(ge=0, lt=2**31)]]
    cards_0: list[_CardSet]
    cards_1: list[_CardSet]


class Logbook:
    """Named after all that decides its games, so an edited card, crate or agent inherits none."""

    def __init__(self, folder: Path, settings: Mapping[str, Any]) -> None:
        self.settings = json.loads(json.dumps(settings))
        self.path = folder / f"{short_hash(self.settings)}.json"
        self.outcomes: list[Outcome] = []
        self.first_forfeit = ""
        stored = read_logbook(self.path)
        if stored is not None and stored[0] == self.settings:
            _, self.outcomes, self.first_forfeit = stored
        self._saved = len(self.outcomes)

    @property
    def deals(self) -> int:
        return len(self.outcomes) // Duel.seats

    def add(self, game: Duel, seed: int, played: Played) -> None:
        """Add the next deals. `played` must have kept its actions."""
        records = played.records
        results = np.where(records["seat"] == 0, records["result"], WIN - records["result"])
        cards = cards_played(game, deal_seeds(seed, records["deal"]), played.actions)
        columns = (results.tolist(), records["ending"].tolist(), records["moves"].sum(axis=1).tolist(), cards)
        self.outcomes += [Outcome(*outcome) for outcome in zip(*columns, strict=True)]
        causes = records["cause"][records["forfeiter"] != NOBODY]
        self.first_forfeit = self.first_forfeit or next(iter(causes), "")

    def save(self) -> None:
        if len(self.outcomes) == self._saved:
            return
        content = _File(
            format=FORMAT,
            version=FORMAT_VERSION,
            settings=self.settings,
            first_forfeit=self.first_forfeit,
            results=[outcome.result for outcome in self.outcomes],
            endings=[outcome.ending for outcome in self.outcomes],
            moves=[outcome.moves for outcome in self.outcomes],
            cards_0=[f"{outcome.cards[0]:x}" for outcome in self.outcomes],
            cards_1=[f"{outcome.cards[1]:x}" for outcome in self.outcomes],
        )
        write_atomically(self.path, json.dumps(content.model_dump(), separators=(",", ":")) + "\n")
        self._saved = len(self.outcomes)


def read_logbook(path: Path) -> tuple[dict[str, Any], list[Outcome], str] | None:
    """The settings, the games and the cause of the first forfeit. None if there is no such file."""
    damaged = f"{path} is damaged; delete it to play its games again"
    try:
        content = json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    except OSError as error:
        raise SpinError(f"cannot use {path.parent}: {error.strerror}") from error
    except (ValueError, RecursionError):
        raise SpinError(damaged) from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise SpinError(damaged)
    if isinstance(content.get("version"), int) and content["version"] > FORMAT_VERSION:
        raise SpinError(f"{path} has version {content['version']}, which is newer than this spin-env reads")
    file = parse(_File, content, damaged)
    columns: tuple[list[Any], ...] = (file.results, file.endings, file.moves, file.cards_0, file.cards_1)
    if any(len(column) != len(file.results) for column in columns) or len(file.results) % Duel.seats:
        raise SpinError(damaged)
    outcomes = [
        Outcome(result, ending, moves, (int(first, 16), int(second, 16)))
        for result, ending, moves, first, second in zip(*columns, strict=True)
    ]
    return file.settings, outcomes, file.first_forfeit


def cards_played(game: Duel, seeds: Ints, actions: Sequence[Sequence[int]]) -> list[tuple[int, int]]:
    """Go through the games again and watch the table, since `fly` plays a card that no action names."""
    stack = Stack.deal(game, seeds)
    lengths = np.array([len(moves) for moves in actions])
    script = np.zeros((lengths.max(), len(actions)), np.int64)
    for row, moves in enumerate(actions):
        script[: len(moves), row] = moves
    seen = np.zeros((len(actions), game.seats, MAX_CARDS), bool)
    in_play = stack.states["in_play"]
    for move, taken in enumerate(script):
        rows = np.flatnonzero(lengths > move)
        stack.step(taken[rows], rows)
        newest = stack.states["played"][rows].astype(np.int64) - 1  # a move puts at most one card into play
        rows, newest = rows[newest >= 0], newest[newest >= 0]
        seen[rows, in_play["owner"][rows, newest], in_play["card"][rows, newest]] = True
    packed = np.packbits(seen, axis=2, bitorder="little")
    return [(int.from_bytes(a.tobytes(), "little"), int.from_bytes(b.tobytes(), "little")) for a, b in packed]
