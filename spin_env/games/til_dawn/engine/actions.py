"""The 44 actions. Each constant is the first of a run, and kernels count slots from 0."""

from spin_env.games.til_dawn.engine.cards import VIRTUES

_names: list[str] = []


def _add(word: str, *choices: object) -> int:
    first = len(_names)
    _names.extend([f"{word} {choice}" for choice in choices] or [word])
    return first


THEME = _add("theme", *VIRTUES)
ACT = _add("act", *VIRTUES)
BET = _add("bet", 0, 1, 2, 3)
TAKE_TRUMP = _add("trump")
TAKE_CHIP = _add("chip")
FAVOR_DJ = _add("favor dj")
FAVOR_WORLD = _add("favor world")
AGAIN = _add("again")
SATISFIED = _add("satisfied")
DIVIDE = _add("divide", 0, 1, 2, 3)
SPIN = _add("spin", 1, 5)  # + side
MOVE = _add("move", *(f"{record} {slot}" for record in (1, 5) for slot in (2, 3, 4)))  # + 3 * side + lane
BUY = _add("buy", 2, 3, 4)  # + lane
READY = _add("ready")
TRUMP = _add("trump", 2, 3, 4)  # + lane
CUT = _add("cut", 1, 2, 3, 4)  # + cards - 1
SWITCH = _add("switch", 1, 5)  # + side
DONE = _add("done")
SAVE = _add("save")
REDRAW = _add("redraw")

ACTION_NAMES = tuple(_names)
