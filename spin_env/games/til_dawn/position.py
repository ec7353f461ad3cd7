"""A state as a JSON-ready dict, and back. Whatever is accepted here is safe for the kernels."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from spin_env.core.errors import SpinError, unknown
from spin_env.core.game import RUNNING
from spin_env.core.records import Records, dtype_of
from spin_env.core.stream import derive
from spin_env.files.formats import check_format
from spin_env.files.schema import Schema, parse
from spin_env.games.til_dawn.consistency import cards_in_play, check
from spin_env.games.til_dawn.engine import state as the
from spin_env.games.til_dawn.engine.cards import (
    ALL_CARDS,
    CARD_NAMES,
    NO_CARD,
    SCENE_NAMES,
    VIRTUES,
    cards_in,
)
from spin_env.games.til_dawn.engine.schedule import DJ_COUNT, KING, LINEUP, PAY, mover
from spin_env.games.til_dawn.engine.state import State

VERSION = 1

Seat = Annotated[int, Field(ge=0, le=2)]
Bet = Annotated[int, Field(ge=0, le=3)]
Chips = Annotated[int, Field(ge=0, le=12)]


class _DJ(Schema):
    hope: int = Field(default=0, ge=0, le=999)
    chips: Chips = 0
    slots: list[str | None] = Field(default=[None] * 5, min_length=5, max_length=5)
    library: list[str] = Field(default=[], max_length=5)
    just_cut: bool = False
    switched: list[bool] = Field(default=[False, False], min_length=2, max_length=2)
    redrawn: bool = False


class _Flip(Schema):
    theme: str | None = None
    act: str | None = None
    dj_bet: Bet = 0
    world_bet: Bet = 0
    dj_card: str | None = None
    world_card: str | None = None
    trumped: bool = False
    dj_won: bool = False


class _Compared(Schema):
    card: str | None
    outcome: str


class _Challenge(Schema):
    dj: Seat | None = None
    inertia: list[str] = Field(min_length=3, max_length=3)
    trump: Annotated[int, Field(ge=2, le=4)] | None = None
    compared: list[_Compared] = Field(default=[], max_length=3)


class _Position(Schema):
    version: int = VERSION
    scene: str = SCENE_NAMES[0]
    phase: str | None = None
    order: list[Seat] | None = None
    dj: Seat | None = None
    rounds: int = Field(default=0, ge=0, le=4)
    to_move: Seat | None = None
    djs: list[_DJ] = Field(default=[], max_length=3)
    world_chips: Chips = 0
    flip: _Flip = _Flip()
    meeting: list[str] = Field(default=[], max_length=2)
    challenge: _Challenge | None = None
    put_away: list[str] = Field(default=[])
    returned: list[str] = Field(default=[])
    returned_earlier: list[str] = Field(default=[])
    ending: str | None = None
    rewards: list[Annotated[float, Field(ge=-1, le=100)]] = Field(
        default=[0, 0, 0], min_length=3, max_length=3
    )
    story: Annotated[int, Field(ge=0, lt=the.STORIES)] | None = None
    stream: Annotated[str, Field(pattern="^[0-7][0-9a-f]{15}$")] | None = None  # JSON tools round big numbers


def to_position(s: State) -> dict[str, Any]:
    flip, challenge = s.flip, s.challenge
    return {
        "version": VERSION,
        "scene": SCENE_NAMES[s.scene],
        "phase": the.PHASES[s.phase],
        "order": [int(seat) for seat in s.order if seat != the.NONE],
        "dj": int(s.order[s.turn]),
        "rounds": int(s.rounds),
        "to_move": int(s.to_move),
        "djs": [
            {
                "hope": int(s.hope[seat]),
                "chips": int(s.chips[seat]),
                "slots": _names(booth.slots),
                "library": _names(booth.library[: booth.library_size]),
                "just_cut": bool(booth.just_cut),
                "switched": [bool(side) for side in booth.switched],
                "redrawn": bool(booth.redrawn),
            }
            for seat, booth in enumerate(s.booths)
        ],
        "world_chips": int(s.world_chips),
        "flip": {
            "theme": None if flip.theme == the.NONE else VIRTUES[flip.theme],
            "act": None if flip.act == the.NONE else VIRTUES[flip.act],
            "dj_bet": int(flip.dj_bet),
            "world_bet": int(flip.world_bet),
            "dj_card": _name(flip.dj_card),
            "world_card": _name(flip.world_card),
            "trumped": bool(flip.trumped),
            "dj_won": bool(flip.dj_won),
        },
        "meeting": [VIRTUES[act] for act in s.meeting if act != the.NONE],
        "challenge": None
        if challenge.dj == the.NONE
        else {
            "dj": int(challenge.dj),
            "inertia": _names(challenge.inertia),
            "trump": None if challenge.trump == the.NONE else int(challenge.trump) + 2,
            "compared": [
                {"card": _name(card), "outcome": the.OUTCOMES[outcome]}
                for card, outcome in zip(challenge.played, challenge.outcomes, strict=True)
                if outcome != the.PENDING
            ],
        },
        "put_away": _names(cards_in(int(s.put_away))),
        "returned": _names(cards_in(int(s.returned))),
        "returned_earlier": _names(cards_in(int(s.returned_earlier))),
        "ending": None if s.ending == RUNNING else the.ENDINGS[s.ending - 1],
        "rewards": [float(reward) for reward in s.rewards],
        "story": int(s.story),
        "stream": f"{int(s.stream.word):016x}",
    }


def from_position(position: Mapping[str, Any], seed: int) -> Records:
    if isinstance(position, Mapping):
        position = dict(position)
        check_format(position, "position", VERSION)
    given = parse(_Position, position, "position")
    states = np.zeros(1, dtype_of(State))
    s = states[0]
    try:
        s.stream.word = derive(seed, 0) if given.stream is None else int(given.stream, 16)
        s.story = derive(seed, 1) % the.STORIES if given.story is None else given.story
        s.ending = RUNNING if given.ending is None else 1 + _index("ending", given.ending, the.ENDINGS)
        s.rewards, s.world_chips, s.rounds = given.rewards, given.world_chips, given.rounds
        _read_djs(s, given)
        _read_turn(s, given)
        _read_flip(s, given)
        _read_challenge(s, given)
        _read_deck(s, given)
        check(s)
        if given.to_move not in (None, s.to_move):
            raise SpinError(f"to_move is {given.to_move}, but this choice belongs to seat {s.to_move}")
    except SpinError as error:
        raise SpinError(f"position: {error}") from None
    return states


def _name(card: int) -> str | None:
    return None if card == NO_CARD else CARD_NAMES[card]


def _names(cards: Iterable[int]) -> list[str | None]:
    return [_name(card) for card in cards]


def _index(kind: str, name: str, valid: tuple[str, ...]) -> int:
    """Case does not matter, and messages offer the nearest name."""
    lower = [item.lower() for item in valid]
    if name.lower() not in lower:
        raise SpinError(unknown(kind, name, valid))
    return lower.index(name.lower())


def _card(name: str | None) -> int:
    return NO_CARD if name is None else _index("card", name, CARD_NAMES)


def _virtue(name: str | None) -> int:
    return the.NONE if name is None else _index("virtue", name, VIRTUES)


def _padded(items: list[int], length: int, filler: int) -> list[int]:
    return items + [filler] * (length - len(items))


def _read_djs(s: State, given: _Position) -> None:
    for seat, dj in enumerate([*given.djs, _DJ(), _DJ(), _DJ()][:3]):
        booth = s.booths[seat]
        s.hope[seat], s.chips[seat] = dj.hope, dj.chips
        booth.slots = [_card(name) for name in dj.slots]
        booth.library = _padded([_card(name) for name in dj.library], 5, NO_CARD)
        booth.library_size = len(dj.library)
        booth.just_cut, booth.switched, booth.redrawn = dj.just_cut, [*dj.switched], dj.redrawn


def _read_turn(s: State, given: _Position) -> None:
    s.scene = _index("scene", given.scene, SCENE_NAMES)
    order = LINEUP[s.scene, : DJ_COUNT[s.scene]].tolist()
    if s.scene == KING:
        order.sort(key=lambda seat: s.hope[seat])
        order = given.order if given.order and sorted(given.order) == sorted(order) else order
    if given.order not in (None, order):
        raise SpinError(f"scene {given.scene} is played by seats {order}, not {given.order}")
    if given.dj not in (None, *order):
        raise SpinError(f"scene {given.scene} is played by seats {order}, so dj cannot be {given.dj}")
    s.order = _padded(order, 3, the.NONE)
    s.turn = 0 if given.dj is None else order.index(given.dj)
    if given.phase is not None:
        s.phase = _index("phase", given.phase, the.PHASES)
    elif PAY[s.scene] > 0:
        s.phase = the.SPINNING if s.booths[order[s.turn]].library_size else the.PREPARING
    else:
        s.phase = the.THEMING
    s.to_move = mover(s)


def _read_flip(s: State, given: _Position) -> None:
    flip, source = s.flip, given.flip
    flip.theme, flip.act = _virtue(source.theme), _virtue(source.act)
    flip.dj_bet, flip.world_bet = source.dj_bet, source.world_bet
    flip.dj_card, flip.world_card = _card(source.dj_card), _card(source.world_card)
    flip.trumped, flip.dj_won = source.trumped, source.dj_won
    s.meeting = _padded([_virtue(act) for act in given.meeting], 2, the.NONE)


def _read_challenge(s: State, given: _Position) -> None:
    challenge, source = s.challenge, given.challenge
    challenge.dj = challenge.trump = the.NONE
    challenge.inertia = challenge.played = [NO_CARD] * 3
    if source is not None:
        challenge.dj = s.order[s.turn] if source.dj is None else source.dj
        challenge.trump = the.NONE if source.trump is None else source.trump - 2
        challenge.inertia = [_card(name) for name in source.inertia]
        for lane, compared in enumerate(source.compared):
            challenge.played[lane] = _card(compared.card)
            challenge.outcomes[lane] = 1 + _index("outcome", compared.outcome, the.OUTCOMES[1:])


def _read_deck(s: State, given: _Position) -> None:
    """The deck is every card that is nowhere else."""
    put_away = [_card(name) for name in given.put_away]
    counts = Counter(put_away + cards_in_play(s))
    for card, count in counts.items():
        if count > 1:
            raise SpinError(f"{CARD_NAMES[card]} is in {count} places")
    s.deck = ALL_CARDS & ~_set_of(counts)
    s.put_away = _set_of(put_away)
    s.returned = _set_of(map(_card, given.returned))
    s.returned_earlier = _set_of(map(_card, given.returned_earlier))


def _set_of(cards: Iterable[int]) -> int:
    return sum(1 << card for card in set(cards))
