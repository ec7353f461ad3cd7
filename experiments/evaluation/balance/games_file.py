"""The file in which a study keeps the games of one seating."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.core.records import Ints
from spin_env.core.stack import Stack
from spin_env.experiments.evaluation.arena.aliases import fingerprints_of
from spin_env.experiments.evaluation.arena.deal_file import DealFile, lasting_provenance
from spin_env.experiments.evaluation.arena.deal_lines import Deal, StoredGame
from spin_env.experiments.evaluation.arena.lineup import Contestant
from spin_env.experiments.evaluation.arena.recording import short_hash
from spin_env.experiments.evaluation.arena.records import LOSS, WIN
from spin_env.experiments.evaluation.arena.sessions import Played
from spin_env.experiments.evaluation.arena.side_by_side import deal_seeds
from spin_env.files.formats import check_format
from spin_env.files.schema import parse
from spin_env.games.duel.cards.vocabulary import MAX_CARDS
from spin_env.games.duel.game import Duel

FORFEIT = Duel.endings.index("forfeit")


class KeptGame(StoredGame):
    """One game."""

    result: int = Field(ge=LOSS, le=WIN)  # for seat 0
    ending: int = Field(ge=0, lt=len(Duel.endings))
    moves: int = Field(ge=0, lt=2**31)
    # For each seat, the set of cards that it had in play, as bits.
    cards: list[Annotated[str, Field(pattern="^[0-9a-f]{1,32}$")]] = Field(min_length=2, max_length=2)
    cause: str = ""  # of a forfeit

    def forfeit_cause(self) -> str:
        return self.cause

    def had(self, seat: int, card: int) -> int:
        return int(self.cards[seat], 16) >> card & 1


class GamesFile(DealFile[KeptGame]):
    """Named after all that decides its games, so an edited card, crate or agent inherits none."""

    FORMAT = ("spin-env-balance-games", 3)
    NEEDS_ACTIONS = True
    FIXED_SEATS = True
    line = Deal[KeptGame]

    def __init__(self, folder: Path, game: Duel, seed: int, agents: Mapping[str, Contestant]) -> None:
        """`agents` has the players of seats 0 and 1, in that order, or one that plays both."""
        self.a, self.b = next(iter(agents)), list(agents)[-1]
        seats = {} if self.a == self.b else {"first_seat": self.a}
        name = short_hash(lasting_provenance(game, seed) | {"agent": fingerprints_of(agents)} | seats)
        super().__init__(folder / f"{name}.jsonl", game, seed, agents)
        self.version_1 = self.path.with_suffix(".json")

    def outcomes(self, deals: int) -> list[KeptGame]:
        return [game for deal in self.deals(self.a, self.b, deals) for game in deal.games]

    def entries(self, played: Played) -> Iterator[dict[str, Any]]:
        records = played.records
        results = np.where(records["seat"] == 0, records["result"], WIN - records["result"])
        actions = [transcript.actions for transcript in played.transcripts]
        cards = cards_played(self.game, deal_seeds(self.seed, records["deal"]), actions)
        columns = (results.tolist(), records["ending"].tolist(), records["moves"].sum(axis=1).tolist())
        return _entries(*columns, ([f"{bits:x}" for bits in both] for both in cards), records["cause"])

    def create(self, lines: Iterable[dict[str, Any]] = ()) -> None:
        """Start with the games of version 1, which had a JSON object of columns, if there are any."""
        if self.version_1.exists():
            games = _read_version_1(self.version_1)
            a, b, deals = self.aliases[self.a], self.aliases[self.b], range(len(games) // 2)
            lines = (
                {"a": a, "b": b, "deal": deal, "games": games[2 * deal : 2 * deal + 2]} for deal in deals
            )
        super().create(lines)


def _entries(*columns: Iterable[Any]) -> Iterator[dict[str, Any]]:
    for row in zip(*columns, strict=True):
        yield {key: value for key, value in zip(KeptGame.model_fields, row, strict=True) if value != ""}


def _read_version_1(path: Path) -> list[dict[str, Any]]:
    try:
        old = json.loads(path.read_bytes())
        check_format(old, path, newest=1, kind=GamesFile.FORMAT[0])
        cards = map(list, zip(old["cards_0"], old["cards_1"], strict=True))
        causes = [old["first_forfeit"] if ending == FORFEIT else "" for ending in old["endings"]]
        games = list(_entries(old["results"], old["endings"], old["moves"], cards, causes))
        for game in games:
            parse(KeptGame, game, "a game")
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise SpinError(f"{path} is damaged ({error}); delete it to play its games again") from None
    return games


def cards_played(game: Game, seeds: Ints, actions: Sequence[Sequence[int]]) -> list[tuple[int, int]]:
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
