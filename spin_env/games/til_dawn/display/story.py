"""A night's story: prompts drawn by its story number, which no rule reads."""

import functools

import numpy as np

from spin_env.core.stream import derive_many
from spin_env.files.phrases import listed
from spin_env.games.til_dawn.display import prompts
from spin_env.games.til_dawn.display.board import Board
from spin_env.games.til_dawn.engine.cards import SCENE_NAMES
from spin_env.games.til_dawn.engine.schedule import DJ_COUNT, KING
from spin_env.games.til_dawn.engine.state import DJ_NAMES, MEETING, NONE, PALACE, SPINNING


def title(s: Board) -> str:
    kind = "the king's event" if s.scene == KING else "event" if s.phase >= SPINNING else "prelude"
    return f"Scene {SCENE_NAMES[s.scene]}, {kind}"


def opening(s: Board) -> str:
    """How the part, meeting or event in progress begins."""
    djs = listed([DJ_NAMES[seat] for seat in s.order if seat != NONE])
    night = int(s.scene) // 2
    if s.phase >= SPINNING:
        venue, crowd = _draw(s, prompts.VENUES, night), _draw(s, prompts.CROWDS, night)
        return f"{djs} set{'s' * int(DJ_COUNT[s.scene] == 1)} up in {venue}. The crowd {crowd}."
    if s.phase >= MEETING:
        venue, scare = _draw(s, prompts.VENUES, night - 1), _draw(s, prompts.SCARES, night)
        return f"{djs} meet at the tail of the party in {venue}, where {scare}."
    part = _part(s)
    one, other = (_draw(s, prompts.PEOPLE, 2 * part + i) for i in range(2))
    trouble, place, bond = (
        _draw(s, table, part) for table in (prompts.TROUBLES, prompts.PLACES, prompts.BONDS)
    )
    return (
        f"{trouble[0].upper()}{trouble[1:]}. It falls hardest on {one} and {other}, {bond}. "
        f"{DJ_NAMES[s.order[s.turn]]} finds them {place}."
    )


def deed(s: Board, virtue: int) -> str:
    return _draw(s, prompts.DEEDS[virtue], _beat(s))


def turn_for_the_worse(s: Board) -> str:
    return _draw(s, prompts.TURNS, _beat(s))


def aftermath(s: Board, dj_won: bool) -> str:
    return _draw(s, prompts.RELIEFS if dj_won else prompts.SETBACKS, _beat(s))


def floor(s: Board, kept: int) -> str:
    return _draw(s, prompts.FLOORS[kept], int(s.scene + s.rounds + s.turn))


def dawn(s: Board, threshold: int) -> str:
    total = f"{sum(map(int, s.hope))} hope of the {threshold} needed"
    if s.ending != PALACE:
        return f"Dawn comes gray, with {total}. The loudspeakers clear their throats: the Dark Message wins."
    best = [DJ_NAMES[seat] for seat in headliners(s)]
    headline = f"{listed(best)} {'headlines' if len(best) == 1 else 'share the headline'}"
    return f"Dawn, with {total}: the Chrysanthemum Palace unfolds over the rooftops, and {headline}."


def headliners(s: Board) -> list[int]:
    return [seat for seat, hope in enumerate(s.hope) if hope == max(s.hope)]


def _part(s: Board) -> int:
    """How many parts came before this one."""
    return int(DJ_COUNT[: s.scene : 2].sum() + s.turn)


def _beat(s: Board) -> int:
    return 3 * _part(s) + (3 if s.phase >= MEETING else int(s.rounds))


def _draw(s: Board, table: tuple[str, ...], number: int) -> str:
    """Each story goes through each table in an order of its own, so nothing repeats early."""
    return _shuffled(int(s.story), table)[number % len(table)]


@functools.lru_cache(maxsize=256)
def _shuffled(story: int, table: tuple[str, ...]) -> list[str]:
    keys = derive_many(derive_many(story, sum(map(len, table))), np.arange(len(table)))
    return [table[i] for i in np.argsort(keys)]
