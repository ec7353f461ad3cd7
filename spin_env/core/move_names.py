"""A move by its name, as a person or a language model writes it."""

import difflib
import functools
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from spin_env.core.errors import IllegalAction
from spin_env.core.view import View

_NEAREST = 3
_MOST_QUOTED = 80
# Single letters and whole numbers. A card's title and its id differ only in what this leaves out.
_SPELLING = re.compile(r"(?<!\S)-\d+|\d+|[^\W\d_]")


def action_named(view: View, answer: str) -> int:
    """The one legal action that `answer` names, whatever its letter case, spacing and punctuation."""
    game = view.views.game
    names, legal = game.action_names, np.flatnonzero(view.action_mask).tolist()
    exact = [action for action in legal if names[action] == " ".join(answer.lower().split())]
    alike = _by_spelling(names).get(_spelling(answer), [])
    meant = exact or [action for action in alike if action in legal]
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
def _by_spelling(names: tuple[str, ...]) -> dict[tuple[str, ...], list[int]]:
    actions: dict[tuple[str, ...], list[int]] = {}
    for action, name in enumerate(names):
        actions.setdefault(_spelling(name), []).append(action)
    return actions


def _nearest(answer: str, names: Sequence[str]) -> str:
    start = _spelling(answer[:_MOST_QUOTED])
    ranked = sorted(names, key=lambda name: -difflib.SequenceMatcher(None, start, _spelling(name)).ratio())
    return ", ".join(map(repr, ranked[:_NEAREST]))
