"""A tournament's results file: JSON lines, appended as deals finish, from which a run resumes."""

import contextlib
import json
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sized
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import filelock
import numpy as np
from pydantic import Field, FiniteFloat

from spin_env.core.errors import SpinError, one_of
from spin_env.core.game import Game
from spin_env.core.records import Records
from spin_env.experiments.arena.matches import provenance
from spin_env.experiments.arena.sessions import NOBODY, Played, record_dtype
from spin_env.files.schema import Schema, parse
from spin_env.files.writing import write_atomically

FORMAT, FORMAT_VERSION = "spin-env-results", 1
_RESULTS = ("loss", "draw", "win")
_ANOTHER_FOLDER = "choose another folder with --out"

_Whole = Annotated[int, Field(gt=-(2**31), lt=2**31)]


class _Header(Schema):
    """The first line, written again whenever new agents or another package version add to the file."""

    format: str
    version: int
    game: str
    options: dict[str, Any]
    card_hash: str
    seed: int
    package_version: str
    agents: dict[str, str]  # the fingerprint of each


class _Forfeit(Schema):
    seat: int
    cause: str


class _Game(Schema):
    seat: int
    result: Literal["loss", "draw", "win"]
    ending: str
    rewards: list[FiniteFloat]
    scores: list[_Whole]
    measures: dict[str, list[FiniteFloat]]
    moves: tuple[_Whole, _Whole] = Field(strict=False)
    seconds: tuple[FiniteFloat, FiniteFloat] = Field(strict=False)
    forfeit: _Forfeit | None = None


class _Deal(Schema):
    """All the games of a deal share a line, so that a torn line loses no half of a pair."""

    a: str
    b: str
    deal: int = Field(ge=0, lt=2**31)
    games: list[_Game]


class Ledger:
    """The deals in a results file, each counted once."""

    def __init__(self, path: Path, game: Game) -> None:
        self.path = path
        self.game = game
        self._measures = list(game.measures(np.zeros(0, game.state_dtype)))
        self._dtype = record_dtype(game.seats, self._measures)
        self._records: defaultdict[tuple[str, str], list[Records]] = defaultdict(list)
        self._done: defaultdict[tuple[str, str], set[int]] = defaultdict(set)

    @classmethod
    @contextlib.contextmanager
    def open(cls, path: Path, game: Game, seed: int, fingerprints: Mapping[str, str]) -> Iterator[Self]:
        """Start or resume a results file, and keep other runs out of it meanwhile."""
        header = _Header(
            format=FORMAT, version=FORMAT_VERSION, agents=dict(fingerprints), **provenance(game, seed)
        )
        header = _Header.model_validate_json(header.model_dump_json())  # as it will read back
        ledger = cls(path, game)
        with contextlib.ExitStack() as held:
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                held.enter_context(filelock.FileLock(path.with_name(f".{path.name}.lock"), timeout=0))
                ledger._resume(header)
            except filelock.Timeout:
                raise SpinError(f"another tournament is writing to {path}; {_ANOTHER_FOLDER}") from None
            except OSError as error:
                raise SpinError(f"cannot use {path}: {error.strerror}") from error
            yield ledger

    def missing(self, a: str, b: str, deals: int) -> list[int]:
        return [deal for deal in range(deals) if deal not in self._done[a, b]]

    def records(self, a: str, b: str, deals: int) -> Records:
        """The games of the first `deals` deals of a pairing, in order."""
        records = np.concatenate(self._records[a, b])
        records = records[records["deal"] < deals]
        return records[np.argsort(records["deal"], kind="stable")]

    def append(self, played: Played) -> None:
        deals = [
            {
                "a": played.a,
                "b": played.b,
                "deal": int(games[0]["deal"]),
                "games": list(map(self._to_json, games)),
            }
            for games in played.records.reshape(-1, self.game.seats)
        ]
        self._write("".join(json.dumps(deal, separators=(",", ":")) + "\n" for deal in deals))
        self._keep(played.a, played.b, played.records)

    def _keep(self, a: str, b: str, records: Records) -> None:
        self._records[a, b].append(records)
        self._done[a, b].update(records["deal"].tolist())

    def _write(self, text: str) -> None:
        try:
            with self.path.open("ab") as file:
                file.write(text.encode())
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise SpinError(f"cannot write {self.path}: {error.strerror}") from error

    def _resume(self, header: _Header) -> None:
        header_line = json.dumps(header.model_dump()) + "\n"
        if not self.path.exists() or not self.path.stat().st_size:
            write_atomically(self.path, header_line)
            return
        latest = None
        for where, entry in self._entries():
            if latest is None or (isinstance(entry, dict) and "format" in entry):
                latest = self._checked_header(entry, header, where)
                continue
            deal = parse(_Deal, entry, where)
            if deal.deal not in self._done[deal.a, deal.b]:
                self._keep(deal.a, deal.b, self._from_json(deal, where))
        if latest != header:
            self._write(header_line)

    def _entries(self) -> Iterator[tuple[str, Any]]:
        """Each line, parsed. Once all are read, a last line that an interruption tore is cut off."""
        whole, line, started = 0, b"\n", False
        with self.path.open("rb") as file:
            for number, line in enumerate(file, 1):
                where = f"{self.path}, line {number}"
                if line.strip():
                    try:
                        entry = json.loads(line)
                    except (ValueError, RecursionError):
                        if started and not line.endswith(b"\n"):
                            os.truncate(self.path, whole)
                            return
                        advice = "delete the line to play its deal again" if started else _ANOTHER_FOLDER
                        raise SpinError(f"{where} is not JSON; {advice}") from None
                    started = True
                    yield where, entry
                whole += len(line)
        if not line.endswith(b"\n"):
            self._write("\n")

    def _checked_header(self, entry: Any, wanted: _Header, where: str) -> _Header:
        if not isinstance(entry, dict) or entry.get("format") != FORMAT:
            raise SpinError(f"{self.path} is not a spin-env results file; {_ANOTHER_FOLDER}")
        if isinstance(entry.get("version"), int) and entry["version"] > FORMAT_VERSION:
            raise SpinError(
                f"{self.path} has format version {entry['version']}, and this spin-env reads up to "
                f"{FORMAT_VERSION}; upgrade spin-env"
            )
        found = parse(_Header, entry, where)
        for key in ("game", "seed", "options", "card_hash"):
            if getattr(found, key) != getattr(wanted, key):
                raise SpinError(
                    f"{self.path} holds games with {key} {getattr(found, key)!r:.200}, "
                    f"not {getattr(wanted, key)!r:.200}; {_ANOTHER_FOLDER}"
                )
        for name, fingerprint in wanted.agents.items():
            if found.agents.get(name, fingerprint) != fingerprint:
                raise SpinError(
                    f"{name} has changed since it played the games in {self.path}; {_ANOTHER_FOLDER}"
                )
        return found

    def _to_json(self, record: Any) -> dict[str, Any]:
        entry = {
            "seat": int(record["seat"]),
            "result": _RESULTS[record["result"]],
            "ending": self.game.endings[record["ending"]],
            "rewards": record["rewards"].tolist(),
            "scores": record["scores"].tolist(),
            "measures": {name: record["measures"][name].tolist() for name in record["measures"].dtype.names},
            "moves": record["moves"].tolist(),
            "seconds": [round(seconds, 7) for seconds in record["seconds"].tolist()],
        }
        if record["forfeiter"] != NOBODY:
            entry["forfeit"] = {"seat": int(record["forfeiter"]), "cause": record["cause"]}
        return entry

    def _from_json(self, deal: _Deal, where: str) -> Records:
        seats, endings = self.game.seats, self.game.endings
        if [game.seat for game in deal.games] != list(range(seats)):
            raise SpinError(f"{where}: a deal holds one game for each of the {seats} seats, in order")
        rows = []
        for game in deal.games:
            per_seat: list[Sized] = [game.rewards, game.scores, *game.measures.values()]
            if any(len(values) != seats for values in per_seat):
                raise SpinError(f"{where}: rewards, scores and measures hold one number a seat")
            if sorted(game.measures) != sorted(self._measures):
                raise SpinError(f"{where}: measures should be {self._measures}, not {list(game.measures)}")
            if game.forfeit and game.forfeit.seat not in range(seats):
                raise SpinError(f"{where}: there is no seat {game.forfeit.seat} to forfeit")
            ending = endings.index(one_of(f"ending in {where}:", game.ending, endings))
            forfeit = (game.forfeit.seat, game.forfeit.cause) if game.forfeit else (NOBODY, "")
            measures = tuple(game.measures[name] for name in self._measures)
            outcome = (deal.deal, game.seat, _RESULTS.index(game.result), ending, *forfeit)
            rows.append((*outcome, game.rewards, game.scores, measures, game.moves, game.seconds))
        return np.array(rows, self._dtype)
