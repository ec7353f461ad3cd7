"""A move by its name, as a person or a language model writes it."""

import difflib
import functools
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from spin_env.core.errors import IllegalAction
from spin_env.core.game import Game
from spin_env.core.view import View

_NEAREST = 3
_MOST_QUOTED = 80
_SPELLING = re.compile(r"(?<!\S)-\d+|\d+|[^\W\d_]")  # whole numbers and single letters


def action_named(view: View, answer: str) -> int:
    """The one legal action that `answer` names, in any case, spacing and punctuation, or by title."""
    game = view.views.game
    names, legal = game.action_names, np.flatnonzero(view.action_mask).tolist()
    words = answer.lower().split()
    alike = _by_spelling(game).get(_spelling(answer), [])
    meant = (  # the closest reading that fits, since two cards may differ only in punctuation
        [action for action in legal if names[action].split() == words]
        or [action for action in legal if game.titled_action(action).lower().split() == words]
        or [action for action in alike if action in legal]
    )
    if len(meant) == 1:
        return meant[0]
    if meant:
        fault = "could name more than one move"
    elif alike:
        fault = f"is not legal: {game.why_illegal(view.views.states, alike[0])}"
    else:
        fault = "names no move"
    nearest = _nearest(answer, [names[action] for action in meant or legal])
    raise IllegalAction(f"{answer!r:.{_MOST_QUOTED}} {fault}; the nearest legal moves are {nearest}")


def _spelling(name: str) -> tuple[str, ...]:
    return tuple(_SPELLING.findall(unicodedata.normalize("NFKC", name).casefold()))


@functools.lru_cache(16)
def _by_spelling(game: Game) -> dict[tuple[str, ...], list[int]]:
    actions: dict[tuple[str, ...], list[int]] = {}
    for action, name in enumerate(game.action_names):
        for spelling in {_spelling(name), _spelling(game.titled_action(action))}:
            actions.setdefault(spelling, []).append(action)
    return actions


def _nearest(answer: str, names: Sequence[str]) -> str:
    start = _spelling(answer[:_MOST_QUOTED])
    ranked = sorted(names, key=lambda name: -difflib.SequenceMatcher(None, start, _spelling(name)).ratio())
    return ", ".join(map(repr, ranked[:_NEAREST]))
