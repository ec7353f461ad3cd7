"""Who held the seats of a game, and what to call them."""

import re
from collections.abc import Sequence
from typing import TypedDict

PERSON = "person"
_TUNED_CHAMPION = re.compile(r"champion-v\d+:((?:elo|style)=[\w-]+(?:,(?:elo|style)=[\w-]+)?)")


class Stint(TypedDict):
    """Who held the seats up to and including move `until`, in a game that others then played on."""

    until: int
    players: list[str]


def players_at(number: int, earlier: Sequence[Stint], latest: list[str]) -> list[str]:
    """Who held the seats when move `number` was made."""
    return next((stint["players"] for stint in earlier if number <= stint["until"]), latest)


def short_name(player: str) -> str:
    """The champion's strength or style as the lobby offers it, such as "650 Elo". Others are as given."""
    tuned = _TUNED_CHAMPION.fullmatch(player)
    if not tuned:
        return player
    options = dict(option.split("=") for option in tuned[1].split(","))
    strength = f"{options['elo']} Elo" if "elo" in options else ""
    return ", ".join(filter(None, [options.get("style"), strength]))
