"""Noticing which games are over, so that what was kept for them can go."""

import threading
import weakref
from typing import Any

from spin_env.core.records import Ints
from spin_env.core.view import Views

_lock = threading.Lock()  # one policy may play in several threads


class OngoingGames:
    """An id is ongoing for as long as the stack that it came from lives, and has not dealt that slot anew."""

    def __init__(self) -> None:
        self._homes: dict[int, weakref.ref[Ints]] = {}
        self._after_sweep = 0

    def note(self, views: Views) -> list[int]:
        """Take in the ids of `views`. Return those that are over, if it is likely that many are."""
        with _lock:
            stack_is_gone = bool(self._homes) and next(iter(self._homes.values()))() is None
            self._homes |= dict.fromkeys(views.ids.tolist(), weakref.ref(views.live_ids))
            return self.sweep() if stack_is_gone or len(self._homes) > 2 * self._after_sweep else []

    def sweep(self) -> list[int]:
        """The ids that have ended since the last sweep."""
        homes = {id(home): home() for home in self._homes.values()}
        live = {id_ for ids in homes.values() if ids is not None for id_ in ids.ravel().tolist()}
        over = [id_ for id_ in self._homes if id_ not in live]
        for id_ in over:
            del self._homes[id_]
        self._after_sweep = len(self._homes)
        return over

    def __getstate__(self) -> tuple[dict[int, Any]]:
        # An environment that is copied with its opponent brings these same arrays along.
        return ({id_: home() for id_, home in self._homes.items()},)

    def __setstate__(self, state: tuple[dict[int, Any]]) -> None:
        self._homes = {id_: weakref.ref(ids) for id_, ids in state[0].items() if ids is not None}
        self._after_sweep = len(self._homes)
