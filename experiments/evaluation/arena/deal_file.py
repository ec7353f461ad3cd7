"""Played deals in a file of JSON lines, appended as they finish, from which a run resumes."""

import json
import os
import sqlite3
import weakref
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import count, islice
from pathlib import Path
from typing import Any, ClassVar, Generic

from spin_env.agents.users.forfeits import MISHAPS, Fault
from spin_env.core.errors import SpinError, cannot
from spin_env.core.game import Game
from spin_env.experiments.evaluation.arena.aliases import ANOTHER_FOLDER, Aliases
from spin_env.experiments.evaluation.arena.deal_lines import Deal, Header, Stored
from spin_env.experiments.evaluation.arena.deals import provenance
from spin_env.experiments.evaluation.arena.lineup import Contestant
from spin_env.experiments.evaluation.arena.sessions import Played
from spin_env.files.formats import check_format
from spin_env.files.schema import parse
from spin_env.files.writing import write_atomically

_INDEX = "CREATE TABLE deals (pairing, deal, byte, batch, forfeited, had_mishap, PRIMARY KEY (pairing, deal))"


def lasting_provenance(game: Game, seed: int) -> dict[str, Any]:
    """What goes into the names of files that a later version must find again."""
    return provenance(game, seed) | {"package_version": "0.1.0"}  # the first release hashed its own


class DealFile(ABC, Generic[Stored]):
    """Remembers only where each deal is, so that a run of any size fits in memory. It never loses a line."""

    FORMAT: ClassVar[tuple[str, int]]  # its name and version
    NEEDS_ACTIONS = False
    FIXED_SEATS = False  # whether A stays in seat 0
    line: type[Deal[Stored]]

    def __init__(self, path: Path, game: Game, seed: int, contestants: Mapping[str, Contestant]) -> None:
        self.path, self.game, self.seed = path, game, seed
        self.aliases = Aliases(contestants)
        self._move_seconds: float | None = None
        self._last_header: Header | None = None
        self._pairings: defaultdict[tuple[str, str], int] = defaultdict(count().__next__)  # numbered
        self._index = sqlite3.connect("", check_same_thread=False)  # temporary, and on disk once it is large
        self._index.execute(_INDEX)
        weakref.finalize(self, self._index.close)

    @abstractmethod
    def entries(self, played: Played) -> Iterable[dict[str, Any]]:
        """What the file keeps of each game."""

    def check(self, deal: Deal[Stored], where: str) -> None:
        if len(deal.games) != self.game.seats:
            raise SpinError(f"{where}: a deal holds one game for each of the {self.game.seats} seats")

    def create(self, lines: Iterable[dict[str, Any]] = ()) -> None:
        write_atomically(self.path, json.dumps(self._header()) + "\n" + "".join(map(_text, lines)))

    def open(self, move_seconds: float | None = 0) -> set[str]:
        """Start the file, or check all that it holds. Return the agents whose dependencies have changed."""
        self._move_seconds = move_seconds
        if not self.path.exists() or not self.path.stat().st_size:
            self.create()
        for where, entry, byte in self._parsed_lines():
            if self._last_header is None or (isinstance(entry, dict) and "format" in entry):
                self._last_header = self._checked_header(entry, where)
                continue
            deal = parse(self.line, entry, where).upgraded()
            self.check(deal, where)
            if not deal.deserves_longer(move_seconds):
                self._note(deal.a, deal.b, deal.deal, byte, deal.batch, deal.faults)
        return self.aliases.settle()

    def write_header(self) -> None:
        """Once the aliases are certain, and before any deal is appended."""
        header = json.dumps(self._header())
        if Header.model_validate_json(header) != self._last_header:
            self._write(header + "\n")

    def held(self, a: str, b: str, deals: int, only_forfeited: bool = False) -> list[int]:
        """Which of the first deals of a pairing the file holds."""
        return self._select("deal", a, b, "deal < ? AND forfeited >= ?", deals, only_forfeited)

    def missing(self, a: str, b: str, deals: int) -> list[int]:
        return sorted(set(range(deals)).difference(self.held(a, b, deals)))

    def batch_of(self, a: str, b: str, deal: int) -> list[int]:
        (batch,) = self._select("batch", a, b, "deal = ?", deal)
        return self._select("deal", a, b, "batch = ?", batch)

    def deals(self, a: str, b: str, stop: int, start: int = 0) -> Iterator[Deal[Stored]]:
        """A range of a pairing's deals, in order and each once."""
        with self.path.open("rb") as file:
            for byte in self._select("byte", a, b, "? <= deal AND deal < ?", start, stop):
                file.seek(byte)
                yield parse(self.line, json.loads(file.readline()), str(self.path)).upgraded()

    def not_repeated(self, played: Played) -> Iterator[Deal[Stored]]:
        """The stored deals that went otherwise in `played`."""
        for line in self._lines(played):
            for stored in self.deals(played.a, played.b, line["deal"] + 1, line["deal"]):
                if not stored.is_repeated_by(parse(self.line, json.loads(_text(line)), "a deal")):
                    yield stored

    def forget_mishaps(self, a: str, b: str) -> None:
        self._index.execute("DELETE FROM deals WHERE pairing = ? AND had_mishap", (self._pairing(a, b),))

    def append(self, played: Played) -> None:
        lines = list(self._lines(played))
        texts = [_text(line) for line in lines]
        byte = self._write("".join(texts))
        for line, text in zip(lines, texts, strict=True):
            self._note(line["a"], line["b"], line["deal"], byte, line["batch"], line.get("faults", []))
            byte += len(text)

    def _lines(self, played: Played) -> Iterator[dict[str, Any]]:
        deals, entries = played.records["deal"][:: self.game.seats].tolist(), iter(self.entries(played))
        for deal, (checksum, faults) in zip(deals, played.marks, strict=True):
            line: dict[str, Any] = {"a": self.aliases[played.a], "b": self.aliases[played.b], "deal": deal}
            line |= {"games": list(islice(entries, self.game.seats)), "checksum": checksum, "batch": deals[0]}
            if faults:
                line["faults"] = faults
            if Fault.TIME in faults:
                line["move_seconds"] = self._move_seconds
            yield line

    def _header(self) -> dict[str, Any]:
        kind, version = self.FORMAT
        games = provenance(self.game, self.seed)
        return {"format": kind, "version": version, **games, **self.aliases.for_header()}

    def _note(self, a: str, b: str, deal: int, byte: int, batch: int, faults: list[Fault]) -> None:
        row = self._pairings[a, b], deal, byte, batch, bool(faults), not MISHAPS.isdisjoint(faults)
        self._index.execute("REPLACE INTO deals VALUES (?, ?, ?, ?, ?, ?)", row)

    def _pairing(self, a: str, b: str) -> int:
        return self._pairings[self.aliases.get(a, a), self.aliases.get(b, b)]

    def _select(self, column: str, a: str, b: str, condition: str, *values: int) -> list[int]:
        query = f"SELECT {column} FROM deals WHERE pairing = ? AND {condition} ORDER BY deal"
        return [value for (value,) in self._index.execute(query, (self._pairing(a, b), *values))]

    def _write(self, text: str) -> int:
        """Append `text`, and return where it starts."""
        with cannot(f"write {self.path}"), self.path.open("ab") as file:
            start = file.tell()
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        return start

    def _parsed_lines(self) -> Iterator[tuple[str, Any, int]]:
        """Each line and where it starts. At the end, a last line that an interruption tore is cut off."""
        byte, line, started = 0, b"\n", False
        with self.path.open("rb") as file:
            for number, line in enumerate(file, 1):
                where = f"{self.path}, line {number}"
                if line.strip():
                    try:
                        entry = json.loads(line)
                    except (ValueError, RecursionError):
                        if started and not line.endswith(b"\n"):
                            os.truncate(self.path, byte)
                            return
                        advice = "delete the line to play its deal again" if started else ANOTHER_FOLDER
                        raise SpinError(f"{where} is not JSON; {advice}") from None
                    started = True
                    yield where, entry, byte
                byte += len(line)
        if not line.endswith(b"\n"):
            self._write("\n")

    def _checked_header(self, entry: Any, where: str) -> Header:
        check_format(entry, self.path, newest=self.FORMAT[1], kind=self.FORMAT[0])
        found = parse(Header, entry, where)
        own = json.loads(json.dumps(provenance(self.game, self.seed)))
        for key in ("game", "seed", "options", "card_hash"):
            if entry[key] != own[key]:
                difference = f"{key} {entry[key]!r:.200}, not {own[key]!r:.200}"
                raise SpinError(f"{self.path} holds games with {difference}; {ANOTHER_FOLDER}")
        self.aliases.read_header(found.agents, found.dependencies, self.path)
        return found


def _text(line: dict[str, Any]) -> str:
    return json.dumps(line, separators=(",", ":")) + "\n"
