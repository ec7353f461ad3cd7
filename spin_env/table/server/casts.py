"""What the page calls the players. They change where a replay was played on."""

from collections.abc import Sequence

from spin_env.core.game import ALL_SEATS
from spin_env.replays.players import PERSON, Stint, short_name
from spin_env.table.server.pages import Json


def casts(earlier: Sequence[Stint], latest: list[str], from_file: int | None) -> list[Json]:
    """Each has `names`, the seat that is `you`, and the last move that it made, `until`; the last has none.

    The first `from_file` moves, or with `None` all, came from a file, whose person may be anyone.
    """

    def cast(players: list[str], until: int | None) -> Json:
        here = from_file is not None and (until is None or until > from_file)
        you = players.index(PERSON) if here and players.count(PERSON) == 1 else ALL_SEATS
        return {"names": [short_name(player) for player in players], "you": you, "until": until}

    return [*(cast(stint["players"], stint["until"]) for stint in earlier), cast(latest, None)]
