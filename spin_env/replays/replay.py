"""Recorded games, of any `Game`: recording, checking by playing again, and stepping through."""

import contextlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from spin_env.core.errors import SpinError, cannot, whole_number
from spin_env.core.game import ALL_SEATS, Game
from spin_env.core.records import Records
from spin_env.core.stack import Stack, as_actions
from spin_env.core.stream import checked_seed
from spin_env.files.plain_text import plain_line
from spin_env.files.writing import write_atomically
from spin_env.games import make_game
from spin_env.replays.brief import (
    FORFEIT,
    FULL,
    PLAYED_ON,
    compact,
    digests,
    field_lines,
    file_text,
    header,
    result_of,
)
from spin_env.replays.changes import Json, apply_change, change_between
from spin_env.replays.format import read_recording
from spin_env.replays.players import Stint, players_at

MAX_BYTES = 16 * 2**20


class ReplayMismatch(SpinError):
    """A well-formed replay that today's rules do not reproduce. It can still be shown unchecked."""


@dataclass(frozen=True)
class Frame:
    """The table after move `number`. Frame 0 is the deal, with no seat, action or words."""

    game: Game
    number: int
    seat: int | None
    action: str
    told: str
    narration: str  # a person's own words
    position: Json  # shares parts with other frames: read it only

    @cached_property
    def state(self) -> Records:
        """The position as the methods of `Game` take it."""
        try:
            return self.game.from_position(self.position, 0)
        except SpinError as error:
            raise SpinError(plain_line(f"the table {_at(self.number)} cannot be shown: {error}")) from error


class Replay:
    """One recorded game. Make one with `record`, `load` or `from_json`."""

    def __init__(self, data: Json, game: Game) -> None:
        self._digest: str | None = data.pop("digest", None)
        self._data = data
        self.game = game
        self.seed: int = data["seed"]
        self.players: list[str] = data["players"]
        self.earlier_players: list[Stint] = data.get("earlier_players", [])  # if the game was played on
        self.result: Json | None = data["result"]  # ending, scores and rewards; None if left unfinished
        self.notes: Json = data.get("notes", {})
        self.moves: list[Json] = data["moves"]  # each has seat, action, told and change
        self.checked = False  # whether today's rules are known to play this same game

    @classmethod
    def record(
        cls,
        game: Game,
        seed: int,
        actions: Sequence[int],
        players: Sequence[str],
        forfeit: bool = False,
        notes: Mapping[str, Any] | None = None,
        earlier_players: Sequence[Stint] = (),
    ) -> Self:
        """The game that `actions` play from the deal of `seed`, finished or not.

        With `forfeit`, the seat to move after the last action forfeited. `notes` may hold a `setting`,
        `djs` (a text for each seat) and `narration` (move number to text; 0 is before the first move).
        Each of `earlier_players` has the `players` who held the seats `until` a move, before these did.
        """
        if len(players) != game.seats:
            raise SpinError(f"{game.name} needs {game.seats} players' names, not {len(players)}")
        seed = checked_seed(whole_number("seed", seed, 0, 2**64 - 1))
        stack = Stack.deal(game, [seed])
        start, moves, returns = game.to_position(stack.state(0)), [], np.zeros(game.seats)
        for move in _full_moves(stack, [*map(game.action_name, actions), *[FORFEIT] * bool(forfeit)]):
            moves.append(move)
            returns += stack.states["rewards"][0]
        kept = {key: value for key, value in (notes or {}).items() if value}
        data = {
            **header(game, PLAYED_ON if earlier_players else FULL),
            "seed": seed,
            "players": list(players),
            **({"earlier_players": list(earlier_players)} if earlier_players else {}),
            "result": _result(stack, returns),
            **({"notes": kept} if kept else {}),
            "start": start,
            "moves": moves,
        }
        # Through JSON, so that a replay is the same before and after it is saved.
        replay = cls(read_recording(json.dumps(data)), game)
        replay.checked = True
        return replay

    @classmethod
    def from_json(cls, text: str | bytes, check: bool = True) -> Self:
        """Read a replay and, unless told not to, check it by playing it again."""
        if len(text) > MAX_BYTES:
            raise SpinError(f"too large for a replay, which may have {MAX_BYTES // 2**20} MiB")
        data = read_recording(text)
        _refuse_files(data["options"])
        game = make_game(data["game"], **data["options"])
        if len(data["players"]) != game.seats:
            raise SpinError(f"damaged: {game.name} has {game.seats} players, not {len(data['players'])}")
        replay = cls(_filled_in(data, game) if "digest" in data else data, game)
        if check:
            replay.check()
        return replay

    @classmethod
    def load(cls, path: str | os.PathLike[str], check: bool = True) -> Self:
        """`from_json` for a file. No other file is read, whatever the replay says."""
        with cannot(f"read {path}"), Path(path).open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        try:
            return cls.from_json(content, check)
        except SpinError as error:
            raise type(error)(plain_line(f"{path}: {error}")) from error

    def to_json(self) -> str:
        """The text of a file in the full form."""
        if self._digest is not None and not self.checked:
            self.check()  # or else what today's rules made of a brief replay would pass for the game
        fields = {key: value for key, value in self._data.items() if key != "moves"}
        return file_text(field_lines(fields), map(compact, self.moves))

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(Path(path), self.to_json())

    def players_at(self, number: int) -> list[str]:
        """Who held the seats when move `number` was made, counting from 1."""
        return players_at(number, self.earlier_players, self.players)

    def seat_label(self, seat: int) -> str:
        earlier = [f"{stint['players'][seat]} to move {stint['until']}" for stint in self.earlier_players]
        return f"player_{seat} ({', then '.join([*earlier, self.players[seat]])})"

    def check(self) -> None:
        """Play the game again from its seed, and raise `ReplayMismatch` at the first move that differs."""
        game, number = self.game, 0
        same_cards = self._data["card_hash"] == game.card_hash
        stack = Stack.deal(game, [self.seed])
        position, returns = self._data["start"], np.zeros(game.seats)
        try:
            _compare(stack, position)
            for move in self.moves:
                number += 1
                if stack.running[0] and move["seat"] != stack.to_move[0]:
                    raise SpinError(f"seat {stack.to_move[0]} is to move, not seat {move['seat']}")
                _take(stack, move["action"])
                returns += stack.states["rewards"][0]
                position = apply_change(position, move["change"])
                _compare(stack, position)
            if not _agree(self.result, _result(stack, returns)):
                recorded, played = (_describe(result) for result in (self.result, _result(stack, returns)))
                raise SpinError(f"after it the result is {played}, but the file has {recorded}")
            if self._digest not in (None, *digests(stack)):
                raise SpinError("after it the rules give another table than the file's digest stands for")
        except SpinError as error:
            cards = "" if same_cards else " (it was recorded with other cards)"
            raise ReplayMismatch(f"fails {_at(number)}: {error}{cards}") from error
        if not same_cards:
            raise ReplayMismatch("its card hash differs: it was recorded with other cards")
        self.checked = True

    def frames(self, seat: int = ALL_SEATS) -> Iterator[Frame]:
        """The deal, then each move.

        A checked replay is told afresh, as `seat` knew it. Any other gives its recorded positions and
        words (a spectator's), and runs no rule.
        """
        seat = whole_number("seat", seat, ALL_SEATS, self.game.seats - 1)
        narration = self.notes.get("narration", {})
        stack = Stack.deal(self.game, [self.seed]) if self.checked else None
        position = self._data["start"]
        yield Frame(self.game, 0, None, "", "", narration.get("0", ""), position)
        for number, move in enumerate(self.moves, 1):
            try:
                position = apply_change(position, move["change"])
            except SpinError as error:
                raise SpinError(f"fails {_at(number)}: {error}") from error
            told = move["told"] if stack is None else _play(stack, move["action"], seat)
            said = narration.get(str(number), "")
            yield Frame(self.game, number, move["seat"], move["action"], told, said, position)


def _full_moves(stack: Stack, names: Iterable[str]) -> Iterator[Json]:
    """Take each action, and yield it as a full replay holds it."""
    position = stack.game.to_position(stack.state(0))
    for name in names:
        seat, told = int(stack.to_move[0]), _play(stack, name, ALL_SEATS)
        before, position = position, stack.game.to_position(stack.state(0))
        yield {"seat": seat, "action": name, "told": told, "change": change_between(before, position)}


def _filled_in(brief: Json, game: Game) -> Json:
    """A brief replay in the full form. From a move that the rules refuse on, the table stays as it is."""
    stack = Stack.deal(game, [brief["seed"]])
    start = game.to_position(stack.state(0))
    moves = [
        move | {"told": f"player_{move['seat']}: {move['action']}", "change": {}} for move in brief["moves"]
    ]
    with contextlib.suppress(SpinError):
        for move, played in zip(moves, _full_moves(stack, [move["action"] for move in moves]), strict=True):
            move.update(told=played["told"], change=played["change"])
    return json.loads(json.dumps(brief | {"version": FULL, "start": start, "moves": moves}))  # type: ignore[no-any-return]


def _refuse_files(options: Json) -> None:
    """The two options that could name a file must hold their contents instead."""
    cards, crates = options.get("cards") or [], options.get("crates", [])
    if not isinstance(cards, list) or not all(isinstance(card, dict) for card in cards):
        raise SpinError("damaged: options.cards must list the cards themselves; a replay may not name a file")
    for crate in crates if isinstance(crates, list) else [crates]:
        if not isinstance(crate, dict) and crate not in ("standard", "printed", "random"):
            raise SpinError("damaged: options.crates must count each card; a replay may not name a file")
    if "game" in options:
        raise SpinError("damaged: 'game' is not an option")


def _take(stack: Stack, name: str) -> None:
    if not stack.running[0]:
        raise SpinError("the game is already over")
    if name == FORFEIT:
        stack.forfeit(0)
    else:
        stack.step(as_actions([stack.game.action_index(name)]))


def _play(stack: Stack, name: str, seat: int) -> str:
    """Take an action, and tell it as `seat` may know it."""
    game, before = stack.game, stack.state(0)
    _take(stack, name)
    if name == FORFEIT:
        return f"player_{before['to_move'][0]} forfeits."
    return game.tell(before, game.action_index(name), stack.state(0), seat)


def _compare(stack: Stack, recorded: Json) -> None:
    game = stack.game
    played = json.loads(json.dumps(game.to_position(stack.state(0))))
    if played == recorded:
        return
    try:  # an older form of the same position is no fault
        if game.to_position(game.from_position(recorded, 0)) == game.to_position(stack.state(0)):
            return
    except SpinError:
        pass
    key = next(key for key in played | recorded if played.get(key, ...) != recorded.get(key, ...))
    raise SpinError(f"the rules give another {key!r:.40} than the file has")


def _result(stack: Stack, returns: NDArray[np.float64]) -> Json | None:
    if stack.running[0]:
        return None
    ending, scores = int(stack.states["ending"][0]) - 1, stack.game.scores(stack.states)[0]
    return result_of(stack.game, ending, scores.tolist(), returns.tolist())


def _agree(one: Json | None, other: Json | None) -> bool:
    """A match sums rewards to single precision, so those may differ in their last digit."""
    if one is None or other is None:
        return one is other
    exact = all(one[key] == other[key] for key in ("ending", "scores"))
    return exact and np.allclose(one["rewards"], other["rewards"], rtol=1e-6, atol=2e-6)


def _describe(result: Json | None) -> str:
    return "none (unfinished)" if result is None else f"{json.dumps(result):.120}"


def _at(number: int) -> str:
    return f"at move {number}" if number else "at the deal, before move 1"
