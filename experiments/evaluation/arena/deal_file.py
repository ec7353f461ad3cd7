"""Played deals in a file of JSON lines, appended as they finish, from which a run resumes."""

import json
import os
import re
import sqlite3
import uuid
import weakref
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import count, islice
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import Field

from spin_env.agents.identity import Origin
from spin_env.agents.specs import without_version
from spin_env.core.errors import SpinError, note
from spin_env.core.game import Game
from spin_env.experiments.evaluation.arena.lineup import Contestant
from spin_env.experiments.evaluation.arena.matches import provenance
from spin_env.experiments.evaluation.arena.sessions import Played
from spin_env.files.formats import check_format
from spin_env.files.schema import Schema, parse
from spin_env.files.writing import write_atomically

ANOTHER_FOLDER = "choose another folder"

Entry = TypeVar("Entry", bound=Schema)


def lasting_provenance(game: Game, seed: int) -> dict[str, Any]:
    """What goes into the names of files that a later version must find again."""
    return provenance(game, seed) | {"package_version": "0.1.0"}  # the first release hashed its own


def fingerprints_of(contestants: Mapping[str, Contestant]) -> dict[str, str | None]:
    """As stored files know each agent: by its content, and by its spec if that is not its name."""
    found: dict[str, str | None] = {}
    for name, (spec, identity, *_) in contestants.items():
        content = identity.fingerprint if spec == name else f"{spec} {identity.fingerprint}".rstrip()
        found[name] = None if identity.origin is Origin.MEMORY else content
    return found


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


class Deal(Schema, Generic[Entry]):
    """All the games of a deal share a line, so that a torn line loses no half of a pair."""

    a: str
    b: str
    deal: int = Field(ge=0, lt=2**31)
    games: list[Entry]


class DealFile(ABC, Generic[Entry]):
    """Remembers only where each deal is, so that a run of any size fits in memory.

    Nothing tells whether an agent with no fingerprint, such as a function, is still the one that played
    before. Its games are kept under a name that no other run has.
    """

    FORMAT: ClassVar[tuple[str, int]]  # its name and version
    NEEDS_ACTIONS = False
    FIXED_SEATS = False  # whether A stays in seat 0
    line: type[Deal[Entry]]

    def __init__(self, path: Path, game: Game, seed: int, contestants: Mapping[str, Contestant]) -> None:
        self.path, self.game, self.seed = path, game, seed
        fingerprints = fingerprints_of(contestants)
        run = uuid.uuid4().hex[:12]
        self._kept_as = {name: f"{name}@{run}" for name, content in fingerprints.items() if content is None}
        agents = {self._kept_as.get(name, name): content or "" for name, content in fingerprints.items()}
        kind, version = self.FORMAT
        header = {"format": kind, "version": version, **provenance(game, seed), "agents": agents}
        self._header_line = json.dumps(header) + "\n"
        self._header = _Header.model_validate_json(self._header_line)
        self._pairings: defaultdict[tuple[str, str], int] = defaultdict(count().__next__)  # numbered
        self._index = sqlite3.connect("", check_same_thread=False)  # temporary, and on disk once it is large
        self._index.execute("CREATE TABLE deals (pairing, deal, byte, PRIMARY KEY (pairing, deal))")
        weakref.finalize(self, self._index.close)

    @abstractmethod
    def entries(self, played: Played) -> Iterable[dict[str, Any]]:
        """What the file keeps of each game."""

    @abstractmethod
    def cause(self, game: Entry) -> str:
        """Of the game's forfeit, or else empty."""

    def check(self, deal: Deal[Entry], where: str) -> None:
        if len(deal.games) != self.game.seats:
            raise SpinError(f"{where}: a deal holds one game for each of the {self.game.seats} seats")

    def create(self, lines: Iterable[str] = ()) -> None:
        write_atomically(self.path, self._header_line + "".join(lines))

    def open(self, move_seconds: float | None = 0) -> None:
        """Start the file, or check all that it holds. Deals lost to a shorter limit count as missing."""
        if not self.path.exists() or not self.path.stat().st_size:
            self.create()
        latest = None
        for where, entry, byte in self._parsed_lines():
            if latest is None or (isinstance(entry, dict) and "format" in entry):
                latest = self._checked_header(entry, where)
            else:
                deal = parse(self.line, entry, where)
                self.check(deal, where)
                if not any(_deserves_longer(self.cause(game), move_seconds) for game in deal.games):
                    self._note(deal.a, deal.b, deal.deal, byte)
        if latest != self._header:
            self._write(self._header_line)

    def missing(self, a: str, b: str, deals: int) -> list[int]:
        held = {deal for deal, _ in self._places(a, b, deals)}
        return [deal for deal in range(deals) if deal not in held]

    def deals(self, a: str, b: str, deals: int) -> Iterator[Deal[Entry]]:
        """The first deals of a pairing, in order and each once."""
        with self.path.open("rb") as file:
            for _, byte in self._places(a, b, deals):
                file.seek(byte)
                yield parse(self.line, json.loads(file.readline()), str(self.path))

    def append(self, played: Played) -> None:
        deals = played.records["deal"][:: self.game.seats].tolist()
        a, b = self._key(played.a, played.b)
        lines = list(self.lines_for(a, b, deals, self.entries(played)))
        byte = self._write("".join(lines))
        for deal, line in zip(deals, lines, strict=True):
            self._note(a, b, deal, byte)
            byte += len(line)

    def lines_for(self, a: str, b: str, deals: Iterable[int], entries: Iterable[Any]) -> Iterator[str]:
        entries = iter(entries)
        for deal in deals:
            line = {"a": a, "b": b, "deal": deal, "games": list(islice(entries, self.game.seats))}
            yield json.dumps(line, separators=(",", ":")) + "\n"

    def _key(self, a: str, b: str) -> tuple[str, str]:
        return self._kept_as.get(a, a), self._kept_as.get(b, b)

    def _note(self, a: str, b: str, deal: int, byte: int) -> None:
        self._index.execute("REPLACE INTO deals VALUES (?, ?, ?)", (self._pairings[a, b], deal, byte))

    def _places(self, a: str, b: str, deals: int) -> Iterator[tuple[int, int]]:
        query = "SELECT deal, byte FROM deals WHERE pairing = ? AND deal < ? ORDER BY deal"
        return self._index.execute(query, (self._pairings[self._key(a, b)], deals))

    def _write(self, text: str) -> int:
        """Append `text`, and return where it starts."""
        try:
            with self.path.open("ab") as file:
                start = file.tell()
                file.write(text.encode())
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise SpinError(f"cannot write {self.path}: {error.strerror}") from error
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

    def _checked_header(self, entry: Any, where: str) -> _Header:
        check_format(entry, self.path, newest=self._header.version, kind=self._header.format)
        found = parse(_Header, entry, where)
        for key in ("game", "seed", "options", "card_hash"):
            if getattr(found, key) != getattr(self._header, key):
                raise SpinError(
                    f"{self.path} holds games with {key} {getattr(found, key)!r:.200}, "
                    f"not {getattr(self._header, key)!r:.200}; {ANOTHER_FOLDER}"
                )
        for name, fingerprint in self._header.agents.items():
            if found.agents.get(name, fingerprint) != fingerprint:
                raise SpinError(
                    f"{name} has changed since it played the games in {self.path}; {ANOTHER_FOLDER}"
                )
        newer = {without_version(name): name for name in self._header.agents.keys() - found.agents.keys()}
        for name in found.agents.keys() - self._header.agents.keys():
            if successor := newer.get(without_version(name)):
                note(f"{self.path} holds games of {name}, not {successor}; name {name} to use them")
        return found


def _deserves_longer(cause: str, seconds: float | None) -> bool:
    """Whether a forfeit was for overrunning a shorter limit than this one."""
    found = re.fullmatch(r"no move within (\S+) seconds", cause)
    return found is not None and (seconds is None or float(found[1]) < float(f"{seconds:g}"))
