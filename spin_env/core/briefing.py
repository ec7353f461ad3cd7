"""What both games' texts for language models share: their layout, and the latest moves."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from operator import itemgetter

from spin_env.core.history import UNSEEN, History
from spin_env.core.view import View


def sections(parts: Mapping[str, Iterable[str]]) -> str:
    """Each heading with its lines, but none that has no lines."""
    bodies = {heading: "\n".join(line for line in lines if line) for heading, lines in parts.items()}
    return "\n\n".join(f"# {heading}\n{body}" for heading, body in bodies.items() if body)


def defined(terms: Mapping[str, str]) -> list[str]:
    return [f"{term}: {meaning}" for term, meaning in terms.items()]


def latest_moves(view: View, players: Sequence[str]) -> list[str]:
    """The seat's own last run of moves before another's, and all since. None where no history is kept."""
    if not History(view.views.histories).kept:
        return []
    runs = [(seat, [action for _, action in run]) for seat, run in groupby(view.history, itemgetter(0))]
    own = [place for place, (seat, _) in enumerate(runs[:-1]) if seat == view.seat]
    lines = []
    for seat, actions in runs[max(own, default=0) :]:
        names = ["(a secret choice)" if action == UNSEEN else view.action_name(action) for action in actions]
        lines.append(f"{'You' if seat == view.seat else players[seat]}: {', '.join(names)}")
    return lines
