"""What a replay file may hold. Import this lazily, as it needs pydantic."""

import json
import re
from typing import Annotated, Any

from pydantic import Field

from spin_env.core.errors import SpinError
from spin_env.core.stream import MAX_SEED
from spin_env.files.formats import check_format
from spin_env.files.schema import Schema, parse
from spin_env.replays.brief import BRIEF, FORMAT, FULL, PLAYED_ON

_MOVES = re.compile(r'"moves"\s*:\s*\[\s*')
_COMMA = re.compile(r"\s*,?\s*")

MoveNumber = Annotated[str, Field(pattern=r"^(0|[1-9][0-9]{0,8})$")]


class BriefMove(Schema):
    seat: Annotated[int, Field(ge=0)]
    action: str


class Move(BriefMove):
    told: str
    change: dict[str, Any]


class Result(Schema):
    ending: str
    scores: list[int]
    rewards: list[Annotated[float, Field(allow_inf_nan=False)]]


class Notes(Schema):
    setting: str = ""
    djs: list[str] = Field(default_factory=list)
    narration: dict[MoveNumber, str] = Field(default_factory=dict)


class Stint(Schema):
    until: Annotated[int, Field(ge=1)]
    players: list[str]


class Recording(Schema):
    format: str
    version: int
    game: str
    options: dict[str, Any]
    card_hash: str
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)]
    players: list[str]
    result: Result | None
    notes: Notes = Field(default_factory=Notes)
    moves: list[Any]  # checked one by one, so that a fault is named by its move


class FullRecording(Recording):
    start: dict[str, Any]


class BriefRecording(Recording):
    digest: str


class PlayedOnRecording(FullRecording):
    earlier_players: list[Stint]


_FORMS: dict[int, Any] = {FULL: FullRecording, BRIEF: BriefRecording, PLAYED_ON: PlayedOnRecording}


def read_recording(text: str | bytes) -> dict[str, Any]:
    """The fields of a replay, with their types checked."""
    data: dict[str, Any] = _parse_json(text)
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise SpinError(f'not a replay: it lacks "format": "{FORMAT}"')
    version = check_format(data, "the replay", max(_FORMS), FORMAT)
    recording: Recording = parse(_FORMS[version], data, "damaged")
    seats = len(recording.players)
    for number, move in enumerate(recording.moves, 1):
        if parse(BriefMove if version == BRIEF else Move, move, f"fails at move {number}").seat >= seats:
            raise SpinError(f"fails at move {number}: it names seat {move['seat']} of {seats} players")
    if any(len(stint["players"]) != seats for stint in data.get("earlier_players", [])):
        raise SpinError(f"damaged: earlier_players needs a name for each of {seats} players")
    result = recording.result
    if result and not len(result.scores) == len(result.rewards) == seats:
        raise SpinError(f"damaged: the result needs a score and a reward for each of {seats} players")
    return data


def _parse_json(text: str | bytes) -> Any:
    try:
        return json.loads(text)  # which tells the encoding of bytes from how they begin
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            raise SpinError("not a replay: it is empty") from None
        move = _broken_move(error.doc[: error.pos])
        where = f"fails at move {move}: " if move else ""
        raise SpinError(f"{where}broken JSON at line {error.lineno}: {error.msg}") from None
    except UnicodeError:
        raise SpinError("not a replay: it is not UTF-8 text") from None
    except (ValueError, RecursionError):
        raise SpinError("not a replay: its JSON is nested too deeply, or holds an endless number") from None


def _broken_move(text: str) -> int:
    """The move in which the sound start of a file breaks off, or 0 if that is outside the moves."""
    gap, number = _MOVES.search(text), 0
    while gap and not text.startswith("]", gap.end()):
        number += 1
        try:
            gap = _COMMA.match(text, json.JSONDecoder().raw_decode(text, gap.end())[1])
        except ValueError:
            return number
    return 0
